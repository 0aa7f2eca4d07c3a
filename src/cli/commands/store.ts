import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError, messageOf } from '../../core/errors.js';
import { resolveHome } from '../../engines/home.js';
import { forgetReplica } from '../../engines/placement.js';
import { copyStore } from '../../engines/store/copy.js';
import { locateStore } from '../../engines/store/location.js';
import { openStore } from '../../engines/store/store.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';

/** Encrypted values are copied as they are, so the target must be read with the key that sealed them. */
function requireSameKey(home: string): void {
  const file = join(home, 'key');
  const chosen = process.env.TOOLRIG_KEY;
  if (!chosen || !existsSync(file) || readFileSync(file, 'utf8').trim() === chosen) return;
  throw new ConfigError(
    `Tokens and facts here are encrypted with the key in ${file}. Set TOOLRIG_KEY to that file's text, here and on the replicas.`,
  );
}

export async function copy(
  first: string | undefined,
  second: string | undefined,
  flags: { from?: string; to?: string; user?: string },
): Promise<ExitStatus> {
  const home = resolveHome();
  const [from, to] = [flags.from ?? (second && first), flags.to ?? second ?? first];
  if (!to) throw new ConfigError('Name the target: toolrig store copy postgres://...');
  const [source, target] = [locateStore(home, from), locateStore(home, to)];
  if (source.name === target.name) throw new ConfigError('The source and the target are the same store.');
  if (!source.isShared && !existsSync(source.name)) throw new ConfigError(`There is no store at ${source.name}.`);
  if (!from) requireSameKey(home);
  try {
    const { entries, calls } = await copyStore(source, target, flags.user);
    print(`Copied ${entries} entries and ${calls} logged calls from ${source.name} to ${target.name}.`);
    return EXIT.success;
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    tell(`toolrig: nothing was copied: ${messageOf(error)}`);
    return EXIT.failed;
  }
}

export async function forget(replica: string, flags: { store?: string }): Promise<ExitStatus> {
  const store = openStore({ home: resolveHome(), url: flags.store, warn: tell });
  if (!store.isShared) throw new ConfigError('Name the store that the replicas share: --store postgres://...');
  const count = await forgetReplica(store, replica).finally(() => store.close());
  if (count === 0) throw new ConfigError(`No database file is on a replica named "${replica}".`);
  print(`Forgot the database files of replica ${replica}: ${count}. Each starts empty where it is next used.`);
  return EXIT.success;
}
