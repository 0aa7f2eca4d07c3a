// Tools about other tools, other agents and the person.
import { builtIn, json, prose, sentence, times } from './inputs.mjs';

/** A built-in among many tools. */
const among = (name, scale) => ({
  config: {
    tools: [
      name,
      ...times(20 * scale, (id) => ({
        kind: 'state_tool',
        name: `tool_${id}`,
        op: 'get',
        key: `k${id}`,
        description: sentence(id),
      })),
    ],
  },
  tool: name,
});

const finding = (name) => (scale) => ({
  ...among(name, scale),
  args: { query: `item${20 * scale}x` },
  expect: `tool_${20 * scale}`,
});

export const AGENT_CASES = {
  tool_search: finding('tool_search'),
  search_tools: finding('search_tools'),
  use_tool: (scale) => ({ ...among('use_tool', scale), args: { name: `tool_${20 * scale}` }, expect: '"found":false' }),
  run: (scale) => ({
    ...builtIn('run'),
    args: { script: `let sum = 0; for (let n = 1; n <= ${10_000 * scale}; n++) sum += n; sum` },
    expect: String((10_000 * scale * (10_000 * scale + 1)) / 2),
  }),
  plan_task: (scale) => ({
    ...builtIn('plan_task'),
    args: { goal: 'Ship it', constraints: times(3 * scale, sentence) },
    expect: 'Ship it',
  }),
  ask_user: (scale) => ({
    ...builtIn('ask_user'),
    args: { question: 'Which one?', context: prose(scale) },
    answer: { answer: 'The second' },
    prompt: 'Answer',
    expect: 'The second',
  }),
  human_review: (scale) => ({
    ...builtIn('human_review'),
    args: { summary: 'Send it.', preview: prose(scale) },
    answer: {},
    prompt: '[y/N]',
    expect: 'pproved',
  }),
  'delegate, report_to_parent': (scale, { origin }) => {
    const model = { provider: 'openai-compatible', id: 'mock', base_url: origin };
    const report = { name: 'report_to_parent', arguments: JSON.stringify({ report: prose(5 * scale) }) };
    const message = { role: 'assistant', tool_calls: [{ id: 'c1', type: 'function', function: report }] };
    return {
      config: { model, tools: ['delegate'], delegate_agents: { writer: 'writer.yaml' } },
      files: () => ({ 'writer.yaml': JSON.stringify({ description: 'Writes.', model, tools: ['report_to_parent'] }) }),
      replies: () => {
        const chunk = json({ choices: [{ index: 0, delta: message, finish_reason: 'tool_calls' }] });
        return { '/chat/completions': { type: 'text/event-stream', body: `data: ${chunk.body}\n\ndata: [DONE]\n\n` } };
      },
      tool: 'delegate',
      args: { agent: 'writer', task: 'Write.' },
      expect: sentence(5),
    };
  },
};
