import type { Arguments, JsonSchema } from '../../core/tool.js';

const MAX_LIMIT = 100;

export interface Page {
  offset: number;
  limit: number;
}

export const PAGING_ARGUMENTS: Record<string, JsonSchema> = { limit: { type: 'integer' }, offset: { type: 'integer' } };

export function pageOf(args: Arguments, defaultLimit: number): Page {
  const limit = Math.min(Number(args.limit) || defaultLimit, Math.max(MAX_LIMIT, defaultLimit));
  return { offset: Math.max(0, Number(args.offset) || 0), limit: Math.max(1, limit) };
}

/** What a result says of its place among all matches. */
export function placeOf(
  { offset }: Page,
  count: number,
  total: number,
): { count: number; total: number; next_offset?: number } {
  return offset + count < total ? { count, total, next_offset: offset + count } : { count, total };
}
