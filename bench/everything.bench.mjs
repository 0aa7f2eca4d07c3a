// Every kind and built-in through the library, stdio, HTTP and the CLI, on a usual input and on a larger one.
// --only PATTERN picks cases. --scale N sets how much larger (10), and then only the library is timed.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startPostgres } from '../test/support/postgres.mjs';
import { CASES } from './everything/cases.mjs';
import { INTERFACES, runToolrig, viaLibrary } from './everything/interfaces.mjs';
import { isWanted, options } from './support/options.mjs';
import { freePort, scratch } from './support/processes.mjs';
import { printTable, target } from './support/report.mjs';
import { countTokens } from './support/tokens.mjs';

const LARGER = Number(options.scale);
const wanted = Object.keys(CASES).filter(isWanted);

let replies = {};
const upstream = createServer(async (request, response) => {
  await text(request);
  const reply = replies[new URL(request.url, 'http://upstream').pathname];
  response.writeHead(reply ? 200 : 404, { 'content-type': reply?.type ?? 'text/plain' }).end(reply?.body);
});
await once(upstream.listen(0, '127.0.0.1'), 'listening');
const postgres = wanted.includes('sql_tool') ? await startPostgres(await freePort()) : undefined;
const world = { origin: `http://127.0.0.1:${upstream.address().port}`, postgresUrl: postgres?.url };

/** Lays out one case at one size: its replies, its files, its config and its own data folder. */
async function prepare(name, scale) {
  const job = CASES[name](scale, world);
  const cwd = join(scratch, `${name}-${scale}`.replace(/\W+/g, '-'));
  const config = { name: 'bench', network: { allow_hosts: [new URL(world.origin).host] }, ...job.config };
  mkdirSync(cwd);
  for (const [file, content] of Object.entries({ 'agent.yaml': JSON.stringify(config), ...job.files?.() }))
    writeFileSync(join(cwd, file), content);
  replies = job.replies?.() ?? {};
  const place = { cwd, env: { TOOLRIG_HOME: join(cwd, 'home') } };
  if (job.command) await runToolrig(job.command, place, 'a-token-for-the-mock');
  return { ...job, name, scale, world, place };
}

async function measure(name) {
  const job = await prepare(name, 1);
  const usual = await viaLibrary(job);
  const row = { library: usual.ms };
  for (const [way, time] of Object.entries(INTERFACES))
    row[way] = job.without?.includes(way) || options.scale !== '10' ? undefined : await time(job);
  const larger = await viaLibrary(await prepare(name, LARGER));
  return {
    ...row,
    [`library ×${LARGER}`]: larger.ms,
    CPU: usual.cpuMs,
    [`CPU ×${LARGER}`]: larger.cpuMs,
    MB: usual.peakMb,
    [`MB ×${LARGER}`]: larger.peakMb,
    tokens: countTokens(usual.content),
    [`tokens ×${LARGER}`]: countTokens(larger.content),
    'over bare': usual.bareMs && usual.ms - usual.bareMs,
    [`over bare ×${LARGER}`]: larger.bareMs && larger.ms - larger.bareMs,
  };
}

const rows = {};
for (const name of wanted) {
  try {
    rows[name] = await measure(name);
  } catch (error) {
    console.log(`- FAILED: ${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
await postgres?.close();

printTable('Milliseconds a call (warm, but a new process for the CLI); CPU and peak MB of the calling process', rows);
const growth = Object.entries(rows).map(([name, row]) => [name, row[`library ×${LARGER}`] / row.library]);
const [steepest, factor] = growth.sort(([, a], [, b]) => b - a)[0] ?? [];
if (steepest) target(`the steepest growth in time (${steepest})`, factor, { atMost: LARGER });
process.exit();
