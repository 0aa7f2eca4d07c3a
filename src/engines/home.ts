import { randomBytes } from 'node:crypto';
import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { codeOf } from '../core/errors.js';

/** The folder that holds a user's data. It is made when first written to. */
export function resolveHome(given?: string): string {
  return resolve(given || process.env.TOOLRIG_HOME || envPaths('toolrig', { suffix: '' }).data);
}

/** Makes a folder that only its owner can enter, and returns its path. */
export function privateFolder(...segments: string[]): string {
  const path = join(...segments);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** The random secret in a file of the home folder, made on first use. Processes that start together get the same one. */
export function keptSecret(home: string, name: string): string {
  const path = join(privateFolder(home), name);
  const read = (): string => readFileSync(path, 'utf8').trim();
  try {
    return read();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
  const draft = `${path}.${randomBytes(6).toString('hex')}`;
  writeFileSync(draft, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  return read();
}
