// Every tool through the library, stdio, HTTP and the CLI, on a usual input and on a larger one.
// --only PATTERN picks cases. --scale N sets how much larger (10).
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startMariaDb } from '../test/support/mariadb.mjs';
import { startPostgres } from '../test/support/postgres.mjs';
import { CASES, toolsWithNoCase } from './everything/cases.mjs';
import { INTERFACES, runToolrig, viaLibrary } from './everything/interfaces.mjs';
import { isWanted, options } from './support/options.mjs';
import { freePort, scratch } from './support/processes.mjs';
import { printTable, target } from './support/report.mjs';
import { countTokens } from './support/tokens.mjs';

const LARGER = Number(options.scale);
const DATABASES = { 'sql_tool: PostgreSQL': startPostgres, 'sql_tool: MariaDB': startMariaDb };

function fail(message) {
  console.log(`- FAILED: ${message}`);
  process.exitCode = 1;
}

let replies = {};
const upstream = createServer(async (request, response) => {
  const body = await text(request);
  const found = replies[new URL(request.url, 'http://upstream').pathname];
  const reply = typeof found === 'function' ? found(body) : found;
  response.writeHead(reply ? 200 : 404, { 'content-type': reply?.type ?? 'text/plain', ...reply?.headers });
  response.end(reply?.body);
});
await once(upstream.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${upstream.address().port}`;

/** Lays out one case at one size: its replies, its files, its config and its own data folder. */
async function prepare(name, scale, world) {
  const job = CASES[name](scale, world);
  const cwd = join(scratch, `${name}-${scale}`.replace(/\W+/g, '-'));
  const config = { name: 'bench', network: { allow_hosts: [new URL(origin).host] }, ...job.config };
  mkdirSync(cwd);
  for (const [file, content] of Object.entries({ 'agent.yaml': JSON.stringify(config), ...job.files?.() }))
    writeFileSync(join(cwd, file), content);
  replies = job.replies?.() ?? {};
  const place = { cwd, env: { TOOLRIG_HOME: join(cwd, 'home') } };
  if (job.command) await runToolrig(job.command, place, 'a-token-for-the-mock');
  return { ...job, name, scale, world, place };
}

/** A row for each of the case's calls. */
async function measure(job) {
  if (job.commandLine) return { [job.name]: { CLI: (await INTERFACES.CLI(job))[job.name].ms } };
  const library = await viaLibrary(job);
  const others = [];
  for (const [way, time] of Object.entries(INTERFACES)) others.push([way, await time(job)]);
  const rowOf = (name, { ms, cpuMs, peakMb, content, bareMs }) => ({
    library: ms,
    ...Object.fromEntries(others.map(([way, figures]) => [way, figures[name].ms])),
    CPU: cpuMs,
    MB: peakMb,
    tokens: countTokens(content),
    'over bare': bareMs && ms - bareMs,
  });
  return Object.fromEntries(Object.entries(library).map(([name, figures]) => [name, rowOf(name, figures)]));
}

for (const name of toolsWithNoCase()) fail(`${name} has no case`);
const [usual, larger] = [{}, {}];
for (const name of Object.keys(CASES).filter(isWanted)) {
  const database = await DATABASES[name]?.(await freePort());
  const world = { origin, databaseUrl: database?.url };
  try {
    Object.assign(usual, await measure(await prepare(name, 1, world)));
    Object.assign(larger, await measure(await prepare(name, LARGER, world)));
  } catch (error) {
    fail(`${name}: ${error.message}`);
  }
  await database?.close();
}
for (const [name, row] of Object.entries(larger)) {
  const way = row.library ? 'library' : 'CLI';
  row.growth = row[way] / usual[name][way];
}

printTable('Milliseconds a call (warm, but a new process for the CLI); CPU and peak MB of the calling process', usual);
printTable(`The same, on an input ${LARGER} times larger`, larger);
const [steepest] = Object.keys(larger).sort((a, b) => larger[b].growth - larger[a].growth);
if (steepest) target(`the steepest growth in time (${steepest})`, larger[steepest].growth, { atMost: LARGER });
process.exit();
