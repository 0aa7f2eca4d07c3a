import type { Content } from './content.js';

interface ToolErrorExtras {
  /** Shown to the model under the message. Wrap text that came from outside with `outside()`. */
  detail?: Content;
  data?: unknown;
  metadata?: Record<string, unknown>;
}

/** A plugin may import another copy of Toolrig than the one that runs it, so its errors are known by name. */
function isInstance(type: { prototype: Error }, value: unknown, base: unknown, name: string): boolean {
  return type === base
    ? value instanceof Error && value.name === name && 'hint' in value
    : Object.prototype.isPrototypeOf.call(type.prototype, value as object);
}

/** A failure that a tool expects. The hint says what to do next. */
export class ToolError extends Error {
  override readonly name = 'ToolError';

  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: it is the subclass that is being tested for.
    return isInstance(this, value, ToolError, 'ToolError');
  }

  constructor(
    readonly code: string,
    message: string,
    readonly hint: string,
    readonly extras: ToolErrorExtras = {},
  ) {
    super(message);
  }
}

export type KeyPath = readonly (string | number)[];

/** A mistake that a kind finds in its config. The loader adds the file and the line of `path`. */
export class ConfigMistake extends Error {
  override readonly name = 'ConfigMistake';

  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: it is the subclass that is being tested for.
    return isInstance(this, value, ConfigMistake, 'ConfigMistake');
  }

  constructor(
    readonly path: KeyPath,
    message: string,
    readonly hint = '',
  ) {
    super(message);
  }
}

/** The config or the command line as a whole cannot be used. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** The message with its hint, for a terminal or a log. */
export function explain(error: unknown): string {
  const hint = error instanceof ToolError || error instanceof ConfigMistake ? error.hint : '';
  return `${messageOf(error)} ${hint}`.trim();
}

/** The `code` of a system or driver error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
