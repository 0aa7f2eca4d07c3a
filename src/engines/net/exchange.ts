import { promisify } from 'node:util';
import type { Dispatcher } from 'undici';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';
import {
  DEFAULT_MAX_BYTES,
  type HttpRequest,
  type HttpResponse,
  headerOf,
  type ResponseHeaders,
  tooLarge,
} from './http.js';

/** A request that got no whole reply. */
export class TransportFailure extends Error {
  constructor(
    cause: unknown,
    /** False if the server cannot have seen the request. */
    readonly wasSent: boolean,
  ) {
    super(messageOf(cause), { cause });
  }
}

export const ATTEMPT_TIMEOUT = 'ATTEMPT_TIMEOUT';

/** Collects one reply through undici's lowest interface, which spares a stream and an abort signal on each request. */
class Collector implements Dispatcher.DispatchHandler {
  private controller: Dispatcher.DispatchController | undefined;
  private failure: Error | undefined;
  private status = 0;
  private headers: ResponseHeaders = {};
  private readonly chunks: Buffer[] = [];
  private size = 0;

  constructor(
    private readonly request: HttpRequest,
    private readonly maxBytes: number,
    private readonly resolve: (response: HttpResponse) => void,
    private readonly reject: (error: Error) => void,
  ) {}

  readonly fail = (error: Error): void => {
    if (this.failure) return;
    this.failure = error;
    this.reject(error instanceof ToolError ? error : new TransportFailure(error, this.controller !== undefined));
    this.controller?.abort(error);
  };

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    if (this.failure) controller.abort(this.failure);
  }

  onResponseStart(_: Dispatcher.DispatchController, status: number, headers: ResponseHeaders): void {
    this.status = status;
    this.headers = headers;
    if (this.request.method !== 'HEAD' && Number(headers['content-length']) > this.maxBytes) this.refuseSize();
  }

  onResponseData(_: Dispatcher.DispatchController, chunk: Buffer): void {
    this.size += chunk.length;
    if (this.size > this.maxBytes) this.refuseSize();
    else this.chunks.push(chunk);
  }

  onResponseEnd(): void {
    const body = this.chunks.length === 1 ? (this.chunks[0] as Buffer) : Buffer.concat(this.chunks, this.size);
    this.resolve({ status: this.status, headers: this.headers, url: this.request.url, body });
  }

  onResponseError(_: Dispatcher.DispatchController, error: Error): void {
    this.fail(error);
  }

  private refuseSize(): void {
    this.fail(tooLarge(this.request.url, this.maxBytes));
  }
}

async function inflate(response: HttpResponse, encodings: string, maxBytes: number): Promise<HttpResponse> {
  const zlib = await import('node:zlib');
  const decoders = { gzip: zlib.unzip, 'x-gzip': zlib.unzip, deflate: zlib.unzip, br: zlib.brotliDecompress };
  let { body } = response;
  for (const encoding of encodings
    .toLowerCase()
    .split(/\s*,\s*/, 4)
    .reverse()) {
    if (!Object.hasOwn(decoders, encoding)) continue;
    try {
      body = await promisify(decoders[encoding as 'gzip'])(body, { maxOutputLength: maxBytes });
    } catch (error) {
      if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(response.url, maxBytes);
      throw new TransportFailure(new Error(`its ${encoding} data is damaged`), true);
    }
  }
  return { ...response, body };
}

/** One request and its whole reply, with no redirect or retry. */
export async function exchange(
  dispatcher: Dispatcher,
  request: HttpRequest,
  call: Cancellation,
): Promise<HttpResponse> {
  const { url, method = 'GET', headers, body, timeoutMs, maxBytes = DEFAULT_MAX_BYTES } = request;
  let timer: NodeJS.Timeout | undefined;
  let stopListening: (() => void) | undefined;
  try {
    const response = await new Promise<HttpResponse>((resolve, reject) => {
      const collector = new Collector(request, maxBytes, resolve, reject);
      stopListening = call.whenStopped(collector.fail);
      if (timeoutMs !== undefined) {
        const timeOut = (): void =>
          collector.fail(Object.assign(new Error(`no reply within ${timeoutMs / 1000} s`), { code: ATTEMPT_TIMEOUT }));
        timer = setTimeout(timeOut, timeoutMs);
      }
      dispatcher.dispatch({ origin: url.origin, path: url.pathname + url.search, method, headers, body }, collector);
    });
    const encodings = headerOf(response, 'content-encoding');
    return encodings && response.body.length > 0 ? await inflate(response, encodings, maxBytes) : response;
  } finally {
    clearTimeout(timer);
    stopListening?.();
  }
}
