import { ToolError } from '../../core/errors.js';
import { type Arguments, type Effect, type JsonSchema, objectSchema } from '../../core/tool.js';
import { type Dialect, severalStatements } from '../../engines/sql/database.js';
import { boundValueOf, cutAtMarks } from '../../engines/sql/placeholders.js';
import { codeOnly, splitStatements } from '../../engines/sql/sql-text.js';
import type { ToolBody } from '../kind.js';
import { type Backend, type RawOperation, refuseWrite } from './backend.js';
import { type DatabaseConfig, RAW_OPERATIONS } from './config.js';
import { present } from './present.js';

const MAX_SQL_CHARS = 2_000_000;
const SCALAR = { anyOf: ['string', 'number', 'boolean', 'null'].map((type) => ({ type })) };

/** What would last only as long as one connection, which the next call may not get. */
const OF_A_SESSION = [
  /^(?:begin|start|commit|end|rollback|abort|savepoint|release|xa|lock)\b/i,
  /^(?:set|reset|use|discard|prepare|deallocate|declare|listen)\b/i,
  /^create\s+(?:or\s+replace\s+)?(?:(?:global|local)\s+)?temp(?:orary)?\b/i,
];

/** A connection's last insert may be another caller's. */
const LAST_ID = /\b(?:last_insert_id|last_insert_rowid|lastval)\s*\(\s*\)/i;

function oneStatement(sql: unknown, dialect: Dialect): string {
  const text = typeof sql === 'string' ? sql : '';
  if (text.length > MAX_SQL_CHARS) throw new ToolError('too_large', 'The SQL is over 2 MB.', 'Send it in parts.');
  // A driver written in C would run only what stands before it.
  if (text.includes('\0')) throw new ToolError('invalid_arguments', 'The SQL holds a NUL character.', 'Remove it.');
  const [statement, ...others] = splitStatements(text, dialect);
  if (statement === undefined) throw new ToolError('invalid_arguments', 'sql is required.', 'Give one statement.');
  if (others.length > 0) throw severalStatements();
  const code = codeOnly(statement, dialect);
  if (OF_A_SESSION.some((pattern) => pattern.test(code))) {
    const message = 'Transactions, settings and temporary tables do not last from one call to the next.';
    throw new ToolError('sql_error', message, 'Send a statement that stands alone; each is committed by itself.');
  }
  if (LAST_ID.test(code) && !/^create\b/i.test(code)) {
    const hint = dialect === 'mysql' ? 'The result of the INSERT gives it.' : 'Add RETURNING to the INSERT.';
    throw new ToolError('sql_error', "The last insert's id does not last from one call to the next.", hint);
  }
  return statement;
}

/** The tool that takes a model's own SQL. */
export function rawTool(config: DatabaseConfig, backend: Backend): ToolBody {
  const { operation: only, readonly, limit, max_rows } = config;
  const offered = only ? [only] : RAW_OPERATIONS.filter((name) => !readonly || name !== 'execute');
  const operationOf = (args: Arguments): RawOperation =>
    only ?? (args.operation as RawOperation | undefined) ?? backend.operationFor?.(String(args.sql ?? '')) ?? 'query';
  const effectOf = (operation: RawOperation): Effect => (operation === 'execute' && !readonly ? 'destructive' : 'read');
  const meanings = { query: 'query reads rows', execute: 'execute writes', schema: 'schema lists tables and columns' };
  const pageRows = Math.min(limit, max_rows);
  const properties: Record<string, JsonSchema> = {
    operation: {
      type: 'string',
      enum: offered,
      description: `${offered.map((name) => meanings[name]).join('; ')}${offered.includes('execute') ? '' : '; read-only'}.`,
    },
    ...(only !== 'schema' && { sql: { type: 'string', description: 'One statement.' } }),
    ...(backend.takesValues &&
      only !== 'schema' && { params: { type: 'array', items: SCALAR, description: 'A value for each ? in sql.' } }),
    ...(offered.includes('query') && {
      limit: {
        type: 'integer',
        minimum: 1,
        description: `Rows to return: ${pageRows} by default, at most ${max_rows}.`,
      },
    }),
    ...(offered.includes('schema') && {
      search: { type: 'string', description: 'For schema: table names, or words in names and comments.' },
    }),
  };
  return {
    description: `Runs ${readonly ? 'read-only ' : ''}SQL on ${backend.subject}.`,
    inputSchema: objectSchema(properties, only && only !== 'schema' ? ['sql'] : []),
    argumentAliases: { sql: ['query', 'statement'], search: ['table', 'pattern', 'query'], limit: ['max_rows'] },
    effect: offered.some((name) => effectOf(name) !== 'read') ? 'destructive' : 'read',
    effectOf: (args) => effectOf(operationOf(args)),
    async run(args, context) {
      const operation = operationOf(args);
      if (operation === 'schema') {
        const [{ readCatalog, withQuotedNames }, { presentSchema }] = await Promise.all([
          import('../../engines/sql/catalog.js'),
          import('./schema.js'),
        ]);
        const tables = await readCatalog(backend.database, backend.dialect(), context);
        backend.annotate?.(tables);
        return presentSchema(withQuotedNames(tables, backend.dialect()), args.search as string | undefined);
      }
      const isRead = operation === 'query';
      if (!isRead && readonly) refuseWrite();
      const sql = oneStatement(args.sql, backend.dialect());
      const values = backend.takesValues ? ((args.params ?? []) as unknown[]).map(boundValueOf) : [];
      const pieces = backend.takesValues ? cutAtMarks(sql, values.length, backend.dialect()) : [sql];
      const maxRows = Math.min(Number(args.limit ?? limit), max_rows);
      const outcome = await backend.database.run({ pieces, values, isRead, isDeclared: false, maxRows }, context);
      return present(outcome, {
        isRead,
        emitsVisual: config.emit_visual,
        nextStep: 'go on with LIMIT and OFFSET',
        notes: [],
      });
    },
  };
}
