// A server may refuse a form in the body of a 200 answer, and the page may not look.
import { clip } from '../../core/content.js';
import { isRecord } from '../../core/json.js';
import { type CdpSession, ignore } from './cdp.js';
import type { Frame } from './frame.js';
import { NETWORK_LIMITS, type PageRequest } from './traffic.js';
import { within } from './within.js';

const KEEPS_REPLIES = { ...NETWORK_LIMITS, maxTotalBufferSize: 2 ** 20, maxResourceBufferSize: 2 ** 16 };
const MAX_QUOTED_CHARS = 300;
const MAX_WAIT_MS = 1000;

const holdsSomething = (value: unknown): boolean =>
  typeof value === 'object' && value !== null ? Object.values(value).some(holdsSomething) : Boolean(value);

/** Only the top level counts: further in, such words may be the form's own values. */
export function isRefusal(json: string): boolean {
  let reply: unknown;
  try {
    reply = JSON.parse(json);
  } catch {
    return false;
  }
  if (!isRecord(reply)) return false;
  const { ok, success, status, error, errors, data } = reply;
  const verdict = success ?? ok;
  if (typeof verdict === 'boolean') return !verdict;
  if (/^(?:ok|success)$/i.test(String(status))) return false;
  // GraphQL lists errors beside the data of a mutation that did take effect.
  return (
    /^(?:error|fail|failed|failure)$/i.test(String(status)) ||
    (holdsSomething([error, errors]) && !holdsSomething(data))
  );
}

export interface Replies {
  /** The writes whose answer, the last from its address, is JSON that reports a failure under a status that does not. */
  refusalsOf(requests: readonly PageRequest[]): Promise<{ request: PageRequest; answer: string }[]>;
  stop(): void;
}

/** The browser keeps no answers, except from now until `stop`. */
export function followReplies(frames: readonly Frame[]): Replies {
  const bodies = new Map<string, Promise<string | undefined>>();
  const follow = (session: CdpSession): (() => void)[] => {
    const urls = new Map<string, string>();
    session.post('Network.enable', KEEPS_REPLIES);
    return [
      session.on('Network.requestWillBeSent', ({ requestId, request, type }) => {
        if ((type === 'XHR' || type === 'Fetch') && request.method !== 'GET') urls.set(requestId, request.url);
      }),
      session.on('Network.loadingFinished', ({ requestId }) => {
        const url = urls.get(requestId);
        if (!url) return;
        urls.delete(requestId);
        const asked = session.send('Network.getResponseBody', { requestId });
        bodies.set(
          url,
          asked.then(({ body }) => body, ignore),
        );
      }),
      () => {
        // An answer that may not be cached never finishes unless the page reads it.
        for (const [requestId, url] of urls) {
          const asked = session.send('Network.streamResourceContent', { requestId });
          bodies.set(
            url,
            asked.then(({ bufferedData }) => Buffer.from(bufferedData, 'base64').toString(), ignore),
          );
        }
        session.post('Network.enable', NETWORK_LIMITS);
      },
    ];
  };
  const stops = [...new Set(frames.map(({ session }) => session))].flatMap(follow);
  return {
    async refusalsOf(requests) {
      const writes = new Map(requests.filter(({ isWrite }) => isWrite).map((request) => [request.url, request]));
      const refusals = [...writes.values()].map(async (request) => {
        const body =
          (request.status ?? 500) < 400 &&
          (await within(MAX_WAIT_MS, bodies.get(request.url) ?? Promise.resolve(undefined)));
        return body && isRefusal(body) ? [{ request, answer: clip(body.replace(/\s+/g, ' '), MAX_QUOTED_CHARS) }] : [];
      });
      return (await Promise.all(refusals)).flat();
    },
    stop() {
      for (const each of stops) each();
    },
  };
}
