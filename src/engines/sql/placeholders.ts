import { ConfigMistake, type KeyPath, ToolError } from '../../core/errors.js';
import { ExactNumber, stringifyJson } from '../../core/json.js';
import type { BoundValue, Dialect } from './database.js';
import { codeOnly, splitStatements } from './sql-text.js';

/** A declared statement, cut at its `{{name}}` placeholders. */
export interface SqlTemplate {
  pieces: string[];
  /** The argument for each gap. */
  names: string[];
}

const PLACEHOLDER = /('?)\{\{\s*(?:input\.)?([\p{L}_][\p{L}\p{N}_]*)\s*\}\}\1/gu;
/** A filter, a call or a member, as the templates of other kinds have. */
const EXPRESSION = /\{\{\s*(?!input\.[\p{L}\p{N}_]+\s*\}\})[\p{L}_][\p{L}\p{N}_]*\s*[|(.][^{}]*\}\}/gu;
/** `DATE '2027-01-02'` takes only a literal. */
const TYPE_BEFORE = /\b(date|time|timestamp|timestamptz)\s+$/i;

export function compileSql(source: string, dialect: Dialect, path: KeyPath): SqlTemplate {
  const [sql, ...others] = splitStatements(source, dialect);
  if (sql === undefined || others.length > 0)
    throw new ConfigMistake(path, 'Must be one SQL statement.', 'Give each statement an operation of its own.');
  const code = codeOnly(sql, dialect);
  const expression = [...sql.matchAll(EXPRESSION)].find(({ index }) => code[index] !== ' ');
  if (expression)
    throw new ConfigMistake(
      path,
      `${expression[0]} is not an argument's name.`,
      'Write {{name}}, and work on the value in SQL.',
    );
  const template: SqlTemplate = { pieces: [], names: [] };
  let start = 0;
  let closing = '';
  for (const { 0: whole, 1: quote, 2: name = '', index } of sql.matchAll(PLACEHOLDER)) {
    if (code[index] === ' ') continue;
    const isWholeString = quote && code[index - 1] !== "'" && code[index + whole.length] !== "'";
    if (code[index] === "'" && !isWholeString) {
      const example = dialect === 'mysql' ? `CONCAT('%', {{${name}}}, '%')` : `'%' || {{${name}}} || '%'`;
      const hint = `Values are bound, so join them outside the quotes: ${example}.`;
      throw new ConfigMistake(path, `{{${name}}} stands inside quotes.`, hint);
    }
    const before = sql.slice(start, index);
    const type = TYPE_BEFORE.exec(code.slice(start, index));
    template.pieces.push(closing + (type ? `${before.slice(0, type.index)}CAST(` : before));
    template.names.push(name);
    closing = type ? ` AS ${dialect === 'mysql' ? type[1]?.replace(/timestamp/i, 'DATETIME(6)') : type[1]})` : '';
    start = index + whole.length;
  }
  template.pieces.push(closing + sql.slice(start));
  return template;
}

const SQLITE_MARK = /\?\d*|(?<![\p{L}\p{N}_$])[:@$][\p{L}\p{N}_]+/gu;
/** In DuckDB, `:` and `@` belong to casts, structs and operators. */
const DUCKDB_MARK = /\?\d*|(?<![\p{L}\p{N}_$])\$[\p{L}\p{N}_]+/gu;

/** A model's SQLite or DuckDB statement, cut at each `?`. SQLite would take a parameter that has no value for NULL. */
export function cutAtMarks(sql: string, valueCount: number, dialect: Dialect): string[] {
  const marks = [...codeOnly(sql, dialect).matchAll(dialect === 'sqlite' ? SQLITE_MARK : DUCKDB_MARK)];
  const named = marks.find(([mark]) => mark !== '?');
  if (named || marks.length !== valueCount) {
    const message = named ? `${named[0]} has no value.` : `The SQL has ${marks.length} ? and params has ${valueCount}.`;
    throw new ToolError('invalid_arguments', message, 'Write a plain ? for each item of params.');
  }
  const ends = marks.map(({ index }) => index);
  return [-1, ...ends].map((before, at) => sql.slice(before + 1, ends[at]));
}

/** A list or an object is JSON. A decimal that a double would round goes as its digits. */
export function boundValueOf(argument: unknown): BoundValue {
  if (argument === undefined || argument === null) return null;
  if (argument instanceof ExactNumber) return argument.text;
  return typeof argument === 'object' ? stringifyJson(argument) : (argument as BoundValue);
}
