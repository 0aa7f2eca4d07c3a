import { ConfigMistake, type KeyPath, ToolError } from '../../core/errors.js';
import { isSecretName } from '../../core/secret-names.js';
import type { Secrets } from '../../core/secrets.js';
import type { Scope } from '../template/scope.js';
import type { Templates } from '../template/template.js';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** Any other header that reads the environment is taken to carry a credential. */
const HARMLESS_HEADER = /^(?:accept.*|content-.*|user-agent|referer|origin|from|.*version)$/;

export interface Headers {
  /** Values that are credentials are added to `secrets`. */
  render(scope: Scope, secrets: Secrets): Record<string, string>;
  /** Whether a credential that the caller does not supply is among them. */
  holdCredential: boolean;
}

export function checkedHeader(name: string, value: string): string {
  if (!/[^\t\x20-\x7e\x80-\xff]/.test(value)) return value;
  throw new ToolError(
    'invalid_arguments',
    `The ${name} header cannot hold a line break or a character beyond Latin-1.`,
    'Give a plain value.',
  );
}

export function compileHeaders(
  config: Record<string, unknown> | undefined,
  path: KeyPath,
  templates: Templates,
): Headers {
  const headers = Object.entries(config ?? {}).map(([given, source]) => {
    if (!HEADER_NAME.test(given))
      throw new ConfigMistake([...path, given], 'This is not a header name.', 'Use letters, digits and hyphens.');
    const name = given.toLowerCase();
    const template = templates.compile(String(source), [...path, given], { holdsSecret: !HARMLESS_HEADER.test(name) });
    return { name, template, isCredential: isSecretName(name) };
  });
  return {
    holdCredential: headers.some(
      ({ template, isCredential }) =>
        isCredential && !template.slots.some(({ plain }) => plain?.path && !plain.fallback),
    ),
    render(scope, secrets) {
      const rendered: Record<string, string> = {};
      for (const { name, template, isCredential } of headers) {
        const text = template.text(scope).trim();
        // A list of cookies that are each optional may end in a separator.
        const value = name === 'cookie' ? text.replace(/;$/, '') : text;
        if (value === '') continue;
        if (isCredential) secrets.add(value.replace(/^(?:Bearer|Basic|Token|OAuth)\b\s*/i, ''));
        rendered[name] = checkedHeader(name, value);
      }
      return rendered;
    },
  };
}
