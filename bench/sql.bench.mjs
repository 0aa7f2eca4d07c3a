// A declared PostgreSQL point query and a page of rows, beside Google's MCP Toolbox and DBHub; then the first page of a large table.
// Toolrig runs each query in a read-only transaction with a statement timeout. The peers' declared tools enforce nothing.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { newerNode } from '../scripts/newer-node.mjs';
import { startMariaDb } from '../test/support/mariadb.mjs';
import { startPostgres } from '../test/support/postgres.mjs';
import { httpLoad, stdioClient } from './support/clients.mjs';
import { isWanted } from './support/options.mjs';
import {
  cpuMicros,
  dial,
  freePort,
  installPeer,
  launch,
  residentMb,
  scratchFile,
  stop,
  TOOLRIG,
} from './support/processes.mjs';
import { compare, median, printTable, quantile, target, timed } from './support/report.mjs';
import { countTokens } from './support/tokens.mjs';

const TOKEN = 'a-token-for-the-benchmark';
const CALL = { name: 'get_item', arguments: { id: 42 } };
const EXPECT = 'Widget 42';
const LARGE = 10_000_000;

/** Each takes `id`: the item for the point query, and the last row for a page. */
const STATEMENTS = {
  get_item: 'SELECT id, name, price FROM items WHERE id = $1',
  items: 'SELECT * FROM items WHERE id <= $1 ORDER BY id',
  orders: 'SELECT * FROM orders WHERE order_id <= $1 ORDER BY order_id',
  people: 'SELECT * FROM people WHERE id <= $1 ORDER BY id',
  tables:
    `SELECT table_schema, table_name, column_name, ordinal_position, is_nullable, data_type, character_maximum_length
    FROM information_schema.columns ORDER BY 1, 2, 4 LIMIT $1`.replace(/\s+/g, ' '),
};
const PAGES = { items: 'Widget 100', orders: 'customer100@', people: 'user100@', tables: 'information_schema' };

const postgres = await startPostgres(await freePort());
await postgres.query(`
  CREATE TABLE items (id int PRIMARY KEY, name text, price float8);
  INSERT INTO items SELECT n, 'Widget ' || n, n / 2.0 FROM generate_series(1, 50000) n;
  CREATE TABLE orders AS SELECT n AS order_id, 'customer' || n || '@example.com' AS customer_email,
    (ARRAY['paid', 'shipped', 'refunded'])[1 + n % 3] AS status, 1 + n % 7 AS quantity, round(n * 3.17, 2) AS total_amount,
    n % 5 = 0 AS is_gift, DATE '2027-01-01' + n AS ordered_on, CASE WHEN n % 4 = 0 THEN 'Leave at the door' END AS delivery_note
    FROM generate_series(1, 100) n;
  CREATE TABLE people AS SELECT n AS id, 'Person ' || n AS name, 'user' || n || '@example.com' AS email,
    (ARRAY['Berlin', 'Lisbon', 'New York'])[1 + n % 3] AS city, TIMESTAMPTZ '2027-01-01Z' + n * INTERVAL '97 minutes' AS created_at
    FROM generate_series(1, 100) n;
  ANALYZE`);

const yamlOf = (name, documents) =>
  scratchFile(name, documents.map((document) => JSON.stringify(document)).join('\n---\n'));
const serve = (config, port) => [...TOOLRIG, 'serve', '--config', config, ...(port ? ['--http', port] : [])];

function toolrig(port) {
  const tools = Object.entries(STATEMENTS).map(([name, sql]) => ({
    kind: 'sql_tool',
    name,
    url: postgres.url,
    parameters: { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] },
    operations: { [name]: { sql: sql.replace('$1', '{{id}}') } },
  }));
  return serve(yamlOf('toolrig.yaml', tools), port);
}

