import { expect, test, vi } from 'vitest';
import { cleanUp } from '../support/cleanup.js';
import { configFile } from '../support/files.js';
import { openKit, startHttp } from '../support/toolrig.js';
import { freePort, startUpstream } from '../support/upstream.js';

/** A server of the 2024-11-05 transport: answers come on the stream that a GET opens. */
async function startSseServer() {
  let stream: { write(text: string): unknown; destroy(): unknown };
  const { origin } = await startUpstream(({ method, path, body }, response) => {
    if (method === 'GET') {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      return void stream.write('event: endpoint\ndata: /messages\n\n');
    }
    if (path !== '/messages') return response.writeHead(405).end();
    const { id, method: asked, params } = JSON.parse(body);
    const results: Record<string, unknown> = {
      initialize: {
        protocolVersion: '2024-11-05',
        capabilities: { tools: {} },
        serverInfo: { name: 'old', version: '1' },
      },
      'tools/list': { tools: [{ name: 'echo', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }] },
      'tools/call': { content: [{ type: 'text', text: params?.arguments?.text }] },
    };
    if (params?.arguments?.text === 'drop') stream.destroy();
    else if (id !== undefined)
      stream.write(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result: results[asked] })}\n\n`);
    return response.writeHead(202).end();
  });
  return `${origin}/sse`;
}

test.each([{}, { type: 'sse' }])('an SSE server is reached with %j, and again after its stream drops', async (more) => {
  const kit = await openKit({ mcp_servers: { old: { url: await startSseServer(), ...more } } });
  expect((await kit.call('old_echo', { text: 'one' })).content).toContain('one');
  expect((await kit.call('old_echo', { text: 'drop' })).error?.code).toBe('server_unavailable');
  expect((await kit.call('old_echo', { text: 'two' })).content).toContain('two');
});

test('a server that never answers is given up', async () => {
  const { origin } = await startUpstream(() => undefined);
  const kit = await openKit({ mcp_servers: { mute: { url: origin, type: 'sse', start_timeout_secs: 0.1 } } });
  expect(kit.failures[0]?.error).toContain('did not answer within `start_timeout_secs`');
});

test('a server that was down at the start brings its tools once it is up', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  cleanUp(() => vi.useRealTimers());
  const port = await freePort();
  const kit = await openKit({ mcp_servers: { late: { url: `http://127.0.0.1:${port}/mcp` } } });
  expect(kit.tools).toEqual([]);
  await startHttp(['-c', configFile('tools: [plan_task]'), '--no-auth', '--http', String(port)]);
  const reloaded = new Promise<void>((done) => kit.onReload(done));
  vi.advanceTimersByTime(60_000);
  await reloaded;
  expect(kit.list()).toMatchObject([{ name: 'late_plan_task' }]);
});
