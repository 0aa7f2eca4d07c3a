import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { library, openKit, runCli } from '../support/toolrig.js';
import { ORDERS, SALES } from './support.js';

const source = (name: string, data: unknown) =>
  library.defineTool({ name, description: '', effect: 'read', run: () => ({ data }) });

const kit = await openKit({
  tools: [
    { kind: 'visualize_tool', name: 'show' },
    { kind: 'duckdb_tool', name: 'db', path: ':memory:', limit: 3 },
    source('list', ORDERS),
    source('last_page', { items: ORDERS, page_info: { returned: 5, total: 9, has_more: false } }),
    source('two_lists', { open: ORDERS, closed: ORDERS.slice(3) }),
  ],
});
const show = (args: object, options = {}) => kit.call('show', { data: ORDERS, ...args }, options);
const rowsOf = async (args: object) => {
  const result = await show(args);
  expect(result.error).toBeUndefined();
  return (result.data as { rows: Record<string, unknown>[] }).rows;
};
const column = async (name: string, args: object) => (await rowsOf(args)).map((row) => row[name]);
const values = (...cells: unknown[]) => cells.map((v) => ({ v }));

describe('grouping', () => {
  test('computes every aggregate, passing over empty cells and saying so', async () => {
    const args = {
      group_by: 'region',
      aggregate: { count: true, sum: ['amount'], avg: 'amount', min: 'day', max: ['amount'] },
    };
    expect(await rowsOf(args)).toEqual([
      { region: 'North', count: 2, sum_amount: 0.3, avg_amount: 0.15, day: '2026-02-20', max_amount: 0.2 },
      { region: 'South', count: 2, sum_amount: 100, avg_amount: 50, day: '2026-01-02', max_amount: 80 },
      { region: 'West', count: 1, sum_amount: null, avg_amount: null, day: '2026-01-02', max_amount: null },
    ]);
    expect((await show(args)).content).toContain('1 of 5 rows have no value in "amount".');
  });

  test('counts by default, and totals with no group', async () => {
    expect(await column('count', { group_by: 'ITEM' })).toEqual([3, 2]);
    expect(await rowsOf({ aggregate: { sum: 'amount', count: 'amount' } })).toEqual([{ amount: 100.3, count: 4 }]);
    expect(await rowsOf({ aggregate: 'count', filter: { item: 'sofa' } })).toEqual([{ count: 0 }]);
  });

  test('reads numbers that are text, exactly', async () => {
    const total = async (...cells: unknown[]) =>
      (await column('v', { data: values(...cells), aggregate: { sum: 'v' } }))[0];
    expect(await total('9007199254740993', 2)).toBe('9007199254740995');
    expect(await total('12345678901234567890.01', '0.02')).toBe('12345678901234567890.03');
    expect(await total('$1,200.50', '(0.50)', 'n/a', 5)).toBe(1205);
    expect(await total(1e-7, 2e-7)).toBe(3e-7);
  });

  test('sums any cents as integers would', async () => {
    const check = fc.asyncProperty(fc.array(fc.integer({ min: -1e12, max: 1e12 }), { minLength: 1 }), async (cents) => {
      const data = values(...cents.map((one) => one / 100));
      expect(await column('v', { data, aggregate: { sum: 'v' } })).toEqual([cents.reduce((a, b) => a + b) / 100]);
    });
    await fc.assert(check, { seed: 7 });
  });

  test('takes any text as a group or a field', async () => {
    const data = '[{"__proto__": "constructor", "a.b": 1}, {"__proto__": "constructor", "a.b": 2}]';
    const rows = await rowsOf({ data, group_by: '__proto__', aggregate: { sum: 'a.b' } });
    expect(JSON.stringify(rows)).toBe('[{"__proto__":"constructor","a.b":3}]');
    expect(await column('user.city', { data: [{ user: { city: 'Oslo' } }], group_by: 'user.city' })).toEqual(['Oslo']);
  });

  test.each([
    [{ group_by: 'regoin' }, /no field "regoin".*Did you mean "region"/],
    [{ aggregate: { median: 'amount' } }, /no aggregate "median"/],
    [{ aggregate: { sum: 'item' } }, /"item" must hold numbers, but in row 1 "desk"/],
    [{ data: values('5%', 0.05), aggregate: { sum: 'v' } }, /another unit/],
    [{ data: values('5k'), aggregate: { sum: 'v' } }, /abbreviated/],
    [{ data: values('1,234'), aggregate: { sum: 'v' } }, /ambiguous; set `locale`/],
    [{ filter: { field: 'amount', op: 'gt', value: 'lots' } }, /a number or a date/],
    [{ sort: { by: 'amount', way: 'down' } }, /no key "way"/],
    [{ data: [{ k: 'a', v: -1 }], as: 'pie' }, /no negative values/],
    [{ data: undefined }, /no data/],
  ])('refuses %j', async (args, message) => {
    const result = await show(args);
    expect([result.success, result.content]).toEqual([false, expect.stringMatching(message)]);
  });
});

test.each([
  [{ path: 'amount', op: 'gte', value: 20 }, [80, 20]],
  [{ field: 'day', op: '>', value: '2026-02-20' }, [0.1, 20]],
  [{ day: { lte: '2026-02' }, region: ['north', 'South'] }, [80, 0.2]],
  [
    [
      { field: 'item', op: 'prefix', value: 'de' },
      { field: 'amount', op: 'exists' },
    ],
    [0.1, 80],
  ],
  [{ region: 'East' }, []],
])('filters by %j', async (filter, amounts) => {
  expect(await column('amount', { filter })).toEqual(amounts);
});

