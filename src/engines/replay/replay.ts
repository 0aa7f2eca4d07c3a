import { ToolError } from '../../core/errors.js';
import { isRecord, parseJson, plainJson, stringifyJson, toText } from '../../core/json.js';
import type { ToolResult } from '../../core/result.js';
import type { HttpRequest, HttpResponse } from '../net/http.js';
import { parsePointer, withValueAt } from '../values/pointer.js';
import type { RecordedReply, ToolTest } from './schema.js';

/** What an offline run has in place of each credential. */
export const STAND_IN = 'stand-in-credential';

/** Where `actual` departs from `expected`. An object may have further keys; a list must have the same length. */
function differences(expected: unknown, actual: unknown, at: string): string[] {
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length)
    return expected.flatMap((item, index) => differences(item, actual[index], `${at}[${index}]`));
  if (isRecord(expected) && isRecord(actual))
    return Object.entries(expected).flatMap(([key, item]) => differences(item, actual[key], `${at}.${key}`));
  if (actual === undefined) return [`${at} is missing; expected ${stringifyJson(expected)}`];
  const [wanted, got] = [expected, actual].map((value) => stringifyJson(plainJson(value)));
  return wanted === got ? [] : [`${at} is ${got}; expected ${wanted}`];
}

function pairsIn(encoded: string): Record<string, unknown> {
  const pairs = new URLSearchParams(encoded);
  const given = (key: string): unknown => (pairs.getAll(key).length > 1 ? pairs.getAll(key) : pairs.get(key));
  return Object.fromEntries([...pairs.keys()].map((key) => [key, given(key)]));
}

function requestDifferences({ request: expected }: RecordedReply, request: HttpRequest, at: string): string[] {
  if (!expected) return [];
  const body = Buffer.from(request.body ?? '').toString();
  const asText = (values: Record<string, unknown> = {}, rename = (key: string): string => key): object =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => [
        rename(key),
        Array.isArray(value) ? value.map(toText) : toText(value),
      ]),
    );
  const wanted = {
    ...expected,
    query: asText(expected.query),
    form: asText(expected.form),
    headers: asText(expected.headers, (name) => name.toLowerCase()),
  };
  const sent = {
    method: request.method ?? 'GET',
    path: request.url.pathname,
    query: pairsIn(request.url.search),
    form: pairsIn(body),
    headers: { ...request.headers },
    json: /json/.test(request.headers?.['content-type'] ?? '') ? parseJson(body) : undefined,
  };
  return differences(wanted, sent, at);
}

function responseOf({ status, headers = {}, json, body = '' }: RecordedReply, url: URL): HttpResponse {
  const named = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  return {
    status,
    url,
    headers: { ...(json !== undefined && { 'content-type': 'application/json' }), ...Object.fromEntries(named) },
    body: Buffer.from(json === undefined ? body : stringifyJson(json)),
  };
}

/** Answers the requests of one test from its recorded replies, and judges the result. */
export class Replay {
  private readonly replies: RecordedReply[];
  private readonly faults: string[] = [];
  private served = 0;

  constructor(private readonly test: ToolTest) {
    this.replies = [test.reply ?? []].flat();
  }

  readonly answer = async (request: HttpRequest): Promise<HttpResponse> => {
    if (request.tokenField !== undefined)
      return responseOf(
        { status: 200, json: withValueAt({}, parsePointer(request.tokenField), STAND_IN) },
        request.url,
      );
    const reply = this.replies[this.served++];
    if (!reply) {
      this.faults.push(
        `request ${this.served} (${request.method} ${request.url.pathname}) has no reply: write one, or use --record`,
      );
      throw new ToolError('no_reply', 'No reply is recorded for this request.', '');
    }
    this.faults.push(
      ...requestDifferences(reply, request, this.replies.length > 1 ? `request ${this.served}` : 'request'),
    );
    return responseOf(reply, request.url);
  };

  /** Nothing if the test passed. */
  faultsOf({ error, data, content }: ToolResult): string[] {
    const { expect = {} } = this.test;
    if (error?.code === 'no_reply') return this.faults;
    if (error?.code !== expect.error)
      return [
        ...this.faults,
        error ? `the call failed with ${error.code}: ${content}` : `the call succeeded; expected ${expect.error}`,
      ];
    const absent = [expect.contains ?? []].flat().filter((text) => !content.includes(text));
    return [
      ...this.faults,
      ...(this.served < this.replies.length
        ? [`only ${this.served} of ${this.replies.length} replies were asked for`]
        : []),
      ...(expect.data === undefined ? [] : differences(expect.data, data, 'data')),
      ...absent.map((text) => `the content lacks ${JSON.stringify(text)}: ${content}`),
    ];
  }
}
