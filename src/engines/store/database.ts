export type SqlValue = string | number | null;

export type Row = Record<string, SqlValue>;

/** Runs one statement, with `?` for each value. */
export type Query = (sql: string, values?: readonly SqlValue[]) => Promise<Row[]>;

export type Dialect = 'sqlite' | 'postgres';

/** All that the store asks of a database. Its SQL is written once, in what SQLite and PostgreSQL share. */
export interface Database {
  readonly dialect: Dialect;
  query: Query;
  /** Runs `work` in a transaction that excludes every other with the same `lock`, in any process. */
  transaction<R>(lock: string, work: (query: Query) => Promise<R>): Promise<R>;
  close(): Promise<void>;
}
