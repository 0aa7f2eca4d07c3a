// MCP clients that cost far less than the servers they measure, since both share the machine.
import { createInterface } from 'node:readline';
import { dial, launch } from './processes.mjs';

const CLIENT = { name: 'bench', version: '1' };
const INITIALIZE = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: CLIENT };
const STATELESS = '2026-07-28';

export const textOf = (result) => result.content.map((block) => block.text ?? '').join('\n');

/** Spawns a server and completes the handshake. */
export async function stdioClient(command, options) {
  const child = launch(command, options);
  const waiting = new Map();
  let lastId = 0;
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = line.startsWith('{') ? JSON.parse(line) : {};
    if (message.method) return;
    waiting.get(message.id)?.(message);
    waiting.delete(message.id);
  });
  child.on('exit', (status) => {
    for (const settle of waiting.values()) settle({ error: { message: `${command.join(' ')} ended with ${status}` } });
  });
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const request = (method, params = {}) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
      send({ id: lastId, method, params });
    });
  const hello = await request('initialize', INITIALIZE);
  send({ method: 'notifications/initialized' });
  /** The result's text. A failed call ends the benchmark. */
  const call = async (name, args = {}) => {
    const result = await request('tools/call', { name, arguments: args });
    if (result.isError) throw new Error(`${name}: ${textOf(result).slice(0, 500)}`);
    return textOf(result);
  };
  return { child, hello, request, call };
}

/** One keep-alive connection. `post` resolves to the raw response. */
async function httpConnection(port) {
  const socket = (await dial(port)).setEncoding('latin1');
  let received = '';
  let pending;
  socket
    .on('error', (error) => pending?.reject(error))
    .on('data', (chunk) => {
      received += chunk;
      const bodyAt = received.indexOf('\r\n\r\n') + 4;
      const length = /content-length: (\d+)/i.exec(received)?.[1];
      if (bodyAt < 4 || (length ? received.length < bodyAt + Number(length) : !received.endsWith('\r\n0\r\n\r\n')))
        return;
      pending.resolve(received);
      received = '';
    });
  const start = `POST /mcp HTTP/1.1\r\nhost: 127.0.0.1:${port}\r\ncontent-type: application/json\r\naccept: application/json, text/event-stream\r\n`;
  const post = (message, headers) =>
    new Promise((resolve, reject) => {
      pending = { resolve, reject };
      const body = JSON.stringify({ jsonrpc: '2.0', ...message });
      socket.write(`${start}${headers}content-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    });
  return { post, close: () => socket.destroy() };
}

async function handshake(port, call, { token, isStateless }) {
  const authorization = token ? `authorization: Bearer ${token}\r\n` : '';
  if (isStateless) {
    const envelope = Object.entries({ protocolVersion: STATELESS, clientInfo: CLIENT, clientCapabilities: {} });
    const _meta = Object.fromEntries(envelope.map(([key, value]) => [`io.modelcontextprotocol/${key}`, value]));
    const headers = `${authorization}mcp-protocol-version: ${STATELESS}\r\nmcp-method: tools/call\r\nmcp-name: ${call.name}\r\n`;
    return { headers, params: { ...call, _meta } };
  }
  const connection = await httpConnection(port);
  const reply = await connection.post({ id: 0, method: 'initialize', params: INITIALIZE }, authorization);
  const headers = `${authorization}mcp-protocol-version: ${INITIALIZE.protocolVersion}\r\n${/mcp-session-id: .*\r\n/i.exec(reply)?.[0] ?? ''}`;
  await connection.post({ method: 'notifications/initialized' }, headers);
  connection.close();
  return { headers, params: call };
}

/** One session on one connection, whose `call` is as that of `stdioClient`. */
export async function httpClient(port, token) {
  const { headers } = await handshake(port, {}, { token });
  const { post, close } = await httpConnection(port);
  let id = 0;
  const call = async (name, args = {}) => {
    const reply = await post({ id: ++id, method: 'tools/call', params: { name, arguments: args } }, headers);
    const { result } = JSON.parse(Buffer.from(/\{.*\}(?=\s*(?:0\s*)?$)/.exec(reply)[0], 'latin1').toString());
    if (!result || result.isError) throw new Error(`${name}: ${reply.slice(0, 800)}`);
    return textOf(result);
  };
  return { call, close };
}

/** Repeats one call over several connections, for a time or a count. Every reply must hold `expect`. */
export async function httpLoad(port, call, { expect, connections = 32, ms = 2000, maxCalls = 500_000, ...session }) {
  const { headers, params } = await handshake(port, call, session);
  const open = await Promise.all(Array.from({ length: connections }, () => httpConnection(port)));
  const startedAt = performance.now();
  let calls = 0;
  const repeat = async ({ post, close }) => {
    while (calls < maxCalls && performance.now() - startedAt < ms) {
      const reply = await post({ id: ++calls, method: 'tools/call', params }, headers);
      if (!reply.includes(expect) || reply.includes('"isError":true'))
        throw new Error(`Wrong reply: ${reply.slice(0, 600)}`);
    }
    close();
  };
  await Promise.all(open.map(repeat));
  return { calls, perSecond: (calls / (performance.now() - startedAt)) * 1000 };
}
