import { ToolError } from '../../core/errors.js';

export interface CookieStore {
  headerFor(url: URL): Promise<string>;
  save(url: URL, setCookies: readonly string[]): Promise<void>;
}

export interface RetryPolicy {
  /** Attempts after the first. */
  retries: number;
  /** The first wait, doubled each time. */
  backoffMs: number;
  /** Repeats a write even where it may have happened. */
  retryWrites?: boolean;
  /** The service's own word on whether to try again, which overrides the status. */
  verdict?(response: HttpResponse): boolean | undefined;
}

export interface HttpRequest {
  url: URL;
  method?: string;
  /** Names in lower case. */
  headers?: Readonly<Record<string, string>>;
  body?: string | Uint8Array;
  /** An origin that the operator wrote in this tool's config. Every other is subject to the address policy. */
  trustedOrigin?: string;
  /** Whether the request changes anything. Default: by its method. */
  isWrite?: boolean;
  /** Default: true. */
  followRedirects?: boolean;
  /** Called before each redirect is followed; it may throw to refuse. */
  beforeRedirect?(next: URL): Promise<void> | void;
  /** For each attempt. Default: what the call has left. */
  timeoutMs?: number;
  /** For the body, as sent and once inflated. */
  maxBytes?: number;
  retry?: RetryPolicy;
  cookies?: CookieStore;
  /** Marks a request for a token, and says where in the reply the token is. */
  tokenField?: string;
}

export type ResponseHeaders = Record<string, string | string[] | undefined>;

export interface HttpResponse {
  status: number;
  headers: ResponseHeaders;
  /** After redirects. */
  url: URL;
  body: Buffer;
}

export const DEFAULT_MAX_BYTES = 32 * 1024 * 1024;

export function headerOf(response: Pick<HttpResponse, 'headers'>, name: string): string | undefined {
  const value = response.headers[name];
  return Array.isArray(value) ? value.join(', ') : value;
}

/** For headers that keep the letter case in which they were written. Give `name` in lower case. */
export function headerInAnyCase(headers: Record<string, string>, name: string): string | undefined {
  return Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
}

export function isWrite({ isWrite: stated, method = 'GET' }: Pick<HttpRequest, 'isWrite' | 'method'>): boolean {
  return stated ?? !(method === 'GET' || method === 'HEAD' || method === 'OPTIONS');
}

export function parseUrl(text: string, base?: URL): URL {
  try {
    return new URL(text, base);
  } catch {
    throw new ToolError(
      'invalid_url',
      `${JSON.stringify(text.slice(0, 200))} is not a valid address.`,
      'Give a full https:// address.',
    );
  }
}

export function tooLarge(url: URL, maxBytes: number): ToolError {
  const limit = `${Number((maxBytes / 1024 / 1024).toPrecision(3))} MB`;
  return new ToolError(
    'too_large',
    `The reply from ${url.host} is over the limit of ${limit}.`,
    'Ask for a smaller part of it.',
  );
}
