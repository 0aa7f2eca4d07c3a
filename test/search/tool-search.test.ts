import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { Bm25 } from '../../src/engines/rank/bm25.js';
import { mmr } from '../../src/engines/rank/mmr.js';
import { termsOf } from '../../src/engines/rank/terms.js';
import type { ToolResult } from '../../src/index.js';
import { configFile } from '../support/files.js';
import { connectStdio, library, openKit, runCli } from '../support/toolrig.js';
import { type Handler, startUpstream } from '../support/upstream.js';

afterEach(() => void vi.unstubAllEnvs());

const DESCRIPTIONS = {
  getWeatherForecast: 'Rain and temperature for the coming days.',
  send_email: 'Sends a message to an inbox.',
  ledger: 'Financial statements of a company.',
  trains: 'Расписание поездов между городами.',
  dictionary: '查询汉字的意思',
};

const tools = Object.entries(DESCRIPTIONS).map(([name, description]) =>
  library.defineTool({ name, description, effect: 'read', hidden: name === 'ledger', run: () => `${name} ran` }),
);

const open = (more = {}) => openKit({ tools: ['tool_search', 'search_tools', 'use_tool'], ...more }, { tools });

const namesIn = ({ data }: ToolResult) => (data as { matches: { name: string }[] }).matches.map(({ name }) => name);

describe('terms and ranking', () => {
  it('splits names, stems, folds and drops stop words', () => {
    expect(termsOf('the getHTMLPages of user_ids')).toEqual(['get', 'html', 'page', 'gethtmlpag', 'user', 'id']);
    expect(termsOf('Ёлками в CAFÉS')).toEqual(termsOf('елка cafe'));
    expect(termsOf('北京市iPad')).toEqual(['北', '北京', '京', '京市', '市', 'pad', 'ipad']);
  });

  it('gives terms that hold no ASCII sign or space, which an archive relies on', () => {
    const isOneToken = (term: string) => /^(?:[a-z\d]|\P{ASCII})+$/u.test(term);
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), (text) => termsOf(`${text} ½ ⑴ ŀ ﷺ`).every(isOneToken)),
      { seed: 1, numRuns: 500 },
    );
  });

  it('scores by BM25, and MMR passes over a repeat', () => {
    const documents = [
      ['a', 'b'],
      ['a', 'b'],
      ['a', 'c'],
      ['d', 'e'],
    ];
    const index = new Bm25(documents);
    expect(index.search(['c', 'c'])).toEqual([{ index: 2, score: expect.closeTo(Math.log(1 + 3.5 / 1.5)) }]);
    expect(mmr(index.search(['a']), documents, 2).map((picked) => picked.index)).toEqual([0, 2]);
  });
});

describe('tool_search', () => {
  it.each([
    ['Please tell me the weather', 'getWeatherForecast'],
    ['wether', 'getWeatherForecast'],
    ['sending emails', 'send_email'],
    ['finance', 'ledger'],
    ['rainfall or drizzle', 'getWeatherForecast'],
    ['fiscal', 'ledger'],
    ['когда поезд', 'trains'],
    ['汉字', 'dictionary'],
    ['USE_TOOL', 'use_tool'],
  ])('finds "%s"', async (query, name) => {
    expect(namesIn(await (await open()).call('tool_search', { query }))[0]).toBe(name);
  });

  it('lists name, description and score, best first, and nothing for nonsense', async () => {
    const kit = await open();
    const { data, metadata } = await kit.call('tool_search', { query: 'email the rain forecast', limit: 99 });
    const { matches } = data as { matches: { score: number }[] };
    expect(matches[0]).toEqual({
      name: 'getWeatherForecast',
      description: DESCRIPTIONS.getWeatherForecast,
      score: expect.any(Number),
    });
    expect(matches.toSorted((a, b) => b.score - a.score)).toEqual(matches);
    expect(metadata).toMatchObject({ limit: 10, total_candidates: 8 });
    expect(namesIn(await kit.call('tool_search', { query: 'zzqx vvkk' }))).toEqual([]);
    expect((await kit.call('tool_search', { query: ' ' })).error?.code).toBe('invalid_arguments');
  });

  it('shows all that is needed to call a match', async () => {
    const line = { type: 'object', properties: { sku: { type: 'string', pattern: '^S' } }, required: ['sku'] };
    const properties = {
      lines: { type: 'array', items: line },
      speed: { enum: ['fast', 'slow'], default: 'slow', description: 'How\nsoon' },
    };
    const order = library.defineTool({
      name: 'order',
      description: 'Orders.',
      inputSchema: { type: 'object', properties, required: ['lines'] },
      run: () => '',
    });
    const kit = await openKit({ tools: ['tool_search'] }, { tools: [order] });
    expect((await kit.call('tool_search', { query: 'order' })).content).toBe(
      '1. order: Orders.\narguments: {lines: [{sku: string (pattern "^S")}], speed?: "fast"|"slow" = "slow" (How soon)}',
    );
  });

  it('shows and calls only what the caller may use', async () => {
    const kit = await open();
    const caller = { permits: ({ name }: { name: string }) => name !== 'ledger' };
    expect(namesIn(await kit.call('tool_search', { query: 'ledger' }))).toContain('ledger');
    expect(namesIn(await kit.call('tool_search', { query: 'ledger' }, caller))).toEqual([]);
    expect((await kit.call('search_tools', {}, caller)).content).not.toContain('ledger');
    expect((await kit.call('use_tool', { name: 'ledger' }, caller)).error?.code).toBe('unknown_tool');
    expect((await kit.call('use_tool', { name: 'ledger' })).content).toBe('ledger ran');
  });
});

