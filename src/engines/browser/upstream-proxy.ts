import { once } from 'node:events';
import { type ClientRequest, createServer, request as httpRequest, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { getProxyForUrl } from 'proxy-from-env';
import { ignore } from './cdp.js';

const TLS_HANDSHAKE = 0x16;

function requestTo(proxy: URL, options: RequestOptions): ClientRequest {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { ...options.headers, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  return (proxy.protocol === 'https:' ? httpsRequest : httpRequest)(proxy.origin, {
    ...options,
    headers,
    agent: false,
  });
}

async function tunnel(proxy: URL, endpoint: string): Promise<Socket> {
  const request = requestTo(proxy, { method: 'CONNECT', path: endpoint, headers: { host: endpoint } }).end();
  const [{ statusCode }, socket] = (await once(request, 'connect')) as [{ statusCode: number }, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`The proxy ${proxy.host} answered HTTP ${statusCode}.`);
}

/** Many proxies tunnel only to port 443, so plain requests are passed on one by one. */
function forward(client: Socket, proxy: URL, endpoint: string): void {
  const server = createServer((incoming, outgoing) => {
    const request = requestTo(proxy, {
      method: incoming.method,
      path: `http://${endpoint}${incoming.url}`,
      headers: incoming.headers,
    });
    request.on(
      'error',
      () => outgoing.writableEnded || (outgoing.headersSent ? client.destroy() : outgoing.writeHead(502).end()),
    );
    request.on('response', (reply) =>
      pipeline(reply, outgoing.writeHead(reply.statusCode ?? 502, reply.headers), ignore),
    );
    incoming.pipe(request);
  });
  server.emit('connection', client);
  client.resume();
}

/** Carries one of the browser's connections through the proxy that the environment names. Its first bytes show its scheme. */
export async function relay(client: Socket, endpoint: string, direct: () => Promise<Socket>): Promise<void> {
  const start = await new Promise<Buffer>((resolve) => {
    client.resume().once('data', (chunk: Buffer) => {
      client.pause().unshift(chunk);
      resolve(chunk);
    });
  });
  const isSecure = start[0] === TLS_HANDSHAKE;
  const proxy = getProxyForUrl(`${isSecure ? 'https' : 'http'}://${endpoint}`);
  if (proxy && !isSecure && !/^upgrade: websocket/im.test(start.toString('latin1')))
    return forward(client, new URL(proxy), endpoint);
  const server = proxy ? await tunnel(new URL(proxy), endpoint) : await direct();
  pipeline(client, server.unref(), client, ignore);
}
