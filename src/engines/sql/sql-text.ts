import type { Dialect } from './database.js';

const quoted = (mark: string): string => `${mark}[^${mark}]*${mark}?`;
const withEscapes = (mark: string): string => String.raw`${mark}[^${mark}\\]*(?:\\[^][^${mark}\\]*)*${mark}?`;
const NO_WORD_BEFORE = String.raw`(?<![\w$\x80-\uffff])`;

const STANDARD = [
  String.raw`--[^\n\r]*`,
  String.raw`/\*`,
  String.raw`(?<=${NO_WORD_BEFORE}[eE])'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'?`,
  quoted("'"),
  quoted('"'),
  String.raw`${NO_WORD_BEFORE}(\$(?:[A-Za-z_\x80-\uffff][\w\x80-\uffff]*)?\$)[^]*?(?:\1|$)`,
];

/** What is not code in each dialect. MySQL runs what stands in a comment that opens with `!`. */
const NOT_CODE: Record<Dialect, string[]> = {
  postgres: STANDARD,
  duckdb: STANDARD,
  mysql: [String.raw`(?:--(?=\s|$)|#)[^\n]*`, String.raw`/\*(?!M?!)`, withEscapes("'"), withEscapes('"'), quoted('`')],
  sqlite: [String.raw`--[^\n]*`, String.raw`/\*`, quoted("'"), quoted('"'), quoted('`'), String.raw`\[[^\]]*\]?`],
};

function endOfComment(sql: string, start: number, dialect: Dialect): number {
  const marks = NOT_CODE[dialect] === STANDARD ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = start + 2;
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(sql);
    if (!mark) return sql.length;
    depth += mark[0] === '/*' ? 1 : -1;
  }
  return marks.lastIndex;
}

/** The SQL at its full length, with spaces for each comment and apostrophes for each string or quoted name. */
export function codeOnly(sql: string, dialect: Dialect): string {
  const notCode = new RegExp(NOT_CODE[dialect].join('|'), 'g');
  let code = '';
  for (let found = notCode.exec(sql); found; found = notCode.exec(sql)) {
    if (found[0] === '/*') notCode.lastIndex = endOfComment(sql, found.index, dialect);
    const filler = /^[-/#]/.test(found[0]) ? ' ' : "'";
    code += sql.slice(code.length, found.index) + filler.repeat(notCode.lastIndex - found.index);
  }
  return code + sql.slice(code.length);
}

/** A statement whose body holds semicolons of its own. */
const ROUTINE = /^\s*create\b[^(]{0,200}?\b(?:trigger|procedure|function|event)\b.*\bbegin\b/is;

/** The statements of a script, without the comments around them and without their semicolons. */
export function splitStatements(sql: string, dialect: Dialect): string[] {
  const code = codeOnly(sql, dialect);
  // Only MySQL nests blocks, so there a body runs to the last END.
  const body = dialect === 'mysql' ? /^.*;\s*end\s*(?=;|$)/is : /^.*?;\s*end\s*(?=;|$)/is;
  const statements: string[] = [];
  for (let start = 0; start < code.length; ) {
    const end = code.indexOf(';', start);
    const simple = code.slice(start, end < 0 ? undefined : end);
    const part = (ROUTINE.test(simple) && body.exec(code.slice(start))?.[0]) || simple;
    const first = start + part.length - part.trimStart().length;
    if (part.trim() !== '') statements.push(sql.slice(first, first + part.trim().length));
    start += part.length + 1;
  }
  return statements;
}

const SETTING =
  /^(?:set|reset|use|load|pragma|select\s+(?:pg_catalog\.)?set_config|create\s+(?:or\s+replace\s+)?temp(?:orary)?)\b/i;

/** Whether a statement from `splitStatements` lasts only as long as its connection. */
export const isSetting = (statement: string): boolean => SETTING.test(statement);

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** For the operator's own text, where a statement takes no bound value. Not for MySQL, which reads backslashes. */
export const quoteText = (text: string): string => `'${text.replaceAll("'", "''")}'`;
