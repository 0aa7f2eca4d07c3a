import type { Statement } from '../database.js';

export const IN_MEMORY = ':memory:';

/** How a database is opened. It is the same for all tools on one path, unless their `sandbox` differs. */
export interface Profile {
  sandbox: boolean;
  readOnly: boolean;
  /** The statements of each tool's `init`, and the folder that their relative paths start at. */
  inits: { statements: string[]; folder: string }[];
  /** The files that stay readable inside the sandbox. */
  readable: string[];
  /** Where an in-memory database spills to. */
  spillFolder: string;
}

export interface FileTable {
  name: string;
  parquet: string;
}

export interface RunRequest {
  /** Names the toolkit, which has an in-memory database of its own. */
  owner: string;
  path: string;
  profile: Profile;
  /** Which of the profile's `inits` is the calling tool's. */
  ownInit: number;
  tables: FileTable[];
  statement: Statement;
}

export type Request = RunRequest | { release: string };

export interface ImportRequest {
  source: string;
  parquet: string;
  locale: string | undefined;
}
