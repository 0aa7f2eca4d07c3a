import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { startMariaDb } from '../support/mariadb.mjs';
import { startPostgres } from '../support/postgres.mjs';
import { lacks } from '../support/programs.js';
import { connectStdio, openKit, runCli } from '../support/toolrig.js';
import { freePort } from '../support/upstream.js';
import { behavesAsMysql } from './mysql-behaviour.js';
import { MYSQLD, startMysql } from './mysql-server.js';
import { behavesAsADatabase, ITEMS } from './shared-behaviour.js';
import { EVENTUALLY, openDb, rowsOf } from './support.js';

interface Server {
  url: string;
  port: number;
  query(sql: string): Promise<{ rows: unknown }>;
  close(): Promise<void>;
}

const MARIADB = {
  dialect: 'mysql',
  program: 'MariaDB',
  isMissing: lacks('mariadbd'),
  start: startMariaDb,
  many: 'SELECT seq AS n FROM seq_1_to_1000000000',
  sleep: 'SELECT SLEEP(600)',
  sleepers: "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT SLEEP%'",
  setting: ['SET NAMES latin1', 'SELECT @@character_set_client AS zone, CONNECTION_ID() AS id, SLEEP(0.1)', 'latin1'],
  writer: 'CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM items; RETURN 1; END',
  escapes: (file: string) => [
    `SELECT * FROM items INTO OUTFILE '${file}'`,
    'SET STATEMENT tx_read_only = 0 FOR SELECT wipe()',
    '/*!SET STATEMENT tx_read_only = 0 FOR */ SELECT wipe()',
    'TRUNCATE items',
  ],
  user: (password: string) =>
    `CREATE USER reader@localhost IDENTIFIED BY '${password}'; GRANT SELECT ON test.* TO reader@localhost`,
  values: `SELECT 9007199254740993 AS big, 12345678901234567890.123456789000 AS exact, DATE '2027-01-01' AS day,
      TIMESTAMP '2027-03-14 02:30:00.123456' AS at, CAST('00112233-4455-6677-8899-aabbccddeeff' AS UUID) AS uuid,
      JSON_OBJECT('n', 9007199254740993, 'a', JSON_ARRAY(1)) AS json, x'00ff' AS bytes, CAST(0.1 AS FLOAT) AS single`,
  comments: `CREATE TABLE makers (id int PRIMARY KEY);
      CREATE TABLE parts (id int PRIMARY KEY, maker int NOT NULL, cost int COMMENT 'Shipping fee in cents',
        FOREIGN KEY (maker) REFERENCES makers (id)) COMMENT 'Spare parts'`,
} as const;

const DIALECTS = [
  {
    dialect: 'postgres',
    program: 'PostgreSQL',
    isMissing: lacks('postgres'),
    start: startPostgres,
    many: 'SELECT generate_series(1, 1000000000) AS n',
    sleep: 'SELECT pg_sleep(600)',
    sleepers: "SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'SELECT pg_sleep%'",
    setting: [
      "SET TIME ZONE 'Asia/Kolkata'",
      "SELECT current_setting('TimeZone') AS zone, pg_backend_pid() AS id, pg_sleep(0.1)",
      'Asia/Kolkata',
    ],
    writer: "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM items RETURNING 1'",
    escapes: (file: string) => [
      `COPY items TO '${file}'`,
      "SELECT set_config('transaction_read_only', 'off', false), wipe()",
      'DO $$ BEGIN COMMIT; DELETE FROM items; END $$',
      'SELECT * INTO more FROM items',
    ],
    user: (password: string) => `CREATE ROLE reader LOGIN PASSWORD '${password}'`,
    values: `SELECT 9007199254740993::bigint AS big, 12345678901234567890.123456789000 AS exact, DATE '2027-01-01' AS day,
      TIMESTAMP '2027-03-14 02:30:00.123456' AS at, '00112233-4455-6677-8899-aabbccddeeff'::uuid AS uuid,
      '{"n": 9007199254740993, "a": [1]}'::jsonb AS json, '\\x00ff'::bytea AS bytes, 0.1::real AS single`,
    comments: `CREATE TABLE makers (id int PRIMARY KEY); CREATE TABLE parts (id int PRIMARY KEY, maker int NOT NULL REFERENCES makers, cost int);
      COMMENT ON TABLE parts IS 'Spare parts'; COMMENT ON COLUMN parts.cost IS 'Shipping fee in cents'`,
  },
  MARIADB,
  {
    ...MARIADB,
    program: 'MySQL',
    isMissing: !MYSQLD,
    start: startMysql,
    many: `SELECT t0.n FROM ${Array.from({ length: 9 }, (_, at) => `JSON_TABLE('[1,2,3,4,5,6,7,8,9,10]', '$[*]' COLUMNS (n INT PATH '$')) t${at}`)}`,
    escapes: (file: string) => [
      `SELECT * FROM items INTO OUTFILE '${file}'`,
      'WITH w AS (SELECT 1) DELETE FROM items',
      'TRUNCATE items',
    ],
    values: MARIADB.values.replace('AS UUID', 'AS CHAR'),
  },
] as const;

