import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { messageOf } from '../../core/errors.js';
import { privateFolder } from '../home.js';
import type { Database, Query, Row, SqlValue } from './database.js';

const BUSY_LIMIT_MS = 15_000;

// The driver gives the errors of `all()` no result code.
const isBusy = (error: unknown): boolean => messageOf(error) === 'database is locked';

class SqliteDatabase implements Database {
  readonly dialect = 'sqlite';
  private readonly statements = new Map<string, StatementSyncInstance>();
  /** There is one connection, so a statement waits its turn or it would join another caller's transaction. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly connection: DatabaseSyncInstance) {}

  readonly query: Query = (sql, values) => this.inTurn(() => this.run(sql, values));

  transaction<R>(_lock: string, work: (query: Query) => Promise<R>): Promise<R> {
    return this.inTurn(async () => {
      await this.run('BEGIN IMMEDIATE');
      try {
        const result = await work(this.run);
        await this.run('COMMIT');
        return result;
      } catch (error) {
        if (this.connection.isTransaction) this.connection.exec('ROLLBACK');
        throw error;
      }
    });
  }

  close(): Promise<void> {
    return this.inTurn(async () => this.connection.close());
  }

  private inTurn<R>(work: () => Promise<R>): Promise<R> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }

  /** Waits for another process's lock here rather than in SQLite, whose wait would block every other call. */
  private readonly run = async (sql: string, values: readonly SqlValue[] = []): Promise<Row[]> => {
    const giveUpAt = Date.now() + BUSY_LIMIT_MS;
    for (;;) {
      try {
        return this.prepared(sql).all(...values) as Row[];
      } catch (error) {
        if (!isBusy(error) || Date.now() > giveUpAt) throw error;
        await sleep(1 + Math.random() * 8);
      }
    }
  };

  private prepared(sql: string): StatementSyncInstance {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.connection.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }
}

export async function openSqlite(path: string): Promise<Database> {
  privateFolder(dirname(path));
  // SQLite would create the file readable by all. Its journal files copy this mode.
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch {
    // It exists, or SQLite is about to say why it cannot.
  }
  const database = new SqliteDatabase(new DatabaseSync(path));
  try {
    await database.query('PRAGMA journal_mode = WAL');
    await database.query('PRAGMA synchronous = NORMAL');
    await database.query('PRAGMA secure_delete = FAST');
  } catch (error) {
    await database.close();
    throw error;
  }
  return database;
}