function toolbox(port) {
  const program = join(
    installPeer('toolbox', '@toolbox-sdk/server'),
    `@toolbox-sdk/server-${process.platform}-${process.arch}/bin/toolbox`,
  );
  const account = {
    host: '127.0.0.1',
    port: String(postgres.port),
    database: 'postgres',
    user: 'postgres',
    password: 'x',
  };
  const parameters = [{ name: 'id', type: 'integer', description: 'Id' }];
  const config = yamlOf('toolbox.yaml', [
    { kind: 'source', name: 'db', type: 'postgres', ...account },
    ...Object.entries(STATEMENTS).map(([name, statement]) => ({
      kind: 'tool',
      type: 'postgres-sql',
      source: 'db',
      name,
      description: name,
      statement,
      parameters,
    })),
  ]);
  const transport = port ? ['--address', '127.0.0.1', '--port', port] : ['--stdio'];
  return [program, '--config', config, '--disable-version-check', '--log-level', 'ERROR', ...transport];
}

function dbhub(port) {
  const node = newerNode();
  if (!node) throw new Error('DBHub needs Node 22 or later. Run the benchmark with one, or install micromamba.');
  const tools = Object.entries(STATEMENTS).map(
    ([name, sql]) =>
      `[[tools]]\nname = "${name}"\ndescription = "${name}"\nsource = "db"\nstatement = "${sql}"\n` +
      '[[tools.parameters]]\nname = "id"\ntype = "integer"\ndescription = "Id"\n',
  );
  const config = scratchFile(
    'dbhub.toml',
    `[[sources]]\nid = "db"\ndsn = "${postgres.url.replace('@', ':x@')}?sslmode=disable"\n${tools.join('')}`,
  );
  const program = join(installPeer('dbhub', '@bytebase/dbhub@2.1.0'), '@bytebase/dbhub/dist/index.js');
  return [
    node,
    program,
    '--config',
    config,
    '--transport',
    ...(port ? ['http', '--host', '127.0.0.1', '--port', port] : ['stdio']),
  ];
}

const SERVERS = { Toolrig: toolrig, Toolbox: toolbox, DBHub: dbhub };

/** Starts each of `{name: subject}`, runs `work` on them all, and stops them. */
async function withAll(subjects, start, work) {
  const started = {};
  for (const [name, subject] of Object.entries(subjects)) started[name] = await start(subject, name);
  await work(started);
  for (const { child } of Object.values(started)) await stop(child);
}

async function checked(call, expected) {
  const { ms, value } = await timed(call);
  if (!value.includes(expected)) throw new Error(`Wrong reply: ${value.slice(0, 500)}`);
  return { ms, value };
}

/** What the cells cost one by one, with no name and nothing between them. */
function tokensOfCells(table) {
  const cells = table
    .split('\n')
    .slice(1, -1)
    .flatMap((line) => line.split('\t'));
  return cells.reduce((sum, cell) => sum + countTokens(cell), 0);
}

async function tokens(clients) {
  const counts = {};
  for (const [page, expected] of Object.entries(PAGES)) {
    counts[page] = {};
    for (const [name, { call }] of Object.entries(clients)) {
      const { value } = await checked(() => call(page, { id: 100 }), expected);
      counts[page][name] = countTokens(value);
      if (name === 'Toolrig') counts[page]['the values alone'] = tokensOfCells(value);
    }
  }
  printTable('Tokens of 100 rows', counts);
  for (const [page, { Toolrig, Toolbox, DBHub }] of Object.entries(counts))
    target(`tokens of ${page} over the better peer's`, Toolrig / Math.min(Toolbox, DBHub), { atMost: 0.5 });
}

async function overStdio(clients) {
  const measure = async ({ call }) => {
    const times = [];
    while (times.length < 3000) times.push((await checked(() => call(CALL.name, CALL.arguments), EXPECT)).ms * 1000);
    return { 'p50 µs': median(times), 'p99 µs': quantile(times, 0.99) };
  };
  const found = await compare('Sequential point queries over stdio', clients, measure, { warmups: 2 });
  target('p50 over DBHub', found.Toolrig['p50 µs'] / found.DBHub['p50 µs'], { atMost: 1 });
}

async function listening(command) {
  const port = await freePort();
  const child = launch(command(port), { env: { TOOLRIG_TOKEN: TOKEN }, stdio: 'ignore' });
  (await dial(port)).destroy();
  return { child, port };
}

