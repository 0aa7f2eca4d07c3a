// The driver's options for a URL. `ssl-mode` and `ssl-ca` are those of MySQL's own client, which the driver would ignore.
import { readFileSync } from 'node:fs';
import type { ConnectionOptions, SslOptions } from 'mysql2';
import { CONNECT_TIMEOUT_MS } from '../server-connection.js';

const UNVERIFIED = { rejectUnauthorized: false };

const TLS_MODES = new Map<string, SslOptions | undefined>([
  ['DISABLED', undefined],
  ['PREFERRED', UNVERIFIED],
  ['REQUIRED', UNVERIFIED],
  ['VERIFY_CA', { rejectUnauthorized: true }],
  ['VERIFY_IDENTITY', { rejectUnauthorized: true, verifyIdentity: true }],
]);

const POSTGRES_SPELLINGS: Record<string, string> = {
  DISABLE: 'DISABLED',
  PREFER: 'PREFERRED',
  REQUIRE: 'REQUIRED',
  VERIFY_FULL: 'VERIFY_IDENTITY',
};

/** Removes a key from the URL, and returns its value. */
function take({ searchParams }: URL, spelling: RegExp): string | undefined {
  const [key, value] = [...searchParams].find(([name]) => spelling.test(name)) ?? [];
  if (key) searchParams.delete(key);
  return value;
}

/** `isTlsOptional` allows a connection in the clear to a server that has no TLS. */
export function optionsOf(given: string): { options: ConnectionOptions; isTlsOptional: boolean } {
  const url = new URL(given);
  const caFile = take(url, /^ssl[-_]?ca$/i);
  // The driver's own `ssl` and `socketPath` leave nothing to prefer.
  const isSettled = url.searchParams.has('ssl') || url.searchParams.has('socketPath');
  const written = take(url, /^ssl[-_]?mode$/i) ?? (caFile ? 'VERIFY_CA' : isSettled ? 'DISABLED' : 'PREFERRED');
  const spelled = written.toUpperCase().replace('-', '_');
  const mode = POSTGRES_SPELLINGS[spelled] ?? spelled;
  if (!TLS_MODES.has(mode)) throw new Error(`ssl-mode must be one of ${[...TLS_MODES.keys()].join(', ')}`);
  const tls = TLS_MODES.get(mode);
  const options: ConnectionOptions = {
    uri: url.href,
    ssl: tls && { ...tls, ca: caFile && readFileSync(caFile) },
    charset: 'utf8mb4',
    connectTimeout: CONNECT_TIMEOUT_MS,
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
    rowsAsArray: true,
    // For `init`. A call's statement is prepared first, which takes only one.
    multipleStatements: true,
    flags: ['-LOCAL_FILES'],
    maxPreparedStatements: 200,
  };
  return { options, isTlsOptional: mode === 'PREFERRED' };
}
