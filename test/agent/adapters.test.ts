import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import Anthropic from '@anthropic-ai/sdk';
import { stepCountIs, streamText } from 'ai';
import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { configFile } from '../support/files.js';
import { CLI, LIBRARY, library, openKit, spawnCommand } from '../support/toolrig.js';
import { calling, startModel } from './scripted-model.js';

const inputSchema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
const double = library.defineTool<{ n: number }>({
  name: 'double',
  description: 'Doubles.',
  inputSchema,
  run: ({ n }, { user }) => `${n * 2} for ${user}`,
});
const CALLS = calling(['double', { n: '21' }], ['double', {}]);
const RESULTS = ['42 for ann', expect.stringContaining('n is required')];

test('the AI SDK', async () => {
  const [kit, server] = [await openKit({ tools: [double] }), await startModel(CALLS, 'Done')];
  const model = createOpenAICompatible({ name: 'mock', baseURL: server.model.base_url })('m');
  const { text } = streamText({
    model,
    tools: library.toAiSdkTools(kit, { user: 'ann' }),
    stopWhen: stepCountIs(3),
    prompt: 'Go',
  });
  expect([await text, server.sent[0].tools[0].function.parameters, server.results()]).toEqual([
    'Done',
    inputSchema,
    RESULTS,
  ]);
});

test('the OpenAI SDK', async () => {
  const [kit, server] = [await openKit({ tools: [double] }), await startModel(CALLS, 'Done')];
  const client = new OpenAI({ baseURL: server.model.base_url, apiKey: 'none' });
  const { tools, handle } = library.toOpenAiTools(kit, { user: 'ann' });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: 'user', content: 'Go' }];
  const ask = () => client.chat.completions.stream({ model: 'm', messages, tools }).finalMessage();
  const reply = await ask();
  messages.push(reply, ...(await Promise.all((reply.tool_calls ?? []).map(handle))));
  expect([(await ask()).content, server.sent[0].tools[0].function.parameters, server.results()]).toEqual([
    'Done',
    inputSchema,
    RESULTS,
  ]);
  expect((await handle({ id: 'x', function: { name: 'double', arguments: '{"n":' } })).content).toContain(
    'not valid JSON',
  );
});

test('the Anthropic SDK', async () => {
  const [kit, server] = [await openKit({ tools: [double] }), await startModel(CALLS, 'Done')];
  const client = new Anthropic({ baseURL: server.origin, apiKey: 'none' });
  const { tools, handle } = library.toAnthropicTools(kit, { user: 'ann' });
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: 'Go' }];
  const ask = () => client.messages.stream({ model: 'm', max_tokens: 100, messages, tools }).finalMessage();
  const { content } = await ask();
  messages.push(
    { role: 'assistant', content },
    { role: 'user', content: await Promise.all(content.filter((block) => block.type === 'tool_use').map(handle)) },
  );
  await ask();
  expect(server.sent[0].tools).toEqual([{ name: 'double', description: 'Doubles.', input_schema: inputSchema }]);
  expect(server.sent[1].messages[2].content).toEqual(
    RESULTS.map((text, index) => ({
      type: 'tool_result',
      tool_use_id: `call_1_${index}`,
      content: text,
      is_error: index === 1,
    })),
  );
});

test("a result's image reaches Anthropic's API through either adapter", async () => {
  const visual = [{ type: 'image', mime_type: 'image/png', data: 'iVBORw0KGgo=' }];
  const kit = await openKit({
    tools: [library.defineTool({ name: 'look', description: 'Looks.', run: () => ({ content: 'Seen', visual }) })],
  });
  const server = await startModel(calling(['look', {}]), 'Done');
  const model = createAnthropic({ baseURL: server.origin, apiKey: 'none' })('m');
  await streamText({
    model,
    tools: library.toAiSdkTools(kit),
    stopWhen: stepCountIs(3),
    maxOutputTokens: 9,
    prompt: 'Go',
  }).text;
  const { content } = await library.toAnthropicTools(kit).handle({ id: 'c', name: 'look', input: {} });
  const blocks = [
    { type: 'text', text: 'Seen' },
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'iVBORw0KGgo=' } },
  ];
  expect([content, server.sent[1].messages[2].content[0].content]).toEqual([blocks, blocks]);
});

test('neither the library nor the command loads the AI SDK before a run', async () => {
  const refuse =
    'export const resolve = (name, context, next) => /^(ai$|@ai-sdk)/.test(name) ? Promise.reject(new Error(name)) : next(name, context)';
  // The command's cached script loads packages with `require`, which a resolve hook does not see.
  const refuseRequire = `const load = Module._load;
    Module._load = (name, ...rest) => { if (/^(ai$|@ai-sdk)/.test(name)) throw new Error(name); return load(name, ...rest); };`;
  const hook = `import Module, { register } from 'node:module'; ${refuseRequire} register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(refuse)}`)})`;
  const node = (...args: string[]) =>
    spawnCommand(process.execPath, ['--import', `data:text/javascript,${encodeURIComponent(hook)}`, ...args]).ended;
  const config = configFile(
    `${(await startModel('Hi')).yaml}tools: [ask_user, plan_task]\ndelegate_agents: { self: agent.yaml }`,
  );
  const script = `const { Agent, loadToolkit } = await import('${LIBRARY}'); new Agent(await loadToolkit('${config}'))`;
  const ended = await Promise.all([
    node(CLI, 'check', '-c', config),
    node('--input-type=module', '-e', script),
    node(CLI, 'run', '-c', config, 'Go'),
  ]);
  expect(ended.map(({ status }) => status)).toEqual([0, 0, 1]);
});
