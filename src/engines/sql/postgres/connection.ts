import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { connect as dial } from 'node:net';
import pg from 'pg';
import { serialize } from 'pg-protocol';
import { ToolError } from '../../../core/errors.js';
import { type BoundValue, notARead, type Outcome, type Statement, sqlError, textOf } from '../database.js';
import { CONNECT_TIMEOUT_MS, connectionLost, type ServerConnection } from '../server-connection.js';
import { Exchange, type RowShape } from './exchange.js';

const { BOOL, INT4, INT8, NUMERIC, TEXT } = pg.types.builtins;
const INFERRED = 0;
const MAX_PREPARED = 500;
/** The driver holds each row whole, and a value past the longest string would end this process. */
const MAX_RECEIVED_BYTES = 256 * 1024 * 1024;
const bindAndRun = (statement: string): Buffer => Buffer.concat([serialize.bind({ statement }), serialize.execute()]);

const STATE = {
  readOnly: '25006',
  unknownParameterType: '42P18',
  badText: '22P02',
};

/** The table has changed, or a pooler has dropped the prepared statement. Both are found before anything runs. */
const STALE_PLAN_ROUTINES = ['RevalidateCachedQuery', 'FetchPreparedStatement'];

/** The type that the value would have as a literal. Text takes its type from where it stands. */
function typeOf(value: BoundValue): number {
  if (typeof value === 'string' || value === null) return INFERRED;
  if (typeof value === 'boolean') return BOOL;
  if (typeof value === 'number' && !Number.isInteger(value)) return NUMERIC;
  const size = Math.abs(Number(value));
  return size < 2 ** 31 ? INT4 : size < 2 ** 63 ? INT8 : NUMERIC;
}

interface Prepared {
  name: string;
  shape?: RowShape;
  /** The messages that run it, if it takes no values. */
  run: Buffer;
}

class PostgresConnection implements ServerConnection {
  isReusable = true;
  private readonly prepared = new Map<string, Prepared>();
  /** For each declared statement, the positions whose type the server cannot infer, as in `$1 IS NULL`. */
  private readonly textPositions = new Map<Statement['pieces'], Set<number>>();
  private receivedBytes = 0;
  private hasOwnTimeout: boolean | undefined;

  constructor(private readonly client: pg.Client) {
    client.on('error', () => {
      this.isReusable = false;
    });
  }

  async connect(): Promise<void> {
    await this.client.connect();
    const { stream } = this.client.connection;
    stream.on('data', (chunk: Buffer) => {
      this.receivedBytes += chunk.length;
      if (this.receivedBytes > MAX_RECEIVED_BYTES)
        stream.destroy(
          new ToolError(
            'too_large',
            'The result is over 256 MB.',
            'Select less. If this was a write, check whether it took effect.',
          ),
        );
    });
    await this.script('SET DateStyle = ISO; SET bytea_output = hex');
  }

  async script(sql: string): Promise<void> {
    await this.client.query(sql);
  }

  async run(statement: Statement, timeoutSecs: number): Promise<Outcome> {
    this.receivedBytes = 0;
    const asText = this.textPositions.get(statement.pieces);
    const types = statement.values.map((value, index) => typeOf(value) || (asText?.has(index) ? TEXT : INFERRED));
    for (let isFirst = true; ; isFirst = false) {
      try {
        this.hasOwnTimeout ??= (await this.client.query('SHOW statement_timeout')).rows[0].statement_timeout !== '0';
        return await this.attempt(statement, types, timeoutSecs);
      } catch (error) {
        if (error instanceof ToolError) throw error;
        if (!(error instanceof pg.DatabaseError) || /^(?:080|57P)/.test(error.code ?? '')) {
          this.isReusable = false;
          throw connectionLost(error, statement);
        }
        // What was prepared in the failed exchange may not exist.
        this.prepared.clear();
        if (statement.isRead) await this.client.query('ROLLBACK');
        const isStale = isFirst && STALE_PLAN_ROUTINES.includes(error.routine ?? '');
        if (!isStale && !this.retype(error, statement, types)) throw explained(error, statement);
      }
    }
  }

