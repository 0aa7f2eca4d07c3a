import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gridToCsv } from '../../src/engines/files/csv.js';
import { nameForId, safeFileName } from '../../src/engines/files/paths.js';
import { CappedOutput } from '../../src/engines/process/output.js';

const textOf = (units: string[], maxLength = 8) => fc.string({ unit: fc.constantFrom(...units), maxLength });

test('two ids never share a file name, whatever its case', () => {
  const ids = fc.uniqueArray(fc.oneof(textOf([...'aA+2bB./\\ éя'], 4), fc.string({ minLength: 90, maxLength: 200 })), {
    maxLength: 60,
    size: 'max',
  });
  fc.assert(
    fc.property(ids, (all) => {
      const names = all.map((id) => nameForId(id));
      expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(all.length);
      for (const name of names) expect(name).toMatch(/^[a-z0-9_+-]{1,102}$/);
    }),
  );
});

test('a chosen name becomes one plain file name', () => {
  fc.assert(
    fc.property(
      textOf([...'a./\\\0 -😀'], 200),
      (name) => void expect(safeFileName(name)).toMatch(/^[^/\\\0]*[^/\\\0.]$/),
    ),
  );
});

test('CSV keeps each cell, and none starts a formula', () => {
  const row = fc.array(textOf([...'a1=+-@,;"\n\r\t ']), { minLength: 2, maxLength: 2 });
  fc.assert(
    fc.property(fc.array(row), (grid) => {
      const cells: string[] = parse(gridToCsv(grid), { record_delimiter: '\n' }).flat();
      expect(cells.map((cell) => cell.replace(/^'/, ''))).toEqual(grid.flat());
      for (const cell of cells) expect(cell).not.toMatch(/^\s*(?:[=@]|[+-].*[a+=-])/s);
    }),
  );
});

test('capped output keeps the start and the end, however it arrives', () => {
  fc.assert(
    fc.property(fc.array(fc.string()), fc.integer({ min: 1, max: 20 }), (chunks, half) => {
      const output = new CappedOutput(half * 2);
      for (const chunk of chunks) output.add(Buffer.from(chunk));
      const whole = chunks.join('');
      expect(output.bytes.toString()).toBe(
        whole.length <= half * 2 ? whole : whole.slice(0, half) + whole.slice(-half),
      );
      expect(output.omittedBytes + output.bytes.length).toBe(whole.length);
    }),
  );
});
