// One agent with a tool for each kind of thing that a user owns, and for each a way to keep a mark in it and to look for it.
import { expect } from 'vitest';
import { startModel } from '../agent/scripted-model.js';
import { configFile } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { connectHttp, MODERN } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

export const env = { TOOLRIG_KEY: 'one key for all', ANN: 'token-of-ann', BOB: 'token-of-bob' };

/** Sends a request to the console's API, and gives its status and the last line of its reply. */
export async function askConsole(url: string, token: string, path: string, body?: object) {
  const response = await fetch(new URL(`/api/${path}`, url), {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  return { status: response.status, ...JSON.parse((await response.text()).trim().split('\n').at(-1) as string) };
}

/** All callers give their session one name, so that only the token tells them apart. */
export async function callerAt(url: string, token: string) {
  const client = await connectHttp(url, { authorization: `Bearer ${token}`, 'toolrig-session': 'same' }, MODERN);
  return {
    client,
    text: async (tool: string, args?: Record<string, unknown>) => (await client.call(tool, args)).text,
    console: (path: string, body?: object) => askConsole(url, token, path, body),
  };
}

export type Caller = Awaited<ReturnType<typeof callerAt>>;

export interface Belonging {
  keep(caller: Caller, mark: string): Promise<unknown>;
  find(caller: Caller): Promise<string>;
}

const byTools = (
  keeper: string,
  keeps: (mark: string) => Record<string, unknown>,
  finder: string,
  finds?: Record<string, unknown>,
): Belonging => ({
  async keep({ client }, mark) {
    const { isError, text } = await client.call(keeper, keeps(mark));
    expect(isError, text).toBeUndefined();
  },
  find: ({ text }) => text(finder, finds),
});

const inDatabase = (tool: string) =>
  byTools(tool, (mark) => ({ operation: 'execute', sql: `CREATE TABLE t AS SELECT '${mark}' AS v` }), tool, {
    sql: 'SELECT v FROM t',
  });

export async function startTeam() {
  let served = 'nothing';
  const site = await startUpstream(({ path, query, headers }, response) => {
    if (path === '/cached') return { served };
    if (path === '/long') return { text: `${'word '.repeat(5000)}${query.get('mark')}` };
    if (query.has('mark')) response.setHeader('set-cookie', `id=${query.get('mark')}`);
    const text = `You are ${query.get('mark') ?? headers.cookie ?? 'a stranger'}.`;
    return `<title>${text}</title><main><h1>${text}</h1><p>${'This page says who you are. '.repeat(20)}</p></main>`;
  });
  const { origin } = site;
  const model = await startModel(...Array(20).fill('Noted.'));
  const marked = { parameters: { type: 'object', properties: { mark: { type: 'string' } } } };
  const state = (scope: string) =>
    ['set', 'get'].map((op) => ({ kind: 'state_tool', name: `${op}_${scope}`, op, scope, key: 'k' }));
  const agent = {
    name: 'team',
    model: model.model,
    memory: 'local',
    network: { allow_hosts: [site.host] },
    access: {
      tokens: [
        { user: 'ann', token_env: 'ANN' },
        { user: 'bob', token_env: 'BOB' },
      ],
    },
    services: { acme: { title: 'Acme', base_url: origin } },
    http_tools: { me: { endpoint: '/me', acme_token: true } },
    tools: [
      { name: 'browser', config: { profile: 'all' } },
      ...['research', 'artifacts', 'sqlite', 'journal', 'recall'],
      ...state('user'),
      ...state('session'),
      ...['write', 'read'].map((op) => ({ kind: 'scratch_tool', name: `${op}_file`, op })),
      { kind: 'duckdb_tool', name: 'duck_file', path: 'data/{user}.duckdb' },
      { kind: 'duckdb_tool', name: 'duck_memory' },
      { kind: 'rest_tool', name: 'visit', ...marked, fetch: { url: `${origin}/?mark={{ mark }}`, cookies: true } },
      { kind: 'rest_tool', name: 'cached', fetch: { url: `${origin}/cached`, cache_ttl_secs: 600 } },
      { kind: 'rest_tool', name: 'long', ...marked, fetch: { url: `${origin}/long?mark={{ mark }}` } },
      {
        kind: 'rest_tool',
        name: 'pay',
        ...marked,
        approval: 'always',
        fetch: { url: `${origin}/pay`, method: 'POST' },
      },
      { kind: 'trace_tool', name: 'trace', op: 'calls' },
      { kind: 'visualize_tool', name: 'show' },
    ],
  };

  let handle: string | undefined;
  const artifact = byTools('artifacts', (content) => ({ operation: 'save', name: 'a.txt', content }), 'artifacts', {
    operation: 'read',
    name: 'a.txt',
  });
  const logged = byTools('set_user', (value) => ({ value }), 'trace', { tool: 'set_user' });
  const inStore: Record<string, Belonging> = {
    "a user's state": byTools('set_user', (value) => ({ value }), 'get_user'),
    "a session's state": byTools('set_session', (value) => ({ value }), 'get_session'),
    notes: byTools('context', (value) => ({ action: 'set', key: 'k', value }), 'context', { action: 'get', key: 'k' }),
    'the journal': byTools('journal', (mark) => ({ text: `apples ${mark}` }), 'recall', { query: 'apples' }),
    facts: byTools('memory_remember', (value) => ({ key: 'city', value }), 'memory_list'),
    evidence: byTools('read', (mark) => ({ url: `${origin}/?mark=${mark}` }), 'evidence'),
    cookies: byTools('visit', (mark) => ({ mark }), 'visit'),
    artifacts: artifact,
    resources: {
      keep: artifact.keep,
      find: async ({ client }) => JSON.stringify(await client.readResource({ uri: 'artifact:///a.txt' }).catch(String)),
    },
    'the cache': {
      async keep({ text }, mark) {
        served = mark;
        await text('cached');
        served = 'nothing';
      },
      find: ({ text }) => text('cached'),
    },
    'the rest of a cut result': {
      async keep({ text }, mark) {
        handle = /"_continue": "([^"]+)"/.exec(await text('long', { mark }))?.[1];
      },
      find: ({ text }) => text('long', { _continue: handle }),
    },
    'the log': logged,
    "the console's log": { keep: logged.keep, find: async (caller) => JSON.stringify(await caller.console('calls')) },
    conversations: {
      keep: (caller, prompt) => caller.console('chat', { conversation: 'one', prompt }),
      find: async (caller) => JSON.stringify(await caller.console('chat-history', { conversation: 'one' })),
    },
  };
  const onReplica: Record<string, Belonging> = {
    'scratch files': byTools('write_file', (content) => ({ path: 'a.txt', content }), 'read_file', { path: 'a.txt' }),
    'a SQLite database': inDatabase('sqlite'),
    'a DuckDB file': inDatabase('duck_file'),
    'a DuckDB database in memory': inDatabase('duck_memory'),
  };
  if (!lacks('chromium-headless-shell')) {
    const opening = (mark: string) => ({ url: `${origin}/?mark=${mark}` });
    onReplica.tabs = byTools('navigate', opening, 'tabs', { action: 'list' });
    onReplica['the open page'] = byTools('navigate', opening, 'snapshot');
    onReplica['the page to read'] = byTools('navigate', opening, 'read');
    onReplica["the browser's cookies"] = byTools('navigate', opening, 'navigate', { url: origin, observe: 'full' });
  }
  /** Each config has a folder of its own, as on a machine of its own. */
  const config = (more?: object) => configFile(JSON.stringify({ ...agent, ...more }));
  return { site, config, inStore, onReplica };
}

let marks = 0;
export const newMark = () => `mark${++marks}x`;
