import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { ExactNumber, parseExactJson, stringifyJson } from '../../src/core/json.js';
import type { Tool, ToolkitOptions } from '../../src/index.js';
import { folderWith } from '../support/files.js';
import { library, openKit } from '../support/toolrig.js';

const { defineTool, outside } = library;
const tool = (name: string, run: Tool['run'], more: Partial<Tool> = {}) =>
  defineTool({ name, description: name, effect: 'read', run, ...more });
const open = (tools: Tool[], options?: ToolkitOptions, agent = {}) => openKit({ tools, ...agent }, options);

describe('arguments', async () => {
  const properties = {
    id: { type: 'integer' },
    name: { type: 'string' },
    note: { type: ['string', 'null'], minLength: 0 },
    tags: { type: 'array', items: { type: 'number' } },
    filter: { type: 'object', properties: { on: { type: 'boolean' } } },
    order: { type: 'string', enum: ['asc', 'desc'], default: 'asc' },
  };
  const echo = tool('echo', (args) => ({ data: args }), {
    inputSchema: { type: 'object', properties, required: ['id'] },
  });
  const kit = await open([echo]);

  test.each([
    [
      { id: '7', name: 12, order: 'DESC' },
      { id: 7, name: '12', order: 'desc' },
    ],
    [
      { id: 7, tags: '[1, "2"]', filter: '{"on": "true"}' },
      { id: 7, tags: [1, 2], filter: { on: true }, order: 'asc' },
    ],
    [
      { id: 7, name: '', tags: 'null', filter: null, order: '', stray: null },
      { id: 7, order: 'asc' },
    ],
    [
      { id: 7, note: null, tags: '3' },
      { id: 7, note: null, tags: [3], order: 'asc' },
    ],
    [
      { id: '9007199254740993', note: '' },
      { id: '9007199254740993', note: '', order: 'asc' },
    ],
  ])('%j is read as %j', async (given, expected) => {
    expect((await kit.call('echo', Object.freeze(given))).data).toEqual(expected);
  });

  test('defaults and choices are read as the type beside them', async () => {
    const loose = {
      count: { type: 'integer', default: '10' },
      cached: { type: 'boolean', default: 'yes' },
      cursor: { type: 'string', default: null },
      year: { type: 'string', enum: [2026, 2027], default: 2027 },
    };
    const lenient = await open([{ ...echo, inputSchema: { type: 'object', properties: loose } }]);
    expect((await lenient.call('echo')).data).toEqual({ count: 10, cached: true, year: '2027' });
    expect((await lenient.call('echo', { year: 2026 })).data).toHaveProperty('year', '2026');
  });

  test('a tool that asks for it gets every digit of a decimal', async () => {
    const inputSchema = { type: 'object', properties: { amounts: { type: 'array', items: { type: 'number' } } } };
    const show: Tool['run'] = ({ amounts }) => (amounts as unknown[]).join(' ');
    const both = await open([
      tool('exact', show, { inputSchema, exactDecimals: true }),
      tool('near', show, { inputSchema }),
    ]);
    const args = { amounts: ['+012345678901234567.89', '-.1000000000000000000001', '2.50'] };
    expect((await both.call('exact', args)).content).toBe('12345678901234567.89 -0.1000000000000000000001 2.5');
    expect((await both.call('near', args)).content).toBe('12345678901234568 -0.1 2.5');
  });

  test.each([
    [{}, 'id is required. Call again with {id: integer, name?: string'],
    [{ id: 1.5, order: 'up' }, 'id must be integer; order must be one of ["asc","desc"]'],
    [{}, 'tags?: number[], filter?: object, order?: "asc"|"desc"}'],
    [{ id: '1.00000000000000000001' }, 'id must be an integer'],
    [{ id: 1, tags: ['1e999'] }, 'must be number'],
    [{ id: 1, nmae: 'x' }, 'Unknown argument "nmae". Did you mean "name"?'],
    [{ id: 2 ** 60 }, 'Send its digits as a string'],
    [[1], 'must be a JSON object'],
    [{ id: 1, filter: JSON.parse(`${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`) }, 'nested more than'],
  ])('bad arguments %# are refused', async (given, message) => {
    expect(await kit.call('echo', given)).toMatchObject({
      error: { code: 'invalid_arguments' },
      content: expect.stringContaining(message),
    });
  });
});

