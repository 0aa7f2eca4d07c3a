import { unescape as percentDecoded } from 'node:querystring';
import { ToolError } from '../../core/errors.js';
import type { Secrets } from '../../core/secrets.js';

export type ServerDialect = 'postgres' | 'mysql';

export function dialectOfUrl(url: string): ServerDialect | undefined {
  if (/^postgres(?:ql)?:\/\//i.test(url)) return 'postgres';
  return /^(?:mysql|mariadb):\/\//i.test(url) ? 'mysql' : undefined;
}

// The password runs to the "@" before the host, so one that holds "/", "#", "?" or "@" needs no escaping.
const CREDENTIALS = /^(\w+:\/\/[^:/?]*)(?::(?!\d+\/[^@]*\?)(.*))?@(?=[^@/?]*(?:\/[^@?]*)?(?:\?.*)?$)/s;

/** The URL with its password encoded as drivers need it. The password is redacted from then on. */
export function connectionUrl(given: string, dialect: ServerDialect, secrets: Secrets, password?: string): string {
  const text = given.trim();
  const [credentials = '', start, written = ''] = CREDENTIALS.exec(text) ?? [];
  if (dialectOfUrl(text) !== dialect || (password && !start)) {
    const hint = `The operator must give it as ${dialect}://USER:PASSWORD@HOST:PORT/DATABASE, or mend \`dialect\`.`;
    throw new ToolError('invalid_config', `The connection URL is not a whole ${dialect} URL.`, hint);
  }
  const rest = text.slice(credentials.length);
  secrets.add(new URLSearchParams(rest.split('?')[1]).get('password') ?? '');
  if (!password && !written) return text;
  secrets.add(credentials);
  // A password that is also the name of the user or the database, as in postgres:postgres, is a word that rows may hold.
  if (!`${start}/${rest}`.split(/[/:?]/).includes(written)) secrets.add(percentDecoded(written));
  return `${start}:${encodeURIComponent(password || percentDecoded(written))}@${rest}`;
}
