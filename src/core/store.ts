/** Whose data an entry is. Entries with a session are removed when it has long been idle. */
export interface Owner {
  user: string;
  session?: string;
}

/** The owner of what all users share. No user has an empty name. */
export const SHARED: Owner = { user: '' };

export interface Entry<T> {
  key: string;
  value: T;
}

export interface ListOptions {
  prefix?: string;
  /** Continues past this key, in the order of the listing. */
  after?: string;
  limit?: number;
  reverse?: boolean;
}

export interface WriteOptions {
  ttlMs?: number;
}

/** JSON values by key, in the byte order of their keys. */
export interface Collection<T> {
  get(key: string): Promise<T | undefined>;
  set(key: string, value: T, options?: WriteOptions): Promise<void>;
  /** Whether there was an entry. */
  delete(key: string): Promise<boolean>;
  /** Replaces a value atomically across processes. Returning `undefined` deletes it; returning it unchanged writes nothing. */
  update(
    key: string,
    change: (current: T | undefined) => T | undefined,
    options?: WriteOptions,
  ): Promise<T | undefined>;
  list(options?: ListOptions): Promise<Entry<T>[]>;
  count(): Promise<number>;
  clear(): Promise<void>;
}

export interface Collections {
  collection<T>(owner: Owner, ...path: string[]): Collection<T>;
}

export interface CallRecord {
  /** Milliseconds since 1970. */
  at: number;
  user: string;
  session: string;
  agent: string;
  tool: string;
  /** JSON, redacted, and clipped when long. */
  arguments: string;
  /** `null` for a success. */
  errorCode: string | null;
  durationMs: number;
  resultChars: number;
}

export interface CallQuery {
  user?: string;
  session?: string;
  tool?: string;
  since?: number;
  limit?: number;
}

export interface CallLog {
  /** Returns at once: records are written in batches. */
  record(call: CallRecord): void;
  /** Newest first. */
  list(query?: CallQuery): Promise<CallRecord[]>;
}

export interface Store extends Collections {
  /** Runs `work` atomically, apart from all others of the same `lock`. It must use only the collections it is given, and do no other I/O. */
  transaction<R>(lock: string, work: (collections: Collections) => Promise<R>): Promise<R>;
  /** Runs slow `work`, such as a token refresh, while no other process runs work of the same name. */
  exclusive<R>(name: string, work: () => Promise<R>, signal?: AbortSignal): Promise<R>;
  readonly calls: CallLog;
  /** Whether replicas on other machines may use it too. */
  readonly isShared: boolean;
  close(): Promise<void>;
}
