import type { Statement } from '../database.js';

export const IN_MEMORY = ':memory:';

/** How a database is opened. It is the same for all tools on one path, unless their `sandbox` differs. */
export interface Profile {
  sandbox: boolean;
  readOnly: boolean;
  /** One for each tool on the path. */
  setups: Setup[];
  /** Where an in-memory database spills to. */
  spillFolder: string;
}

interface FileTable {
  name: string;
  parquet: string;
}

export interface Setup {
  /** The statements of `init`. */
  statements: string[];
  /** Where their relative paths start. */
  folder: string;
  tables: FileTable[];
}

export interface RunRequest {
  /** Names the toolkit, which has an in-memory database of its own. */
  owner: string;
  path: string;
  profile: Profile;
  /** Which of the profile's `setups` is the calling tool's. */
  own: number;
  /** Changes when one of that tool's files does. */
  filesVersion: string;
  statement: Statement;
}

export type Request = RunRequest | { release: string };

export interface ImportRequest {
  source: string;
  parquet: string;
  locale: string | undefined;
}
