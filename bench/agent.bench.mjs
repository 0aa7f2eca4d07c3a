// A 20-step run of Agent against the AI SDK's own loop, with the same tool and the same scripted model.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { jsonSchema, stepCountIs, streamText } from 'ai';
import { Agent, defineTool, loadToolkit } from '../dist/index.js';
import { launch, scratch } from './support/processes.mjs';
import { compare, median, target, timed } from './support/report.mjs';

const STEPS = 20;
const RUNS_A_ROUND = 15;
const INSTRUCTIONS = 'Look up every order.';

const [port] = await once(
  launch([process.execPath, join(import.meta.dirname, 'agent/model-server.mjs'), STEPS]).stdout,
  'data',
);
const baseURL = `http://127.0.0.1:${Number(port)}/v1`;

const description = 'Looks up an order.';
const inputSchema = { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] };
const lookUp = ({ id }) => `order ${id}: ${'a line of the order, '.repeat(50)}`;

async function toolrigWith(effect) {
  const tools = [defineTool({ name: 'order', description, inputSchema, effect, run: lookUp })];
  const model = { provider: 'openai-compatible', id: 'scripted', base_url: baseURL };
  const kit = await loadToolkit({ instructions: INSTRUCTIONS, model, tools }, { home: join(scratch, effect) });
  const agent = new Agent(kit);
  return { run: async () => (await agent.run('Go')).output, close: () => kit.close() };
}

const model = createOpenAICompatible({ name: 'scripted', baseURL, includeUsage: true })('scripted');
const tools = { order: { description, inputSchema: jsonSchema(inputSchema), execute: lookUp } };
const subjects = {
  'AI SDK streamText': {
    run: () => streamText({ model, tools, system: INSTRUCTIONS, prompt: 'Go', stopWhen: stepCountIs(STEPS) }).text,
  },
  'Toolrig, a tool that reads': await toolrigWith('read'),
  'Toolrig, a tool that writes': await toolrigWith('write'),
};

const results = await compare(`A run of ${STEPS} steps`, subjects, async ({ run }) => {
  const times = [];
  for (let count = 0; count < RUNS_A_ROUND; count++) {
    const { ms, value } = await timed(run);
    assert.equal(value, `All ${STEPS - 1} orders are right.`);
    times.push(ms);
  }
  return { ms: median(times) };
});

const [bare, ...ours] = Object.keys(subjects);
for (const name of ours) {
  target(`${name}: time over the bare loop's`, results[name].ms / results[bare].ms, { atMost: 1.2 });
  await subjects[name].close();
}
process.exit(0);
