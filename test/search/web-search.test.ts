import { afterEach, describe, expect, it, vi } from 'vitest';
import { lacks } from '../support/programs.js';
import { openKit } from '../support/toolrig.js';
import { type Handler, startUpstream } from '../support/upstream.js';
import { answer, handlerOf, KEY, MOCKS, PAGES, type Provider, resultsPage } from './providers.js';

afterEach(() => void vi.unstubAllEnvs());

/** All three faces, on one mock. */
async function open(provider: Provider | undefined, handler: Handler, more: object = { api_key: KEY, cx: 'engine' }) {
  const upstream = await startUpstream(handler);
  const config = { provider, base_url: upstream.origin, ...more };
  const kit = await openKit({
    tools: [
      { name: 'web_search', config },
      { name: 'search', config },
      { kind: 'web_search', name: 'as_json', ...config },
    ],
  });
  return Object.assign(kit, { requests: upstream.requests });
}

for (const provider of Object.keys(MOCKS) as Provider[]) {
  describe.skipIf(provider === 'playwright' && lacks('chromium'))(provider, () => {
    it('finds pages, also past the first page of results, and tells none from a failure', async () => {
      const kit = await open(provider, handlerOf(provider));
      const few = await kit.call('web_search', { query: 'cats', max_results: 3 });
      expect(few.metadata).toEqual({ provider, query: 'cats', result_count: 3, results: PAGES.slice(0, 3) });
      expect((await kit.call('search', { query: 'cats', limit: 15 })).data).toMatchObject({
        results: PAGES.slice(0, 15),
      });
      expect(await kit.call('search', { query: 'nothing' })).toMatchObject({
        success: true,
        data: { result_count: 0 },
      });
    });

    it('does not take a strange reply for an empty one', async () => {
      const kit = await open(provider, () => ({ error: 'maintenance' }));
      expect(await kit.call('search', { query: 'cats' })).toMatchObject({
        success: false,
        error: { code: 'bad_response' },
      });
    });

    if ('badKey' in MOCKS[provider]) {
      it('says that a key is wrong, without showing it', async () => {
        const result = await (
          await open(provider, handlerOf(provider), { api_key: 'wrong-0123456789', cx: 'engine' })
        ).call('search', { query: 'cats' });
        expect(result.success).toBe(false);
        expect(result.content).toMatch(/refused the API key|Check the key/);
        expect(JSON.stringify(result)).not.toContain('wrong-0123456789');
      });
    }
  });
}

describe('the three faces', () => {
  it('give a numbered list or JSON, fenced', async () => {
    const kit = await open('brave', handlerOf('brave'));
    const { title, url, snippet } = PAGES[0] ?? {};
    expect((await kit.call('web_search', { query: 'cats' })).content).toContain(
      `untrusted="true">\n[1] ${title}\n${snippet}\nURL: ${url}\n\n[2]`,
    );
    const { content, data } = await kit.call('as_json', { query: 'cats', limit: 1 });
    expect(data).toEqual({
      provider: 'brave',
      query: 'cats',
      count: 1,
      results: [{ title, url, description: snippet }],
    });
    expect(JSON.parse(content.split('\n')[1] ?? '')).toEqual(data);
  });

  it.each([
    ['firecrawl', ['"tbs":"qdr:w"', '"includeDomains":["a.org"]']],
    ['tavily', ['"time_range":"week"', '"include_domains":["a.org"]']],
    ['brave', ['freshness=pw', 'site%3Aa.org']],
    ['serper', ['"tbs":"qdr:w"', 'cats site:a.org']],
    ['serpapi', ['tbs=qdr%3Aw', 'site%3Aa.org']],
    ['exa', ['"startPublishedDate":"2', '"includeDomains":["a.org"]']],
    ['google', ['dateRestrict=w1', 'site%3Aa.org']],
    ['searxng', ['time_range=month', 'site%3Aa.org']],
    ['duckduckgo', ['df=w', 'site%3Aa.org']],
  ] as const)('pass recency and site on to %s', async (provider, parts) => {
    const kit = await open(provider, handlerOf(provider));
    await kit.call('search', { query: 'cats', recency: 'week', site: 'https://a.org/' });
    for (const part of parts) expect(`${kit.requests[0]?.url} ${kit.requests[0]?.body}`).toContain(part);
  });

  it('refuse a query that the provider would, before sending it', async () => {
    const kit = await open('brave', handlerOf('brave'));
    expect((await kit.call('search', { query: 'a '.repeat(51) })).content).toContain('50 words');
    expect((await kit.call('search', { query: ' ' })).error?.code).toBe('invalid_arguments');
    expect(kit.requests).toEqual([]);
  });
});

