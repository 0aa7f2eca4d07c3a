import * as z from 'zod';
import type { Settings } from '../../engines/settings.js';

export const RAW_OPERATIONS = ['query', 'execute', 'schema'] as const;

const operation = z.strictObject({
  sql: z.string().describe('One statement. Each `{{name}}` is an argument, bound as a value.'),
  mode: z.enum(['query', 'execute']).default('query').describe('A `query` cannot write.'),
  description: z.string().optional().describe('What the operation does, for the model.'),
});

type Operation = z.output<typeof operation>;

export const pageKeys = {
  limit: z.int().positive().default(100).describe('The rows of one page.'),
  max_rows: z.int().positive().default(1000).describe('The most rows that a call returns, whatever it asks for.'),
  emit_visual: z.boolean().default(true).describe('Also returns the rows as a `table` block.'),
};

export const databaseKeys = {
  operation: z.enum(RAW_OPERATIONS).optional().describe('Limits a tool that takes SQL to this one operation.'),
  operations: z
    .record(z.string(), z.union([operation, z.string().transform((sql): Operation => ({ sql, mode: 'query' }))]))
    .refine((operations) => Object.keys(operations).length > 0, 'must name an operation')
    .optional()
    .describe('Named statements. With these, the model writes no SQL.'),
  init: z
    .union([z.array(z.string()), z.string().transform((sql) => [sql])])
    .default([])
    .describe('SQL that runs once, before the first call. Settings such as `SET` reach every connection.'),
  ...pageKeys,
};

export type DatabaseConfig = Partial<Pick<z.output<z.ZodObject<typeof databaseKeys>>, 'operation' | 'operations'>> &
  z.output<z.ZodObject<typeof pageKeys>> & { readonly: boolean };

/** The tools of one loaded config that share a database, so that any of them can set it up for all. */
export class Siblings<T> {
  private readonly byConfig = new WeakMap<Settings, Map<string, T[]>>();

  /** The list goes on growing while the config loads. */
  join(settings: Settings, database: string, member: T): readonly T[] {
    const databases = this.byConfig.get(settings) ?? new Map<string, T[]>();
    const members = databases.get(database) ?? [];
    members.push(member);
    this.byConfig.set(settings, databases.set(database, members));
    return members;
  }
}
