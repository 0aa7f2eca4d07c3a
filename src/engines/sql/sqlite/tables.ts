import * as z from 'zod';

/** "TEXT" in a type keeps SQLite from turning "007" or a JSON number into a number. */
export const COLUMN_TYPES = {
  string: 'TEXT',
  text: 'TEXT',
  integer: 'INTEGER',
  number: 'REAL',
  real: 'REAL',
  float: 'REAL',
  boolean: 'BOOLEAN',
  date: 'DATE TEXT',
  datetime: 'DATETIME TEXT',
  timestamp: 'DATETIME TEXT',
  json: 'JSON TEXT',
  blob: 'BLOB',
} as const;

const type = z.enum(Object.keys(COLUMN_TYPES) as (keyof typeof COLUMN_TYPES)[]);

const column = z.strictObject({
  type: type.default('string').describe('What the column holds.'),
  primary_key: z.boolean().optional().describe('Part of the key. A lone integer key numbers the rows by itself.'),
  required: z.boolean().optional().describe('Refuses NULL in new and changed values.'),
  unique: z.boolean().optional().describe('No two rows share a value.'),
  default: z
    .union([z.string(), z.number(), z.boolean()])
    .optional()
    .describe('A value, or `CURRENT_TIMESTAMP` or `CURRENT_DATE`.'),
  description: z.string().optional().describe('For the model.'),
});

export type DeclaredColumn = z.output<typeof column>;

const table = z.strictObject({
  description: z.string().optional().describe('For the model.'),
  columns: z
    .record(z.string(), z.union([column, type.transform((name): DeclaredColumn => ({ type: name }))]))
    .refine((columns) => Object.keys(columns).length > 0, 'must name a column')
    .describe('By name. A type alone will do.'),
});

export const declaredTables = z.record(z.string(), table);

export type DeclaredTables = z.output<typeof declaredTables>;
