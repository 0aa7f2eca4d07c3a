// What duckdb_tool and sql_tool must do alike, whatever the database.
import { expect, test } from 'vitest';
import { openDb, rowsOf } from './support.js';

export const ITEMS = [
  'DROP TABLE IF EXISTS items',
  'CREATE TABLE items (id INTEGER PRIMARY KEY, name VARCHAR(50), price DECIMAL(10, 2), added DATE)',
  "INSERT INTO items VALUES (1, 'bolt', 1.50, '2026-01-05'), (9, '007', 2.00, '2026-06-01'), (10, 'o''ring', 19.90, '2027-01-01')",
];

/** @param many A query of far more rows than fit in memory, whose first column is `n`. */
export function behavesAsADatabase(source: () => Record<string, unknown>, many: string, hasReturning = true) {
  const open = (config = {}, others: object[] = []) => openDb({ ...source(), init: ITEMS, ...config }, others);

  test('gives rows as objects, as a table block, and as text with the column names once', async () => {
    const result = await (await open()).query('SELECT id, name, price, NULL AS gap FROM items ORDER BY id;');
    expect(result.content).toBe(
      "id\tname\tprice\tgap\n1\tbolt\t1.50\tNULL\n9\t007\t2.00\tNULL\n10\to'ring\t19.90\tNULL\n(3 rows)",
    );
    expect(rowsOf(result)[0]).toEqual({ id: 1, name: 'bolt', price: '1.50', gap: null });
    expect(result.visual).toMatchObject([
      { type: 'table', columns: [{ key: 'id', title: 'id' }, {}, {}, {}], rows: rowsOf(result) },
    ]);
    expect((await (await open({ emit_visual: false })).query('SELECT 1')).visual).toBeUndefined();
  });

  test('keeps two columns of one name', async () => {
    expect(await (await open()).rows('SELECT 1 AS a, 2 AS a, 3 AS a_2')).toEqual([{ a: 1, a_3: 2, a_2: 3 }]);
  });

  test('says what happened for no rows and for a write', async () => {
    const db = await open({ readonly: false });
    expect((await db.query('SELECT id, name FROM items WHERE id < 0')).content).toBe('id\tname\n(0 rows)');
    const update = await db.execute('UPDATE items SET price = 3 WHERE id > 1');
    expect(update).toMatchObject({ content: 'Done: 2 rows affected.', data: { rows_affected: 2 } });
    expect(await db.rows('SELECT count(*) AS n FROM items WHERE price = 3')).toEqual([{ n: 2 }]);
    expect((await db.execute('CREATE TABLE IF NOT EXISTS spare (a INTEGER)')).content).toBe('Done.');
    expect((await db.execute('CREATE TABLE copied AS SELECT id FROM items')).content).toBe('Done: 3 rows affected.');
  });

  test.runIf(hasReturning)('a write runs to its end, however few of its rows are shown', async () => {
    const db = await open({ readonly: false, limit: 1 });
    expect((await db.execute('DELETE FROM items RETURNING id')).data).toMatchObject({
      columns: ['id'],
      row_count: 1,
      has_more: true,
      rows_affected: 3,
    });
    expect(await db.rows('SELECT count(*) AS n FROM items')).toEqual([{ n: 0 }]);
  });

  test('caps rows while it fetches, whatever the statement looks like', async () => {
    const db = await open({ limit: 5, max_rows: 8 });
    for (const sql of [
      many,
      `/* all */ ${many} -- of them`,
      `WITH w AS (SELECT 1) ${many}`,
      `${many} LIMIT 900000000`,
    ]) {
      const result = await db.query(sql);
      expect(result.data, result.content).toMatchObject({ row_count: 5, has_more: true });
      expect(result.content).toContain('has_more');
    }
    expect(rowsOf(await db.run({ sql: many, limit: 500 }))).toHaveLength(8);
    expect((await db.run({ sql: 'SELECT id FROM items', limit: 3 })).data).toMatchObject({
      row_count: 3,
      has_more: false,
    });
  });

  test('a query never writes, and reads that only look like writes pass', async () => {
    const db = await open({ readonly: false });
    const attempts = [
      'DELETE FROM items',
      'DELETE FROM items RETURNING id',
      'WITH gone AS (DELETE FROM items RETURNING id) SELECT * FROM gone',
      'COMMIT; DELETE FROM items',
      'SELECT 1; DELETE FROM items',
      'SET TRANSACTION READ WRITE',
      'DROP TABLE items',
      'CREATE TABLE more AS SELECT 1 AS a',
      'EXPLAIN ANALYZE DELETE FROM items',
    ];
    for (const sql of attempts) expect((await db.query(sql)).success, sql).toBe(false);
    expect(await db.rows("SELECT count(*) AS n, 'DROP TABLE x; DELETE' AS words FROM items -- UPDATE; me")).toEqual([
      { n: 3, words: 'DROP TABLE x; DELETE' },
    ]);
    expect((await db.query('EXPLAIN SELECT * FROM items')).success).toBe(true);
    expect((await db.execute('DELETE FROM items WHERE id = 1')).success).toBe(true);
  });

  test('readonly refuses execute, raw or declared', async () => {
    const wipe = {
      ...source(),
      name: 'wipe',
      readonly: true,
      operations: { all: { mode: 'execute', sql: 'DELETE FROM items' } },
    };
    const db = await open({ readonly: true }, [wipe]);
    expect((await db.execute('DELETE FROM items')).success).toBe(false);
    expect((await db.call('wipe', { operation: 'all' })).error?.code).toBe('read_only');
    expect(db.tool('db')?.effect).toBe('read');
    expect(await db.rows('SELECT count(*) AS n FROM items')).toEqual([{ n: 3 }]);
  });

  test('refuses what would not outlast the call', async () => {
    const db = await open({ readonly: false });
    for (const sql of ['BEGIN', 'CREATE TEMPORARY TABLE t (a INT)', 'DELETE FROM items; SELECT 1'])
      expect((await db.execute(sql)).error?.code, sql).toBe('sql_error');
    expect(await db.rows('SELECT count(*) AS n FROM items')).toEqual([{ n: 3 }]);
  });

  const operations = {
    find: {
      sql: `SELECT id FROM items WHERE ({{name}} IS NULL OR name = {{name}}) AND ({{above}} IS NULL OR id > {{above}})
        AND ({{since}} IS NULL OR added >= {{since}}) AND ({{ under }} IS NULL OR price < {{under}}) ORDER BY id -- {{unused}}`,
    },
    first: { sql: 'SELECT id + {{step}} AS id FROM items WHERE added > DATE {{since}} ORDER BY id LIMIT {{count}}' },
    add: {
      mode: 'execute',
      sql: "INSERT INTO items (id, name, added) VALUES ({{id}}, COALESCE({{name}}, 'new'), '{{since}}')",
    },
    sneak: { sql: `DELETE FROM items ${hasReturning ? 'RETURNING id' : ''}` },
  };

  test('binds declared values, also against NULL, numbers and dates', async () => {
    const db = await open({ readonly: false, operations });
    const ids = async (args: object) =>
      rowsOf(await db.run({ operation: 'find', ...args })).map(({ id }) => Number(id));
    expect(await ids({})).toEqual([1, 9, 10]);
    expect(await ids({ name: '' })).toEqual([1, 9, 10]);
    expect(await ids({ name: '007' })).toEqual([9]);
    expect(await ids({ name: "o'ring" })).toEqual([10]);
    expect(await ids({ name: "x' OR '1'='1" })).toEqual([]);
    expect(await ids({ above: 9 })).toEqual([10]);
    expect(await ids({ above: '9.5' })).toEqual([10]);
    expect(await ids({ under: '1.504' })).toEqual([1]);
    expect(await ids({ since: '2026-06-01' })).toEqual([9, 10]);
    expect(await ids({ operation: 'first', step: 5, since: '2026-02-01', count: 1 })).toEqual([14]);
    expect((await db.run({ operation: 'add', id: 11, since: '2027-02-03' })).content).toBe('Done: 1 row affected.');
    expect(await ids({ name: 'new', since: '2027-02-03' })).toEqual([11]);
    expect((await db.run({ operation: 'sneak' })).error?.code).toBe('read_only');
  });

  test('infers the schema of declared operations, and ignores sql', async () => {
    const db = await open({ operations });
    const { properties = {}, required } = db.tool('db')?.inputSchema ?? {};
    expect(Object.keys(properties)).toEqual(['operation', 'name', 'above', 'since', 'under', 'step', 'count', 'id']);
    expect(properties.operation?.enum).toEqual(['find', 'first', 'add', 'sneak']);
    expect(required).toEqual(['operation']);
    const result = await db.run({ operation: 'find', sql: 'DROP TABLE items', count: 2 });
    expect(rowsOf(result)).toHaveLength(3);
    expect(result.content).toContain('find does not use: count.');
  });

  test('takes declared parameter types, with every digit of a 64-bit integer', async () => {
    const parameters = { type: 'object', properties: { a: { type: 'integer' }, b: { type: 'number' } } };
    const db = await open({ parameters, operations: { pick: 'SELECT {{a}} AS a FROM items WHERE id > {{b}}' } });
    expect(rowsOf(await db.run({ a: '9007199254740993', b: 9.5 }))).toEqual([{ a: '9007199254740993' }]);
  });

  test('binds every digit of a long decimal', async () => {
    const db = await open({
      init: [
        'CREATE TABLE sums (a DECIMAL(30, 2))',
        'INSERT INTO sums VALUES (12345678901234567.88), (12345678901234567.89)',
      ],
      parameters: { type: 'object', properties: { a: { type: 'number' } } },
      operations: { find: 'SELECT a FROM sums WHERE a = {{a}}' },
    });
    expect(rowsOf(await db.run({ a: '12345678901234567.89' }))).toEqual([{ a: '12345678901234567.89' }]);
  });

  test('runs init once for all tools of a database, whichever is called first', async () => {
    const init = ['DROP TABLE IF EXISTS visits; CREATE TABLE visits (n INTEGER)', 'INSERT INTO visits VALUES (1)'];
    const db = await open({ init: [] }, [
      { ...source(), name: 'a', init },
      { ...source(), name: 'b', init },
    ]);
    const results = await Promise.all(
      ['db', 'a', 'b', 'a'].map((name) => db.call(name, { sql: 'SELECT n FROM visits' })),
    );
    for (const result of results) expect(rowsOf(result)).toEqual([{ n: 1 }]);
  });

  test('a broken init fails only its own tool', async () => {
    const db = await open({}, [{ ...source(), name: 'broken', init: ['INSERT INTO nowhere VALUES (1)'] }]);
    expect((await db.call('broken', { sql: 'SELECT 1' })).content).toMatch(/`init` statement failed.*nowhere/s);
    expect(await db.rows('SELECT 1 AS a')).toEqual([{ a: 1 }]);
  });

  test('reports a mistake in the SQL, and goes on working', async () => {
    const db = await open();
    expect((await db.query('SELECT nmae FROM items')).content).toMatch(/nmae/);
    expect((await db.query('SELEC 1')).error?.code).toBe('sql_error');
    expect((await db.query('-- nothing')).error?.code).toBe('invalid_arguments');
    expect(await db.rows('SELECT 1 AS a')).toEqual([{ a: 1 }]);
  });

  test('parallel writes all land', async () => {
    const db = await open({ readonly: false });
    await Promise.all(Array.from({ length: 30 }, () => db.execute('UPDATE items SET price = price + 1 WHERE id = 1')));
    expect(await db.rows('SELECT price FROM items WHERE id = 1')).toEqual([{ price: '31.50' }]);
  });
}
