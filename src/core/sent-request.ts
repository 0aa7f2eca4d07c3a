import type { Secrets } from './secrets.js';

/** One attempt at one hop of an HTTP request, for a person who builds a tool. */
export interface SentRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  durationMs: number;
  /** Of the reply, if one came. */
  status?: number;
  bytes?: number;
  error?: string;
}

export type RequestListener = (request: SentRequest) => void;

export const redacting =
  (listener: RequestListener, secrets: Secrets): RequestListener =>
  (request) =>
    listener(secrets.redactDeep(request));
