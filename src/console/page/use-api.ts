import { useEffect, useState } from 'preact/hooks';
import { api } from './api.js';

export interface Loaded<T> {
  /** The last good reply. It stays the same object while the reply does not change. */
  value?: T;
  error?: Error;
  refresh(): void;
}

/** The reply of a GET route, read again when `revision` changes and every `everyMs`. */
export function useApi<T>(
  name: string,
  { everyMs, revision }: { everyMs?: number; revision?: string } = {},
): Loaded<T> {
  const [state, setState] = useState<{ value?: T; json?: string; error?: Error }>({});
  const [refreshes, setRefreshes] = useState(0);
  useEffect(() => {
    const left = new AbortController();
    let timer: number | undefined;
    const load = async (): Promise<void> => {
      try {
        const value = await api<T>(name, { signal: left.signal });
        const json = JSON.stringify(value);
        setState((old) => (old.json === json && !old.error ? old : { value, json }));
      } catch (error) {
        if (!left.signal.aborted) setState((old) => ({ ...old, error: error as Error }));
      }
      if (everyMs && !left.signal.aborted) timer = window.setTimeout(load, everyMs);
    };
    void load();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [name, everyMs, revision, refreshes]);
  return { value: state.value, error: state.error, refresh: () => setRefreshes((count) => count + 1) };
}
