import * as z from 'zod';
import { ConfigMistake, type KeyPath, ToolError } from '../../core/errors.js';
import { suggest } from '../../core/suggest.js';
import { type Arguments, type JsonSchema, objectSchema } from '../../core/tool.js';

const scalar = z.union([z.string(), z.number(), z.boolean()]);

export const word = scalar.transform(String);

export const parameter = z.strictObject({
  type: z
    .enum(['string', 'integer', 'number', 'boolean', 'array'])
    .default('string')
    .describe('An `array` gives one argument for each item.'),
  description: z.string().optional().describe('For the model.'),
  required: z.boolean().optional().describe('Whether the model must give it.'),
  default: z
    .union([scalar, z.array(scalar)])
    .optional()
    .describe('Used when the model gives none.'),
  enum: z.array(scalar).optional().describe('The only values allowed.'),
  pattern: z.string().optional().describe('A regular expression that the value must match.'),
  minimum: z.number().optional().describe('The least number allowed.'),
  maximum: z.number().optional().describe('The greatest number allowed.'),
  items: z.looseObject({}).optional().describe("The JSON Schema of an array's items. Default: text."),
  flag: z.string().optional().describe('For a boolean: the argument that stands for true. False gives none.'),
});

export type Parameters = Record<string, z.output<typeof parameter>>;

/** A word, or a group of words that is left out whole when one of its values is missing. */
export type TemplateEntry = string | string[];

const PLACEHOLDER = /\{\{\s*(?:input\.)?([A-Za-z_][\w-]*)\s*\}\}/g;
const WORD = /(?:\{\{[^{}]*\}\}|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"])+|['"]/gs;
const QUOTING = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\([\s'"\\])/gs;
const SHELL_OPERATOR = /^(?:\|\|?|&&?|;|\d?>>?(?:&\d)?|<)$/;

export const namesIn = (text: string): string[] => [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);

/** Splits a command at spaces outside quotes. Nothing is expanded. */
export function splitWords(line: string, path: KeyPath): string[] {
  return (line.match(WORD) ?? []).map((written) => {
    if (written === "'" || written === '"') throw new ConfigMistake(path, 'A quote is not closed.', 'Close it.');
    if (SHELL_OPERATOR.test(written))
      throw new ConfigMistake(
        path,
        `No shell runs this, so "${written}" would be an argument.`,
        'Put the line in a script, and name that.',
      );
    return written.replace(
      QUOTING,
      (_all, single, double, escaped) => single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped,
    );
  });
}

export function schemaOf(parameters: Parameters): JsonSchema {
  const properties = Object.entries(parameters).map(([name, { required: _required, flag: _flag, ...schema }]) => [
    name,
    schema.type === 'array' ? { items: { type: 'string' }, ...schema } : schema,
  ]);
  const required = Object.keys(parameters).filter((name) => parameters[name]?.required);
  return objectSchema(Object.fromEntries(properties), required);
}

/** Checks that the template and the parameters name each other. */
export function checkTemplate(template: readonly TemplateEntry[], parameters: Parameters): void {
  const used = template.flat().flatMap(namesIn);
  const unknown = used.find((name) => !Object.hasOwn(parameters, name));
  if (unknown)
    throw new ConfigMistake(
      ['params'],
      `{{${unknown}}} is not among these.`,
      suggest(unknown, Object.keys(parameters)),
    );
  const unused = Object.keys(parameters).find((name) => !used.includes(name));
  if (unused)
    throw new ConfigMistake(
      ['params', unused],
      'No argument uses this.',
      `Place it, as in \`args: ["{{${unused}}}"]\`.`,
    );
}

/** The arguments that one word of the template gives, or undefined if it lacks a value. */
function fillWord(template: string, parameters: Parameters, args: Arguments): string[] | undefined {
  const names = namesIn(template);
  if (names.some((name) => args[name] === undefined || (parameters[name]?.flag && !args[name]))) return undefined;
  const list = names.find((name) => Array.isArray(args[name]));
  const fillings = list ? (args[list] as unknown[]).map((item) => ({ ...args, [list]: item })) : [args];
  const isOperators = (name: string, value: unknown): boolean => {
    const { flag, enum: choices, default: usual } = parameters[name] ?? {};
    return Boolean(flag || choices) || value === usual;
  };
  const words = fillings.map((values) => {
    const textOf = (name: string): string => parameters[name]?.flag ?? String(values[name]);
    const filled = template.replace(PLACEHOLDER, (_all, name) => textOf(name));
    const first = names.find((name) => textOf(name) !== '');
    // "--" is no help: a program that hands its arguments on makes flags of them again.
    if (filled.startsWith('-') && template.startsWith('{{') && !(first && isOperators(first, values[first]))) {
      const message = `${first ?? names[0]} must not start with "-": the command would read it as a flag.`;
      throw new ToolError('invalid_arguments', message, 'For a file of such a name, put ./ before it.');
    }
    return filled;
  });
  return words.length > 0 ? words : undefined;
}

/** The program's arguments. Each value stays inside one, and none becomes a flag. */
export function fillTemplate(template: readonly TemplateEntry[], parameters: Parameters, args: Arguments): string[] {
  const filled = template.map((entry) => {
    const words = [entry].flat().map((part) => fillWord(part, parameters, args));
    return words.includes(undefined) ? undefined : (words as string[][]).flat();
  });
  for (const [index, entry] of template.entries()) {
    const before = template[index - 1];
    if (filled[index] || typeof entry !== 'string' || !entry.startsWith('{{') || typeof before !== 'string') continue;
    const [name = ''] = namesIn(entry);
    // Without its value, the option before it would take the next argument.
    if (/^--?\w[\w:-]*$/.test(before) && !parameters[name]?.flag && filled.slice(index + 1).some(Boolean))
      throw new ToolError('invalid_arguments', `${name} is needed after ${before}.`, `Call again with ${name}.`);
  }
  return filled.flatMap((words) => words ?? []);
}
