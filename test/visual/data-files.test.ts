import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { plainJson } from '../../src/core/json.js';
import { parseData, readDataFile, readRecords } from '../../src/engines/data-files/data-files.js';
import { folderWith } from '../support/files.js';

const fileWith = (name: string, content: string | Uint8Array) => join(folderWith({ [name]: content }), name);
const rowsOf = (text: string, locale?: string) => plainJson(parseData(text, { locale }).value);
const columnOf = (cells: string[], locale?: string) =>
  (rowsOf(`k;v\n${cells.map((cell) => `x;${cell}`).join('\n')}`, locale) as { v: unknown }[]).map((row) => row.v);

const SALES = [
  { region: 'North', day: '2026-03-14', amount: 1200.5 },
  { region: 'Süd', day: '2026-04-02', amount: -80 },
];
const CLEAN = 'region,day,amount\nNorth,2026-03-14,1200.5\nSüd,2026-04-02,-80\n';

describe('CSV', () => {
  const spellings = {
    clean: CLEAN,
    'mixed line ends and empty rows': 'region,day,amount\r\n\r\nNorth,2026-03-14,1200.5\r  \nSüd,2026-04-02,-80\n,,\n',
    German: 'region;day;amount\nNorth;14.03.2026;1.200,50\nSüd;02.04.2026;-80\n',
    American: 'region,day,amount\nNorth,3/14/2026,"1,200.50"\nSüd,4/2/2026,(80)\n',
    British: 'region\tday\tamount\nNorth\t14/03/2026\t1200.5\nSüd\t02/04/2026\t−80\n',
    spaced: 'region , day, amount,\n North, "14 Mar 2026", 1200.5,\nSüd , 2 Apr 2026, 80-,\n',
    title: `Sales report,,\n,,\n${CLEAN}`,
    'export details': `# Exported: 2026-05-01, 10:00\nSource: till\n${CLEAN}`,
    'group names': `Details,,Values\n${CLEAN}`,
    'declared separator': `sep=|\n${CLEAN.replaceAll(',', '|')}`,
    units: CLEAN.replace('\n', '\n,-,EUR\n'),
    totals: `${CLEAN}Total,,1120.5\n`,
    'totals with words': `${CLEAN}Total,all days,1120.5\n`,
    'totals with no name': `${CLEAN},,1120.5\n`,
    'totals on top': CLEAN.replace('\n', '\nTotal,,1120.5\n'),
    subtotals: `${CLEAN.replace('\nSüd', '\nNorth Total,,1200.5\nSüd')}Süd Total,,-80\nGrand Total,,1120.5\n`,
    'remarks under the totals': `${CLEAN}Total sales,,1120.5\n\nSource: till\nPage 1 of 1\n`,
    'a repeated header': CLEAN.replace('\nSüd', '\nregion,day,amount\nSüd'),
    'an empty first column': CLEAN.replace(/^(?=.)/gm, ','),
    'short years': 'region,day,amount\nNorth,3/14/26,1200.5\nSüd,4/2/26,-80\n',
    'short years with dots and names': 'region;day;amount\nNorth;14.03.26;1200,5\nSüd;02-Apr-26;-80\n',
    'serial dates': 'region,day,amount\nNorth,46095,1200.5\nSüd,46114,-80\n',
    fenced: `\`\`\`csv\n${CLEAN}\`\`\`\n`,
    'decomposed accents': CLEAN.normalize('NFD'),
  };
  test.each(Object.entries(spellings))('reads the same rows from a file: %s', (_name, text) => {
    expect(rowsOf(text)).toEqual(SALES);
  });

  test('says what it left out, and keeps a row that is only called Total', () => {
    expect(parseData(spellings.totals).notes).toEqual(['The totals on line 4 are not counted as a row.']);
    expect(rowsOf('firm,sales\nShell,5\nBP,7\nTotal,9')).toHaveLength(3);
    expect(parseData('firm,sales\nShell,5\nTotal,9').notes).toEqual([expect.stringContaining('counts as a row')]);
    expect(rowsOf('firm,sales\nAldi,1\nTotal Wine,1\nLidl,2')).toHaveLength(3);
    expect(rowsOf('firm,n\nBP,1\nShell,2\nTotal,3\nBP,4\nTotal,9')).toHaveLength(5);
    expect(rowsOf('year,sex,n\n2026,F,1\n2026,M,2\n2026,Total,3\n2027,F,4')).toHaveLength(4);
  });

  test.each([
    'claim,type,amount\nA,Partial loss,500\nB,Partial loss,500\nC,Total loss,1000\nD,Theft,300',
    'date,eclipse,count\n2024-04-08,Annular,1\n2026-08-12,Total,1',
    'dish,price\nNoodles,8\nDim Sum,8\nRice,3',
    'name,votes\nLi Wei,3\nAnn Sum,3',
    'title,stars\nHeat,2\nAlien,2\nTotal Recall,4\nUp,5',
    'metric,value\ncount,1\nsum,1\nmean,1',
    'temp,rain\n11,0\n12,5\n13,0\n,5',
    '# of items,name\n1,a\n2,b',
    'day,200,404,500\nMon,1000,3,1\nTue,1200,4,0',
    'product,202412,202501\nA,5,6\nB,7,8',
    'name,valued_at,timestamp\nCar,45000,20000\nVan,42000,20100',
    'version,ip,phone\n1.10,192.168.100.200,555 123 456\n1.2,172.217.160.110,555 987 654',
    'app_version,n\n10.11.12,1\n11.10.13,2',
    'ids,price\n"1,2",1.234\n"4,5",2.345',
    'id,text\n1,"""Hi,"" she said,\nthen, left"\n2,x',
  ])('keeps every row and value of a clean file: %j', (text) => {
    const { value, columns = [] } = parseData(text);
    expect(stringify(value as object[], { header: true, columns: columns.map(({ name }) => name) })).toBe(`${text}\n`);
  });

  test('takes a count of days for a date only under the name of one, and says so', () => {
    const { value, notes } = parseData('OrderDate,id,Sales to date\n46095.5,46001,46002');
    expect(value).toEqual([{ OrderDate: '2026-03-14T12:00:00', id: 46001, 'Sales to date': 46002 }]);
    expect(notes).toEqual([expect.stringContaining('46095.5 is 2026-03-14T12:00:00')]);
  });

  test('tells a header of years from a first row of values', () => {
    expect(rowsOf('Sales\nland,2025,2026\nDE,5,7')).toEqual([{ land: 'DE', 2025: 5, 2026: 7 }]);
    expect(rowsOf('1,Lamp,2\n2,Desk,7')).toHaveLength(2);
    expect(rowsOf('North,2026-03-14,5\nSouth,2026-03-15,7')).toMatchObject([{ column_1: 'North' }, { column_3: 7 }]);
  });

  test('refuses a second table, and a stray quote that would swallow a row', () => {
    expect(() => rowsOf('item,n\na,1\nb,2\n\ncity,people\nx,300')).toThrow(/Line 5 .* starts a second table/);
    expect(() => rowsOf('item\tnote\na\t"big\nb\t5" disk\n')).toThrow('Line 2 opens a quote');
  });

  test('keeps codes as text and long numbers exact', () => {
    expect(columnOf(['01234', '90210'])).toEqual(['01234', '90210']);
    expect(columnOf(['="007"', '2027-02-30'])).toEqual(['007', '2027-02-30']);
    expect(columnOf(['+4915112345678'])).toEqual(['+4915112345678']);
    expect(columnOf(['9007199254740993', '1', 'n/a', ''])).toEqual(['9007199254740993', 1, null, null]);
    expect(columnOf(['$5', '$7'])).toEqual(['$5', '$7']);
  });

  test('settles an ambiguous value by its column or the locale, and never guesses', () => {
    expect(columnOf(['1,234', '2,5'])).toEqual([1.234, 2.5]);
    expect(columnOf(['1,234', '2.5'])).toEqual([1234, 2.5]);
    expect(columnOf(['1.234'], 'de')).toEqual([1234]);
    expect(rowsOf('k,v\nx,1.234')).toEqual([{ k: 'x', v: 1.234 }]);
    expect(rowsOf('k,v\nx,"1,234"\ny,900')).toMatchObject([{ v: 1234 }, { v: 900 }]);
    expect(() => rowsOf('k,v\nx,"1,234"')).toThrow(/ambiguous/);
    expect(() => rowsOf('k\tv\nx\t1.200\ny\t900')).toThrow(/ambiguous/);
    expect(() => columnOf(['7', '1.234'])).toThrow(/"v", line 3: "1.234" is ambiguous; set `locale`/);
    expect(() => columnOf(['01/02/2027'])).toThrow(/line 2.*ambiguous/);
    expect(columnOf(['01/02/2027'], 'en-GB')).toEqual(['2027-02-01']);
  });

  test('keeps unnamed, repeated and single columns, and refuses a row wider than the header', () => {
    expect(rowsOf(',a,a\nx,1,2')).toEqual([{ column_1: 'x', a: 1, a_2: 2 }]);
    expect(rowsOf('price\n1,5\n2,25')).toEqual([{ price: 1.5 }, { price: 2.25 }]);
    expect(() => rowsOf('a,b\n1,2\n3,4\n5,6,7')).toThrow(/Line 4 has 3 values/);
    expect(() => rowsOf('a,b\nx,y,z\nu,v\nw,t')).toThrow(/Line 2 has 3 values/);
  });

  test('reads back any table of words', () => {
    const cell = fc.stringMatching(/^x[a-c,;"\n |]{0,8}y$/);
    const table = fc.array(fc.record({ a: cell, b: cell, c: fc.integer() }, { noNullPrototype: true }), {
      minLength: 1,
    });
    const check = fc.property(table, fc.constantFrom(',', ';', '\t'), (rows, delimiter) => {
      expect(rowsOf(stringify(rows, { header: true, delimiter }))).toEqual(rows);
    });
    fc.assert(check, { seed: 7, numRuns: 300 });
  });
});

describe('files', () => {
  const lines = SALES.map((row) => JSON.stringify(row)).join('\r\n\r\n');

  test.each([
    ['a.CSV', `\ufeff${CLEAN}`],
    ['a.txt', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
    ['a.json', `\ufeff${JSON.stringify(SALES, null, 1)}`],
    ['a.json', lines],
    ['a.jsonl', `\ufeff${lines}`],
    ['a.jsonl', JSON.stringify(SALES)],
  ])('reads %s whole and by the record', async (name, content) => {
    const path = fileWith(name, content);
    expect((await readDataFile(path)).value).toEqual(SALES);
    const records = [];
    for await (const { value } of readRecords(path)) records.push(value);
    expect(records).toEqual(SALES);
  });

  test('names the file, the line and the cause', async () => {
    await expect(readDataFile(fileWith('a.json', '[\n{"a": NaN}]'))).rejects.toThrow(/a.json: Line 2 .*NaN/);
    await expect(readDataFile(fileWith('a.xlsx', 'PK'))).rejects.toThrow('a.xlsx: It is a workbook');
    await expect(readDataFile(fileWith('a.csv', ''))).rejects.toThrow('a.csv: It is empty.');
    await expect(readDataFile(fileWith('a.csv', Buffer.from(CLEAN, 'latin1')))).rejects.toThrow('not UTF-8');
    await expect(readRecords(fileWith('a.jsonl', Buffer.from(lines, 'latin1'))).next()).rejects.toThrow('not UTF-8');
    await expect(readRecords(join(folderWith(), 'a.jsonl')).next()).rejects.toThrow('There is no file');
  });
});
