import { dirname, isAbsolute, join } from 'node:path';
import { ConfigMistake, type KeyPath } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import { mistakesIn, parseConfig } from '../config-schema.js';
import { type FetchConfig, fetchSchema } from './schema.js';

const MAX_PROFILES = 8;
const KEY = ['fetch', 'extends'];

type ReadYaml = (path: string, key: KeyPath) => unknown;

function readProfile(path: string, readYaml: ReadYaml): FetchConfig {
  const content = readYaml(path, KEY);
  try {
    return parseConfig(fetchSchema, isRecord(content) && isRecord(content.fetch) ? content.fetch : content);
  } catch (error) {
    throw new AggregateError(
      mistakesIn(error).map(
        (mistake) => new ConfigMistake(KEY, `In ${path}, ${mistake.path.join('.')}: ${mistake.message}`, mistake.hint),
      ),
    );
  }
}

/** `own` over `shared`, whatever the letter case of their names. */
export function withHeadersOf<T>(shared: Record<string, T> = {}, own: Record<string, T> = {}): Record<string, T> {
  const ownNames = Object.keys(own).map((name) => name.toLowerCase());
  return {
    ...Object.fromEntries(Object.entries(shared).filter(([name]) => !ownNames.includes(name.toLowerCase()))),
    ...own,
  };
}

/** The tool's `fetch` over its profile's, and that over the profile which it extends in turn. */
export function withProfile(own: FetchConfig, readYaml: ReadYaml, folder = '', depth = 0): FetchConfig {
  const base = own.base ?? own.base_url;
  if (own.extends === undefined) return { ...own, base };
  if (depth === MAX_PROFILES)
    throw new ConfigMistake(KEY, 'The profiles extend each other in a circle.', 'Remove one `extends`.');
  const path = isAbsolute(own.extends) ? own.extends : join(folder, own.extends);
  const shared = withProfile(readProfile(path, readYaml), readYaml, dirname(path), depth + 1);
  return {
    ...shared,
    ...((own.auth || own.oauth2 || own.connection) && { auth: undefined, oauth2: undefined, connection: undefined }),
    ...own,
    url: own.url ?? (base === undefined ? shared.url : undefined),
    base: base ?? shared.base,
    headers: withHeadersOf(shared.headers, own.headers),
    query: (shared.query || own.query) && { ...shared.query, ...own.query },
    filters: (shared.filters || own.filters) && { ...shared.filters, ...own.filters },
  };
}
