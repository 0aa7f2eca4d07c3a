// A model server that plays a script, in the streaming wire formats of the four kinds of provider.
import type { ServerResponse } from 'node:http';
import { startUpstream } from '../support/upstream.js';

/** Arguments that are text are sent as they are, so that they can be malformed. */
export type ScriptedCall = [name: string, args: object | string, id?: string];

export interface Step {
  text?: string;
  calls?: ScriptedCall[];
  thinking?: string;
  /** Answers with this status instead. */
  status?: number;
  /** Ends the stream before its last event: by closing the socket, by ending the response, or by going silent. */
  cut?: 'reset' | 'end' | 'hang';
  finish?: string;
}

// biome-ignore lint/suspicious/noExplicitAny: a request is whatever the SDK sent.
export type Sent = any;
export type Script = (Step | string | ((sent: Sent) => Step | string | Promise<Step | string>))[];

type Calls = { id: string; name: string; json: string }[];
/** The events of a reply, and those that close it. */
type Format = (step: Step, calls: Calls) => [body: object[], end: object[]];

const halves = (text = '') => (text ? [text.slice(0, text.length >> 1), text.slice(text.length >> 1)] : []);

const chatCompletions: Format = ({ text, finish, thinking }, calls) => {
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    id: 'c',
    choices: [{ index: 0, delta, finish_reason }],
  });
  const callChunks = calls.flatMap(({ id, name, json }, index) => [
    chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
    ...halves(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
  ]);
  return [
    [
      chunk({ role: 'assistant' }),
      ...halves(thinking).map((reasoning_content) => chunk({ reasoning_content })),
      ...halves(text).map((content) => chunk({ content })),
      ...callChunks,
    ],
    [
      chunk({}, finish ?? (calls.length > 0 ? 'tool_calls' : 'stop')),
      { choices: [], usage: { prompt_tokens: 100, completion_tokens: 10 } },
    ],
  ];
};

const responses: Format = ({ text }, calls) => {
  const message = { type: 'message', id: 'msg_1' };
  const textEvents = [
    { type: 'response.output_item.added', output_index: 0, item: message },
    ...halves(text).map((delta) => ({
      type: 'response.output_text.delta',
      item_id: message.id,
      output_index: 0,
      delta,
    })),
    { type: 'response.output_item.done', output_index: 0, item: message },
  ];
  const callEvents = calls.flatMap(({ id, name, json }, index) => {
    const item = { type: 'function_call', id: `fc_${id}`, call_id: id, name };
    return [
      { type: 'response.output_item.added', output_index: index + 1, item: { ...item, arguments: '' } },
      {
        type: 'response.output_item.done',
        output_index: index + 1,
        item: { ...item, arguments: json, status: 'completed' },
      },
    ];
  });
  return [
    [...(text ? textEvents : []), ...callEvents],
    [{ type: 'response.completed', response: { usage: { input_tokens: 100, output_tokens: 10 } } }],
  ];
};

const anthropic: Format = ({ text, thinking }, calls) => {
  type Block = [start: object, ...deltas: object[]];
  const blocks = [
    thinking && [
      { type: 'thinking', thinking: '' },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature: 'signed' },
    ],
    text && [{ type: 'text', text: '' }, ...halves(text).map((part) => ({ type: 'text_delta', text: part }))],
    ...calls.map(({ id, name, json }) => [
      { type: 'tool_use', id, name, input: {} },
      ...halves(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    ]),
  ].filter(Boolean) as Block[];
  const events = blocks.flatMap(([content_block, ...deltas], index) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ]);
  return [
    [
      {
        type: 'message_start',
        message: { id: 'm', type: 'message', role: 'assistant', model: 'm', content: [], usage: { input_tokens: 100 } },
      },
      ...events,
    ],
    [
      {
        type: 'message_delta',
        delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: 10 },
      },
      { type: 'message_stop' },
    ],
  ];
};

const google: Format = ({ text }, calls) => {
  const parts = [
    ...halves(text).map((part) => ({ text: part })),
    ...calls.map(({ name, json }) => ({ functionCall: { name, args: JSON.parse(json) }, thoughtSignature: 'signed' })),
  ];
  return [
    parts.map((part) => ({ candidates: [{ content: { role: 'model', parts: [part] } }] })),
    [{ candidates: [{ finishReason: 'STOP' }], usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 } }],
  ];
};

const FORMATS: [path: RegExp, Format][] = [
  [/\/chat\/completions$/, chatCompletions],
  [/\/responses$/, responses],
  [/\/messages$/, anthropic],
  [/:streamGenerateContent$/, google],
];

const asEvents = (events: object[]) =>
  events
    .map((event) => `${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    .join('');

function play(step: Step, path: string, response: ServerResponse, turn: number) {
  if (step.status) {
    const headers = { 'content-type': 'application/json', 'retry-after': '0' };
    return response
      .writeHead(step.status, headers)
      .end(JSON.stringify({ error: { type: 'error', message: step.text ?? 'Scripted failure' } }));
  }
  const calls = (step.calls ?? []).map(([name, args, id], index) => ({
    id: id ?? `call_${turn}_${index}`,
    name,
    json: typeof args === 'string' ? args : JSON.stringify(args),
  }));
  const format = FORMATS.find(([pattern]) => pattern.test(path))?.[1] as Format;
  const [body, end] = format(step, calls);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (step.cut === 'reset') response.write(asEvents(body), () => response.destroy());
  else if (step.cut === 'hang') response.write(asEvents(body));
  else response.end(asEvents(step.cut ? body : [...body, ...end]));
  return response;
}

export async function startModel(...script: Script) {
  const sent: Sent[] = [];
  const server = await startUpstream(async ({ path, body }, response) => {
    const request = JSON.parse(body);
    const turn = sent.push(request);
    const next = script[turn - 1] ?? { status: 400, text: 'The script has ended' };
    const step = typeof next === 'function' ? await next(request) : next;
    return play(typeof step === 'string' ? { text: step } : step, path, response, turn);
  });
  const model = { provider: 'openai-compatible' as const, id: 'scripted', base_url: `${server.origin}/v1` };
  /** The tool results in a Chat Completions request: by default the last one. */
  const results = (index = -1): string[] =>
    sent.at(index).messages.flatMap(({ role, content }: Sent) => (role === 'tool' ? content : []));
  return { ...server, sent, model, results, yaml: `model: ${JSON.stringify(model)}\n` };
}

export const calling = (...calls: ScriptedCall[]): Step => ({ calls });
