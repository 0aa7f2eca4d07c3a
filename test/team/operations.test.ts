import { expect, test, vi } from 'vitest';
import { configFile } from '../support/files.js';
import { MODERN, startHttp } from '../support/toolrig.js';
import { freePort, startUpstream } from '../support/upstream.js';

const config = (url: string) => ['-c', configFile(`{kind: rest_tool, name: get, fetch: {url: "${url}"}}`)];
const env = { TOOLRIG_TOKEN: 'the-token', TOOLRIG_REPLICA: 'a' };

test('health needs no token, and readiness follows the store', async () => {
  const store = `postgres://127.0.0.1:${await freePort()}/none`;
  const statuses = async ({ url }: { url: string }) =>
    Promise.all(['/healthz', '/readyz'].map(async (path) => (await fetch(new URL(path, url))).status));
  expect(await statuses(await startHttp(config('https://a.test')))).toEqual([200, 200]);
  expect(
    await statuses(await startHttp([...config('https://a.test'), '--store', store], { env: { TOOLRIG_KEY: 'key' } })),
  ).toEqual([200, 503]);
});

test('SIGTERM lets a running call finish, and JSON logs tell of it without the token', async () => {
  const held: (() => void)[] = [];
  const { origin } = await startUpstream((_, response) => void held.push(() => response.end('late')));
  const server = await startHttp([...config(origin), '--log', 'json'], { env });
  const running = (await server.connect()).call('get');
  await vi.waitFor(() => expect(held).toHaveLength(1), 20_000);
  server.child.kill('SIGTERM');
  await vi.waitFor(() => expect(fetch(new URL('/healthz', server.url))).rejects.toThrow(), 20_000);
  held[0]?.();
  expect((await running).text).toContain('late');
  const { status, stderr } = await server.ended;
  expect([status, stderr.includes('the-token')]).toEqual([0, false]);
  expect(
    stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toContainEqual(expect.objectContaining({ message: 'call', tool: 'get', error: null, replica: 'a' }));
});

test("traces join the caller's, and metrics follow the MCP conventions", async () => {
  const [collector, upstream] = [await startUpstream(() => ({})), await startUpstream()];
  const server = await startHttp(config(upstream.origin), {
    env: { ...env, OTEL_EXPORTER_OTLP_ENDPOINT: collector.origin },
  });
  const traceId = 'ab'.repeat(16);
  await (await server.connect(MODERN)).callTool({
    name: 'get',
    _meta: { traceparent: `00-${traceId}-${'cd'.repeat(8)}-01` },
  });
  server.child.kill('SIGTERM');
  await server.ended;
  const sent = (path: string) =>
    collector.requests.flatMap((request) => (request.path === path ? request.body : [])).join();
  for (const part of [traceId, '"tools/call get"', 'gen_ai.tool.name']) expect(sent('/v1/traces')).toContain(part);
  expect(sent('/v1/metrics')).toContain('mcp.server.operation.duration');
});
