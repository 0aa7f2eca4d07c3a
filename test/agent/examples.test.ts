import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { folderWith } from '../support/files.js';
import { runCli, spawnCommand, spawnInTerminal } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { calling, type Script, startModel } from './scripted-model.js';

const WAIT = { timeout: 20_000 };

/** Copies an example and points it at a model, as a new user would. */
async function copyExample(name: string, ...script: Script) {
  const server = await startModel(...script);
  const cwd = folderWith();
  cpSync(new URL(`../../examples/${name}`, import.meta.url), cwd, { recursive: true });
  const config = join(cwd, 'agent.yaml');
  writeFileSync(config, readFileSync(config, 'utf8').replace('http://localhost:11434/v1', server.model.base_url));
  return { server, options: { cwd, home: folderWith() } };
}

test('research verifies a true quote and refuses an invented one', async () => {
  const fact = 'Venus turns once on its axis every 243 Earth days.';
  const site = await startUpstream(
    () =>
      `<title>Venus</title><main><h1>Venus</h1><p>${fact} ${'It is the second planet from the Sun. '.repeat(20)}</p></main>`,
  );
  const url = `${site.origin}/venus`;
  const quotes = calling(['cite', { url, quote: fact }], ['cite', { url, quote: 'Venus has three small moons.' }]);
  const { options } = await copyExample(
    'research',
    calling(['read', { url }]),
    quotes,
    calling(['evidence', {}]),
    '243 Earth days.',
  );
  const run = await runCli(
    ['run', '-c', 'agent.yaml', '--allow-host', site.host, `How long is a day, by ${url}?`],
    options,
  );
  expect(run).toMatchObject({ status: 0, stdout: '243 Earth days.\n' });
  expect(run.stderr.match(/^[✓✗] \w+/gmu)?.sort()).toEqual(['✓ cite', '✓ evidence', '✓ read', '✗ cite']);
  expect((await runCli(['call', '-c', 'agent.yaml', 'evidence'], options)).stdout).toContain('243 Earth days');
});

test('analyst queries the CSV file and charts the result', async () => {
  const query = calling([
    'sales',
    { sql: 'SELECT region, sum(revenue) AS revenue FROM sales GROUP BY region ORDER BY revenue DESC' },
  ]);
  const { options } = await copyExample(
    'analyst',
    query,
    calling(['show', { source: { tool: 'sales' }, as: 'bar' }]),
    'North leads.',
  );
  const { status, stdout } = await runCli(['run', '-c', 'agent.yaml', '--json', 'Chart revenue by region'], options);
  const northRows = readFileSync(join(options.cwd, 'sales.csv'), 'utf8').match(/North.*/g) ?? [];
  const north = northRows.reduce((sum, row) => sum + Number(row.split(',').at(-1)), 0);
  const chart = JSON.parse(stdout).visual.at(-1);
  expect([status, chart.type, chart.labels[0], chart.series[0].data[0]]).toEqual([0, 'chart', 'North', north]);
});

test('support consults its sub-agent, and refunds only after approval', async () => {
  const { server, options } = await copyExample(
    'support',
    calling(['get_order', { id: 1001 }]),
    calling(['delegate', { agent: 'policy', task: 'A leaking kettle, delivered 12 days ago.' }]),
    calling(['report_to_parent', { report: 'Allowed: damaged, within 90 days.' }]),
    calling(['refund_order', { id: 1001, reason: 'It leaks' }]),
    'Refunded.',
  );
  const shop = spawnCommand(process.execPath, ['shop.mjs', '0'], options);
  const SHOP_URL = await vi.waitUntil(() => shop.output.stdout.trim(), WAIT);
  const statusOfOrder = async () =>
    ((await (await fetch(`${SHOP_URL}/orders/1001`)).json()) as { status: string }).status;
  const run = () =>
    runCli(['run', '-c', 'agent.yaml', 'My kettle from order 1001 leaks'], { ...options, env: { SHOP_URL } });
  expect([(await run()).status, await statusOfOrder()]).toEqual([3, 'delivered']);

  const approve = spawnInTerminal(['approve'], options);
  await vi.waitFor(() => expect(approve.output.stdout).toContain('Approve?'), WAIT);
  approve.child.stdin.write('y\r');
  await approve.ended;
  expect([(await run()).stdout, await statusOfOrder()]).toEqual(['Refunded.\n', 'refunded']);
  expect(server.results()).toEqual(['Kettle', 'Allowed', 'refunded'].map((text) => expect.stringContaining(text)));
});