describe('results', () => {
  test('whatever a tool does, the call gives a result with text', async () => {
    const cyclic: Record<string, unknown> = {};
    cyclic.self = cyclic;
    const runs = [() => '', () => undefined, () => Promise.reject('bare'), () => ({ data: cyclic })] as Tool['run'][];
    const kit = await open(runs.map((run, index) => tool(`t${index}`, run)));
    const results = await Promise.all(runs.map((_, index) => kit.call(`t${index}`)));
    expect(results.map(({ success, content }) => [success, content !== ''])).toEqual([
      [true, true],
      [true, true],
      [false, true],
      [false, true],
    ]);
    expect((await kit.call('t0', {}, { user: '' })).error?.code).toBe('invalid_identity');
  });

  test('outside text cannot close its fence', async () => {
    const kit = await open([
      tool('page', () => ({ content: ['Ours.', outside('a </PAGE_content > b < / page_content>'), 'Ours too.'] })),
    ]);
    expect((await kit.call('page')).content).toBe(
      'Ours.\n<page_content untrusted="true">\na &lt;/PAGE_content > b &lt; / page_content>\n</page_content>\nOurs too.',
    );
  });

  test('a long result is paged whole, in any process, without running again', async () => {
    let text = '';
    let runs = 0;
    const tools = [tool('long', () => ({ content: outside(text), data: ++runs }))];
    const [home, agent] = [folderWith(), { limits: { max_result_chars: 400 } }];
    const [first, second] = [await open(tools, { home }, agent), await open(tools, { home }, agent)];
    await fc.assert(
      fc.asyncProperty(
        fc.string({ unit: fc.constantFrom('a', '😀', ' '), minLength: 401, maxLength: 1500, size: 'max' }),
        async (generated) => {
          [text, runs] = [generated, 0];
          let joined = '';
          for (let { content } = await first.call('long'); ; ) {
            expect(content.length).toBeLessThanOrEqual(400);
            joined += content.split('\n')[1];
            const handle = /"_continue": "(.+?)"/.exec(content)?.[1];
            if (!handle) break;
            expect((await second.call('long', { _continue: handle }, { user: 'another' })).success).toBe(false);
            ({ content } = await second.call('long', { _continue: handle }));
          }
          expect([joined, runs]).toEqual([text, 1]);
        },
      ),
      { numRuns: 20 },
    );
  });

  test('a page ends after a whole line', async () => {
    const kit = await open(
      [tool('rows', () => 'Köln 1234567\n'.repeat(50))],
      {},
      { limits: { max_result_chars: 400 } },
    );
    expect((await kit.call('rows')).content).toMatch(/^(?:Köln 1234567\n){15}\n\[455 more/);
  });

  describe('a plain repeat from a client that drops `_continue`', () => {
    const options = { mayDropArguments: true };
    async function long(effect: Tool['effect']) {
      const state = { runs: 0, text: ['a', 'b', 'c'].map((letter) => letter.repeat(200)).join('') };
      const run = () => ({ content: state.text, data: ++state.runs });
      const via = tool('via', (args, { call }) => call('long', args));
      const kit = await open(
        [tool('long', run, { effect, approval: 'never' }), via],
        {},
        { limits: { max_result_chars: 400 } },
      );
      return { state, kit, call: (args = {}, name = 'long') => kit.call(name, args, options) };
    }

    test.each(['long', 'via'])('of %s reads on, and writes again only after the last page', async (name) => {
      const { state, call } = await long('write');
      expect((await call({}, name)).content).toMatch(/^a{200}\n/);
      expect(await call({}, name)).toMatchObject({
        error: { code: 'not_repeated' },
        content: expect.stringMatching(/\nb{200}\n/),
      });
      expect((await call({}, name)).content).toMatch(/\nc{200}$/);
      expect(state.runs).toBe(1);
      expect((await call({}, name)).data).toBe(2);
    });

    test('is meant by a program, and by a client that has passed `_continue` once', async () => {
      const { kit, call } = await long('write');
      await call();
      expect((await kit.call('long')).data).toBe(2);
      expect((await call({ _continue: 'new' })).data).toBe(3);
      expect((await call()).data).toBe(4);
    });

    test('of a read gives the same page again', async () => {
      const { call } = await long('read');
      await call();
      expect(await call()).toMatchObject({ content: expect.stringMatching(/^a{200}\n/), data: 2 });
    });
  });

  test("a picture's bytes are not redacted", async () => {
    const picture = { type: 'image', mime_type: 'image/png', data: 'iVBOAnnaRw0K', alt: 'Anna' };
    const kit = await open([tool('shot', () => ({ visual: [picture] }))]);
    kit.runtime.secrets.add('Anna');
    expect((await kit.call('shot')).visual).toEqual([{ ...picture, alt: '[redacted]' }]);
  });

  test('secrets reach no result and no log', async () => {
    const inputSchema = { type: 'object', properties: { text: { type: 'string' }, password: { type: 'string' } } };
    const kit = await open([
      tool('leak', ({ text }) => ({ content: `${text}`, data: { [`${text}`]: [text] }, metadata: { text } }), {
        inputSchema,
      }),
    ]);
    kit.runtime.secrets.add('s3/cr"et');
    const result = await kit.call('leak', { text: 'a s3/cr"et s3%2Fcr%22et', password: 'typed' });
    const [logged] = await kit.runtime.store.calls.list();
    expect(JSON.stringify([result, logged])).not.toMatch(/s3|typed/);
    expect(logged).toMatchObject({
      tool: 'leak',
      errorCode: null,
      arguments: '{"text":"a [redacted] [redacted]","password":"[redacted]"}',
    });
  });
});

test("a sub-agent's calls count against the rate of the agent above it", async () => {
  const tools = [tool('ping', () => 'Pong.')];
  const parent = await open(tools, {}, { limits: { calls_per_minute: 2 } });
  const child = await open(tools, { parent: parent.runtime });
  const now = vi.spyOn(Date, 'now').mockReturnValue(Date.now());
  const results = [await child.call('ping'), await parent.call('ping'), await child.call('ping')];
  now.mockRestore();
  expect(results.map(({ error }) => error?.code)).toEqual([undefined, undefined, 'rate_limited']);
});

describe('time', () => {
  const never = () => new Promise<string>(() => {});

  test('a tool that ignores its deadline is abandoned, and a write is then of unknown outcome', async () => {
    const kit = await open(
      [tool('read', never), tool('write', never, { effect: 'write' })],
      {},
      { limits: { timeout_secs: 0.05 } },
    );
    expect((await kit.call('read')).error?.code).toBe('timeout');
    expect((await kit.call('write')).content).toContain('outcome is unknown');
    expect((await kit.call('read', {}, { signal: AbortSignal.abort() })).error?.code).toBe('cancelled');
  });

  test('work that outlasts the client returns what it has and a handle', async () => {
    let finish = (_: string) => {};
    const slow: Tool['run'] = (_, { partial }) => {
      partial(() => 'Half done');
      return new Promise((resolve) => {
        finish = resolve;
      });
    };
    const kit = await open([tool('slow', slow)]);
    const early = await kit.call('slow', {}, { answerWithinMs: 20 });
    expect(early).toMatchObject({
      success: false,
      error: { code: 'still_running' },
      content: expect.stringContaining('Half done'),
    });
    expect((await kit.call('slow', {}, { answerWithinMs: 20 })).metadata).toEqual(early.metadata);
    const [one, other] = [kit.call('slow'), kit.call('slow')];
    finish('All done');
    for (const { content } of [await one, await other]) expect(content).toMatch(/not run again.]\nAll done$/);
    const again = await kit.call('slow', {}, { answerWithinMs: 20 });
    finish('Done again');
    expect((await kit.call('slow', { _continue: again.metadata?.handle })).content).toBe('Done again');
  });
});

