import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { VisualBlock } from '../../core/result.js';
import type { SentRequest } from '../../core/sent-request.js';
import { type Block, plural } from '../../engines/visual/blocks.js';
import { Blocks } from '../../engines/visual/page/blocks.js';
import { download, formatBytes } from '../../engines/visual/page/file.js';
import type { CallReply } from '../protocol.js';
import { api } from './api.js';

const MAX_SHOWN_CHARS = 50_000;

/** The last line of a result that is one page of a longer one. */
const READ_ON = /\n\[(\d+) more characters\. [^\n]*("_continue": "[\w.]+")[^\n]*\]$/;

const formatDuration = (ms: number): string =>
  ms < 1000 ? `${Math.max(1, Math.round(ms))} ms` : `${(ms / 1000).toFixed(1)} s`;

/** Blocks, each with buttons that save it as a file called `name`. */
export function SavableBlocks({ blocks, name }: { blocks: readonly VisualBlock[]; name: string }): VNode {
  const [problem, setProblem] = useState('');
  const save = (block: Block, format: string): Promise<void> =>
    api<{ data: string }>('export', { body: { block, format } }).then(
      (file) => download(`${name}.${format}`, file),
      (error: Error) => setProblem(error.message),
    );
  const actions = (block: Block): VNode[] =>
    (block.type === 'table' ? ['csv', 'html'] : ['png', 'svg', 'csv']).map((format) => (
      <button
        key={format}
        type="button"
        class="quiet"
        aria-label={`Save as ${format.toUpperCase()}`}
        onClick={() => save(block, format)}
      >
        {format.toUpperCase()}
      </button>
    ));
  return (
    <>
      <Blocks blocks={blocks} actions={actions} />
      {problem && (
        <p class="notice bad" role="alert">
          {problem}
        </p>
      )}
    </>
  );
}

/** Written out only once it is opened, since it may be large. */
export function JsonDetails({ title, value }: { title: string; value: unknown }): VNode | null {
  const [isOpen, setIsOpen] = useState(false);
  if (value === undefined) return null;
  const text = isOpen ? JSON.stringify(value, null, 2) : '';
  return (
    <details class="json" onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      <pre>{text.slice(0, MAX_SHOWN_CHARS)}</pre>
      {text.length > MAX_SHOWN_CHARS && (
        <button type="button" onClick={() => download('data.json', { text })}>
          Download all {plural(text.length, 'character')}
        </button>
      )}
    </details>
  );
}

interface ResultProps {
  name: string;
  reply: CallReply;
  requests: SentRequest[];
  /** Calls the tool again, with the JSON of these arguments. */
  onCall(args: string): void;
}

export function ResultView({ reply: { result, durationMs, tokens }, name, requests, onCall }: ResultProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  // Under a long form, the result would otherwise come unseen.
  useEffect(() => void element.current?.scrollIntoView({ block: 'nearest' }), [result]);
  const [, charsLeft, handle] = READ_ON.exec(result.content) ?? [];
  const sent = <RequestList requests={requests} />;
  return (
    <div ref={element} class={result.visual || requests.length > 0 ? 'result paired' : 'result'}>
      <div class="column">
        <section aria-label="What the model sees">
          <h2>What the model sees</h2>
          <div class="panel outcome">
            <p class="meta" role="status">
              <span class={`tag ${result.success ? 'good' : 'bad'}`}>{result.error?.code ?? 'Success'}</span>
              <span class="muted">
                {plural(tokens, 'token')} · {formatDuration(durationMs)}
              </span>
            </p>
            <pre class="content">{result.content}</pre>
            {handle && (
              <p class="meta">
                <span class="tag warn">Cut</span>
                <span class="muted">{plural(Number(charsLeft), 'more character')}</span>
                <button type="button" onClick={() => onCall(`{${handle}}`)}>
                  Next page
                </button>
              </p>
            )}
            <JsonDetails title="Data, for programs and later calls" value={result.data} />
            <JsonDetails title="Metadata" value={result.metadata} />
          </div>
        </section>
        {result.visual && sent}
      </div>
      {result.visual ? (
        <section aria-label="What people see">
          <h2>What people see</h2>
          <SavableBlocks blocks={result.visual} name={name} />
        </section>
      ) : (
        sent
      )}
    </div>
  );
}

export function RequestList({ requests }: { requests: SentRequest[] }): VNode | null {
  if (requests.length === 0) return null;
  return (
    <section class="requests" aria-label="Requests">
      <h2>{requests.length === 1 ? 'The request that was sent' : 'The requests that were sent'}</h2>
      {requests.map(({ method, url, headers, body, status, bytes = 0, error, durationMs }, index) => (
        <details key={index} class="panel" open={requests.length <= 3}>
          <summary>
            <code>
              <strong>{method}</strong> {url}
            </code>
            <span class={`tag ${status && status < 400 ? 'good' : 'bad'}`}>{status ?? 'No reply'}</span>
            <span class="muted unbroken">
              {formatBytes(bytes)} · {formatDuration(durationMs)}
            </span>
          </summary>
          <pre>
            {Object.entries(headers).map(([name, value]) => (
              <div key={name}>
                <span class="muted">{name}:</span> {value}
              </div>
            ))}
            {body && `\n${body}`}
          </pre>
          {error && <p class="notice bad">{error}</p>}
        </details>
      ))}
    </section>
  );
}
