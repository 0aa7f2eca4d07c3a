// What sql_tool must do on MySQL and MariaDB alone.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ITEMS } from './shared-behaviour.js';
import { openDb, rowsOf } from './support.js';

/** @param hasTls MySQL makes itself a certificate, and the tests' MariaDB has none. */
export function behavesAsMysql(source: () => { url: string }, hasTls: boolean) {
  const open = (config = {}) => openDb({ ...source(), init: ITEMS, readonly: false, ...config });
  const cipherWith = async (query: string) =>
    (await (await open({ url: source().url + query, init: [] })).query("SHOW STATUS LIKE 'Ssl_cipher'")).content;

  test('passes on the warnings of a statement, and of no earlier one', async () => {
    const db = await open();
    expect((await db.query("SELECT id FROM items WHERE id = '1x' + 0")).content).toMatch(/^Warning: Truncated .*'1x'/m);
    expect((await db.query('SELECT 1 AS a')).content).toBe('a\n1\n(1 row)');
  });

  test('compares true with a BOOLEAN as 1 and with text as text, and takes a missing LIMIT as none', async () => {
    const db = await open({
      init: [
        'CREATE TABLE flags (id INT, done BOOLEAN, word TEXT)',
        "INSERT INTO flags VALUES (1, 1, 'no'), (2, 0, 'true')",
      ],
      operations: {
        done: { sql: 'SELECT id FROM flags WHERE done = {{value}} LIMIT {{count}}' },
        word: { sql: 'SELECT id FROM flags WHERE word = {{value}}' },
      },
    });
    expect((await db.run({ operation: 'done', value: true })).content).toBe('id\n1\n(1 row)');
    expect(rowsOf(await db.run({ operation: 'done', value: 'false', count: 5 }))).toEqual([{ id: 2 }]);
    expect(rowsOf(await db.run({ operation: 'word', value: true }))).toEqual([{ id: 2 }]);
  });

  test("gives an insert's id, which a later call cannot ask for", async () => {
    const db = await open({ init: 'CREATE TABLE tickets (id SERIAL) AUTO_INCREMENT = 41' });
    expect(await db.execute('INSERT INTO tickets VALUES ()')).toMatchObject({
      content: 'Done: 1 row affected.\nLAST_INSERT_ID() is 41.',
      data: { last_insert_id: 41 },
    });
    expect((await db.query('SELECT LAST_INSERT_ID()')).content).toContain('The result of the INSERT gives it.');
  });

  test('creates a trigger, but runs nothing that follows it', async () => {
    const db = await open();
    const trigger = 'CREATE TRIGGER free BEFORE INSERT ON items FOR EACH ROW BEGIN SET NEW.price = 0; END';
    expect((await db.execute(`${trigger}; DELETE FROM items; END`)).success).toBe(false);
    expect((await db.execute(trigger)).content).toBe('Done.');
    await db.execute('INSERT INTO items (id, price) VALUES (2, 5)');
    expect(await db.rows('SELECT count(*) AS n, min(price) AS price FROM items')).toEqual([{ n: 4, price: '0.00' }]);
  });

  test('compares text in the collation of the database, plans without the row cap, and quotes odd names', async () => {
    const db = await open({ init: [...ITEMS, 'ALTER TABLE items ADD `unit price` TEXT'] });
    expect(await db.rows('SELECT id FROM items WHERE name = CAST(id AS CHAR)')).toEqual([]);
    expect((await db.query('EXPLAIN FORMAT=JSON SELECT * FROM items')).content).not.toMatch(/limit/i);
    expect((await db.run({ operation: 'schema', search: 'items' })).content).toContain('`unit price` text');
  });

  test('uses TLS where the server has it, and never goes without where the URL asks for it', async () => {
    expect(await cipherWith('')).toMatch(hasTls ? /\tTLS/ : /\t""/);
    expect(await cipherWith('?ssl-mode=DISABLED')).toMatch(/\t""/);
    expect(await cipherWith('?sslmode=require')).toMatch(hasTls ? /\tTLS/ : /does not support secure/);
    expect(await cipherWith('?ssl-mode=true')).toContain('ssl-mode must be one of');
  });

  test.runIf(hasTls)('verifies the certificate, and the name in it', async () => {
    const [{ folder } = {}] = await (await open()).rows('SELECT @@datadir AS folder');
    const ca = `?ssl-ca=${join(String(folder), 'ca.pem')}`;
    expect(await cipherWith('?ssl-mode=VERIFY_CA')).toContain('self-signed');
    expect(await cipherWith(ca)).toMatch(/\tTLS/);
    expect(await cipherWith(`${ca}&ssl-mode=VERIFY_IDENTITY`)).toContain('does not match');
  });
}