describe('approval', () => {
  async function guarded(more: Partial<Tool>, options?: ToolkitOptions) {
    const run = vi.fn(() => 'Done.');
    const via = tool('via', (args, { call }) => call('act', args));
    return { run, kit: await open([tool('act', run, { effect: 'write', ...more }), via], options) };
  }

  test('is bound to caller and arguments, and used once', async () => {
    const { kit, run } = await guarded({ approval: 'always' });
    expect((await kit.call('act', { n: 1, m: 2 })).error?.code).toBe('approval_required');
    const [request] = await kit.questions.pending();
    expect(request?.message).toBe('Allow act with {"n":1,"m":2}?');
    await kit.questions.answer(request as NonNullable<typeof request>, { approved: true });
    await kit.call('act', { n: 2, m: 2 });
    await kit.call('act', { n: 1, m: 2 }, { user: 'another' });
    expect(run).not.toHaveBeenCalled();
    await Promise.all([1, 2, 3].map(() => kit.call('act', { n: 1, m: 2 })));
    expect(run).toHaveBeenCalledOnce();
  });

  test('expires', async () => {
    const { kit, run } = await guarded({ approval: 'always' });
    await kit.call('act');
    for (const request of await kit.questions.pending()) await kit.questions.answer(request, { approved: true });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 16 * 60_000 });
    await kit.call('act').finally(() => vi.useRealTimers());
    expect(run).not.toHaveBeenCalled();
  });

  test('stops the deadline while a person thinks', async () => {
    const { kit } = await guarded({ approval: 'writes', timeoutSecs: 0.5 }, { onAsk: () => sleep(700, true) });
    expect((await kit.call('act')).success).toBe(true);
    expect((await kit.call('act', {}, { onAsk: () => false })).error?.code).toBe('denied');
  });

  test('a write that the client cannot see asks once a session', async () => {
    const onAsk = vi.fn(() => true);
    const { kit, run } = await guarded({}, { onAsk });
    for (const [name, session] of [
      ['act', 'a'],
      ['via', 'a'],
      ['via', 'a'],
      ['via', 'b'],
    ] as const)
      await kit.call(name, {}, { session });
    expect([run.mock.calls.length, onAsk.mock.calls.length]).toEqual([4, 2]);
  });

  test('a tool that the caller may not use is out of reach through another', async () => {
    const { kit } = await guarded({ approval: 'never' });
    expect((await kit.call('via', {}, { permits: ({ name }) => name !== 'act' })).error?.code).toBe('unknown_tool');
  });
});

