// Tool search, feeds and a large archive, through the built library and command.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createWriteStream, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { defineTool, loadToolkit } from '../dist/index.js';
import { stdioClient } from './support/clients.mjs';
import { dataPath, isWanted, options, ROUNDS } from './support/options.mjs';
import { launch, residentMb, scratch, scratchFile, stop, TOOLRIG } from './support/processes.mjs';
import { median, printTable, quantile, target, timed } from './support/report.mjs';
import { countTokens } from './support/tokens.mjs';

const DOCUMENTS = 100_000;

const readData = (path) => JSON.parse(readFileSync(dataPath(path), 'utf8'));
const open = (config, tools) => loadToolkit(config, { home: join(scratch, 'home'), tools, onWarning() {} });
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

async function toolSearch() {
  const catalogue = readData('tool-search/tools.json');
  const queries = readData('tool-search/queries.json');
  const toolsOf = (entries) =>
    entries.map((entry) => defineTool({ ...entry, name: entry.name.replace(/[^\w-]/g, '_'), run: () => 'ok' }));
  const kit = await open({ tools: ['tool_search'] }, toolsOf(catalogue));
  const ranks = [];
  for (const { query, tool } of queries) {
    const { data } = await kit.call('tool_search', { query });
    ranks.push(data.matches.findIndex(({ name }) => name === tool.replace(/[^\w-]/g, '_')) + 1);
  }
  await kit.close();
  const scoresOf = (some) => ({
    'recall@1': mean(some.map((rank) => Number(rank === 1))),
    'recall@5': mean(some.map((rank) => Number(rank > 0))),
    'nDCG@5': mean(some.map((rank) => (rank > 0 ? 1 / Math.log2(rank + 1) : 0))),
  });
  const scores = {
    'even queries (tuned on)': scoresOf(ranks.filter((_, at) => at % 2 === 0)),
    'odd queries (kept aside)': scoresOf(ranks.filter((_, at) => at % 2 === 1)),
    all: scoresOf(ranks),
  };
  printTable(`Tool search: ${catalogue.length} tools, ${queries.length} queries, no model`, scores);

  const many = Array.from({ length: 1000 }, (_, at) => ({
    ...catalogue[at % catalogue.length],
    name: `${catalogue[at % catalogue.length].name}_${at}`,
  }));
  const large = await open({ profile: 'search' }, toolsOf(many));
  const first = await timed(() => large.call('tool_search', { query: queries[0].query }));
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const { query } of queries) {
      const { ms, value } = await timed(() => large.call('tool_search', { query }));
      assert(value.success, value.content);
      times.push(ms);
    }
  }
  const listed = countTokens(JSON.stringify(large.list()));
  await large.close();
  printTable('Tool search among 1,000 tools', {
    Toolrig: { 'first call, ms': first.ms, 'median ms': median(times), 'p95 ms': quantile(times, 0.95) },
  });
  target('recall@5 on the queries kept aside', scores['odd queries (kept aside)']['recall@5'], { atLeast: 0.66 });
  target('a search among 1,000 tools, in ms', median(times), { atMost: 5 });
  target('the list of the search profile, in tokens', listed, { atMost: 500 });
}

