// What a scratch folder holds, kept in a file beside it, so that a write need not walk the folder in any process.
import { readFile, rm, writeFile } from 'node:fs/promises';

export interface Tally {
  entries: number;
  bytes: number;
  /** When the folder was last walked. */
  countedAt: number;
}

/** A download or a person may add to the folder unseen, so a count does not hold for long. */
const TRUSTED_MS = 60_000;

/** No folder's name holds a dot. */
const fileOf = (folder: string): string => `${folder}.tally`;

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