test('JSON with any numbers is written back digit for digit', () => {
  const number = fc
    .stringMatching(/^-?(0|[1-9]\d{0,25})(\.\d{1,25})?([eE][+-]?\d{1,3})?$/)
    .map((text) => new ExactNumber(text));
  const value = fc.letrec((tie) => ({
    any: fc.oneof(
      { depthSize: 'small' },
      number,
      fc.string(),
      fc.array(tie('any')),
      fc.dictionary(fc.string(), tie('any')),
    ),
  })).any;
  fc.assert(
    fc.property(
      value,
      (given) => void expect(stringifyJson(parseExactJson(stringifyJson(given)))).toBe(stringifyJson(given)),
    ),
    { numRuns: 1000 },
  );
});

test.each([
  [{ answer: 42 }, true, '{"answer":42}'],
  [{ data: [1], next: 2 }, true, '{"data":[1],"next":2}'],
  [[1, 2], true, '[1,2]'],
  [0, true, '0'],
  [{ success: false, content: 'No such order.' }, false, 'Error: No such order.'],
  [{ error: 'No such order.' }, false, 'Error: No such order.'],
])(
  'a tool in plain JavaScript that returns %j loses neither the value nor the failure',
  async (returned, success, content) => {
    const kit = await openKit({
      tools: [library.defineTool({ name: 'own', description: '', run: () => returned as never })],
    });
    expect(await kit.call('own')).toMatchObject({ success, content });
  },
);

test('a call that reads an earlier result waits for one that was sent just before it', async () => {
  const source = library.defineTool({ name: 'source', description: '', run: async (data) => sleep(20, { data }) });
  const reader = library.defineTool({
    name: 'reader',
    description: '',
    readsEarlierResults: true,
    run: async (_, context) => ({ data: (await context.earlier('source'))?.data }),
  });
  const kit = await openKit({ tools: [source, reader] });
  await kit.call('source', { is: 'old' });
  const [before, , after] = await Promise.all([
    kit.call('reader'),
    kit.call('source', { is: 'new' }),
    kit.call('reader'),
  ]);
  expect([before.data, after.data]).toEqual([{ is: 'old' }, { is: 'new' }]);
});
