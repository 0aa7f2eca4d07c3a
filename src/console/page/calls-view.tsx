import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { CallRecord } from '../../core/store.js';
import type { Row, TableBlock } from '../../engines/visual/blocks.js';
import { Table } from '../../engines/visual/page/table.js';
import { useApi } from './use-api.js';

const COLUMNS = [
  { key: 'time', title: 'Time' },
  { key: 'tool', title: 'Tool' },
  { key: 'outcome', title: 'Outcome' },
  { key: 'arguments', title: 'Arguments' },
  { key: 'ms', title: 'Duration, ms', decimals: 1 },
  { key: 'chars', title: 'Result, chars' },
  { key: 'session', title: 'Session' },
];

// Swedish writes the local time in the order of ISO 8601, which sorts as text.
const localTime = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium' });

const rowOf = (call: CallRecord): Row => ({
  time: localTime.format(call.at),
  tool: call.tool,
  outcome: call.errorCode ?? 'ok',
  arguments: call.arguments,
  ms: call.durationMs,
  chars: call.resultChars,
  session: call.session,
});

function cell(row: Row, key: string): ComponentChildren {
  const text = String(row[key]);
  if (key === 'tool')
    return (
      <a href={`#/tools/${encodeURIComponent(text)}`}>
        <code>{text}</code>
      </a>
    );
  if (key === 'outcome') return <span class={`tag ${text === 'ok' ? 'good' : 'bad'}`}>{text}</span>;
  if (key === 'time' || key === 'session') return <span class="muted unbroken">{text}</span>;
  if (key !== 'arguments') return undefined;
  return text.length > 64 ? (
    <details class="arguments">
      <summary>
        <code>{text.slice(0, 56)}…</code>
      </summary>
      <pre>{text}</pre>
    </details>
  ) : (
    <code class="arguments">{text}</code>
  );
}

export function CallsView(): VNode {
  const { value: calls, error } = useApi<CallRecord[]>('calls', { everyMs: 2000 });
  const block = useMemo(
    (): TableBlock => ({
      type: 'table',
      columns: COLUMNS,
      rows: calls?.map(rowOf) ?? [],
      options: { searchable: true, page_size: 25 },
    }),
    [calls],
  );
  return (
    <div class="sheet">
      <h1>Call log</h1>
      <p class="muted">Your last 1,000 calls, from every client, with secrets masked.</p>
      {error && <p class="notice bad">{error.message}</p>}
      {calls?.length === 0 && <p class="empty">No tool has been called yet.</p>}
      {block.rows.length > 0 && (
        <div class="panel">
          <Table block={block} cell={cell} />
        </div>
      )}
    </div>
  );
}
