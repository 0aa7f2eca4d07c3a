import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AskRequest } from '../../core/asking.js';
import { AnswerForm } from '../../engines/visual/page/schema-form.js';
import { api } from './api.js';

/** An approval or a question, with the means to answer it. */
export function AskCard({ request, onAnswered }: { request: AskRequest; onAnswered(): void }): VNode {
  const { kind, tool, session, message, schema, payload } = request;
  const [problem, setProblem] = useState('');
  const send = async (approved: boolean, values = 'null'): Promise<void> => {
    await api('answer', { body: `{"shown":${JSON.stringify(request)},"approved":${approved},"values":${values}}` });
    onAnswered();
  };
  const decide = (approved: boolean) => (): void =>
    void send(approved).catch((error: Error) => setProblem(error.message));
  const submitLabel = typeof payload?.submit_label === 'string' ? payload.submit_label : undefined;
  return (
    <article class="panel ask">
      <p class="meta">
        <span class="tag warn">{kind === 'approval' ? 'Approval' : 'Question'}</span>
        <code>{tool}</code>
        <span class="muted">session {session}</span>
      </p>
      <p class={schema ? 'message question' : 'message'}>{message}</p>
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