test('sorts numbers, dates and text, with empty cells last, then limits', async () => {
  for (const sort of ['-amount', 'amount desc', { by: 'amount', order: 'desc' }, { amount: 'desc' }])
    expect(await column('amount', { sort })).toEqual([80, 20, 0.2, 0.1, null]);
  expect(await column('v', { data: values('10', '9', '100'), sort: 'v' })).toEqual(['9', '10', '100']);
  expect(await column('v', { data: values('13/01/2027', '02/03/2026'), sort: 'v' })).toEqual([
    '02/03/2026',
    '13/01/2027',
  ]);
  expect(await column('amount', { sort: ['item', '-day'] })).toEqual([0.1, 80, null, 20, 0.2]);
  const top = await show({ group_by: 'region', aggregate: { sum: 'amount' }, sort: '-sum_amount', limit: 1 });
  expect(top.data).toMatchObject({ rows: [{ region: 'South', amount: 100 }] });
  expect(top.content).toContain('first 1 of 3 groups');
});

describe('charts', () => {
  test.each(['bar', 'line', 'area', 'pie'])('draws groups as %s', async (as) => {
    const { visual } = await show({ group_by: 'item', aggregate: { sum: 'amount' }, as });
    expect(visual).toMatchObject([
      { type: 'chart', chart_type: as, labels: ['desk', 'lamp'], series: [{ data: [80.1, 20.2] }] },
    ]);
  });

  test('a second grouping splits the series, and a line runs in the order of its dates', async () => {
    expect((await show({ group_by: ['day', 'item'], as: 'line' })).visual?.[0]).toMatchObject({
      labels: ['2026-01-02', '2026-02-20', '2026-03-14'],
      series: [
        { name: 'desk', data: [2, null, 1] },
        { name: 'lamp', data: [null, 1, 1] },
      ],
    });
  });

  test('finds the axes of plain rows, CSV text and a spec', async () => {
    const blockOf = async (args: object) => (await show(args)).visual?.[0];
    expect(
      await blockOf({
        data: [
          { a: 1, b: 2 },
          { a: 3, b: null },
        ],
        as: 'scatter',
      }),
    ).toMatchObject({ series: [{ data: [[1, 2]] }] });
    expect(await blockOf({ data: 'shop;2026;2025\nA;1,5;2', as: 'bar' })).toMatchObject({
      labels: ['A'],
      series: [{ name: '2026', data: [1.5] }, { name: '2025' }],
    });
    expect(await blockOf({ data: SALES })).toMatchObject({ chart_type: 'bar', title: 'Продажи' });
    expect(await blockOf({ data: SALES, sort: '-Sales' })).toMatchObject({ labels: ['Q2', 'Q1'] });
  });

  test('the summary stays short however many groups there are', async () => {
    const result = await show({ data: Array.from({ length: 5000 }, (_, id) => ({ id })), group_by: 'id', as: 'bar' });
    expect(result.content.length).toBeLessThan(300);
    expect(result.content).toContain('4,988 more rows');
  });
});

describe('source', () => {
  const from = (tool: string, options = {}, path?: string) =>
    show({ data: undefined, source: { tool, path }, aggregate: 'count' }, options);

  test('is the last result of this user and session, and loses to data', async () => {
    await kit.call('list');
    const result = await from('list');
    expect(result.data).toEqual({ rows: [{ count: 5 }], source_rows: 5 });
    expect(result.content).toContain('<page_content untrusted="true">');
    expect(result.content).not.toMatch(/page \(/);
    for (const other of [{ session: 'other' }, { user: 'other' }])
      expect((await from('list', other)).error?.code).toBe('not_found');
    expect((await from('lst')).content).toContain('Did you mean "list"?');
    expect(await rowsOf({ data: values(1), source: { tool: 'list' } })).toEqual(values(1));
  });

  test('says when it was one page of more, to the model and on the block', async () => {
    await kit.call('db', { operation: 'query', sql: 'SELECT * FROM range(10)' });
    await kit.call('last_page');
    for (const tool of ['db', 'last_page']) {
      const { content, visual, data } = await from(tool);
      expect([content, visual?.[0]?.note]).toEqual(Array(2).fill(expect.stringContaining('only one page')));
      expect(data).toMatchObject({ has_more: true });
    }
  });

  test('does not choose between two lists', async () => {
    await kit.call('two_lists');
    expect((await from('two_lists')).content).toContain('several lists: open, closed');
    expect((await from('two_lists', {}, 'closed')).data).toMatchObject({ rows: [{ count: 2 }] });
  });

  test('carries over between commands', async () => {
    const config = configFile(
      'tools: [{kind: table_tool, name: t, data: [{a: 2}, {a: 3}]}, {kind: visualize_tool, name: v}]',
    );
    const home = folderWith();
    await runCli(['call', 't', '-c', config], { home });
    const { stdout } = await runCli(
      ['call', 'v', 'source={"tool":"t"}', 'aggregate={"sum":["a"]}', '--json', '-c', config],
      { home },
    );
    expect(JSON.parse(stdout).data.rows).toEqual([{ a: 5 }]);
  });
});
