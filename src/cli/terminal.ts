import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { ArgumentReader } from '../core/arguments.js';
import type { Answer, AskRequest } from '../core/asking.js';
import { messageOf } from '../core/errors.js';
import { type JsonSchema, objectSchema } from '../core/tool.js';
import { tell } from './output.js';

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** One line from the person, or `undefined` if they end the input or the signal fires. */
export async function promptLine(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  try {
    const closed = new Promise<undefined>((resolve) => lines.once('close', () => resolve(undefined)));
    return await Promise.race([lines.question(prompt, { signal }).catch(() => undefined), closed]);
  } finally {
    lines.close();
  }
}

/** One line that is not shown as it is typed. */
export async function promptSecret(prompt: string): Promise<string | undefined> {
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: unseen, terminal: true });
  process.stderr.write(prompt);
  try {
    for await (const line of lines) return line;
    return undefined;
  } finally {
    lines.close();
    tell('');
  }
}

async function promptField(
  name: string,
  field: JsonSchema,
  isRequired: boolean,
  signal?: AbortSignal,
): Promise<object | undefined> {
  const reader = await ArgumentReader.compile(objectSchema({ [name]: field }, isRequired ? [name] : []));
  const choices = field.enum ?? field.items?.enum;
  const choose = (word: string): unknown => (choices?.includes(word) ? word : (choices?.[Number(word) - 1] ?? word));
  for (const [index, choice] of choices?.entries() ?? []) tell(`  ${index + 1}. ${choice}`);
  if (field.items?.enum) tell('  Separate several with commas.');
  for (;;) {
    const line = (await promptLine(`${field.title ?? name}${isRequired ? '' : ' (optional)'}: `, signal))?.trim();
    if (line === undefined) return undefined;
    const typed = field.type === 'boolean' ? line.replace(/^y$/i, 'yes').replace(/^n$/i, 'no') : line;
    const chosen = field.items?.enum ? typed.split(/\s*,\s*/).map(choose) : choose(typed);
    try {
      return reader.read(line === '' ? {} : { [name]: chosen });
    } catch (error) {
      tell(messageOf(error));
    }
  }
}

export async function askInTerminal(
  { message, schema }: AskRequest,
  { signal }: { signal?: AbortSignal } = {},
): Promise<Answer | undefined> {
  tell(message);
  if (!schema) {
    const line = await promptLine('Approve? [y/N] ', signal);
    return line === undefined ? undefined : { approved: /^y(?:es)?$/i.test(line.trim()) };
  }
  const values = {};
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const entered = await promptField(name, field, schema.required?.includes(name) ?? false, signal);
    if (!entered) return undefined;
    Object.assign(values, entered);
  }
  return { approved: true, values };
}
