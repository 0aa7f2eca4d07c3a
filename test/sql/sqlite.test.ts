import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import { openKit } from '../support/toolrig.js';
import { openDb, rowsOf } from './support.js';

const history = (more = {}) => ({
  tables: {
    history: {
      columns: { id: { type: 'integer', primary_key: true }, query: { type: 'string', required: true }, ...more },
    },
  },
});
const COUNTING = 'WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)';

describe('sqlite', () => {
  test('makes the declared tables, and tells reads from writes by itself', async () => {
    const db = await openDb(history());
    expect(db.tool('sqlite')?.description).toContain('history(id integer, query string)');
    expect((await db.run({ sql: "INSERT INTO history (query) VALUES ('007')" })).content).toBe('Done: 1 row affected.');
    expect((await db.run({ sql: 'SELECT *, id FROM history' })).content).toBe('id\tquery\tid_2\n1\t007\t1\n(1 row)');
    expect((await db.execute('INSERT INTO history (id) VALUES (2)')).content).toContain(
      'NOT NULL constraint failed: history.query',
    );
    expect((await db.run({ operation: 'schema' })).content).toBe('history(id integer PK, query string NOT NULL)');
  });

  test('binds params, and never takes a parameter without a value for NULL', async () => {
    const db = await openDb(history());
    await db.run({
      sql: "INSERT INTO history VALUES (?, ?), (2, 'why? :x'), (?, ?)",
      params: [1, "it's", '9007199254740993', 5],
    });
    expect(rowsOf(await db.run({ sql: 'SELECT * FROM history WHERE ? IS NULL AND ?', params: [null, true] }))).toEqual([
      { id: 1, query: "it's" },
      { id: 2, query: 'why? :x' },
      { id: '9007199254740993', query: '5' },
    ]);
    for (const mark of ['?', '?1', ':id', '$id', '@id'])
      expect((await db.run({ sql: `SELECT * FROM history WHERE id = ${mark}` })).error?.code).toBe('invalid_arguments');
    expect((await db.run({ sql: 'SELECT 1', params: [1] })).content).toContain('0 ? and params has 1');
  });

  test('keeps data for each user and agent, across sessions', async () => {
    const home = folderWith();
    const open = (name: string) => openKit({ name, tools: [{ name: 'sqlite', config: history() }] }, { home });
    const [one, two] = [await open('one'), await open('two')];
    await one.call('sqlite', { sql: "INSERT INTO history (query) VALUES ('a')" }, { user: 'ann' });
    const count = async (kit: typeof one, user: string) =>
      rowsOf(await kit.call('sqlite', { sql: 'SELECT * FROM history' }, { user, session: 'later' })).length;
    expect([await count(one, 'ann'), await count(one, 'Ann'), await count(two, 'ann')]).toEqual([1, 0, 0]);
  });

  test('migrates added, changed and removed columns with no loss', async () => {
    const home = folderWith();
    const first = await openDb(history({ code: 'string', old: { type: 'string', required: true } }), [], home);
    await first.execute("INSERT INTO history VALUES (5, 'a', '007', 'kept')");
    await first.execute('CREATE INDEX by_code ON history (code)');
    const added = {
      code: 'integer',
      tag: { required: true, unique: true },
      stars: { type: 'integer', default: 3 },
      at: { type: 'datetime', default: 'CURRENT_TIMESTAMP' },
    };
    const second = await openDb(history(added), [], home);
    expect(await second.rows('SELECT * FROM history')).toEqual([
      { id: 5, query: 'a', code: '007', tag: null, stars: 3, at: null, old: 'kept' },
    ]);
    expect((await second.execute("INSERT INTO history (query) VALUES ('b')")).content).toContain('history.tag');
    expect((await second.execute("INSERT INTO history (query, tag) VALUES ('a', 't')")).success).toBe(true);
    expect(await second.rows("SELECT name FROM sqlite_schema WHERE name = 'by_code'")).toHaveLength(1);

    const third = await openDb(history({ query: { unique: true } }), [], home);
    expect((await third.query('SELECT 1')).content).toMatch(/do not fit.*UNIQUE.*Nothing was changed/);
    expect(await second.rows('SELECT id FROM history ORDER BY id')).toEqual([{ id: 5 }, { id: 6 }]);
  });

  test('returns exact values', async () => {
    const db = await openDb({
      tables: { t: { columns: { big: 'integer', day: 'date', ok: 'boolean', doc: 'json', bytes: 'blob' } } },
    });
    await db.execute(`INSERT INTO t VALUES (9007199254740993, '2027-01-01', true, '{"n":9007199254740993}', x'00ff')`);
    expect(await db.rows('SELECT * FROM t')).toEqual([
      { big: '9007199254740993', day: '2027-01-01', ok: true, doc: { n: '9007199254740993' }, bytes: '\\x00ff' },
    ]);
  });

  test('a query cannot write, and no statement reaches another file or drops a declared table', async () => {
    const db = await openDb(history());
    await db.execute("INSERT INTO history (query) VALUES ('a')");
    for (const sql of [
      'DELETE FROM history RETURNING id',
      'WITH w AS (SELECT 1) DELETE FROM history',
      'PRAGMA query_only = OFF',
      'SELECT 1; DELETE FROM history',
    ])
      expect((await db.query(sql)).success, sql).toBe(false);
    const file = join(folderWith(), 'out.db');
    for (const sql of [
      `ATTACH '${file}' AS other`,
      `VACUUM INTO '${file}'`,
      'DROP TABLE HISTORY',
      'ALTER TABLE history DROP COLUMN query',
    ])
      expect((await db.execute(sql)).error?.code, sql).toBe('sandboxed');
    expect(existsSync(file)).toBe(false);
    expect(await db.rows('SELECT query FROM history')).toEqual([{ query: 'a' }]);
  });

  test('caps an endless result while fetching', async () => {
    expect((await (await openDb({})).query(`${COUNTING} SELECT n FROM c`)).data).toMatchObject({
      row_count: 100,
      has_more: true,
    });
  });

  test('an endless statement blocks no other call, and is undone when it is stopped', async () => {
    const db = await openDb(history());
    await db.execute("INSERT INTO history (query) VALUES ('a')");
    const controller = new AbortController();
    const endless = db.execute(`${COUNTING} INSERT INTO history (query) SELECT 'x' FROM c WHERE n < 3`, {
      signal: controller.signal,
    });
    for (let call = 0; call < 3; call++) expect(await db.rows('SELECT count(*) AS n FROM history')).toEqual([{ n: 1 }]);
    controller.abort();
    expect((await endless).error?.code).toBe('cancelled');
    expect((await db.execute("INSERT INTO history (query) VALUES ('b')")).success).toBe(true);
    expect(await db.rows('SELECT count(*) AS n FROM history')).toEqual([{ n: 2 }]);
  });

  test('parallel first writes of two toolkits all land', async () => {
    const home = folderWith();
    const [one, two] = [await openDb(history(), [], home), await openDb(history(), [], home)];
    const results = await Promise.all(
      [one, two, one, two, one, two].map((db) => db.execute("INSERT INTO history (query) VALUES ('x')")),
    );
    expect(results.map(({ content }) => content)).toEqual(Array(6).fill('Done: 1 row affected.'));
    expect(await one.rows('SELECT count(*) AS n FROM history')).toEqual([{ n: 6 }]);
  });
});
