import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { cleanUp } from './cleanup.js';

export interface Received {
  method: string;
  /** The path and query, as sent. */
  url: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
  bytes: Buffer;
}

/** Returns text (sent as HTML) or any other value (sent as JSON), or returns nothing and writes the response itself. */
export type Handler = (request: Received, response: ServerResponse) => unknown;

/** A loopback server that records what it receives. */
export async function startUpstream(handler: Handler = () => ({ ok: true })) {
  const requests: Received[] = [];
  const server = createServer(async (message, response) => {
    const bytes = await buffer(message).catch(() => Buffer.alloc(0));
    const { method = '', url = '', headers } = message;
    const { pathname: path, searchParams: query } = new URL(url, 'http://upstream');
    const request = { method, url, path, query, headers, body: bytes.toString(), bytes };
    requests.push(request);
    const reply = await handler(request, response);
    if (reply === undefined || reply === response) return;
    const isText = typeof reply === 'string';
    if (!response.hasHeader('content-type'))
      response.setHeader('content-type', isText ? 'text/html; charset=utf-8' : 'application/json');
    response.end(isText || reply instanceof Uint8Array ? reply : JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  cleanUp(close);
  const { port } = server.address() as AddressInfo;
  return { origin: `http://127.0.0.1:${port}`, host: `127.0.0.1:${port}`, port, requests, close };
}

/** A loopback port on which nothing listens. */
export async function freePort() {
  const { port, close } = await startUpstream();
  close();
  return port;
}
