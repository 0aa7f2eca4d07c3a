// What each browser session adds to a server: memory and CPU time, summed over the server and all of Chromium's processes.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { textOf } from './clients.mjs';
import { cpuMicros, dial, freePort, launch, stop, TOOLRIG } from './processes.mjs';
import { compare } from './report.mjs';

const SESSIONS = 10;
const PAGE_LOADS = 3;
const PRODUCTS = 200;

const product = (_, n) =>
  `<li><h2><a href="/product/${n}">Product ${n}</a></h2><p>${'A few words about it. '.repeat(5)}</p><button>Add ${n}</button></li>`;
const page = (path) =>
  `<!doctype html><title>Shop</title><main><h1>Shelf ${path}</h1><ul>${Array.from({ length: PRODUCTS }, product).join('')}</ul></main>`;

const treeOf = (pid) => [
  pid,
  ...readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [])
    .flatMap(treeOf),
];

/** Memory is the proportional set size, which counts a page that processes share once. */
function usageOf(server) {
  const sum = (measure) => treeOf(server.pid).reduce((total, pid) => total + measure(pid), 0);
  return {
    mb: sum((pid) => Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0) / 1024),
    cpuMs: sum((pid) => cpuMicros({ pid }) / 1000),
  };
}

async function measure(site) {
  const port = await freePort();
  const env = { TOOLRIG_NO_SANDBOX: process.env.TOOLRIG_NO_SANDBOX, TOOLRIG_CHROME: process.env.TOOLRIG_CHROME };
  const server = launch([...TOOLRIG, 'serve', '--http', port, '--no-auth', '--allow-host', site], {
    env,
    stdio: 'ignore',
  });
  (await dial(port)).destroy();
  const clients = [];
  const load = async (client, path) => {
    const text = textOf(await client.callTool({ name: 'navigate', arguments: { url: `http://${site}${path}` } }));
    if (!text.includes(`Shelf ${path}`)) throw new Error(`Wrong page: ${text.slice(0, 500)}`);
  };
  const openSession = async () => {
    const client = new Client({ name: 'bench', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${port}/mcp`)));
    clients.push(client);
    await load(client, '/first');
  };

  await openSession();
  const first = usageOf(server);
  for (let count = 0; count < SESSIONS; count++) await openSession();
  const opened = usageOf(server);
  for (let count = 0; count < PAGE_LOADS; count++) for (const client of clients) await load(client, `/${count}`);
  const browsed = usageOf(server);
  await Promise.all(clients.map((client) => client.close()));
  await stop(server);
  return {
    'MB with one session': first.mb,
    'MB for each further session': (opened.mb - first.mb) / SESSIONS,
    'CPU ms to open one, with its first page': (opened.cpuMs - first.cpuMs) / SESSIONS,
    'CPU ms for each further page': (browsed.cpuMs - opened.cpuMs) / (PAGE_LOADS * clients.length),
  };
}

export async function measureBrowserSessions() {
  const site = createServer(({ url }, response) => response.setHeader('content-type', 'text/html').end(page(url)));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const title = `Browser sessions of one tab, on a page of ${PRODUCTS} products with no scripts or images`;
  await compare(title, { 'Server and Chromium': `127.0.0.1:${site.address().port}` }, measure, { warmups: 0 });
  site.close();
}