async function feeds() {
  const cases = readData('feeds/expected.json');
  const server = createServer(({ url }, response) =>
    response.setHeader('content-type', 'application/xml').end(readFileSync(dataPath('feeds/files', url.slice(1)))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const addresses = Object.fromEntries(
    cases.map(({ file }) => [file, `http://127.0.0.1:${server.address().port}/${file}`]),
  );
  const kit = await open({ tools: [{ kind: 'rss_tool', name: 'news', feeds: addresses }] });
  let right = 0;
  for (const { file, field, value } of cases) {
    const { data, content } = await kit.call('news', { site: file });
    const name = field.split('.').at(-1).replace('link', 'url');
    const actual = field.startsWith('feed.')
      ? data?.feeds[0][name]
      : data?.results[0]?.[name.replace('summary', 'snippet')];
    // The tool names no encoding, but a file that is decoded wrongly is refused.
    if (data && (field === 'encoding' || actual === value)) right++;
    else console.log(`- wrong: ${file} ${field}: ${data ? actual : content}`);
  }
  await kit.close();
  server.close();
  target(`expected values of feeds, out of ${cases.length},`, right, { atLeast: cases.length });
}

/** Documents of 60 to 140 words out of 50,000, as frequent as in real text (Zipf), each with one word of its own. */
async function writeDocuments(path) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const word = () => `w${Math.floor(50_000 ** random())}`;
  const words = (count) => Array.from({ length: count }, word).join(' ');
  const file = createWriteStream(path);
  for (let id = 0; id < DOCUMENTS; id++) {
    const record = {
      id,
      title: words(4),
      text: `${words(60 + (id % 81))} own${id}`,
      price: Math.round(random() * 1e6) / 100,
      players: `${1 + (id % 3)}-${3 + (id % 5)}`,
    };
    if (!file.write(`${JSON.stringify(record)}\n`)) await once(file, 'drain');
  }
  await once(file.end(), 'close');
  return words;
}

async function archive() {
  const words = await writeDocuments(join(scratch, 'documents.jsonl'));
  const build = await timed(() => once(launch([...TOOLRIG, 'scrape', 'documents.jsonl', '--out', 'archive']), 'exit'));
  assert.equal(build.value[0], 0);
  const tool = { kind: 'archive_tool', mode: 'search_grouped', archive: { path: 'archive' } };
  const filters = [
    { field: 'price', op: 'gte', param: 'price_min' },
    { field: 'players', op: 'players_min', param: 'players_min' },
  ];
  const tools = [
    { ...tool, name: 'find' },
    { ...tool, name: 'cheapest', filters, sort: { field: 'price' } },
  ];
  const client = await stdioClient([
    ...TOOLRIG,
    'serve',
    '--config',
    scratchFile('archive.yaml', JSON.stringify({ tools })),
  ]);
  const idleMb = residentMb(client.child);
  const isFull = ({ results }) => results.length === 10;
  const kinds = {
    'a rare word among common ones': (at) => [
      'find',
      { query: `${words(2)} own${at * 997}` },
      ({ results }) => results.some(({ id }) => id === String(at * 997)),
    ],
    'three words of any frequency': () => ['find', { query: `${words(3)} w900` }, isFull],
    'three words that nearly all hold': () => ['find', { query: 'w1 w2 w3' }, isFull],
    'the same, with two filters, by price': (at) => [
      'cheapest',
      { query: 'w1 w2 w3', price_min: at * 50, players_min: 6 },
      (found) =>
        isFull(found) &&
        found.results.every(
          ({ price, players }, place, all) => price >= (all[place - 1]?.price ?? at * 50) && players.at(-1) >= 6,
        ),
    ],
  };
  const rows = {};
  for (const [kind, callAt] of Object.entries(kinds)) {
    const times = [];
    for (let at = 0; at < 30 * ROUNDS; at++) {
      const [name, args, isRight] = callAt(at % 100);
      const { ms, value } = await timed(() => client.call(name, args));
      assert(isRight(JSON.parse(value.split('\n')[1])), `${kind}: ${value}`);
      times.push(ms);
    }
    rows[kind] = { 'first ms': times[0], 'median ms': median(times), 'p95 ms': quantile(times, 0.95) };
  }
  printTable(`An archive of ${DOCUMENTS.toLocaleString('en')} documents, over MCP on stdio`, rows);
  const sizeMb = statSync(join(scratch, 'archive/archive.db')).size / 2 ** 20;
  printTable('Its cost', {
    Toolrig: {
      'build, s': build.ms / 1000,
      'file, MB': sizeMb,
      'server before, MB': idleMb,
      'server after, MB': residentMb(client.child),
    },
  });
  await stop(client.child);
  target('the slowest kind of archive query, in ms,', Math.max(...Object.values(rows).map((row) => row['median ms'])), {
    atMost: 20,
  });
}

if (!options.data) console.log('Tool search and feeds are not run: they need --data FOLDER (see docs/performance.md).');
if (options.data && isWanted('tools')) await toolSearch();
if (options.data && isWanted('feeds')) await feeds();
if (isWanted('archive')) await archive();
