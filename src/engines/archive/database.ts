import {
  DatabaseSync,
  type DatabaseSyncInstance,
  type DatabaseSyncOptions,
  type StatementSyncInstance,
} from '@photostructure/sqlite';

/** A connection that compiles each statement once. */
export class Database {
  private readonly connection: DatabaseSyncInstance;
  private readonly statements = new Map<string, StatementSyncInstance>();

  constructor(path: string, options: DatabaseSyncOptions = {}) {
    this.connection = new DatabaseSync(path, options);
  }

  prepare(sql: string): StatementSyncInstance {
    const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  exec(sql: string): void {
    this.connection.exec(sql);
  }

  /** The driver frees a connection only once its statements are collected, so its locks are given up first. */
  close(): void {
    if (this.connection.isTransaction) this.connection.exec('ROLLBACK');
    this.connection.close();
  }
}