  async interrupt(): Promise<void> {
    const { host, port, processID, secretKey } = this.client as pg.Client & { processID: number; secretKey: number };
    const socket = host.startsWith('/') ? dial(`${host}/.s.PGSQL.${port}`) : dial(port, host);
    socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy());
    await once(socket.end(serialize.cancel(processID, secretKey)).resume(), 'close');
  }

  close(): void {
    this.isReusable = false;
    this.client.end().catch(() => undefined);
  }

  /** A read is one round trip: the read-only transaction, the statement with a row limit, and the rollback. */
  private async attempt(statement: Statement, types: number[], timeoutSecs: number): Promise<Outcome> {
    const { isRead, isDeclared, maxRows } = statement;
    const text = textOf(statement, (position) => `$${position}`);
    const messages: Buffer[] = [];
    if (this.prepared.size > MAX_PREPARED) this.isReusable = false;
    if (isRead) {
      messages.push(this.prepare('BEGIN READ ONLY', [], messages).run);
      const limit = `SET LOCAL statement_timeout = ${timeoutSecs * 1000}`;
      if (!this.hasOwnTimeout) messages.push(this.prepare(limit, [], messages).run);
      if (!isDeclared) await this.refuseCommand(text, messages.splice(0));
    }
    const known = isDeclared ? this.prepare(text, types, messages) : undefined;
    if (!known) messages.push(serialize.parse({ text, types }));
    const values = statement.values.map((value) => (value === null ? null : String(value)));
    messages.push(serialize.bind({ statement: known?.name, values }));
    if (!known?.shape) messages.push(serialize.describe({ type: 'P' }));
    // A write must run to its end, whatever it returns.
    messages.push(serialize.execute({ rows: isRead ? maxRows + 1 : 0 }));
    if (isRead) messages.push(this.prepare('ROLLBACK', [], messages).run);

    const { shape, page, lastTag } = await new Exchange(messages, maxRows, known?.shape).over(this.client);
    if (known) known.shape = shape;
    if (isRead && !shape) throw notARead();
    // A SELECT that returns no columns has filled a new table.
    const counted = shape
      ? /^(?:INSERT \d+|UPDATE|DELETE|MERGE) (\d+)$/
      : /^(?:INSERT \d+|UPDATE|DELETE|MERGE|SELECT) (\d+)$/;
    const changed = isRead ? undefined : counted.exec(lastTag)?.[1];
    return page.outcome(shape?.columns ?? [], changed === undefined ? undefined : Number(changed));
  }

  /** Opens the transaction. A read-only one still allows COPY to a file, LOAD and the like, none of which has columns. */
  private async refuseCommand(text: string, opening: Buffer[]): Promise<void> {
    const messages = [...opening, serialize.parse({ text }), serialize.describe({ type: 'S' })];
    if ((await new Exchange(messages, 0).over(this.client)).shape) return;
    await this.client.query('ROLLBACK');
    throw notARead();
  }

  /** The named statement for this text. If it is new to the connection, the messages that make it are added. */
  private prepare(text: string, types: number[], messages: Buffer[]): Prepared {
    const key = types.length === 0 ? text : `${types}:${text}`;
    const known = this.prepared.get(key);
    if (known) return known;
    // Named by content, since a pooler may put other clients on the same server connection.
    const name = `toolrig_${createHash('sha256').update(key).digest('hex').slice(0, 24)}`;
    messages.push(serialize.close({ type: 'S', name }), serialize.parse({ name, text, types }));
    const made = { name, run: bindAndRun(name) };
    this.prepared.set(key, made);
    return made;
  }

  /** Gives a type to the value that the error is about. False if that cannot help. */
  private retype(error: pg.DatabaseError, { pieces, values }: Statement, types: number[]): boolean {
    const isUnknown = error.code === STATE.unknownParameterType;
    const index = Number(/\$(\d+)/.exec((isUnknown ? error.message : error.where) ?? '')?.[1]) - 1;
    if (types[index] !== INFERRED) return false;
    if (isUnknown) {
      this.textPositions.set(pieces, (this.textPositions.get(pieces) ?? new Set<number>()).add(index));
      types[index] = TEXT;
    } else if (error.code === STATE.badText && /^-?\d+\.\d+$/.test(String(values[index]))) {
      // A fraction that is compared with an integer column.
      types[index] = NUMERIC;
    }
    return types[index] !== INFERRED;
  }
}

function explained({ code, message, detail, hint }: pg.DatabaseError, { isRead }: Statement): ToolError {
  if (isRead && code === STATE.readOnly) return notARead();
  return sqlError([message, detail, hint].filter(Boolean).join('. ').replaceAll('.. ', '. '));
}

export async function connect(url: string): Promise<ServerConnection> {
  const client = new pg.Client({
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    fallback_application_name: 'toolrig',
    keepAlive: true,
  });
  const connection = new PostgresConnection(client);
  await connection.connect();
  return connection;
}
