import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../src/core/secrets.js';
import type { Dialect } from '../../src/engines/sql/database.js';
import { compileSql } from '../../src/engines/sql/placeholders.js';
import { connectionUrl } from '../../src/engines/sql/server-url.js';
import { splitStatements } from '../../src/engines/sql/sql-text.js';
import { present } from '../../src/tools/sql/present.js';

const textOf = (units: string[]) => fc.string({ unit: fc.constantFrom(...units) });

const LITERALS: Record<Dialect, ((text: string) => string)[]> = {
  postgres: [
    (text) => `'${text.replaceAll("'", "''")}'`,
    (text) => `E'${text.replace(/['\\]/g, '\\$&')}'`,
    (text) => `$q$${text}$q$`,
  ],
  duckdb: [(text) => `"${text.replaceAll('"', '""')}"`, (text) => `/* /* */ ${text.replace(/[*/]/g, '')} */ 1`],
  mysql: [(text) => `'${text.replace(/['\\]/g, '\\$&')}'`, (text) => `\`${text.replaceAll('`', '``')}\``],
  sqlite: [(text) => `'${text.replaceAll("'", "''")}'`, (text) => `[${text}]`],
};

test.each(Object.keys(LITERALS) as Dialect[])('splits %s statements only outside strings and comments', (dialect) => {
  const statement = fc
    .tuple(fc.constantFrom(...LITERALS[dialect]), textOf([...';\'"`\\$#\n a', '--', '/*', '*/']))
    .map(([literal, text]) => `SELECT ${literal(text)}`);
  fc.assert(
    fc.property(fc.array(statement), (statements) => {
      expect(splitStatements(statements.join("; -- it's; next\n"), dialect)).toEqual(statements);
    }),
  );
});

test('keeps the body of a routine in one statement', () => {
  const trigger =
    'CREATE TRIGGER t AFTER INSERT ON a BEGIN UPDATE a SET b = CASE WHEN 1 THEN 2 END; DELETE FROM c; END';
  expect(splitStatements(`${trigger}; SELECT 1`, 'sqlite')).toEqual([trigger, 'SELECT 1']);
});

test('a password reaches the driver whole, escaped in the URL or not', () => {
  fc.assert(
    fc.property(textOf([...'a@/#?:&= я']), (ending) => {
      const password = `x${ending}y`;
      for (const written of [password, encodeURIComponent(password)]) {
        const url = new URL(
          connectionUrl(`postgres://ann:${written}@db:5432/crm?sslmode=require`, 'postgres', new Secrets()),
        );
        expect([decodeURIComponent(url.password), url.host, url.search]).toEqual([
          password,
          'db:5432',
          '?sslmode=require',
        ]);
      }
    }),
  );
});

test('the text of rows can be read back to the same cells', () => {
  const cell = fc.option(textOf([...'a\t\n\r" \\', 'NULL']));
  fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell)), (rows) => {
      const outcome = { columns: [{ name: 'a' }, { name: 'b' }], rows, hasMore: false };
      const { content } = present(outcome, { isRead: true, emitsVisual: false, nextStep: '', notes: [] });
      const read = (text: string) => (text === 'NULL' ? null : text.startsWith('"') ? JSON.parse(text) : text);
      expect(
        String(content)
          .split('\n')
          .slice(1, -1)
          .map((line) => line.split('\t').map(read)),
      ).toEqual(rows);
    }),
  );
});

test('binds {{ input.name }} too, and refuses an expression that would stay in the SQL as text', () => {
  expect(compileSql("SELECT '{{ input.a }}', '{{1,2},{3,4}}' -- {{ a | b }}\n, {{b}}", 'postgres', []).names).toEqual([
    'a',
    'b',
  ]);
  for (const expression of ['a | lower', "env_var('A')", 'input.a.b'])
    expect(() => compileSql(`SELECT '{{ ${expression} }}'`, 'postgres', [])).toThrow("is not an argument's name");
});
