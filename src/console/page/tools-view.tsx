import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { plural } from '../../engines/visual/blocks.js';
import type { ToolList } from '../protocol.js';
import { useApi } from './use-api.js';
import { useWorkbenches } from './use-workbenches.js';
import type { ViewProps } from './view.js';
import { Workbench } from './workbench.js';

/** Up and down move through the search box and the links under it. */
function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>('input, a')];
  stops[stops.indexOf(document.activeElement as HTMLElement) + step]?.focus();
}

function Sidebar({ list, selected }: { list: ToolList; selected: string | undefined }): VNode {
  const [query, setQuery] = useState('');
  const search = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (
        event.key !== '/' ||
        !search.current?.checkVisibility() ||
        (event.target as Element).matches('input, textarea, select')
      )
        return;
      event.preventDefault();
      search.current.select();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);
  const current = useRef<HTMLAnchorElement>(null);
  useEffect(() => void current.current?.scrollIntoView({ block: 'nearest' }), [selected]);
  const words = query.toLowerCase().split(/\s+/);
  const matches = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const tools = list.tools.filter(({ name, description }) => matches(`${name} ${description}`));
  const failures = list.failures.filter(({ name = '', error }) => matches(`${name} ${error}`));
  const tokens = list.tools.reduce((sum, tool) => sum + (tool.isListed ? tool.tokens : 0), 0);
  const openFirst = ({ key }: KeyboardEvent): void => {
    if (key === 'Enter' && tools[0]) location.hash = `/tools/${tools[0].name}`;
  };
  return (
    <nav class="sidebar" aria-label="Tools" onKeyDown={moveFocus}>
      <div class="search">
        <input
          ref={search}
          type="search"
          aria-label="Search tools"
          placeholder="Search tools"
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={openFirst}
        />
        {!query && <kbd>/</kbd>}
      </div>
      <ul>
        {failures.map(({ name, error }) => (
          <li key={error} class="notice bad failure">
            <strong>{name ?? 'A tool'} did not load</strong>
            {error}
          </li>
        ))}
        {tools.map(({ name, description, tokens: cost, isListed }) => (
          <li key={name}>
            {/* One stop for the Tab key, however many tools there are. */}
            <a
              ref={name === selected ? current : undefined}
              href={`#/tools/${name}`}
              aria-current={name === selected}
              tabIndex={name === selected ? 0 : -1}
            >
              <code>{name}</code>
              <small>
                {isListed ? '' : 'on demand · '}
                {cost} tokens
              </small>
              <span>{description}</span>
            </a>
          </li>
        ))}
        {tools.length === 0 && <li class="empty">No tool matches.</li>}
      </ul>
      <p class="total">
        {plural(list.tools.length, 'tool')} · {plural(tokens, 'token')} in each request
      </p>
    </nav>
  );
}

export function ToolsView({ status, detail, refreshStatus }: ViewProps): VNode | null {
  const { value: list, error } = useApi<ToolList>('tools', { revision: status.revision });
  const benchOf = useWorkbenches(refreshStatus);
  if (!list) return error ? <p class="notice bad banner">{error.message}</p> : null;
  const tool = detail ? list.tools.find(({ name }) => name === detail) : list.tools[0];
  const failure = list.failures.find(({ name }) => name === (tool?.name ?? detail));
  return (
    <div class="tools">
      <Sidebar list={list} selected={tool?.name} />
      <div class="sheet" key={tool?.name}>
        {failure && (
          <p class="notice bad">
            {tool && 'This is the last version that loaded. '}
            {failure.error}
          </p>
        )}
        {tool ? (
          <Workbench tool={tool} bench={benchOf(tool.name)} pending={status.pending} />
        ) : (
          <p class="empty">
            {list.tools.length > 0
              ? 'There is no such tool now. Choose one from the list.'
              : 'No tool has loaded. Add one to the config, and it appears here.'}
          </p>
        )}
      </div>
    </div>
  );
}
