// What Linux tells of running processes.
import { readdirSync, readFileSync } from 'node:fs';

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

export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  // A process that has ended may wait a long time for a container's init to collect it.
  return !/^State:\s+Z/m.test(procText(`${pid}/status`));
}
