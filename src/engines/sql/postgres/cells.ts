import pg from 'pg';
import { parseJson } from '../../../core/json.js';
import { floatCell, integerCell, timestampCell } from '../cells.js';

export type CellReader = (text: string) => unknown;

const { builtins, arrayParser } = pg.types;

const asText: CellReader = (text) => text;
const asFloat: CellReader = (text) => floatCell(Number(text));
const asBoolean: CellReader = (text) => text === 't';

/** A type's id, the id of its array type, and its reader. Every other type keeps the server's text. */
const TYPES: [number, number, CellReader][] = [
  [builtins.BOOL, 1000, asBoolean],
  [builtins.INT2, 1005, Number],
  [builtins.INT4, 1007, Number],
  [builtins.OID, 1028, Number],
  [builtins.INT8, 1016, integerCell],
  [builtins.FLOAT4, 1021, asFloat],
  [builtins.FLOAT8, 1022, asFloat],
  [builtins.TIMESTAMP, 1115, timestampCell],
  [builtins.TIMESTAMPTZ, 1185, timestampCell],
  [builtins.TIMETZ, 1270, timestampCell],
  [builtins.TEXT, 1009, asText],
  [builtins.VARCHAR, 1015, asText],
  [builtins.BPCHAR, 1014, asText],
  [builtins.NUMERIC, 1231, asText],
  [builtins.DATE, 1182, asText],
  [builtins.TIME, 1183, asText],
  [builtins.UUID, 2951, asText],
  [builtins.BYTEA, 1001, asText],
];

// The driver's declarations give this module the wrong type.
const arrays = arrayParser as unknown as { create(text: string, read: CellReader): { parse(): unknown[] } };
const listOf =
  (read: CellReader): CellReader =>
  (text) =>
    arrays.create(text, read).parse();

const READERS = new Map<number, CellReader>([
  ...TYPES.flatMap(([id, arrayId, read]): [number, CellReader][] => [
    [id, read],
    [arrayId, listOf(read)],
  ]),
  [199, listOf(parseJson)],
  [3807, listOf(parseJson)],
]);

export const readerOf = (typeId: number): CellReader => READERS.get(typeId) ?? asText;

export const isJsonType = (typeId: number): boolean => typeId === builtins.JSON || typeId === builtins.JSONB;
