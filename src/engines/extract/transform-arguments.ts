import { isRecord, toText } from '../../core/json.js';
import { localeSchema } from '../values/locale.js';

/** The keys of each transform's long form. One that is not here takes no argument. */
const OPTIONS: Readonly<Record<string, readonly string[]>> = {
  int: ['locale'],
  float: ['locale'],
  date: ['locale'],
  split: ['separator', 'sep'],
  join: ['separator', 'sep'],
  replace: ['from', 'to', 'regex', 'old', 'new', 'with'],
  regex: ['pattern', 'group'],
  sort: ['by', 'order'],
  absolute_url: ['base'],
  skip: [],
  take: [],
  prefix: [],
  suffix: [],
  mime: [],
};

/** An argument that was ignored would give a wrong value with no warning. */
export function refuseUnusedArgument(name: string, argument: unknown): void {
  const known = OPTIONS[name];
  const keys = isRecord(argument) ? Object.keys(argument) : undefined;
  if (!known && (keys ? keys.length > 0 : (argument ?? true) !== true)) throw new Error('it takes no argument');
  const unknown = keys?.find((key) => !known?.includes(key));
  if (unknown !== undefined)
    throw new Error(`it has no key "${unknown}", and takes ${known?.join(', ') || 'one plain value'}`);
}

/** An argument in its long form `{name: x}`, as a list in order, or alone as the first. */
export function option(argument: unknown, index: number, ...names: string[]): unknown {
  if (isRecord(argument)) return names.map((name) => argument[name]).find((value) => value !== undefined);
  return Array.isArray(argument) ? argument[index] : index === 0 ? (argument ?? undefined) : undefined;
}

export function needed(value: unknown, example: string): string {
  if (value === undefined || value === null) throw new Error(`it needs an argument, as in ${example}`);
  return toText(value);
}

export function count(argument: unknown, name: string): number {
  if (!Number.isInteger(argument) || (argument as number) < 0)
    throw new Error(`it needs a count, as in { ${name}: 5 }`);
  return argument as number;
}

export function localeOf(argument: unknown, inherited: string | undefined): string | undefined {
  const own = option(argument, 0, 'locale');
  if (own !== undefined && !localeSchema.safeParse(own).success)
    throw new Error('its `locale` must be a language tag such as en-US or de');
  return (own as string | undefined) ?? inherited;
}

export function pattern(source: string, flags = ''): RegExp {
  const [, inline = '', rest = source] = /^\(\?([ims]+)\)(.*)$/s.exec(source) ?? [];
  return new RegExp(rest.replaceAll('(?P<', '(?<'), flags + inline + (/\\p\{/.test(rest) ? 'u' : ''));
}
