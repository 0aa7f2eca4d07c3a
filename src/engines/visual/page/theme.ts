import { useEffect, useState } from 'preact/hooks';

export type Theme = 'light' | 'dark';

const CHANGED = 'themechange';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

const isDark = (): boolean =>
  (document.documentElement.dataset.theme ?? (systemIsDark.matches ? 'dark' : '')) === 'dark';

/** Replaces the system's choice. */
export function setTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event(CHANGED));
}

export function useIsDark(): boolean {
  const [dark, setDark] = useState(isDark);
  useEffect(() => {
    const listening = new AbortController();
    const update = (): void => setDark(isDark());
    systemIsDark.addEventListener('change', update, listening);
    addEventListener(CHANGED, update, listening);
    update();
    return () => listening.abort();
  }, []);
  return dark;
}
