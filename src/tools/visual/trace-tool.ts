import * as z from 'zod';
import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { CallRecord } from '../../core/store.js';
import { objectSchema } from '../../core/tool.js';
import { plural, type Row, tableOfRows } from '../../engines/visual/blocks.js';
import { defineKind } from '../kind.js';
import { rowLines } from './summary.js';

const OPERATIONS = ['sessions', 'calls'] as const;

interface TraceArguments {
  operation?: (typeof OPERATIONS)[number];
  session?: string;
  tool?: string;
  hours?: number;
  limit?: number;
}

const MAX_SUMMED_CALLS = 100_000;
const MAX_TOLD_ROWS = 20;

const config = z.strictObject({
  op: z
    .enum(OPERATIONS)
    .optional()
    .describe('Lists only sessions, or only calls. Without it, the model gives an `operation`.'),
  operation: z.enum(OPERATIONS).optional().describe('Another spelling of `op`.'),
  limit: z
    .int()
    .min(1)
    .max(10_000)
    .default(1000)
    .describe('The most rows of one call, where the call gives no `limit`.'),
});

const timeOf = (at: number): string => new Date(at).toISOString().replace(/\.\d+/, '');

const tenths = (ms: number): number => Math.round(ms * 10) / 10;

function sessionRows(calls: readonly CallRecord[]): Row[] {
  const bySession = new Map<string, CallRecord[]>();
  for (const call of calls) {
    const id = JSON.stringify([call.session, call.agent]);
    if (!bySession.get(id)?.push(call)) bySession.set(id, [call]);
  }
  return [...bySession.values()].map((own) => {
    const [last] = own as [CallRecord];
    return {
      session: last.session,
      agent: last.agent,
      calls: own.length,
      errors: own.filter(({ errorCode }) => errorCode !== null).length,
      duration_ms: tenths(own.reduce((sum, { durationMs }) => sum + durationMs, 0)),
      started_at: timeOf((own.at(-1) ?? last).at),
      last_at: timeOf(last.at),
    };
  });
}

/** The arguments of a tool that this caller may not call stay out, though the same user made the call. */
const callRow = (call: CallRecord, callable: ReadonlySet<string>): Row => ({
  at: timeOf(call.at),
  session: call.session,
  agent: call.agent,
  tool: call.tool,
  success: call.errorCode === null,
  error: call.errorCode,
  duration_ms: tenths(call.durationMs),
  result_chars: call.resultChars,
  arguments: callable.has(call.tool) ? call.arguments : null,
});

export const traceTool = defineKind({
  summary: "The caller's own sessions or calls, from the call log, as rows.",
  config,
  create(settings, { runtime }) {
    const fixed = settings.op ?? settings.operation;
    return {
      description: `Lists the user's tool ${fixed ?? 'sessions or calls'}, newest first.`,
      inputSchema: objectSchema({
        ...(!fixed && { operation: { type: 'string', enum: [...OPERATIONS], default: 'sessions' } }),
        session: { type: 'string' },
        tool: { type: 'string' },
        hours: { type: 'number', minimum: 0, maximum: 100_000, description: 'Only this far back' },
        limit: { type: 'integer', minimum: 1, maximum: 10_000 },
      }),
      effect: 'read',
      openWorld: false,
      async run({ operation, session, tool, hours, limit = settings.limit }: TraceArguments, context) {
        const isCalls = (fixed ?? operation) === 'calls';
        const since = hours === undefined ? undefined : Math.round(Date.now() - hours * 3_600_000);
        const calls = await runtime.store.calls.list({
          user: context.user,
          session,
          tool,
          since,
          limit: (isCalls ? limit : MAX_SUMMED_CALLS) + 1,
        });
        if (calls.length > MAX_SUMMED_CALLS)
          throw new ToolError(
            'too_large',
            'There are over 100,000 calls to sum up.',
            'Narrow them with `hours`, `session` or `tool`.',
          );
        const callable = new Set(context.tools().map(({ name }) => name));
        const all = isCalls ? calls.map((call) => callRow(call, callable)) : sessionRows(calls);
        const rows = all.slice(0, limit);
        const hasMore = all.length > limit;
        const content = [
          `${plural(rows.length, isCalls ? 'call' : 'session')}${hasMore ? '; there are older ones, so raise `limit` or narrow the search' : ''}.`,
          outside(rows.length > 0 ? rowLines(rows.slice(0, MAX_TOLD_ROWS), 120) : ''),
          rows.length > MAX_TOLD_ROWS
            ? `These are the newest ${MAX_TOLD_ROWS}. Narrow the search, or use this result as the \`source\` of a visualization.`
            : '',
        ];
        return { content, data: { rows, has_more: hasMore }, visual: rows.length > 0 ? [tableOfRows(rows)] : [] };
      },
    };
  },
});