for (const { dialect, program, isMissing, start, ...sql } of DIALECTS) {
  describe.skipIf(isMissing)(`sql_tool on ${program}`, () => {
    let server: Server;
    beforeAll(async () => {
      server = await start(await freePort());
    }, 120_000);
    afterAll(() => server.close());
    const source = () => ({ kind: 'sql_tool', dialect, url: server.url });
    const sleepers = async () => ((await server.query(sql.sleepers)).rows as unknown[]).length;

    behavesAsADatabase(source, sql.many, program !== 'MySQL');
    if (dialect === 'mysql') behavesAsMysql(source, program === 'MySQL');

    test('is read-only by default, also against functions, settings and files', async () => {
      const db = await openDb({ ...source(), init: [...ITEMS, sql.writer] });
      const file = join(folderWith(), 'dump');
      for (const attempt of ['SELECT wipe()', ...sql.escapes(file), 'SELECT wipe()'])
        expect((await db.query(attempt)).content, attempt).toMatch(/read-only|read-write|do not last/);
      expect((await db.execute('DELETE FROM items')).success).toBe(false);
      expect(await db.rows('SELECT count(*) AS n FROM items')).toEqual([{ n: 3 }]);
      expect(existsSync(file)).toBe(false);
    });

    test('returns exact values under another time zone, from the URL in a variable', async () => {
      const config = configFile('kind: sql_tool\nname: db\nurl_env: DB_URL');
      const env = { TZ: 'America/New_York', DB_URL: server.url };
      const { stdout } = await runCli(['call', 'db', `sql=${sql.values}`, '--json', '--config', config], { env });
      const result = JSON.parse(stdout);
      expect(rowsOf(result)).toEqual([
        {
          big: '9007199254740993',
          exact: '12345678901234567890.123456789000',
          day: '2027-01-01',
          at: '2027-03-14T02:30:00.123456',
          uuid: '00112233-4455-6677-8899-aabbccddeeff',
          json: { n: '9007199254740993', a: [1] },
          bytes: '\\x00ff',
          single: 0.1,
        },
      ]);
      expect(result.content).toContain('"n":9007199254740993');
    });

    test('a setting in init reaches every pooled connection', async () => {
      const [setting, probe, expected] = sql.setting;
      const db = await openDb({ ...source(), init: [`${setting};`] });
      const rows = (await Promise.all(Array.from({ length: 5 }, () => db.rows(probe)))).flat();
      expect(new Set(rows.map(({ id }) => id)).size).toBeGreaterThan(1);
      expect(new Set(rows.map(({ zone }) => zone))).toEqual(new Set([expected]));
    });

    test('cancelling stops the queries in the database, and they block no other call', async () => {
      const db = await openDb(source());
      const controller = new AbortController();
      const slow = Array.from({ length: 6 }, () => db.query(sql.sleep, { signal: controller.signal }));
      await expect.poll(sleepers, EVENTUALLY).toBe(6);
      expect(await db.rows('SELECT 1 AS a')).toEqual([{ a: 1 }]);
      controller.abort();
      for (const result of await Promise.all(slow)) expect(result.error?.code).toBe('cancelled');
      await expect.poll(sleepers, EVENTUALLY).toBe(0);
      expect(await db.rows('SELECT 2 AS a')).toEqual([{ a: 2 }]);
    });

    test('a timeout stops the query, and so does the database if Toolrig is killed', async () => {
      const db = await openDb({ ...source(), timeout_secs: 0.3, readonly: false });
      expect((await db.execute(sql.sleep)).error?.code).toBe('timeout');
      await expect.poll(sleepers, EVENTUALLY).toBe(0);

      const client = await connectStdio([
        '--config',
        configFile(JSON.stringify({ ...source(), name: 'db', timeout_secs: 2 })),
      ]);
      client.call('db', { sql: sql.sleep }).catch(() => undefined);
      await expect.poll(sleepers, EVENTUALLY).toBe(1);
      process.kill(client.pid, 'SIGKILL');
      await expect.poll(sleepers, EVENTUALLY).toBe(0);
    });

    test('a declared statement survives a change to its table', async () => {
      const db = await openDb({
        ...source(),
        init: ITEMS,
        operations: { get: 'SELECT * FROM items WHERE id = {{id}}' },
      });
      await db.run({ id: 1 });
      await server.query("ALTER TABLE items ADD COLUMN colour VARCHAR(9) DEFAULT 'red'");
      expect(rowsOf(await db.run({ id: 1 }))).toMatchObject([{ name: 'bolt', colour: 'red' }]);
    });

    test('takes a password with any characters, and never shows it', async () => {
      const password = 'p@ss/w#rd?:%zz';
      await server.query(sql.user(password));
      const urlAt = (port: number, secret = `:${password}`) =>
        server.url.replace(/\/\/\w+@([\d.]+):\d+/, `//reader${secret}@$1:${port}`);
      process.env.TEST_DB_PASSWORD = password;
      const db = await openDb({ ...source(), url: urlAt(server.port) }, [
        { ...source(), name: 'apart', url: urlAt(server.port, ''), password_env: 'TEST_DB_PASSWORD' },
        { ...source(), name: 'dead', url: urlAt(await freePort()) },
      ]);
      const dead = await db.call('dead', { sql: 'SELECT 1' });
      expect(dead.error?.code).toBe('database_unavailable');
      expect(JSON.stringify(dead)).not.toContain('w#rd');
      for (const name of ['db', 'apart'])
        expect((await db.call(name, { sql: 'SELECT CURRENT_USER AS who' })).content).toMatch(/^who\nreader/);
    });

    test('schema gives keys and comments, and can be searched among 1,000 tables', async () => {
      const db = await openDb(source());
      await server.query(sql.comments);
      const parts =
        /^parts\(id int\S* PK, maker int\S* NOT NULL -> makers\.id, cost int\S* "Shipping fee in cents"\) "Spare parts"$/m;
      expect((await db.run({ operation: 'schema' })).content).toMatch(parts);

      const engine = dialect === 'mysql' ? 'ENGINE = MEMORY' : '';
      await server.query(
        Array.from({ length: 1000 }, (_, n) => `CREATE TABLE ledger_${n} (id int, amount int) ${engine}`).join(';'),
      );
      const all = await db.run({ operation: 'schema' });
      expect(all.content).toMatch(/^10\d\d tables\. .*`search`/);
      expect(all.content.length).toBeLessThan(7000);
      expect((await db.run({ operation: 'schema', search: 'shipping fees' })).content).toMatch(parts);
      expect((await db.run({ operation: 'schema', search: 'ledger_731' })).content).toMatch(/^ledger_731\(id/);
      expect((await db.run({ operation: 'schema', search: "x'; DROP TABLE makers; --" })).content).toContain(
        'makers(id',
      );
    }, 60_000);
  });
}

describe.skipIf(lacks('postgres'))('sql_tool when its server goes away', () => {
  test('says so, and connects again when it is back', async () => {
    const server = await startPostgres(await freePort());
    try {
      const db = await openDb({ kind: 'sql_tool', url: server.url });
      expect(
        await db.rows(
          "SELECT ARRAY[1, NULL]::bigint[] AS list, TIMESTAMPTZ '2027-01-01 05:30+05:30' AT TIME ZONE 'UTC' AS at",
        ),
      ).toEqual([{ list: [1, null], at: '2027-01-01T00:00:00' }]);
      await server.stop();
      expect((await db.query('SELECT 1')).error?.code).toBe('database_unavailable');
      await server.start();
      expect(await db.rows('SELECT 1 AS a')).toEqual([{ a: 1 }]);
    } finally {
      await server.close();
    }
  }, 60_000);
});

test('sql_tool names what its config lacks', async () => {
  const kit = await openKit({
    tools: [
      { kind: 'sql_tool', name: 'neither', dialect: 'postgres' },
      { kind: 'sql_tool', name: 'unset', dialect: 'postgres', url_env: 'NO_SUCH_URL' },
      {
        kind: 'sql_tool',
        name: 'quoted',
        dialect: 'mysql',
        url_env: 'NO_SUCH_URL',
        operations: { a: "SELECT '%{{q}}%'" },
      },
    ],
  });
  expect(kit.failures.map(({ error }) => error)).toEqual([
    expect.stringContaining('`url_env` or `url`'),
    expect.stringContaining("CONCAT('%', {{q}}, '%')"),
  ]);
  expect((await kit.call('unset', { sql: 'SELECT 1' })).content).toContain('NO_SUCH_URL is not set');
});
