import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { digest } from '../../../core/digest.js';
import { messageOf, ToolError } from '../../../core/errors.js';
import { isSetting, quoteName, quoteText } from '../sql-text.js';
import { IN_MEMORY, type Profile, type RunRequest, type Setup } from './protocol.js';

const LOCK_WAIT_MS = 10_000;
const INTERRUPT_EVERY_MS = 50;

/** Settings that DuckDB keeps for each connection, and still takes once its configuration is locked. */
const OF_A_CONNECTION =
  /^(?:use|set\s+(?:session\s+)?(?:search_path|schema|variable)|create\s+(?:or\s+replace\s+)?temp(?:orary)?)\b/i;
/** Statements that do not outlast the open database, or that do no harm when repeated. */
const REPEATABLE =
  /^(?:attach|install|create\b[\w\s]*?\b(?:if\s+not\s+exists|secret)|create\s+or\s+replace\s+(?:view|macro))\b/i;
const RECORD = 'toolrig_init.statements';

export interface OpenDatabase {
  connections: Connections;
  /** For each of the profile's `setups`, why its `init` failed. */
  initFailures: (string | undefined)[];
}

async function openInstance(path: string, profile: Profile, signal: AbortSignal): Promise<DuckDBInstance> {
  const options: Record<string, string> = {
    autoinstall_known_extensions: 'false',
    enable_external_file_cache: 'false',
  };
  if (path === IN_MEMORY) options.temp_directory = profile.spillFolder;
  else if (profile.readOnly && existsSync(path)) options.access_mode = 'READ_ONLY';
  mkdirSync(dirname(path === IN_MEMORY ? profile.spillFolder : path), { recursive: true });
  const giveUpAt = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      return await DuckDBInstance.create(path, options);
    } catch (error) {
      const isLocked = /could not set lock|already open in/i.test(messageOf(error));
      const hint = isLocked ? 'Ask the user to close the program that holds it.' : 'Tell the user.';
      if (!isLocked || Date.now() > giveUpAt)
        throw new ToolError('database_unavailable', `The database cannot be opened: ${messageOf(error)}`, hint);
      await sleep(20 + Math.random() * 40, undefined, { signal });
    }
  }
}

/** Shows each of the tool's files as a view that only this connection has. */
async function showFiles(connection: DuckDBConnection, { tables, folder }: Setup, isSandboxed: boolean): Promise<void> {
  const steps = tables.map(
    ({ name, parquet }) => `CREATE TEMP VIEW ${quoteName(name)} AS FROM read_parquet(${quoteText(parquet)})`,
  );
  if (!isSandboxed) steps.push(`SET file_search_path = ${quoteText(folder)}`);
  if (steps.length > 0) await connection.run(steps.join('; '));
}

/** Runs each statement that this database has not had yet. The database itself records them, so a restart repeats none. */
async function runInit(connection: DuckDBConnection, setup: Setup, done: Set<string>): Promise<void> {
  const { statements } = setup;
  const recorded = await connection.runAndReadAll(`FROM ${RECORD}`).catch(() => undefined);
  for (const id of recorded?.getRows().flat() ?? []) done.add(String(id));
  await showFiles(connection, setup, false);
  for (const [index, sql] of statements.entries()) {
    const id = digest(sql, statements.slice(0, index).filter((earlier) => earlier === sql).length);
    if (OF_A_CONNECTION.test(sql)) await connection.run(sql);
    else if (done.has(id)) continue;
    else if (isSetting(sql) || REPEATABLE.test(sql))
      await connection.run(sql.replace(/^set\s+(?!global\b)/i, 'SET GLOBAL '));
    else {
      await connection.run(sql);
      await connection.run(
        `CREATE SCHEMA IF NOT EXISTS toolrig_init; CREATE TABLE IF NOT EXISTS ${RECORD} (id VARCHAR)`,
      );
      await connection.run(`INSERT INTO ${RECORD} VALUES ($1)`, [id]);
    }
    done.add(id);
  }
}

