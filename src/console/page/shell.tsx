import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { setTheme, useIsDark } from '../../engines/visual/page/theme.js';
import type { Status } from '../protocol.js';
import { SignedOut, signIn } from './api.js';
import { useApi } from './use-api.js';
import { VIEWS } from './views.js';

const THEME_KEY = 'toolrig-theme';
const STATUS_EVERY_MS = 1000;
const MOON = 'M20 14.5A8.5 8.5 0 0 1 9.5 4a8.5 8.5 0 1 0 10.5 10.5Z';
const SUN =
  'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8Zm0-5v1m0 16v1m9-9h-1M4 12H3m15.4-6.4-.7.7M6.3 17.7l-.7.7m12.8 0-.7-.7M6.3 6.3l-.7-.7';

export function restoreTheme(): void {
  const theme = localStorage.getItem(THEME_KEY);
  if (theme === 'light' || theme === 'dark') setTheme(theme);
}

function ThemeButton(): VNode {
  const isDark = useIsDark();
  const other = isDark ? 'light' : 'dark';
  const change = (): void => {
    localStorage.setItem(THEME_KEY, other);
    setTheme(other);
  };
  return (
    <button type="button" class="quiet icon" aria-label={`Use the ${other} theme`} onClick={change}>
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d={isDark ? SUN : MOON} />
      </svg>
    </button>
  );
}

function Brand(): VNode {
  return (
    <span class="brand">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <rect width="24" height="24" rx="6" />
        <path d="M7 8h10M12 8v9" />
      </svg>
      Toolrig
    </span>
  );
}

function SignIn({ problem, onToken }: { problem: string; onToken(): void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  const submit = (event: Event): void => {
    event.preventDefault();
    signIn((input.current?.value ?? '').replace(/^.*token=|[^!-~]/g, ''));
    onToken();
  };
  return (
    <main class="gate">
      <form class="panel" onSubmit={submit}>
        <Brand />
        <h1>The console needs its access token</h1>
        <p class="muted">
          Open the address that <code>toolrig serve --http</code> printed, or paste the token here.
        </p>
        <input
          ref={input}
          type="password"
          aria-label="Access token"
          placeholder="Access token"
          required
          autocomplete="off"
        />
        {problem && (
          <p class="notice bad" role="alert">
            {problem}
          </p>
        )}
        <button type="submit" class="primary">
          Open the console
        </button>
      </form>
    </main>
  );
}

function useAddress(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return hash.split('/').slice(1);
}

export function Shell(): VNode | null {
  const { value: status, error, refresh } = useApi<Status>('status', { everyMs: STATUS_EVERY_MS });
  const [wanted, detail = ''] = useAddress();
  const current = VIEWS.find(({ id }) => id === wanted) ?? VIEWS[0];
  /** The detail at which each visited view was left. */
  const details = useRef(new Map<string, string>()).current;
  if (current) details.set(current.id, detail);
  const waiting = status?.pending.length ? `(${status.pending.length}) ` : '';
  useEffect(() => {
    document.title = `${waiting}${status ? `${status.agent} · ` : ''}Toolrig`;
  }, [waiting, status?.agent]);

  if (error instanceof SignedOut) return <SignIn problem={error.message} onToken={refresh} />;
  const trouble = error && (
    <p class="notice bad banner" role="alert">
      {error.message} Trying again…
    </p>
  );
  if (!status) return trouble ?? null;
  return (
    <div class="shell">
      <header class="top">
        <Brand />
        <span class="agent">{status.agent}</span>
        <nav aria-label="Views">
          {VIEWS.map(({ id, title, badge }) => (
            <a
              key={id}
              href={`#/${id}${details.get(id) ? `/${details.get(id)}` : ''}`}
              aria-current={id === current?.id ? 'page' : undefined}
            >
              {title}
              {badge?.(status) ? <span class="count">{badge(status)}</span> : null}
            </a>
          ))}
        </nav>
        <span class="user">{status.user}</span>
        <ThemeButton />
      </header>
      {trouble}
      {status.reloadError && (
        <p class="notice bad banner" role="alert">
          {status.reloadError}
        </p>
      )}
      {VIEWS.filter((view) => view === current || (view.persists && details.has(view.id))).map(({ id, Component }) => (
        <main key={id} class="view" hidden={id !== current?.id}>
          <Component
            status={status}
            detail={details.get(id) ?? ''}
            isShown={id === current?.id}
            refreshStatus={refresh}
          />
        </main>
      ))}
    </div>
  );
}
