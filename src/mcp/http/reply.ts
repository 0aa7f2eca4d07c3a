import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { MAX_MESSAGE_BYTES } from '../wire.js';

const SERVER_ERROR = -32000;

/** Ends a request with an HTTP status and a JSON-RPC error. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
    readonly code = SERVER_ERROR,
    readonly id: string | number | null = null,
  ) {
    super(message);
  }
}

export function sendJson(
  response: ServerResponse,
  status: number,
  value: unknown,
  headers?: OutgoingHttpHeaders,
): void {
  const body = JSON.stringify(value);
  const own = { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) };
  response.writeHead(status, headers ? { ...own, ...headers } : own).end(body);
}

export function refuse(response: ServerResponse, { status, code, message, headers, id }: HttpRefusal): void {
  if (response.headersSent) response.destroy();
  else sendJson(response, status, { jsonrpc: '2.0', error: { code, message }, id }, headers);
}

export function readBody(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const tooLarge = (): void =>
      reject(new HttpRefusal(413, `The request is over the limit of ${MAX_MESSAGE_BYTES} bytes.`));
    if (Number(request.headers['content-length']) > MAX_MESSAGE_BYTES) return tooLarge();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_MESSAGE_BYTES) tooLarge();
      else chunks.push(chunk);
    });
    request.on('end', () => resolve((chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)).toString()));
    request.on('error', reject);
  });
}
