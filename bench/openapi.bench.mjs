// GitHub's whole REST API as tools: how soon it is served, what its listing costs, and whether two calls reach any operation.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { stdioClient } from './support/clients.mjs';
import { installPeer, residentMb, scratchFile, stop, TOOLRIG } from './support/processes.mjs';
import { compare, median, printTable, target, timed } from './support/report.mjs';
import { countTokens } from './support/tokens.mjs';

const spec = join(
  installPeer('github-openapi', '@octokit/openapi@24.0.0'),
  '@octokit/openapi/generated/api.github.com.json',
);
const operations = Object.entries(JSON.parse(readFileSync(spec, 'utf8')).paths).flatMap(([path, item]) =>
  Object.entries(item).flatMap(([method, { operationId, summary }]) =>
    operationId ? { method: method.toUpperCase(), path, summary } : [],
  ),
);

const upstream = createServer((request, response) => {
  request.resume().on('end', () => response.end(`reached ${request.method} ${request.url.split('?')[0]} here`));
});
await once(upstream.listen(0, '127.0.0.1'), 'listening');
const entry = { spec, base_url: `http://127.0.0.1:${upstream.address().port}`, approval: 'never' };
const config = scratchFile('github.yaml', JSON.stringify({ openapi: [entry] }));

async function serve(profile) {
  const client = await stdioClient([...TOOLRIG, 'serve', '--config', config, '--tools', profile]);
  return { client, tools: (await client.request('tools/list')).tools };
}

const starts = await compare(
  'Spawn to tool list',
  { '--tools search': 'search', '--tools all': 'all' },
  async (profile) => {
    const { ms, value } = await timed(() => serve(profile));
    const { client, tools } = value;
    const sample = {
      ms,
      tools: tools.length,
      tokens: countTokens(JSON.stringify(tools)),
      MB: residentMb(client.child),
    };
    await stop(client.child);
    return sample;
  },
);

/** A value that the schema takes, where a plain one will do. */
function sample(schema) {
  const [branch] = schema.anyOf ?? [];
  const [type] = [schema.type ?? (branch ? [] : 'string')].flat();
  if (schema.enum) return schema.enum[0];
  if (!type) return sample(branch);
  if (type === 'array') return Array(schema.minItems ?? 1).fill(sample(schema.items));
  if (type === 'integer' || type === 'number') return schema.minimum ?? 1;
  if (type !== 'object') return type === 'boolean' || (PATTERN_SAMPLES.find((text) => fits(text, schema)) ?? 'x');
  const members = (schema.required ?? []).map((name) => [name, sample(schema.properties?.[name] ?? {})]);
  const ofBranch = branch && sample({ ...branch, properties: { ...branch.properties, ...schema.properties } });
  return { ...ofBranch, ...Object.fromEntries(members) };
}

const PATTERN_SAMPLES = [
  'x',
  'abcd',
  'a'.repeat(40),
  `sha256:${'a'.repeat(64)}`,
  'refs/heads/x',
  'ssh-rsa x',
  'https://example.org',
  '1.0.0',
];
const fits = (text, { pattern = '', minLength = 0 }) => text.length >= minLength && new RegExp(pattern, 'u').test(text);

// Tools are listed in the document's order.
const full = await serve('all');
const tools = full.tools.slice(0, operations.length);
await stop(full.client.child);

const { client } = await serve('search');
const counts = { first: 0, shown: 0, called: 0 };
const searchTokens = [];
for (const [index, { method, path, summary }] of operations.entries()) {
  const { name, inputSchema } = tools[index];
  const found = await client.call('tool_search', { query: summary });
  searchTokens.push(countTokens(found));
  // A hit counts only if the result also gives every argument that the call needs.
  const hit = found.split(/^(?=\d+\. )/m).find((text) => text.replace(/^\d+\. /, '').startsWith(`${name}:`));
  const isShown = hit !== undefined && (inputSchema.required ?? []).every((argument) => hit.includes(argument));
  const reply = await client.call('use_tool', { name, arguments: sample(inputSchema) }).catch((error) => error.message);
  const isCalled = new RegExp(`reached ${method} ${path.replace(/\{[^}]+\}/g, '[^/ ]+(?:/[^ ]+)?')} here`).test(reply);
  if (!isShown || !isCalled) console.log(`${name}: ${isShown ? reply.slice(0, 200) : `not found by "${summary}"`}`);
  counts.first += hit?.startsWith('1. ') ? 1 : 0;
  counts.shown += isShown ? 1 : 0;
  counts.called += isShown && isCalled ? 1 : 0;
}
await stop(client.child);
upstream.close();

printTable("One search by each operation's summary, then one call", {
  GitHub: {
    operations: operations.length,
    'ranked first': counts.first,
    'in the result': counts.shown,
    'found and called': counts.called,
    'search result, median tokens': median(searchTokens),
  },
});
console.log();
target('spawn to tool list with --tools search, in ms', starts['--tools search'].ms, { atMost: 1500 });
target('the listing with --tools search, in tokens', starts['--tools search'].tokens, { atMost: 499 });
target('operations found and called in two calls', counts.called, { atLeast: operations.length });
