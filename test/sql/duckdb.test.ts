import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { openKit, runCli } from '../support/toolrig.js';
import { behavesAsADatabase } from './shared-behaviour.js';
import { EVENTUALLY, openDb, rowsOf } from './support.js';

const duck = (config = {}) => ({ kind: 'duckdb_tool', path: ':memory:', ...config });
const NOTES = ['CREATE TABLE notes (text VARCHAR)', "INSERT INTO notes VALUES ('seed')"];
const ENDLESS = 'SELECT count(*) FROM range(1000000000000) WHERE hash(range) % 7 = 1';

/** Opens the file as the user's own program would. */
async function directly(path: string, sql: string) {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRowsJson();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

describe('duckdb_tool', () => {
  behavesAsADatabase(duck, 'SELECT range AS n FROM range(1000000000000)');

  test('binds params, beside casts, structs and a ? in a string', async () => {
    const db = await openDb(duck());
    const sql = "SELECT ? AS text, ?::INTEGER + 1 AS n, {'a':1}.a AS a, '?' AS mark";
    expect(rowsOf(await db.run({ sql, params: ["it's", 2] }))).toEqual([{ text: "it's", n: 3, a: 1, mark: '?' }]);
    expect((await db.run({ sql: 'SELECT ?' })).content).toContain('1 ? and params has 0');
  });

  test('returns exact values under another time zone', async () => {
    const sql = `SELECT 9007199254740993 AS big, 12345678901234567890.123456789000 AS exact, DATE '2027-01-01' AS day,
      TIMESTAMP '2027-03-14 02:30:00.123456' AS at, TIMESTAMPTZ '2027-01-01 05:30:00+05:30' AS instant, TIME '09:05:00' AS time,
      '00112233-4455-6677-8899-aabbccddeeff'::UUID AS uuid, '{"n": 9007199254740993}'::JSON AS json, '\\x00\\xFF'::BLOB AS bytes,
      0.1::FLOAT AS single, 'infinity'::DATE AS never, {'a': [1::BIGINT]} AS nested, INTERVAL 3 DAY AS span`;
    const config = configFile('kind: duckdb_tool\nname: db\npath: ":memory:"');
    const { stdout } = await runCli(['call', 'db', `sql=${sql}`, '--json', '--config', config], {
      env: { TZ: 'America/New_York' },
    });
    expect(rowsOf(JSON.parse(stdout))).toEqual([
      {
        big: '9007199254740993',
        exact: '12345678901234567890.123456789000',
        day: '2027-01-01',
        at: '2027-03-14T02:30:00.123456',
        instant: '2027-01-01T00:00:00Z',
        time: '09:05:00',
        uuid: '00112233-4455-6677-8899-aabbccddeeff',
        json: { n: '9007199254740993' },
        bytes: '\\x00ff',
        single: 0.1,
        never: 'infinity',
        nested: { a: [1] },
        span: '3 days',
      },
    ]);
  });

  test('gives each user, session and agent a file of its own, inside the folder', async () => {
    const folder = folderWith();
    const at = (name: string, path: string) => duck({ name, path: join(folder, path), init: NOTES });
    const kit = await openKit({
      name: 'clerk',
      tools: [at('user', 'u/{user}.db'), at('session', 's/{session}.db'), at('agent', 't/{template}.db')],
    });
    const add = async (tool: string, user: string, session = 'one') => {
      await kit.call(tool, { operation: 'execute', sql: "INSERT INTO notes VALUES ('x')" }, { user, session });
      return rowsOf(await kit.call(tool, { sql: 'FROM notes' }, { user, session })).length;
    };
    for (const user of ['ann', 'Ann', '../ann', 'a/b', 'a_b']) expect(await add('user', user), user).toBe(2);
    expect(await add('user', 'ann', 'two')).toBe(3);
    expect([await add('session', 'ann'), await add('session', 'bob'), await add('session', 'ann', 'two')]).toEqual([
      2, 2, 2,
    ]);
    expect([await add('agent', 'ann'), await add('agent', 'bob')]).toEqual([2, 3]);
    expect(readdirSync(folder).sort()).toEqual(['s', 't', 'u']);
    expect(['u/ann.db', 't/clerk.db'].every((path) => existsSync(join(folder, path)))).toBe(true);
    expect((await openKit({ tools: [at('typo', '{usr}.db')] })).failures[0]?.error).toContain('Did you mean "user"?');
  });

  test('releases the file when idle, and repeats init neither then nor after a restart', async () => {
    const path = join(folderWith(), 'a.db');
    const config = duck({ path, init: [...NOTES, "SET TimeZone = 'Asia/Tokyo'"] });
    const db = await openDb(config);
    await db.execute("INSERT INTO notes VALUES ('mine')");
    await expect.poll(() => directly(path, 'SELECT count(*)::INT FROM notes'), EVENTUALLY).toEqual([[2]]);
    const probe = "SELECT count(*) AS n, current_setting('TimeZone') AS zone FROM notes";
    expect(await db.rows(probe)).toEqual([{ n: 2, zone: 'Asia/Tokyo' }]);
    await db.close();
    const again = await openDb(config);
    expect(await again.rows(probe)).toEqual([{ n: 2, zone: 'Asia/Tokyo' }]);
    expect((await again.run({ operation: 'schema' })).content).toBe('notes(text VARCHAR)');
  });

  test('processes and toolkits that share a file lose no write', async () => {
    const config = configFile(JSON.stringify(duck({ name: 'db', path: 'a.db', init: NOTES })));
    const [one, two] = [await openKit(config), await openKit(config)];
    const args = { operation: 'execute', sql: "INSERT INTO notes VALUES ('x')" };
    const viaCli = () => runCli(['call', 'db', '--args', JSON.stringify(args), '--config', config]);
    await Promise.all([viaCli(), viaCli(), one.call('db', args), two.call('db', args)]);
    expect(rowsOf(await one.call('db', { sql: 'FROM notes' }))).toHaveLength(5);
  });

  test('the sandbox keeps SQL from files and settings, also beside a tool without one', async () => {
    const folder = folderWith({ 'private.csv': 'a\n1\n' });
    const path = join(folder, 'a.db');
    const db = await openDb(duck({ path, init: NOTES }), [duck({ name: 'open', path, sandbox: false })]);
    const read = `FROM read_csv('${folder}/private.csv')`;
    expect(rowsOf(await db.call('open', { sql: read }))).toEqual([{ a: 1 }]);
    const overwrite = `COPY notes TO '${path}' (USE_TMP_FILE false)`;
    for (const sql of [
      read,
      `COPY notes TO '${folder}/out.csv'`,
      overwrite,
      `EXPLAIN ANALYZE ${overwrite}`,
      `ATTACH '${folder}/b.db'`,
      'INSTALL httpfs',
    ])
      expect((await db.execute(sql)).error?.code, sql).toBe('sandboxed');
    expect((await db.execute('SET enable_external_access = true')).success).toBe(false);
    expect((await db.call('open', { sql: `COPY notes TO '${folder}/out.csv'` })).error?.code).toBe('read_only');
    expect(await db.rows('FROM notes')).toEqual([{ text: 'seed' }]);
    expect(readdirSync(folder).sort()).toEqual(['a.db', 'private.csv']);
  });

  test('a query cannot advance a sequence, and may pivot', async () => {
    const db = await openDb(duck({ init: [...NOTES, 'CREATE SEQUENCE ids'] }));
    expect((await db.query("SELECT nextval('ids')")).error?.code).toBe('read_only');
    expect(await db.rows('PIVOT notes ON text USING count(*)')).toEqual([{ seed: 1 }]);
  });

  test('a query that fails after its first rows is a failure', async () => {
    const db = await openDb(duck({ limit: 5_000_000, max_rows: 5_000_000 }));
    const result = await db.query(
      "SELECT (CASE WHEN range < 600000 THEN range::VARCHAR ELSE 'x' END)::INT FROM range(700000)",
    );
    expect(result.error?.code).toBe('sql_error');
  });

  test('a stopped query ends in the database, and slow ones block no other call', async () => {
    const path = join(folderWith(), 'a.db');
    const db = await openDb(duck({ path, init: NOTES }), [duck({ name: 'hasty', path, timeout_secs: 0.3 })]);
    const controller = new AbortController();
    const slow = Array.from({ length: 5 }, () => db.query(ENDLESS, { signal: controller.signal }));
    expect((await db.call('hasty', { sql: ENDLESS })).error?.code).toBe('timeout');
    expect((await db.execute("INSERT INTO notes VALUES ('x')")).success).toBe(true);
    controller.abort();
    for (const result of await Promise.all(slow)) expect(result.error?.code).toBe('cancelled');
    // The file is released only once no query runs.
    await expect.poll(() => directly(path, 'SELECT count(*)::INT FROM notes'), EVENTUALLY).toEqual([[2]]);
  });

  test('schema gives keys, comments and views', async () => {
    const init = `CREATE TABLE makers (id INT PRIMARY KEY); CREATE TABLE parts (maker INT NOT NULL REFERENCES makers (id));
      COMMENT ON TABLE parts IS 'Spare parts'; COMMENT ON COLUMN makers.id IS 'Ours'; CREATE VIEW spare AS FROM parts`;
    const db = await openDb(duck({ init, operation: 'schema' }));
    expect((await db.run({})).content.split('\n')).toEqual([
      'makers(id INTEGER PK "Ours")',
      'parts(maker INTEGER NOT NULL -> makers.id) "Spare parts"',
      'view spare(maker INTEGER)',
    ]);
    expect((await db.execute('DROP VIEW spare')).error?.code).toBe('invalid_arguments');
  });
});

describe('files as tables', () => {
  const CLEAN = 'zip,sold,amount,id\n01234,2027-01-31,1234.5,9007199254740993\n99999,2027-02-01,0.25,2\n';
  const ROWS = [
    { zip: '01234', sold: '2027-01-31', amount: 1234.5, id: '9007199254740993' },
    { zip: '99999', sold: '2027-02-01', amount: 0.25, id: 2 },
  ];
  const open = async (files: Record<string, string>, config = {}) => {
    const folder = folderWith(files);
    const tables = Object.fromEntries(Object.keys(files).map((name) => [name.split('.')[0], join(folder, name)]));
    return Object.assign(await openDb(duck({ files: tables, ...config })), { folder });
  };

  test('reads CSV as people save it, and says what it left out', async () => {
    const german =
      '\ufeffUmsatz 2027\r\n\r\nzip;sold;amount;id\r\n01234;31.01.2027;1.234,5;9007199254740993\r\n;;;\r\n99999;01.02.2027;0,25;2\r\n';
    const db = await open({ 'clean.csv': CLEAN, 'german.csv': german });
    expect(await db.rows('FROM clean')).toEqual(ROWS);
    const result = await db.query('FROM german');
    expect(rowsOf(result)).toEqual(ROWS);
    expect(result.content).toContain('german: The table starts on line 3');
    expect((await db.run({ operation: 'schema' })).content).toContain(
      'clean(zip VARCHAR, sold DATE, amount DOUBLE, id BIGINT)',
    );
  });

  test('reads money and spelled dates as such, and warns of numbers that stay text', async () => {
    const db = await open({
      'a.csv': 'price,count\n"$1,200.50",9\n$30,10\n$4,11\n$5,about 12\n',
      'b.json': '[{"day": "31.01.2027", "fee": "9.50"}, {"day": "01.02.2027", "fee": "10.00"}]',
    });
    const result = await db.query('SELECT max(price) AS price, max(day) AS day FROM a, b');
    expect(rowsOf(result)).toEqual([{ price: 1200.5, day: '2027-02-01' }]);
    expect(result.content).toContain(
      'a: Column "count" is text, and sorts as text, because of values such as "about 12".',
    );
    expect(result.content).toContain('b: Column "fee" holds numbers as text');
  });

  test('names an ambiguous date, which locale settles', async () => {
    const files = { 'days.csv': 'day,n\n01/02/2027,1\n' };
    expect((await (await open(files)).query('FROM days')).content).toMatch(/days\.csv: Column "day", line 2/);
    expect(await (await open(files, { locale: 'en-GB' })).rows('SELECT day FROM days')).toEqual([
      { day: '2027-02-01' },
    ]);
  });

  test('reads JSON, JSON lines and Parquet, and no other file', async () => {
    const folder = folderWith({
      'a.json': '{"items": [{"n": 123456789012345678901, "t": {"x": 1}}]}',
      'b.jsonl': '{"n":1}\n{"n":2}\n',
    });
    await directly(':memory:', `COPY (SELECT 7 AS n) TO '${folder}/c.parquet'`);
    const before = readFileSync(join(folder, 'c.parquet'));
    const files = { a: 'a.json', b: 'b.jsonl', c: 'c.parquet' };
    writeFileSync(
      join(folder, 'db.yaml'),
      JSON.stringify(duck({ name: 'db', path: 'x.db', files, init: 'CREATE TABLE copied AS FROM c' })),
    );
    const kit = await openKit(join(folder, 'db.yaml'));
    const rows = async (sql: string) => rowsOf(await kit.call('db', { sql }));
    expect(await rows('SELECT n, t.x FROM a')).toEqual([{ n: '123456789012345678901', x: 1 }]);
    expect(await rows('SELECT sum(b.n * c.n * copied.n) AS n FROM b, c, copied')).toEqual([{ n: 147 }]);
    expect((await kit.call('db', { sql: `FROM read_text('${folder}/db.yaml')` })).error?.code).toBe('sandboxed');
    const overwrite = `COPY (SELECT 1) TO '${folder}/c.parquet' (USE_TMP_FILE false)`;
    expect((await kit.call('db', { operation: 'execute', sql: overwrite })).error?.code).toBe('sandboxed');
    expect(readFileSync(join(folder, 'c.parquet'))).toEqual(before);
  });

  test('reads times as times, in JSON as in CSV', async () => {
    const times = ['2027-01-01T09:00:00Z', '2027-01-01T10:00+02:00'];
    const db = await open({ 'a.json': JSON.stringify(times.map((t) => ({ t }))), 'b.csv': `t\n${times.join('\n')}` });
    for (const table of ['a', 'b'])
      expect(await db.rows(`SELECT hour(t) AS h FROM ${table} ORDER BY t`)).toEqual([{ h: 8 }, { h: 9 }]);
  });

  test('a read sees what was written since the one before it', async () => {
    const db = await open({ 'sales.csv': CLEAN }, { init: ['CREATE TABLE seen (id INT)'] });
    expect(await db.rows('FROM seen')).toEqual([]);
    await db.execute('INSERT INTO seen VALUES (1)');
    expect(await db.rows('FROM seen')).toEqual([{ id: 1 }]);
  });

  test('sees a file change, and says when one is missing', async () => {
    const db = await open({ 'sales.csv': CLEAN });
    await db.rows('FROM sales');
    writeFileSync(join(db.folder, 'sales.csv'), 'other\n5\n');
    expect(await db.rows('FROM sales')).toEqual([{ other: 5 }]);
    expect(
      (await (await openDb(duck({ files: { gone: join(db.folder, 'gone.csv') } }))).query('FROM gone')).content,
    ).toContain('gone.csv');
  });
});
