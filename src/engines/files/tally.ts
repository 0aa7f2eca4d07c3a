// What a scratch folder holds, kept in a file beside it, so that a write need not walk the folder in any process.
import { lstat, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { ToolError } from '../../core/errors.js';
import { DRAFT_NAME } from './write.js';

export interface Entry {
  path: string;
  type: 'file' | 'dir' | 'link';
  size: number;
}

export interface Tally {
  entries: number;
  bytes: number;
  /** When the folder was last walked. */
  countedAt: number;
}

const MB = 1024 * 1024;
const MAX_ENTRIES = 10_000;
/** A download or a person may add to the folder unseen, so a count does not hold for long. */
const TRUSTED_MS = 60_000;

/** No folder's name holds a dot. */
const fileOf = (folder: string): string => `${folder}.tally`;

/** All that a folder holds, at any depth, in order. Links are not followed. */
export async function entriesOf(folder: string, root = folder): Promise<Entry[]> {
  const names = (await readdir(folder)).filter((name) => !DRAFT_NAME.test(name)).sort();
  const found = await Promise.all(
    names.map(async (name): Promise<Entry[]> => {
      const full = join(folder, name);
      const info = await lstat(full).catch(() => undefined);
      const path = relative(root, full).replaceAll(sep, '/');
      if (info?.isDirectory()) return [{ path, type: 'dir', size: 0 }, ...(await entriesOf(full, root))];
      return info ? [{ path, type: info.isSymbolicLink() ? 'link' : 'file', size: info.size }] : [];
    }),
  );
  return found.flat();
}

export async function countFolder(folder: string): Promise<Tally> {
  const all = await entriesOf(folder);
  return { entries: all.length, bytes: all.reduce((sum, { size }) => sum + size, 0), countedAt: Date.now() };
}

export const fits = ({ entries, bytes }: Pick<Tally, 'entries' | 'bytes'>, quotaMb: number): boolean =>
  entries <= MAX_ENTRIES && bytes <= quotaMb * MB;

export function overQuota(quotaMb: number): ToolError {
  const message = `This would pass the scratch folder's quota of ${quotaMb} MB and ${MAX_ENTRIES} files.`;
  return new ToolError(
    'quota_exceeded',
    message,
    'Delete files that are no longer needed, or raise `storage.scratch_mb`.',
  );
}

/** Undefined if the folder must be counted again. */
export async function readTally(folder: string): Promise<Tally | undefined> {
  const tally: Tally | undefined = await readFile(fileOf(folder), 'utf8')
    .then(JSON.parse)
    .catch(() => undefined);
  return tally && Date.now() - tally.countedAt < TRUSTED_MS ? tally : undefined;
}

export const keepTally = (folder: string, tally: Tally): Promise<void> =>
  writeFile(fileOf(folder), JSON.stringify(tally), { mode: 0o600 });

export const dropTally = (folder: string): Promise<void> => rm(fileOf(folder), { force: true });