async function connected<R>(instance: DuckDBInstance, work: (connection: DuckDBConnection) => Promise<R>): Promise<R> {
  const connection = await instance.connect();
  return work(connection).finally(() => connection.closeSync());
}

/**
 * Opens the database, runs every tool's `init` and then closes the sandbox.
 * @param attachments What a model attached or loaded before the file was last released.
 */
export async function openDatabase(
  { path, profile }: RunRequest,
  attachments: readonly string[],
  signal: AbortSignal,
): Promise<OpenDatabase> {
  const instance = await openInstance(path, profile, signal);
  const done = new Set<string>();
  const initFailures: OpenDatabase['initFailures'] = [];
  for (const [index, setup] of profile.setups.entries()) {
    if (setup.statements.length === 0) continue;
    initFailures[index] = await connected(instance, (connection) => runInit(connection, setup, done)).then(
      () => undefined,
      messageOf,
    );
  }
  if (profile.sandbox) {
    const readable = profile.setups.flatMap(({ tables }) => tables.map(({ parquet }) => quoteText(parquet)));
    const sql = `SET allowed_paths = [${readable}]; SET enable_external_access = false; SET lock_configuration = true`;
    await connected(instance, (connection) => connection.run(sql)).catch((error) => {
      instance.closeSync();
      throw error;
    });
  } else {
    // One that fails now shows as a missing table in the call that needs it.
    for (const sql of attachments)
      await connected(instance, (connection) => connection.run(sql)).catch(() => undefined);
  }
  return { connections: new Connections(instance), initFailures };
}

/** Gives a new connection the tool's settings and files. */
async function furnish(connection: DuckDBConnection, { profile, own }: RunRequest): Promise<void> {
  const setup = profile.setups[own] as Setup;
  await showFiles(connection, setup, profile.sandbox);
  for (const sql of setup.statements) if (OF_A_CONNECTION.test(sql)) await connection.run(sql);
}

/** The connections of one open database. Showing a file takes as long as a small query, so a read's is kept for the next. */
class Connections {
  /** By the index of the tool's setup. */
  private readonly idle = new Map<number, { connection: DuckDBConnection; filesVersion: string }>();

  constructor(private readonly instance: DuckDBInstance) {}

  async use<R>(
    request: RunRequest,
    signal: AbortSignal,
    work: (connection: DuckDBConnection) => Promise<R>,
  ): Promise<R> {
    const { own, filesVersion, profile, statement } = request;
    const { tables, statements } = profile.setups[own] as Setup;
    // A temporary table or a variable from `init` would grow stale.
    const mayKeep = statement.isRead && tables.length > 0 && !statements.some((sql) => OF_A_CONNECTION.test(sql));
    const kept = mayKeep ? this.take(request) : undefined;
    const connection = kept ?? (await this.instance.connect());
    // An interrupt between two steps of the statement is lost, so it is repeated.
    const interrupter = setInterval(() => signal.aborted && connection.interrupt(), INTERRUPT_EVERY_MS);
    let isKept = false;
    try {
      if (!kept) await furnish(connection, request);
      signal.throwIfAborted();
      const result = await work(connection);
      if (mayKeep) await connection.run('ROLLBACK');
      isKept = mayKeep && !signal.aborted && !this.idle.has(own);
      return result;
    } finally {
      clearInterval(interrupter);
      if (isKept) this.idle.set(own, { connection, filesVersion });
      else connection.closeSync();
    }
  }

  close(): void {
    for (const { connection } of this.idle.values()) connection.closeSync();
    this.instance.closeSync();
  }

  private take({ own, filesVersion }: RunRequest): DuckDBConnection | undefined {
    const kept = this.idle.get(own);
    this.idle.delete(own);
    if (kept?.filesVersion === filesVersion) return kept.connection;
    kept?.connection.closeSync();
    return undefined;
  }
}
