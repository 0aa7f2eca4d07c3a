import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { AskRequest } from '../../core/asking.js';
import { AnswerForm } from '../../engines/visual/page/schema-form.js';
import { api } from './api.js';

const KINDS: Record<string, string> = { approval: 'Approval', human_review: 'Review' };
const RISK_TONES: Record<string, string> = { low: 'good', medium: 'warn', high: 'bad' };

/** Adds line breaks to JSON, between its members and after each `\n` in its texts. Nothing else changes, so what is approved is what is read. */
const laidOut = (json: string): string =>
  json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|,(?="[^"\\]*":|\{)/g, (part) =>
    part === ',' ? ',\n ' : part.replace(/\\./g, (pair) => (pair === '\\n' ? '\\n\n  ' : pair)),
  );

function Message({ request: { kind, message, schema, payload = {} } }: { request: AskRequest }): VNode {
  const { summary, details, preview } = payload as Record<string, string | undefined>;
  if (kind === 'human_review' && summary)
    return (
      <>
        <p class="message question">{summary}</p>
        {details && <p class="message">{details}</p>}
        {preview && <pre>{preview}</pre>}
      </>
    );
  const [, opening, args] = (kind === 'approval' && /^(Allow [^{]+) with (\{.*\})\?$/s.exec(message)) || [];
  if (args === undefined) return <p class={schema ? 'message question' : 'message'}>{message}</p>;
  return (
    <>
      <p class="message question">
        {opening} with {args === '{}' ? 'no' : 'these'} arguments?
      </p>
      {args !== '{}' && <pre>{laidOut(args)}</pre>}
    </>
  );
}

interface AskCardProps {
  request: AskRequest;
  onAnswered(): void;
  /** For a card under a form, which may be long. */
  comesIntoView?: boolean;
}

/** An approval or a question, with the means to answer it. */
export function AskCard({ request, onAnswered, comesIntoView }: AskCardProps): VNode {
  const { kind, tool, session, schema, payload } = request;
  const card = useRef<HTMLElement>(null);
  useEffect(() => void (comesIntoView && card.current?.scrollIntoView({ block: 'nearest' })), []);
  const risk = kind === 'human_review' ? (payload?.risk as string | undefined) : undefined;
  const [problem, setProblem] = useState('');
  const send = async (approved: boolean, values = 'null'): Promise<void> => {
    await api('answer', { body: `{"shown":${JSON.stringify(request)},"approved":${approved},"values":${values}}` });
    onAnswered();
  };
  const decide = (approved: boolean) => (): void =>
    void send(approved).catch((error: Error) => setProblem(error.message));
  const submitLabel = typeof payload?.submit_label === 'string' ? payload.submit_label : undefined;
  return (
    <article ref={card} class="panel ask">
      <p class="meta">
        <span class="tag warn">{KINDS[kind] ?? 'Question'}</span>
        {risk && <span class={`tag ${RISK_TONES[risk]}`}>{risk} risk</span>}
        <code>{tool}</code>
        <span class="muted">session {session}</span>
      </p>
      <Message request={request} />
      {schema ? (
        <AnswerForm schema={schema} submitLabel={submitLabel} onSubmit={(values) => send(true, values)}>
          <button type="button" onClick={decide(false)}>
            Decline
          </button>
        </AnswerForm>
      ) : (
        <div class="actions">
          <button type="button" class="primary" onClick={decide(true)}>
            Approve
          </button>
          <button type="button" onClick={decide(false)}>
            Deny
          </button>
        </div>
      )}
      {problem && (
        <p class="notice bad" role="alert">
          {problem}
        </p>
      )}
    </article>
  );
}
