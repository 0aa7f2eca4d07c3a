// The tools that the official conformance suite expects a server to have.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool } from '../../dist/index.js';

const tool = (name, run, more) =>
  defineTool({ name, description: `The ${name} fixture.`, effect: 'read', run, ...more });
const object = (properties, more) => ({ type: 'object', properties, ...more });
const text = { type: 'string' };

const image = { type: 'image', mime_type: 'image/png', data: Buffer.from('picture').toString('base64') };
const audio = { type: 'audio', mime_type: 'audio/wav', data: Buffer.from('sound').toString('base64') };
const file = { type: 'file', uri: 'test://embedded-resource', mime_type: 'text/plain', text: 'Some text.' };

/** Asks each `[kind, properties]` in turn. */
const asking =
  (...questions) =>
  async ({ message = 'Please answer.' }, { ask }) => {
    const answers = [];
    for (const [kind, properties] of questions)
      answers.push((await ask({ kind, message, schema: object(properties) })).values);
    return `state-ok: ${JSON.stringify(answers)}`;
  };

const choices = ['a', 'b'];
const titled = choices.map((value) => ({ const: value, title: value.toUpperCase() }));

export default [
  tool('test_simple_text', () => 'Some text.'),
  tool('test_image_content', () => ({ content: 'A picture.', visual: [image] })),
  tool('test_audio_content', () => ({ content: 'A sound.', visual: [audio] })),
  tool('test_embedded_resource', () => ({ content: 'A file.', visual: [file] })),
  tool('test_multiple_content_types', () => ({ content: 'Several.', visual: [image, file] })),
  tool('test_error_handling', () => Promise.reject(new Error('This tool always fails.'))),
  tool('test_tool_with_progress', async (_, { progress }) => {
    for (const done of [0, 50, 100]) await sleep(50, progress({ progress: done, total: 100 }));
    return 'Done.';
  }),
  tool('test_reconnection', () => sleep(100, 'Done.')),
  tool('test_logging_tool', () => 'Done.'),
  tool('test_trigger_tool_change', () => void writeFileSync(process.env.TOUCHED_TO_RELOAD, '') ?? sleep(500, 'Done.')),
  tool('test_custom_headers', ({ region }) => `In ${region}.`, {
    inputSchema: object({ region: { ...text, 'x-mcp-header': 'Region' } }),
  }),
  tool('test_elicitation', asking(['user', { username: text, email: text }]), {
    inputSchema: object({ message: text }),
  }),
  tool(
    'test_elicitation_sep1034_defaults',
    asking([
      'defaults',
      {
        name: { ...text, default: 'John Doe' },
        age: { type: 'integer', default: 30 },
        score: { type: 'number', default: 95.5 },
        status: { ...text, enum: ['active', 'inactive', 'pending'], default: 'active' },
        verified: { type: 'boolean', default: true },
      },
    ]),
  ),
  tool(
    'test_elicitation_sep1330_enums',
    asking([
      'enums',
      {
        untitledSingle: { ...text, enum: choices },
        titledSingle: { ...text, oneOf: titled },
        legacyEnum: { ...text, enum: choices, enumNames: ['A', 'B'] },
        untitledMulti: { type: 'array', items: { ...text, enum: choices } },
        titledMulti: { type: 'array', items: { anyOf: titled } },
      },
    ]),
  ),
  tool('test_streaming_elicitation', asking(['user_name', { name: text }])),
  tool('test_input_required_result_elicitation', asking(['user_name', { name: text }])),
  tool('test_input_required_result_request_state', asking(['confirm', { ok: { type: 'boolean' } }])),
  tool('test_input_required_result_tampered_state', asking(['confirm', { ok: { type: 'boolean' } }])),
  tool('test_input_required_result_multi_round', asking(['step1', { name: text }], ['step2', { color: text }])),
  tool('json_schema_2020_12_tool', () => 'Done.', {
    inputSchema: object(
      { name: text, address: { $ref: '#/$defs/address' }, contactMethod: text, phone: text, email: text },
      JSON.parse(`{
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": { "address": { "$anchor": "addressDef", "type": "object" } },
        "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
        "if": { "properties": { "contactMethod": { "const": "phone" } } },
        "then": { "required": ["phone"] },
        "else": { "required": ["email"] },
        "additionalProperties": false
      }`),
    ),
  }),
  tool('test_resources', () => 'Done.', {
    resources: {
      list: () =>
        ['static-text', 'static-binary'].map((name) => ({
          uri: `test://${name}`,
          name,
          description: `The ${name} fixture.`,
        })),
      read(uri) {
        if (uri === 'test://static-binary') return { mimeType: image.mime_type, blob: image.data };
        return /^test:\/\/(?:static-text|template\/\d+\/data)$/.test(uri)
          ? { mimeType: 'text/plain', text: `Read from ${uri}.` }
          : undefined;
      },
    },
  }),
];
