import { join } from 'node:path';
import { nameForId } from '../../files/paths.js';
import { placement } from '../../placement.js';
import type { Engine, Runtime } from '../../runtime.js';
import type { Caller, Outcome, Statement } from '../database.js';
import { HelperProcess } from '../helper-process.js';
import { Pool } from '../pool.js';
import type { DeclaredTables } from './tables.js';

export interface SqliteRequest {
  path: string;
  tables: DeclaredTables;
  statement: Statement;
}

const MAX_PROCESSES = 12;

/** The driver cannot interrupt a statement, so each runs in a child process that can be ended. */
class SqliteClient {
  private readonly pool = new Pool(async () => new HelperProcess<SqliteRequest, Outcome>('sqlite'), MAX_PROCESSES);

  constructor(private readonly runtime: Runtime) {}

  async run(tables: DeclaredTables, statement: Statement, caller: Caller): Promise<Outcome> {
    const path = join(this.runtime.home, 'sqlite', nameForId(caller.user), `${nameForId(caller.agent)}.db`);
    return this.pool.use(caller, async (helper) => {
      // Claimed here, so that a new child starts meanwhile.
      await this.runtime.use(placement).claimFile(JSON.stringify(['sqlite', caller.user, caller.agent]), path);
      return helper.request({ path, tables, statement });
    });
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}

export const agentSqlite: Engine<SqliteClient> = (runtime) => new SqliteClient(runtime);
