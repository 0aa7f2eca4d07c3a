// Grouping and drawing 100,000 rows, a 10,000-row table in the console, and what the visual tools add to start-up.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { loadToolkit, renderBlock } from '../dist/index.js';
import { findProgram } from '../scripts/programs.mjs';
import { stdioClient } from './support/clients.mjs';
import { isWanted, ROUNDS } from './support/options.mjs';
import { dial, freePort, launch, scratch, scratchFile, stop, TOOLRIG } from './support/processes.mjs';
import { compare, target, timed } from './support/report.mjs';

const REGIONS = 20;

const ordersOf = (count) =>
  Array.from({ length: count }, (_, id) => ({
    id,
    region: `Region ${(id * 7) % REGIONS}`,
    day: new Date(Date.UTC(2026, 0, 1 + (id % 365))).toISOString().slice(0, 10),
    product: `Product ${(id * 7919) % 5003}`,
    amount: ((id * 104_729) % 100_003) / 100,
  }));

const csvOf = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n');

async function grouping() {
  const rows = ordersOf(100_000);
  const cents = new Map();
  for (const { region, amount } of rows) cents.set(region, (cents.get(region) ?? 0) + Math.round(amount * 100));
  const expected = [...cents]
    .map(([region, sum]) => ({ region, amount: sum / 100 }))
    .sort((a, b) => b.amount - a.amount);
  const tools = [
    { kind: 'visualize_tool', name: 'chart', data_file: scratchFile('orders.csv', csvOf(rows)) },
    { kind: 'table_tool', name: 'orders', data: rows },
  ];
  const kit = await loadToolkit({ tools }, { home: join(scratch, 'home') });
  await kit.call('orders');
  const subjects = {
    'rows in the call': { data: rows },
    'an earlier result': { source: { tool: 'orders' } },
    'a CSV file, already read': {},
  };
  const measure = async (input) => {
    const args = { ...input, group_by: 'region', aggregate: { sum: ['amount'] }, sort: '-amount', as: 'bar' };
    const call = await timed(() => kit.call('chart', args));
    assert.deepEqual(call.value.data.rows, expected);
    const png = await timed(() => renderBlock(kit, call.value.visual[0], 'png'));
    assert.equal(png.value.toString('latin1', 1, 4), 'PNG');
    return { 'call, ms': call.ms, 'PNG, ms': png.ms, 'both, ms': call.ms + png.ms };
  };
  const medians = await compare('100,000 rows grouped and drawn, warm', subjects, measure, {
    rounds: ROUNDS * 3,
    warmups: 2,
  });
  await kit.close();
  target(
    'the slowest way to group and draw, in ms,',
    Math.max(...Object.values(medians).map((row) => row['both, ms'])),
    { atMost: 300 },
  );
}

/** In the page: the time from an action until the frame after the table has changed. */
async function timeToChange([selector, typed]) {
  const element = document.querySelector(selector);
  const table = document.querySelector('.result tbody');
  const before = table?.textContent;
  const startedAt = performance.now();
  if (typed === undefined) element.click();
  else Object.assign(element, { value: typed }).dispatchEvent(new Event('input'));
  do await new Promise(requestAnimationFrame);
  while ((document.querySelector('.result tbody')?.textContent ?? before) === before);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - startedAt;
}

async function table() {
  const rows = ordersOf(10_000);
  const config = scratchFile(
    'table.yaml',
    `{ kind: table_tool, name: orders, data_file: ${scratchFile('table.csv', csvOf(rows))} }`,
  );
  const port = await freePort();
  const server = launch([...TOOLRIG, 'serve', '--http', port, '--no-auth', '--config', config]);
  (await dial(port)).destroy();
  const browser = await chromium.launch({ executablePath: findProgram('chromium-headless-shell') });
  const measure = async () => {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${port}/`);
    await page.getByRole('button', { name: 'Run' }).waitFor();
    const time = (...action) => page.evaluate(timeToChange, action);
    const firstRow = () => page.locator('.result tbody tr').first().locator('td').allTextContents();
    const sample = { 'run and show, ms': await time('button.primary') };
    sample['next page, ms'] = await time('.pager button:last-child');
    assert.equal((await firstRow())[0], '15');
    sample['sort numbers, ms'] = await time('th:nth-child(5) button');
    assert.equal((await firstRow())[4], '0.00');
    await time('th:nth-child(5) button');
    sample['sort text, ms'] = await time('th:nth-child(4) button');
    assert.equal((await firstRow())[3], 'Product 0');
    sample['search, ms'] = await time('.result input', '2026-03-14');
    assert.equal((await firstRow())[2], '2026-03-14');
    await page.close();
    return sample;
  };
  const medians = await compare('A 10,000-row table in the console', { Chromium: measure }, (run) => run());
  await Promise.all([browser.close(), stop(server)]);
  const { 'run and show, ms': _first, ...actions } = medians.Chromium;
  target('the slowest action on the table, in ms,', Math.max(...Object.values(actions)), { atMost: 100 });
}

async function startUp() {
  const plain = ['chart', 'table', 'visualize', 'map', 'trace', 'card'].map((name) => ({
    kind: 'state_tool',
    name,
    op: 'get',
  }));
  const visual = ['chart', 'table', 'visualize', 'map', 'trace'].map((name) => ({ kind: `${name}_tool`, name }));
  const subjects = {
    'six state tools': scratchFile('plain.yaml', JSON.stringify({ tools: plain })),
    'six visual tools': scratchFile('visual.yaml', JSON.stringify({ tools: visual, ui_components: { form: {} } })),
  };
  const measure = async (config) => {
    const { ms, value: client } = await timed(async () => {
      const started = await stdioClient([...TOOLRIG, 'serve', '--config', config]);
      assert.equal((await started.request('tools/list')).tools.length, 6);
      return started;
    });
    await stop(client.child);
    return { 'to the tool list, ms': ms };
  };
  const medians = await compare('Start-up', subjects, measure, { rounds: ROUNDS * 5 });
  const [without, added] = Object.values(medians).map((row) => row['to the tool list, ms']);
  target('start-up with the visual tools, as a multiple of that without,', added / without, { atMost: 1.1 });
}

for (const part of [grouping, table, startUp]) if (isWanted(part.name)) await part();
