import { ToolError } from '../core/errors.js';
import type { Secrets } from '../core/secrets.js';

export function missingVariable(name: string): ToolError {
  return new ToolError(
    'missing_env',
    `The environment variable ${name} is not set.`,
    `Set ${name} where Toolrig is started.`,
    { metadata: { missing_variable: name } },
  );
}

/** The value of a variable that holds a credential, which is redacted from then on. */
export function secretFromEnv(name: string, secrets: Secrets): string {
  const value = process.env[name];
  if (!value) throw missingVariable(name);
  secrets.add(value);
  return value;
}
