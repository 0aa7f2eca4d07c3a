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

function childrenOf(pid: number) {
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [])
    .map(Number);
}

export const descendantsOf = (pid: number): number[] =>
  childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);

/** The browser that a server started, if one is running. */
export const browserOf = (pid: number) =>
  childrenOf(pid).find((child) => readFileSync(`/proc/${child}/cmdline`, 'utf8').includes('--user-data-dir'));

/** A process that has ended may wait a long time for a container's init to collect it. */
export function isRunning(pid: number) {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}
