// Inferred arguments are all text, and DuckDB casts text to the other side's type: `id > '9.5'` would compare with 10.
// So text that spells a number is bound as one where the statement wants a number.
import {
  DECIMAL,
  type DuckDBConnection,
  DuckDBDecimalValue,
  type DuckDBPreparedStatement,
  DuckDBTypeId,
} from '@duckdb/node-api';
import { type BoundValue, type Statement, textOf } from '../database.js';

const NUMBER = /^-?(?:0|[1-9]\d{0,19})(?:\.\d{1,18})?$/;
const NUMERIC_TYPE = /INT$|^INTEGER$|^DECIMAL$|^FLOAT$|^DOUBLE$/;

export type Wish = 'number' | 'text' | 'open';

/** In brackets, a value may also stand in `INTERVAL {{n}} DAY`. */
export const markerOf = (position: number): string => `($${position})`;

/** What the statement wants of each value. DuckDB tells a parameter's type only if all have one, so each is asked alone. */
export async function wishesOf(connection: DuckDBConnection, statement: Statement): Promise<Wish[]> {
  const wishes: Wish[] = [];
  for (const [index, value] of statement.values.entries()) {
    let type = DuckDBTypeId.INVALID;
    if (typeof value === 'string' && NUMBER.test(value)) {
      const alone = textOf(statement, (position) => (position === index + 1 ? markerOf(1) : '(NULL)'));
      const probe = await connection.prepare(alone).catch(() => undefined);
      type = probe?.parameterTypeId(1) ?? type;
    }
    wishes.push(type === DuckDBTypeId.INVALID ? 'open' : NUMERIC_TYPE.test(DuckDBTypeId[type]) ? 'number' : 'text');
  }
  return wishes;
}

function bindNumber(prepared: DuckDBPreparedStatement, position: number, text: string): void {
  const [whole = '', fraction = ''] = text.split('.');
  const digits = BigInt(whole + fraction);
  const width = whole.replace('-', '').length + fraction.length;
  if (fraction)
    prepared.bindValue(
      position,
      new DuckDBDecimalValue(digits, width, fraction.length),
      DECIMAL(width, fraction.length),
    );
  else if (BigInt.asIntN(32, digits) === digits) prepared.bindInteger(position, Number(digits));
  else if (BigInt.asIntN(64, digits) === digits) prepared.bindBigInt(position, digits);
  else prepared.bindHugeInt(position, digits);
}

/** @param settlesOpen Also types the text for which the statement names no type, as in `n + $1`, where plain text has failed. */
export function bindAll(
  prepared: DuckDBPreparedStatement,
  values: readonly BoundValue[],
  wishes: readonly Wish[],
  settlesOpen: boolean,
): void {
  for (const [index, value] of values.entries()) {
    const position = index + 1;
    const isSettled = settlesOpen && wishes[index] === 'open';
    const text = String(value);
    if (value === null) prepared.bindNull(position);
    else if (typeof value === 'boolean') prepared.bindBoolean(position, value);
    else if (NUMBER.test(text) && (typeof value !== 'string' || wishes[index] === 'number' || isSettled))
      bindNumber(prepared, position, text);
    else if (typeof value === 'number') prepared.bindDouble(position, value);
    else prepared.bindVarchar(position, text);
  }
}