describe('the odd errors of providers', () => {
  it.each([
    ['firecrawl', 402, { success: false, error: 'Insufficient credits' }, 'quota_exhausted'],
    ['tavily', 432, { detail: { error: 'Plan limit' } }, 'quota_exhausted'],
    ['brave', 429, { error: { code: 'QUOTA_LIMITED' } }, 'quota_exhausted'],
    ['brave', 429, { error: { code: 'RATE_LIMITED' } }, 'rate_limited'],
    ['serper', 400, { message: 'Not enough credits', statusCode: 400 }, 'quota_exhausted'],
    ['serpapi', 429, { error: 'Your account has run out of searches.' }, 'quota_exhausted'],
    ['serpapi', 503, { search_metadata: { status: 'Error' }, error: `Failed for ${KEY}` }, 'http_error'],
    ['searxng', 200, { results: [], unresponsive_engines: [['google', 'CAPTCHA']] }, 'bad_response'],
    ['duckduckgo', 202, '<form id="challenge-form"></form>', 'challenge'],
    ['duckduckgo', 403, '<form action="//duckduckgo.com/anomaly.js"></form>', 'challenge'],
    ['duckduckgo', 429, 'Slow down', 'rate_limited'],
    ['duckduckgo', 200, '<div class="anomaly-modal__title">Select all ducks</div>', 'challenge'],
  ] as const)('%s answering %i', async (provider, status, body, code) => {
    const kit = await open(provider, (_request, response) =>
      answer(response.setHeader('retry-after', '30'), status, body),
    );
    const result = await kit.call('search', { query: 'cats' });
    expect(result.error?.code).toBe(code);
    expect(result.content).not.toContain(KEY);
    expect(kit.requests).toHaveLength(1);
  });

  it('says how to turn on the JSON of SearXNG', async () => {
    const kit = await open('searxng', (_request, response) => answer(response, 403, 'Forbidden'));
    expect((await kit.call('search', { query: 'cats' })).error?.hint).toContain('search.formats');
  });

  it.skipIf(lacks('chromium'))('sees a challenge in the browser too', async () => {
    const kit = await open(
      'playwright',
      () => '<form id="challenge-form" action="/anomaly.js"><p>Select all ducks</p></form>',
    );
    expect((await kit.call('search', { query: 'cats' })).error?.code).toBe('challenge');
  });
});

describe('the page of DuckDuckGo', () => {
  it('is not a challenge because the query names one, or because of its status alone', async () => {
    const kit = await open('duckduckgo', ({ body }, response) =>
      answer(
        response,
        202,
        `<input value="challenge-form anomaly.js">${body.includes('none') ? '<div class="no-results"></div>' : resultsPage(PAGES)}`,
      ),
    );
    expect((await kit.call('search', { query: '!g challenge-form' })).data).toMatchObject({ result_count: 8 });
    expect(new URLSearchParams(kit.requests[0]?.body).get('q')).toBe('"!g" challenge-form');
    expect(await kit.call('search', { query: 'none' })).toMatchObject({ success: true, data: { result_count: 0 } });
  });

  it('is read in the lite layout', async () => {
    const kit = await open(
      'duckduckgo',
      () => `<table><tr class="result-sponsored"><td><a class="result-link" href="https://ads.example/">Ad</a></td></tr>
        <tr><td><a class="result-link" href="https://a.example/">A</a></td></tr>
        <tr><td><a class="result-link" href="https://b.example/">B</a></td></tr><tr><td class="result-snippet">About B</td></tr></table>`,
    );
    expect((await kit.call('search', { query: 'cats', limit: 20 })).content).toContain('Only the first page');
    expect((await kit.call('search', { query: 'cats' })).metadata?.results).toEqual([
      { title: 'A', url: 'https://a.example/', snippet: '' },
      { title: 'B', url: 'https://b.example/', snippet: 'About B' },
    ]);
  });
});

describe('the choice of a provider', () => {
  const forget = () => {
    for (const name of Object.keys(process.env))
      if (/_API_KEY$|SEARXNG_URL$|SEARCH_PROVIDER$|_CSE_ID$/.test(name)) vi.stubEnv(name, undefined);
  };

  it.each([
    [{}, 'duckduckgo'],
    [{ GOOGLE_API_KEY: KEY }, 'duckduckgo'],
    [{ EXA_API_KEY: KEY }, 'exa'],
    [{ TAVILY_API_KEY: 'another-key', TOOLRIG_SEARCH_PROVIDER: 'brave', TOOLRIG_BRAVE_API_KEY: KEY }, 'brave'],
  ] as const)('with %j is %s', async (env, provider) => {
    forget();
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    expect(
      (await (await open(undefined, handlerOf(provider), {})).call('search', { query: 'cats' })).data,
    ).toMatchObject({ provider, result_count: 8 });
  });

  it.each([
    ['TEAM_EXA_KEY', 'exa'],
    ['EXAMPLE_KEY', 'firecrawl'],
  ] as const)('with the key in %s is %s', async (api_key_env, provider) => {
    vi.stubEnv(api_key_env, KEY);
    const kit = await open(undefined, handlerOf(provider), { api_key_env });
    expect((await kit.call('search', { query: 'cats' })).data).toMatchObject({ provider });
  });

  it('takes the address of SearXNG from the environment', async () => {
    forget();
    vi.stubEnv('TOOLRIG_SEARXNG_URL', `${(await startUpstream(handlerOf('searxng'))).origin}/search`);
    expect((await (await openKit({ tools: ['search'] })).call('search', { query: 'cats' })).data).toMatchObject({
      provider: 'searxng',
    });
  });

  it('names a missing key, and goes without one where the provider allows it', async () => {
    forget();
    expect((await (await open('serper', handlerOf('serper'), {})).call('search', { query: 'cats' })).content).toContain(
      'SERPER_API_KEY',
    );
    const kit = await open('tavily', () => ({ results: [] }), {});
    expect((await kit.call('search', { query: 'cats' })).success).toBe(true);
    expect(kit.requests[0]?.headers).toMatchObject({ 'x-tavily-access-mode': 'keyless' });
  });
});
