// Declared tools on saved real pages, through a stock MCP client: title, date and author from JSON-LD and from HTML.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { dataPath } from './support/options.mjs';
import { scratch, TOOLRIG } from './support/processes.mjs';
import { median, printTable, timed } from './support/report.mjs';

const folder = dataPath('extraction/pages');
const pages = readdirSync(folder);
const server = createServer((request, response) => {
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-encoding': 'gzip' });
  response.end(readFileSync(join(folder, pages[request.url.slice(1)])));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const [command, cli] = TOOLRIG;
const env = { TOOLRIG_HOME: scratch, PAGES: `http://127.0.0.1:${server.address().port}` };
const client = new Client({ name: 'bench', version: '1' });
await client.connect(
  new StdioClientTransport({
    command,
    args: [cli, 'serve', '-c', join(import.meta.dirname, 'support/article-tools.yaml')],
    env,
  }),
);

const rows = {};
for (const name of ['article_from_json_ld', 'article_from_html']) {
  const calls = [];
  for (const page of pages.keys()) calls.push(await timed(() => client.callTool({ name, arguments: { page } })));
  const articles = calls.flatMap(({ value }) => value.structuredContent ?? []);
  const having = (field) => articles.filter((article) => article[field]).length;
  rows[name] = {
    'has the source': articles.length,
    title: having('title'),
    date: having('date'),
    author: having('author'),
    'p50 ms': median(calls.map(({ ms }) => ms)),
  };
}
printTable(`Fields found on ${pages.length} pages`, rows);
await client.close();
process.exit();
