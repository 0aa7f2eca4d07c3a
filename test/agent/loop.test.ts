import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { ContextWindow } from '../../src/agent/context-window.js';
import { type Conversation, newConversation } from '../../src/agent/conversation.js';
import { library, openKit } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { calling, type Sent } from './scripted-model.js';
import { openAgent, tool } from './support.js';

const echo = tool('echo', (args) => `echo ${args.value}`);

vi.stubEnv('MODEL_KEY', 'sk-scripted-0123456789');

describe.each([
  ['openai-compatible', {}, 'authorization', ''],
  ['openai', {}, 'authorization', ''],
  ['openai', { api: 'responses' }, 'authorization', '"store":false'],
  ['anthropic', {}, 'x-api-key', '"signature":"signed"'],
  ['google', {}, 'x-goog-api-key', '"thoughtSignature":"signed"'],
])('%s %j', (provider, more, keyHeader, sentBack) => {
  const model = { provider, api_key_env: 'MODEL_KEY', ...more };

  test('runs parallel calls and sends each result back', async () => {
    const first = {
      thinking: 'Hmm.',
      text: 'Looking.',
      ...calling(['echo', { value: 'a' }], ['echo', { value: 'b' }]),
    };
    const { agent, server } = await openAgent([first, 'Both done.'], {
      model,
      tools: [echo],
      instructions: 'Be brief.',
    });
    expect(await agent.run('Go')).toMatchObject({
      success: true,
      output: 'Both done.',
      turns: 2,
      usage: { input_tokens: 200, output_tokens: 20, total_tokens: 220 },
    });
    for (const text of ['echo a', 'echo b', 'Looking.', 'Be brief.', sentBack])
      expect(server.requests[1]?.body).toContain(text);
    expect(server.requests[0]?.headers[keyHeader]).toContain('sk-scripted');
  });

  test('runs no call of a stream that ends early, and asks again', async () => {
    const run = vi.fn(() => 'ran');
    const script = [{ text: 'Half', ...calling(['pay', {}]), cut: 'end' as const }, { status: 429 }, 'Whole.'];
    const { agent } = await openAgent(script, { model, tools: [tool('pay', run)] });
    expect(await agent.run('Go')).toMatchObject({ success: true, output: 'Whole.' });
    expect(run).not.toHaveBeenCalled();
  });
});

describe('events', () => {
  test("come in shipit's names and order", async () => {
    const { events } = await openAgent([{ thinking: 'Hmm.', ...calling(['echo', { value: 1 }]) }, 'Hi'], {
      tools: [echo],
    });
    const all = await events('Go');
    expect(all.map(({ type }) => type).join(' ')).toBe(
      'run_started step_started reasoning_started reasoning_completed tool_called tool_completed step_started text_delta text_delta run_completed',
    );
    expect(all[4]).toMatchObject({ message: 'echo', payload: { arguments: { value: 1 }, iteration: 1 } });
    expect(all.at(-1)?.payload).toMatchObject({ output: 'Hi', content: 'Hi', usage: { total_tokens: 220 } });
  });

  test('a plan enters as a user message, only for prompts that call for one', async () => {
    const { events, agent, server } = await openAgent(['a', 'b', 'c'], { tools: ['plan_task'] });
    expect((await events('Research owls')).slice(1, 3).map(({ type }) => type)).toEqual([
      'planning_started',
      'planning_completed',
    ]);
    expect(server.sent[0].messages.at(-1)).toEqual({
      role: 'user',
      content: expect.stringMatching(/^Goal: Research owls\nPlan:\n1\. Clarify/),
    });
    await agent.run('A small task');
    await agent.run('Research owls', { autoPlan: false });
    expect(server.sent.map(({ messages }) => messages.length)).toEqual([3, 2, 2]);
  });

  test("the planner's own outline comes again every replan_interval steps", async () => {
    const config = { prompt: '1. Look\n\n- Leap', replan_interval: 2 };
    const step = calling(['echo', { value: 1 }]);
    const { agent, server } = await openAgent([step, step, step, 'Done'], {
      tools: [echo, { name: 'plan_task', config }],
    });
    await agent.run('Plan a trip');
    const outline = 'Goal: Plan a trip\nPlan:\n1. Look\n2. Leap';
    expect(server.sent.map(({ messages }) => messages.at(-1).content)).toEqual([outline, 'echo 1', outline, 'echo 1']);
  });
});

