import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AskRequest } from '../../core/asking.js';
import { draftsOf, isJson, valuesJson } from '../../engines/visual/page/fields.js';
import { SchemaFields } from '../../engines/visual/page/schema-form.js';
import type { ToolEntry } from '../protocol.js';
import { AskCard } from './ask-card.js';
import { JsonDetails, RequestList, ResultView } from './result.js';
import type { Bench } from './use-workbenches.js';

const EFFECTS = { read: ['good', 'Reads'], write: ['warn', 'Writes'], destructive: ['bad', 'Destructive'] } as const;

function ArgumentForm({ tool: { inputSchema: schema }, bench }: { tool: ToolEntry; bench: Bench }): VNode {
  const { drafts, json, run, edit } = bench;
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!run?.cancel) void bench.start(json ?? valuesJson(schema, drafts));
  };
  const submitOnControlEnter = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey))
      (event.currentTarget as HTMLFormElement).requestSubmit();
  };
  const typeJson = ({ currentTarget: input }: { currentTarget: HTMLTextAreaElement }): void => {
    input.setCustomValidity(isJson(input.value) ? '' : 'Enter valid JSON.');
    edit({ json: input.value });
  };
  const [misfit, setMisfit] = useState<string>();
  const switchEditor = (): void => {
    const typed = json === undefined ? drafts : draftsOf(schema, json.trim() || '{}');
    if (typed) edit({ drafts: typed, json: json === undefined ? valuesJson(schema, drafts) : undefined });
    setMisfit(typed ? undefined : json);
  };
  const hasFields = Object.keys(schema.properties ?? {}).length > 0;
  return (
    <form class="panel" onSubmit={submit} onKeyDown={submitOnControlEnter}>
      {json !== undefined && (
        <textarea
          class="code long"
          aria-label="Arguments as JSON"
          required
          spellcheck={false}
          value={json}
          onInput={typeJson}
        />
      )}
      {json !== undefined && json === misfit && (
        <p class="notice bad" role="alert">
          The form's fields cannot hold this. Mend it, or clear it, to go back to them.
        </p>
      )}
      {json === undefined && hasFields && (
        <SchemaFields schema={schema} drafts={drafts} onDrafts={(next) => edit({ drafts: next })} isTechnical />
      )}
      <div class="actions">
        <button type="submit" class="primary" aria-disabled={Boolean(run?.cancel)}>
          Run
        </button>
        {run?.cancel && (
          <button type="button" onClick={run.cancel}>
            Cancel
          </button>
        )}
        <span class="muted hint">{hasFields ? 'Ctrl+Enter' : 'This tool takes no arguments.'}</span>
        <button type="button" class="quiet" aria-pressed={json !== undefined} onClick={switchEditor}>
          Edit as JSON
        </button>
      </div>
    </form>
  );
}

export function Workbench({ tool, bench, pending }: { tool: ToolEntry; bench: Bench; pending: AskRequest[] }): VNode {
  const { run } = bench;
  const [tone, effect] = EFFECTS[tool.effect];
  const asking = run?.cancel ? pending.filter(({ id }) => run.asked.includes(id)) : [];
  return (
    <>
      <header class="heading">
        <h1>{tool.name}</h1>
        <span class={`tag ${tone}`}>{effect}</span>
        <span class="tag">{tool.tokens} tokens</span>
      </header>
      <p class="muted description">{tool.description || 'No description: a model has only the name to go by.'}</p>
      <ArgumentForm tool={tool} bench={bench} />
      {asking.map((request) => (
        <AskCard key={request.id} request={request} onAnswered={bench.refreshPending} comesIntoView />
      ))}
      {run?.cancel && asking.length === 0 && (
        <p class="running" role="status">
          {run.progress ?? 'Running…'}
        </p>
      )}
      {run?.problem && (
        <p class="notice bad" role="alert">
          {run.problem}
        </p>
      )}
      {run?.reply && <ResultView reply={run.reply} name={tool.name} requests={run.requests} onCall={bench.start} />}
      {run && !run.reply && <RequestList requests={run.requests} />}
      <JsonDetails
        title="The definition that a model is sent"
        value={{ name: tool.name, description: tool.description, inputSchema: tool.inputSchema }}
      />
    </>
  );
}
