import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { configFile } from '../support/files.js';
import { memoryMb } from '../support/processes.js';
import { runCli, startHttp } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { IS_SOAK } from './scale.js';

const bomb = Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(1e6))));
const { origin } = await startUpstream(async ({ path }, response) => {
  if (path === '/bomb') return response.writeHead(200, { 'content-encoding': 'gzip' }).end(bomb);
  if (path === '/deep')
    return response.setHeader('content-type', 'application/json').end('['.repeat(1e6) + ']'.repeat(1e6));
  if (path === '/nested') return '<div>'.repeat(500_000);
  if (path === '/reset') return response.destroy();
  if (path === '/hang') return undefined;
  if (path !== '/drip') return { text: `${'a'.repeat(60)}!` };
  for (let drops = 0; drops < 200 && !response.destroyed; drops++) await sleep(50, response.write(' '));
  return response;
});

const rest = (name: string, more: object, fetch = {}) => ({
  kind: 'rest_tool',
  name,
  fetch: { url: `${origin}/{{ to | default('') }}`, retries: 0, ...fetch },
  ...more,
});
const doubling =
  "{% set ns = namespace(s='x') %}{% for i in range(n) %}{% set ns.s = ns.s ~ ns.s %}{% endfor %}{{ ns.s | length }}";
const tools = [
  rest('get', {}, { timeout_secs: 1 }),
  rest('other', {}),
  rest('page', { source: { type: 'html', fields: { text: 'div' } } }),
  rest('regex', { extract: { x: { pointer: '/text', transform: { regex: '^(a+)+$' } } } }),
  rest('pattern', { parameters: { properties: { id: { type: 'string', pattern: '^(a+)+$' } } } }),
  rest('loop', { output: '{% for a in range(n) %}{% for b in range(n) %}{% endfor %}{% endfor %}' }),
  rest('grow', { output: doubling }),
  'run',
];
const server = await startHttp(['-c', configFile(JSON.stringify({ tools }))]);
const client = await server.connect();

test.each([
  ['a decompression bomb', 'get', { to: 'bomb' }, 'over the limit'],
  ['deep JSON', 'get', { to: 'deep' }, 'nested more than'],
  ['deep HTML', 'page', { to: 'nested' }, 'nested over'],
  ['an upstream that hangs', 'get', { to: 'hang' }, 'no reply within 1 s'],
  ['an upstream that drips', 'get', { to: 'drip' }, 'no reply within 1 s'],
  ['an upstream that resets', 'get', { to: 'reset' }, 'failed'],
  ['a runaway regular expression', 'regex', {}, 'regular expression ran'],
  ['a runaway pattern of a schema', 'pattern', { id: `${'a'.repeat(60)}!` }, 'regular expression ran'],
  ['a runaway template', 'loop', { n: 9000 }, 'fuel'],
  ['a template that eats memory', 'grow', { n: 60 }, 'memory'],
  ['a runaway script', 'run', { script: 'for (;;) {}' }, /time|ran|comput/i],
  [
    'a script that eats memory',
    'run',
    { script: 'const all = []; for (;;) all.push("x".repeat(1e6) + all.length)' },
    /memory/i,
  ],
  ['a huge request', 'get', { to: 'x'.repeat(20e6) }, 'over the limit'],
])('%s is refused, and other calls are answered', async (_, tool, args, message) => {
  const startedAt = performance.now();
  const refusal = client.call(tool, args).catch((error) => ({ isError: true, text: String(error) }));
  expect((await client.call('other')).isError).toBeUndefined();
  expect(await refusal).toMatchObject({ isError: true, text: expect.stringMatching(message) });
  if (IS_SOAK) expect(performance.now() - startedAt).toBeLessThan(2000);
  expect((await client.call('loop', { n: 1 })).isError).toBeUndefined();
  if (process.platform === 'linux') expect(memoryMb(server.child.pid as number, 'VmHWM')).toBeLessThan(512);
});

test('a YAML alias bomb is refused', async () => {
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  const checked = await runCli(['check', '-c', configFile(['a0: &a0 [x]', ...levels].join('\n'))], {
    env: { NODE_OPTIONS: '--max-old-space-size=256' },
  });
  expect(checked).toMatchObject({ status: 2, stderr: expect.stringContaining('aliases') });
});