describe('tool calls', () => {
  test('each gets exactly one result, whatever fails', async () => {
    const broken = tool('broken', () => Promise.reject(new Error('boom')));
    const step = calling(
      ['echo', '{"value": '],
      ['no.such', {}],
      ['broken', {}],
      ['echo', '[1]'],
      ['echo', '{"value":9007199254740993}', 'call_1_0'],
    );
    const { events, server } = await openAgent([step, 'Done'], { tools: [echo, broken] });
    const all = await events('Go');
    expect(server.results()).toEqual(
      ['not valid JSON', 'no tool "no.such"', 'boom', 'a JSON object', 'echo 9007199254740993'].map((text) =>
        expect.stringContaining(text),
      ),
    );
    const [, , asked, ...answers] = server.sent[1].messages;
    expect(answers.map((answer: Sent) => answer.tool_call_id)).toEqual([
      ...new Set(asked.tool_calls.map(({ id }: Sent) => id)),
    ]);
    expect(asked.tool_calls.map((call: Sent) => call.function)).toMatchObject([
      { arguments: '{}' },
      { name: 'no_such' },
      {},
      {},
      {},
    ]);
    expect(all.filter(({ type }) => type === 'tool_failed' || type === 'tool_completed')).toHaveLength(5);
  });

  test('reads run together, and a write keeps its place among them', async () => {
    const log: string[] = [];
    const meet = tool('meet', async () => {
      log.push('meet');
      await vi.waitUntil(() => log.length >= 2);
      return 'met';
    });
    const save = tool(
      'save',
      async () => String(log.push(await new Promise<string>((resolve) => setImmediate(resolve, 'save')))),
      { effect: 'write' },
    );
    const look = tool('look', () => log.join());
    const { agent, server } = await openAgent(
      [calling(['meet', {}], ['meet', {}], ['save', {}], ['look', {}]), 'Done'],
      { tools: [meet, save, look] },
    );
    await agent.run('Go');
    expect(server.results()).toEqual(['met', 'met', '3', 'meet,meet,save']);
  });

  test("the rules of access.tools hold for the agent's user", async () => {
    const access = { tools: [{ match: 'echo', users: ['ann'] }] };
    const { agent, server } = await openAgent([calling(['echo', {}]), 'Done', 'Done'], { tools: [echo], access });
    await agent.run('Go', { user: 'bob' });
    await agent.run('Go', { user: 'ann' });
    expect([server.sent.map(({ tools }) => tools?.length), server.results(1)]).toEqual([
      [undefined, undefined, 1],
      [expect.stringContaining('no tool')],
    ]);
  });

  test('an image reaches a model that can see, and another is told of it', async () => {
    const shot = tool('shot', () => ({
      content: 'Taken.',
      visual: [{ type: 'image', mime_type: 'image/png', data: 'AAAA' }],
    }));
    for (const vision of [true, false]) {
      const { agent, server } = await openAgent([calling(['shot', {}]), 'Done'], { tools: [shot], model: { vision } });
      await agent.run('Go');
      expect(server.requests[1]?.body).toContain(vision ? 'data:image/png;base64,AAAA' : 'not shown to you');
    }
  });
});