async function overHttp(servers) {
  const measure = async ({ child, port }, name) => {
    const cpuBefore = cpuMicros(child);
    const { calls, perSecond } = await httpLoad(port, CALL, {
      expect: EXPECT,
      token: name === 'Toolrig' ? TOKEN : undefined,
    });
    return { 'calls/s': perSecond, 'CPU µs a call': (cpuMicros(child) - cpuBefore) / calls };
  };
  const found = await compare('Point queries over HTTP, 32 connections', servers, measure, { warmups: 2 });
  target('calls/s over DBHub', found.Toolrig['calls/s'] / found.DBHub['calls/s'], { atLeast: 5 });
  target('calls/s over Toolbox', found.Toolrig['calls/s'] / found.Toolbox['calls/s'], { atLeast: 0.6 });
}

/** With the child processes in which DuckDB and SQLite run. */
function treeMb({ pid }) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return children.reduce((sum, child) => sum + residentMb({ pid: child }), residentMb({ pid }));
}

async function firstPage() {
  const mariadb = await startMariaDb(await freePort());
  const databases = {
    PostgreSQL: [
      { kind: 'sql_tool', url: postgres.url, readonly: false },
      `UNLOGGED TABLE large AS SELECT n, 'row ' || n AS label FROM generate_series(1, ${LARGE}) n`,
    ],
    MariaDB: [
      { kind: 'sql_tool', url: mariadb.url, readonly: false },
      `TABLE large ENGINE = MyISAM AS SELECT seq AS n, CONCAT('row ', seq) AS label FROM seq_1_to_${LARGE}`,
    ],
    DuckDB: [
      { kind: 'duckdb_tool', path: 'large.db' },
      `TABLE large AS SELECT range + 1 AS n, 'row ' || (range + 1) AS label FROM range(${LARGE})`,
    ],
    SQLite: [
      {},
      `TABLE large AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT ${LARGE}) SELECT n, 'row ' || n AS label FROM c`,
    ],
  };
  const start = async ([tool, table], name) => {
    const command = serve(yamlOf(`${name}.yaml`, [{ tools: [{ name: 'sqlite', timeout_secs: 300, ...tool }] }]));
    // Filled by another process, so that the measured one has never held the rows.
    const filler = await stdioClient(command);
    await filler.call('sqlite', { operation: 'execute', sql: `CREATE ${table}` });
    await stop(filler.child);
    const client = await stdioClient(command);
    const { ms } = await timed(() => client.call('sqlite', { sql: 'SELECT 1' }));
    return { ...client, startMs: ms, baseMb: treeMb(client.child) };
  };
  const measure = async ({ call, child, startMs, baseMb }) => {
    // As between a model's calls: DuckDB has released its file, and must open it again.
    await sleep(400);
    const { ms } = await checked(() => call('sqlite', { sql: 'SELECT * FROM large' }), '(100 rows; has_more');
    return {
      'first page, ms': ms,
      'MB over SELECT 1': treeMb(child) - baseMb,
      "the process's first call, ms": startMs,
    };
  };
  await withAll(databases, start, async (clients) => {
    const found = await compare('SELECT * on ten million rows', clients, measure, { warmups: 0 });
    for (const [name, sample] of Object.entries(found)) {
      target(`${name}: first page, ms`, sample['first page, ms'], { atMost: 200 });
      target(`${name}: growth of memory, MB`, sample['MB over SELECT 1'], { atMost: 30 });
    }
  }).finally(mariadb.close);
}

try {
  const viaStdio = (command) => stdioClient(command());
  if (isWanted('tokens')) await withAll(SERVERS, viaStdio, tokens);
  if (isWanted('stdio')) await withAll(SERVERS, viaStdio, overStdio);
  if (isWanted('http')) await withAll(SERVERS, listening, overHttp);
  if (isWanted('large')) await firstPage();
} catch (error) {
  console.error(error);
  process.exitCode = 1;
} finally {
  await postgres.close();
}
process.exit();
