import type { StreamLine } from '../protocol.js';

const TOKEN_KEY = 'toolrig-token';

export class SignedOut extends Error {}

export const signIn = (token: string): void => sessionStorage.setItem(TOKEN_KEY, token);

/** Moves the token from the address to this tab's storage, so that it stays out of bookmarks and screenshots. */
export function takeTokenFromAddress(): void {
  const token =
    new URLSearchParams(location.hash.slice(1)).get('token') ?? new URLSearchParams(location.search).get('token');
  if (token === null) return;
  signIn(token);
  history.replaceState(null, '', location.pathname);
}

interface RequestOptions<Event> {
  /** Makes it a POST. Text is sent as the JSON that it is. */
  body?: object | string;
  signal?: AbortSignal;
  /** Hears what the handler emits. */
  onEvent?(event: Event): void;
}

async function* linesOf({ body }: Response): AsyncGenerator<StreamLine> {
  const reader = (body as ReadableStream<BufferSource>).pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) yield JSON.parse(line);
  }
}

async function request<Reply, Event>(name: string, { body, signal, onEvent }: RequestOptions<Event>): Promise<Reply> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(`api/${name}`, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: typeof body === 'object' ? JSON.stringify(body) : body,
    signal,
  });
  if (response.status === 401) throw new SignedOut(token ? 'The server does not accept that token.' : '');
  if (!response.ok) {
    const refusal = await response.json().catch(() => undefined);
    throw new Error(refusal?.error?.message ?? `The server answered HTTP ${response.status}.`);
  }
  let last: StreamLine | undefined;
  for await (const line of linesOf(response)) {
    if ('event' in line) onEvent?.(line.event as Event);
    else last = line;
  }
  if (last && 'done' in last) return last.done as Reply;
  throw new Error(last && 'error' in last ? last.error.message : 'The connection ended before the reply did.');
}

/** Calls a route of api.ts by its name, such as `tools`. Rejects with a message for the person. */
export function api<Reply, Event = never>(name: string, options: RequestOptions<Event> = {}): Promise<Reply> {
  return request<Reply, Event>(name, options).catch((error) => {
    // That is how fetch reports any failure of the network, in words that differ by browser.
    if (!(error instanceof TypeError)) throw error;
    throw new Error('The server does not answer. Check that Toolrig is still running.');
  });
}
