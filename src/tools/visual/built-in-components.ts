import { type JsonSchema, objectSchema } from '../../core/tool.js';

export interface BuiltInComponent {
  description: string;
  schema: JsonSchema;
  /** The prop that lists what a person is asked. */
  asks?: string;
}

export const FIELD_TYPES = [
  'text',
  'textarea',
  'email',
  'date',
  'number',
  'checkbox',
  'select',
  'multiselect',
  'rating',
] as const;

const text = { type: 'string' };
const figure = { anyOf: [{ type: 'number' }, text] };
const fieldKeys = {
  type: { type: 'string', enum: [...FIELD_TYPES] },
  options: { type: 'array', items: text, minItems: 1 },
  required: { type: 'boolean' },
};

const listOf = (item: JsonSchema): JsonSchema => ({ type: 'array', minItems: 1, maxItems: 50, items: item });

export const BUILT_IN_COMPONENTS = {
  email_card: {
    description: 'Shows the user an email. It sends nothing.',
    schema: objectSchema({ from: text, to: text, subject: text, date: text, preview: text, body: text, url: text }, [
      'from',
      'subject',
    ]),
  },
  event_card: {
    description: 'Shows the user an event. It changes no calendar.',
    schema: objectSchema(
      {
        title: text,
        date: text,
        time: text,
        location: text,
        attendees: { type: 'array', items: text },
        description: text,
        url: text,
      },
      ['title', 'date'],
    ),
  },
  metric_card: {
    description: 'Shows the user one figure.',
    schema: objectSchema(
      {
        label: text,
        value: figure,
        unit: text,
        change: { ...figure, description: 'Such as "+12%"' },
        trend: { type: 'string', enum: ['up', 'down', 'flat'] },
        description: text,
      },
      ['label', 'value'],
    ),
  },
  survey: {
    description: 'Asks the user questions, and returns the answers.',
    schema: objectSchema(
      {
        title: text,
        description: text,
        questions: listOf(objectSchema({ question: text, name: text, ...fieldKeys }, ['question'])),
      },
      ['questions'],
    ),
    asks: 'questions',
  },
  form: {
    description: 'Shows the user a form, and returns what they enter.',
    schema: objectSchema(
      {
        title: text,
        description: text,
        fields: listOf(objectSchema({ name: text, label: text, ...fieldKeys }, ['name'])),
        submit_label: text,
      },
      ['fields'],
    ),
    asks: 'fields',
  },
  audio_player: {
    description: 'Shows the user a player for a sound.',
    schema: objectSchema(
      { src: { type: 'string', description: "A URL, or a file in this session's scratch folder" }, title: text },
      ['src'],
    ),
  },
} satisfies Record<string, BuiltInComponent>;