describe('limits and failures', () => {
  const again = calling(['echo', {}]);

  test('stops at max_turns and at max_tokens, and can be resumed', async () => {
    const { agent, server } = await openAgent([again, again, 'Done', again], { tools: [echo], max_turns: 2 });
    const stopped = await agent.run('Go');
    expect(stopped).toMatchObject({ success: false, status: 'limit', error: { code: 'max_turns' } });
    expect(server.sent).toHaveLength(2);
    expect(await agent.resume(stopped.conversation)).toMatchObject({ success: true, output: 'Done' });
    expect((await agent.run('Go', { maxTokens: 100 })).error?.code).toBe('max_tokens');
  });

  test('a reply that is cut off or empty is no success', async () => {
    const { agent } = await openAgent([{ text: 'Once upon', finish: 'length' }, ' a time.', {}]);
    const cut = await agent.run('Go');
    expect(cut).toMatchObject({ success: false, status: 'limit', output: 'Once upon' });
    expect((await agent.resume(cut.conversation)).output).toBe(' a time.');
    expect((await agent.run('Go')).error?.code).toBe('empty_reply');
  });

  test('retries a reset and a silence, but not a refused key, which it does not show', async () => {
    const script = [
      { text: 'Ha', cut: 'reset' as const },
      { text: 'Ha', cut: 'hang' as const },
      { status: 401, text: 'Bad key sk-scripted-0123456789' },
    ];
    const { events } = await openAgent(script, { model: { api_key_env: 'MODEL_KEY', timeout_secs: 1 } });
    const all = await events('Go');
    expect(all.filter(({ type }) => type === 'llm_retry')).toHaveLength(2);
    expect(all.at(-1)?.payload).toMatchObject({
      status: 'failed',
      error: { message: expect.stringContaining('HTTP 401') },
    });
    expect(JSON.stringify(all)).not.toContain('sk-scripted');
  });

  test('an abort stops the tool and leaves a conversation that can go on', async () => {
    const controller = new AbortController();
    const slow = tool('slow', () => new Promise(() => controller.abort()));
    const { agent, server } = await openAgent([calling(['slow', {}], ['write', {}]), 'Fine'], {
      tools: [slow, tool('write', () => 'written', { effect: 'write' })],
    });
    expect((await agent.run('Go', { session: 's', signal: controller.signal })).status).toBe('aborted');
    await agent.run('Never mind', { session: 's' });
    expect(server.results()).toEqual([expect.stringContaining('cancelled'), expect.stringContaining('did not run')]);
  });

  test('a missing model or key shows the lines to add', async () => {
    await expect(new library.Agent(await openKit({})).run('Go')).rejects.toThrow(/model:\n {2}provider:/);
    const { events } = await openAgent([], { model: { api_key_env: 'UNSET_MODEL_KEY' } });
    await expect(events('Go')).rejects.toThrow('export UNSET_MODEL_KEY=');
  });

  test('a key that stands in place of its variable is not printed', async () => {
    const { agent } = await openAgent([], { model: { api_key_env: 'gsk_0123456789abcdefghijklmnop' } });
    const message = await agent.run('Go').then(String, String);
    expect([message.includes('not the key itself'), message.includes('gsk_')]).toEqual([true, false]);
  });

  test.each([
    ['', 200, 'text/html', '<title>Chat</title>', /text\/html, not with a stream.*ends in \/v1/],
    ['/v1/chat/completions', 404, 'application/json', '{}', /Take \/chat\/completions off the end/],
    ['/v1', 422, 'application/json', '{"detail":"No tools here"}', /at http:.*\/v1 failed.*No tools here/],
    ['/v1', 401, 'text/plain', 'Who are you?', /Who are you.*name its variable/],
  ])(
    'base_url "%s" that answers %i %s gets its cause named, with no retry',
    async (path, status, type, body, advice) => {
      const server = await startUpstream((_request, response) =>
        response.writeHead(status, { 'content-type': type }).end(body),
      );
      const { agent } = await openAgent([], { model: { base_url: server.origin + path } });
      const { error } = await agent.run('Go');
      expect([`${error?.message} ${error?.hint}`, server.requests.length]).toEqual([expect.stringMatching(advice), 1]);
    },
  );

  test('takes a model of the AI SDK', async () => {
    const { agent, server } = await openAgent(['Hello']);
    const model = createOpenAICompatible({ name: 'own', baseURL: server.model.base_url })('mine');
    expect((await agent.run('Go', { model })).output).toBe('Hello');
    expect(server.sent[0].model).toBe('mine');
  });
});

