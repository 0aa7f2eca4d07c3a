// Databases, data files and what is drawn from them.
import { builtIn, csv, ofKind, rows, times } from './inputs.mjs';

const sales = (count) => ({ files: () => ({ 'sales.csv': csv(count) }) });

/** A query that every dialect takes, of `count` rows. */
const counting = (count) =>
  `WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < ${count}) SELECT id, concat('Item ', id) AS title FROM n`;

const querying = (scale) => {
  const count = Math.min(50 * scale, 1000);
  return { args: { sql: counting(count), limit: count }, expect: 'Item 50', last: `Item ${count}` };
};

export const DATA_CASES = {
  duckdb_tool: (scale) => {
    const sql = "SELECT region, 'Item ' || max(id) AS newest, sum(price) FROM sales GROUP BY region";
    return {
      ...ofKind('duckdb_tool', { files: { sales: 'sales.csv' } }),
      ...sales(2000 * scale),
      args: { sql },
      expect: `Item ${2000 * scale}`,
      async bare() {
        const { DuckDBConnection } = await import('@duckdb/node-api');
        const connection = await DuckDBConnection.create();
        await connection.run("CREATE TABLE sales AS FROM 'sales.csv'");
        return async () => JSON.stringify((await connection.runAndReadAll(sql)).getRowsJson());
      },
    };
  },
  'sql_tool: PostgreSQL': (scale, { databaseUrl }) => ({
    ...ofKind('sql_tool', { url: databaseUrl }),
    ...querying(scale),
    async bare() {
      const client = new (await import('pg')).Client(databaseUrl);
      await client.connect();
      return async () => JSON.stringify((await client.query(querying(scale).args.sql)).rows);
    },
  }),
  'sql_tool: MariaDB': (scale, { databaseUrl }) => ({
    ...ofKind('sql_tool', { url: databaseUrl }),
    ...querying(scale),
    async bare() {
      const connection = await (await import('mysql2/promise')).createConnection(databaseUrl);
      return async () => JSON.stringify((await connection.query(querying(scale).args.sql))[0]);
    },
  }),
  sqlite: (scale) => ({
    ...builtIn('sqlite', 'sqlite', { approval: 'never', tables: { notes: { columns: { text: 'string' } } } }),
    ...querying(scale),
    async bare() {
      const database = new (await import('@photostructure/sqlite')).DatabaseSync(':memory:');
      return () => JSON.stringify(database.prepare(querying(scale).args.sql).all());
    },
  }),
  json_tool: (scale) => ({
    ...ofKind('json_tool', { data_file: 'items.json' }),
    files: () => ({ 'items.json': JSON.stringify(rows(1000 * scale)) }),
    args: { query: `item${1000 * scale}x` },
    expect: `Item ${1000 * scale}`,
  }),
  archive_tool: (scale) => ({
    ...ofKind('archive_tool', { archive: { path: 'archive' } }),
    files: () => ({ 'items.json': JSON.stringify(rows(200 * scale)) }),
    command: ['scrape', 'items.json', '--out', 'archive'],
    args: { query: `amber river item${200 * scale}x` },
    expect: `Item ${200 * scale}`,
  }),
  table_tool: (scale) => ({
    ...ofKind('table_tool', { data_file: 'sales.csv', summary: '{{ count }} sales' }),
    ...sales(100 * scale),
    expect: `${100 * scale} sales`,
    last: `Item ${100 * scale}`,
  }),
  chart_tool: (scale) => ({
    ...ofKind('chart_tool', { data_file: 'sales.csv', type: 'line', x: 'title', y: 'price' }),
    ...sales(30 * scale),
    expect: `line chart: ${30 * scale} points`,
    last: `Item ${30 * scale}`,
  }),
  visualize_tool: (scale) => ({
    ...ofKind('visualize_tool', { data_file: 'sales.csv' }),
    ...sales(500 * scale),
    args: { group_by: 'region', aggregate: { sum: ['price'] }, as: 'bar' },
    expect: `5 points. From ${(500 * scale).toLocaleString('en')} rows`,
  }),
  map_tool: (scale, { origin }) => ({
    // The upstream has no tiles, so the picture is of the markers alone.
    ...ofKind('map_tool', {
      provider: 'custom',
      tile_url: `${origin}/tiles/{z}/{x}/{y}.png`,
      attribution: 'None',
      photon_url: origin,
    }),
    args: { markers: times(5 * scale, (id) => ({ lat: 50 + id / 1000, lon: 10, label: `Item ${id}` })) },
    expect: `${5 * scale} markers`,
    last: `Item ${5 * scale}`,
  }),
  ui_components: (scale) => ({
    config: { ui_components: { parcel: { description: 'A parcel.', props: { title: 'string', stops: 'array' } } } },
    tool: 'render_parcel',
    args: { title: 'Parcel', stops: times(10 * scale, (id) => `Item ${id}`) },
    expect: 'parcel',
    last: `Item ${10 * scale}`,
  }),
};
