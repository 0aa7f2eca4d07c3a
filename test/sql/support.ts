import type { ToolResult } from '../../src/index.js';
import { openKit } from '../support/toolrig.js';

type Rows = Record<string, unknown>[];

export function rowsOf(result: ToolResult) {
  if (!result.success) throw new Error(result.content);
  return (result.data as { rows: Rows }).rows;
}

/** A toolkit whose tool `db` is `config`, with shorthands for its operations. */
export async function openDb(config: Record<string, unknown>, others: object[] = [], home?: string) {
  const isBuiltIn = !('kind' in config);
  const name = isBuiltIn ? 'sqlite' : 'db';
  const kit = await openKit(
    { tools: [isBuiltIn ? { name, config } : { name, ...config }, ...others] },
    home ? { home } : {},
  );
  if (kit.failures[0]) throw new Error(kit.failures[0].error);
  const run = (args: object, options?: Parameters<typeof kit.call>[2]) => kit.call(name, args, options);
  const query = (sql: string, options?: Parameters<typeof kit.call>[2]) => run({ operation: 'query', sql }, options);
  return Object.assign(kit, {
    run,
    query,
    rows: async (sql: string, options?: Parameters<typeof kit.call>[2]) => rowsOf(await query(sql, options)),
    execute: (sql: string, options?: Parameters<typeof kit.call>[2]) => run({ operation: 'execute', sql }, options),
  });
}

export const EVENTUALLY = { timeout: 20_000, interval: 50 };