describe('context', () => {
  const page = tool('page', ({ n }) => ({ content: library.outside(`page ${n} ${'word '.repeat(1200)}`) }));
  const reads = [1, 2, 3, 4].map((n) => calling(['page', { n }]));

  test('old output is shortened, says so and stays fenced, while the newest stays whole', async () => {
    const { agent, server } = await openAgent([...reads, 'Done'], { tools: [page], model: { context_tokens: 5000 } });
    await agent.run('Go');
    expect(server.results()[0]).toMatch(/^<page_content.*page 1.*<\/page_content>\n\[Shortened.*characters left out/s);
    expect(server.results()[3]?.length).toBeGreaterThan(6000);
    for (const { body } of server.requests) expect(body.length / 4).toBeLessThan(5000);
  });

  test('long arguments of old calls are shortened where nothing else makes room', async () => {
    const write = tool('write', () => 'Written.');
    const writes = [1, 2, 3, 4, 5].map((n) => calling(['write', { n, text: 'word '.repeat(1200) }]));
    const { agent, server } = await openAgent([...writes, 'Done'], { tools: [write], model: { context_tokens: 5000 } });
    await agent.run('Go');
    expect(server.requests.at(-1)?.body).toContain('The call had the whole text');
    for (const { body } of server.requests) expect(body.length / 4).toBeLessThan(5000);
  });

  test("a server's refusal of a long request leads to a shorter one", async () => {
    const { agent, server } = await openAgent(
      [...reads, { status: 400, text: 'The request exceeds the available context size' }, 'Done'],
      { tools: [page] },
    );
    expect((await agent.run('Go')).success).toBe(true);
    expect(server.results()[0]).toContain('Shortened');
  });

  test('any history of tool output is brought within the context', () => {
    const sizes = fc.array(fc.array(fc.nat(60_000), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 6 });
    fc.assert(
      fc.property(sizes, fc.constantFrom('a', 'я', '😀'), (turns, letter) => {
        const callOf = (size: number) => ({
          id: '',
          name: 't',
          input: '{}',
          result: { success: true, content: letter.repeat(size) },
        });
        const conversation: Conversation = {
          ...newConversation('s'),
          turns: turns.map((calls) => ({ role: 'assistant', parts: [], calls: calls.map(callOf) })),
        };
        new ContextWindow(10_000).fit(conversation, 0);
        const kept = conversation.turns
          .flatMap((turn) => ('calls' in turn ? turn.calls.map(({ result }) => result?.content) : []))
          .join('');
        expect(kept.isWellFormed() && Buffer.byteLength(kept) / 3.5 < 10_000).toBe(true);
      }),
    );
  });

  test('a conversation is kept for its user and session alone', async () => {
    const { agent, server } = await openAgent(['a', 'b', 'c', 'd']);
    await agent.run('I am Ann', { user: 'ann', session: 's' });
    await agent.run('Who am I?', { user: 'ann', session: 's' });
    await agent.run('Who am I?', { user: 'bob', session: 's' });
    await agent.run('Who am I?', { user: 'ann' });
    expect(server.requests.map(({ body }) => body.includes('I am Ann'))).toEqual([true, true, false, false]);
  });
});

test('a chart of a query in the same turn shows that query, not the one before', async () => {
  const tools = [
    { kind: 'duckdb_tool', name: 'db' },
    { kind: 'visualize_tool', name: 'chart' },
  ];
  const query = (label: string): [string, object] => ['db', { sql: `SELECT '${label}' AS label, 1 AS n` }];
  const script = [
    calling(query('old')),
    calling(query('new'), ['chart', { source: { tool: 'db' }, as: 'bar' }]),
    'Done',
  ];
  const { agent } = await openAgent(script, { tools });
  expect((await agent.run('Chart it')).visual.at(-1)).toMatchObject({ type: 'chart', labels: ['new'] });
});
