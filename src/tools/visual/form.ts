import { ArgumentReader } from '../../core/arguments.js';
import { WAITING_FOR_PERSON } from '../../core/asking.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { stringifyJson, toText } from '../../core/json.js';
import { outputOfError } from '../../core/outcome.js';
import { type JsonSchema, objectSchema, type ToolContext, type ToolOutput } from '../../core/tool.js';
import { type ComponentBlock, humanized, type Row } from '../../engines/visual/blocks.js';
import type { FIELD_TYPES } from './built-in-components.js';

interface FormField {
  name?: string;
  label?: string;
  question?: string;
  type?: (typeof FIELD_TYPES)[number];
  options?: string[];
  required?: boolean;
}

/** Only shapes that MCP elicitation allows. */
const FIELD_SCHEMAS: Record<NonNullable<FormField['type']>, (options?: string[]) => JsonSchema> = {
  text: () => ({ type: 'string' }),
  textarea: () => ({ type: 'string', maxLength: 10_000 }),
  email: () => ({ type: 'string', format: 'email' }),
  date: () => ({ type: 'string', format: 'date' }),
  number: () => ({ type: 'number' }),
  checkbox: () => ({ type: 'boolean', default: false }),
  select: (options) => ({ type: 'string', enum: options }),
  multiselect: (options) => ({ type: 'array', items: { type: 'string', enum: options } }),
  rating: () => ({ type: 'string', enum: ['1', '2', '3', '4', '5'] }),
};

function schemaOf(fields: readonly FormField[]): JsonSchema {
  const properties = new Map<string, JsonSchema>();
  const required: string[] = [];
  for (const [index, field] of fields.entries()) {
    const { name = `q${index + 1}`, options, type = options ? 'select' : 'text' } = field;
    if (properties.has(name))
      throw new ToolError('invalid_arguments', `Two fields are named "${name}".`, 'Give each its own name.');
    if (type.endsWith('select') && !options)
      throw new ToolError('invalid_arguments', `"${name}" has nothing to select from.`, 'Give it `options`.');
    const control = type === 'checkbox' && options ? 'multiselect' : type;
    properties.set(name, {
      ...FIELD_SCHEMAS[control](options && [...new Set(options)]),
      title: field.label ?? field.question ?? humanized(name),
    });
    if (field.required) required.push(name);
  }
  return objectSchema(Object.fromEntries(properties), required);
}

/** Handlers and clients are not bound to the schema, and the agent must be able to rely on it. */
async function checkedAnswers(schema: JsonSchema, values: unknown): Promise<Row> {
  const reader = await ArgumentReader.compile(schema);
  try {
    return reader.read(values);
  } catch (error) {
    throw new ToolError(
      'invalid_answer',
      `The answers do not fit the form: ${messageOf(error)}`,
      'Show the form again.',
    );
  }
}

/** Puts the form to a person and waits for the answers. */
export async function askForm(shown: ComponentBlock, fields: unknown, context: ToolContext): Promise<ToolOutput> {
  const schema = schemaOf(fields as FormField[]);
  const block = { ...shown, schema };
  const { title, description, submit_label } = block.props;
  const message = [title, description].map(toText).filter(Boolean).join('\n') || 'Please fill this in.';
  try {
    const { approved, values } = await context.ask({
      kind: `render_${block.component}`,
      message,
      schema,
      payload: { submit_label },
    });
    if (!approved)
      throw new ToolError('denied', 'The user declined to answer.', 'Do not show the form again; ask what they want.');
    const answers = await checkedAnswers(schema, values);
    return {
      content: `The user answered: ${stringifyJson(answers)}`,
      data: { answers },
      visual: [{ ...block, answers }],
    };
  } catch (error) {
    if (!(error instanceof ToolError) || error.code !== WAITING_FOR_PERSON) throw error;
    // A client with apps cannot be asked, but can still show the form and send its answers as a message.
    return { ...outputOfError(error), visual: [block] };
  }
}