describe('search_tools', () => {
  it('gives names, lines or schemas, also of unlisted tools', async () => {
    const kit = await open();
    expect((await kit.call('search_tools', { detail: 'names' })).content).toBe(
      kit.tools.map(({ name }) => name).join(', '),
    );
    expect((await kit.call('search_tools', { query: 'financial' })).content).toBe(`ledger(): ${DESCRIPTIONS.ledger}`);
    expect((await kit.call('search_tools', { query: 'use_tool', detail: 'full' })).content).toContain(
      '"required":["name"]',
    );
  });
});

describe('embeddings', () => {
  const vectorOf = (text: string) => [Number(/umbrella|Rain/.test(text)), Number(/inbox/.test(text)), 0.1];
  const server: Handler = ({ path, body }, response) => {
    const input: string[] = JSON.parse(body).input;
    if (path === '/api/embed') return { embeddings: input.map(vectorOf) };
    if (path === '/v1/embeddings')
      return { data: input.map((text, index) => ({ index, embedding: vectorOf(text) })).reverse() };
    response.statusCode = 404;
    return { error: 'no such model' };
  };

  it.each([
    ['openai-compatible', '/v1'],
    ['ollama', ''],
  ])('from %s find by meaning, and embed each tool once', async (provider, path) => {
    vi.stubEnv('EMBED_KEY', 'embed-0123456789');
    const { origin, requests } = await startUpstream(server);
    const kit = await open({ embeddings: { provider, id: 'mini', base_url: origin + path, api_key_env: 'EMBED_KEY' } });
    expect(namesIn(await kit.call('tool_search', { query: 'umbrella' }))[0]).toBe('getWeatherForecast');
    await kit.call('tool_search', { query: 'an umbrella' });
    expect(JSON.parse(requests[1]?.body ?? '')).toEqual({ model: 'mini', input: ['an umbrella'] });
    expect(requests[1]?.headers.authorization).toBe('Bearer embed-0123456789');
  });

  it('that fail leave a search by words, which says so', async () => {
    const { origin } = await startUpstream(server);
    const result = await (await open({ embeddings: { id: 'mini', base_url: origin } })).call('tool_search', {
      query: 'email',
    });
    expect(namesIn(result)[0]).toBe('send_email');
    expect(result.content).toMatch(/by words alone.*HTTP 404/);
  });

  it('from a local model need a package that is not installed by default', async () => {
    const config = configFile('{ tools: [tool_search], embeddings: some/model }');
    expect((await runCli(['call', 'tool_search', 'query=email', '--config', config])).stdout).toContain(
      'npm install @huggingface/transformers',
    );
  });
});

describe('serve --tools search', () => {
  it('lists three tools for a thousand, and reaches any in two calls', async () => {
    const many = Array.from({ length: 1000 }, (_, at) => ({
      kind: 'state_tool',
      name: `shelf_${at}`,
      description: `Reads shelf ${at}.`,
      op: 'get',
    }));
    const client = await connectStdio(['--tools', 'search', '--config', configFile(JSON.stringify({ tools: many }))]);
    const { tools: listed } = await client.listTools();
    expect(listed.map(({ name }) => name)).toEqual(['tool_search', 'use_tool', 'run']);
    expect(countTokens(JSON.stringify(listed) + client.getInstructions())).toBeLessThan(500);
    expect((await client.call('tool_search', { query: 'read shelf 737' })).text).toMatch(
      /^1\. shelf_737: .*\narguments: \{key: string/,
    );
    expect((await client.call('use_tool', { name: 'shelf_737', arguments: { key: 'a' } })).isError).toBeUndefined();
  });
});

it('finds a tool by the members of an object argument', async () => {
  const inputSchema = {
    type: 'object',
    properties: { body: { type: 'object', properties: { archived: { type: 'boolean' } } } },
  };
  const update = library.defineTool({
    name: 'update',
    description: 'Changes a project.',
    inputSchema,
    run: () => 'ok',
  });
  const kit = await openKit({ tools: ['tool_search'] }, { tools: [...tools, update] });
  expect(namesIn(await kit.call('tool_search', { query: 'archive' }))).toEqual(['update']);
});
