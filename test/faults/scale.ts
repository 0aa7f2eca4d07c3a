import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { vi } from 'vitest';

/** `npm run soak` runs the same tests as `npm test`, for much longer. */
export const IS_SOAK = import.meta.env.MODE === 'soak';

export const LONG = { timeout: IS_SOAK ? 15 * 60_000 : 120_000 };

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

export const listening = (port: number) =>
  eventually(
    () =>
      new Promise(
        (resolve, reject) => void connect(port, '127.0.0.1').on('connect', resolve).on('error', reject).end(),
      ),
  );

export function memoryMb(pid: number, field: 'VmRSS' | 'VmHWM') {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

export const openFiles = (pid: number) => readdirSync(`/proc/${pid}/fd`).length;

/** Empty for a process or thread that has just ended. */
function procText(path: string) {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function childrenOf(pid: number) {
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => procText(`${pid}/task/${task}/children`).match(/\d+/g) ?? [])
    .map(Number);
}

export const descendantsOf = (pid: number): number[] =>
  childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);

/** The main process of the browser that a server started. A wrapper script may stand above it, with the same flags. */
export const browserOf = (pid: number) =>
  descendantsOf(pid).findLast((child) => /^(?!.*--type=).*--user-data-dir/s.test(procText(`${child}/cmdline`)));

/** A process that has ended may wait a long time for a container's init to collect it. */
export const isRunning = (pid: number) => /^State:\s+[^Z\s]/m.test(procText(`${pid}/status`));
