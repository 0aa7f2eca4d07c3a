import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

function childrenOf(pid: number): number[] {
  try {
    const text =
      process.platform === 'linux'
        ? readdirSync(`/proc/${pid}/task`)
            .map((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8'))
            .join(' ')
        : spawnSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' }).stdout;
    return (text.match(/\d+/g) ?? []).map(Number);
  } catch {
    return [];
  }
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already.
  }
}

/** Ends what is left in the process group that `pid` led. */
export function endGroup(pid: number): void {
  if (process.platform !== 'win32') signal(-pid, 'SIGKILL');
}

/** Ends a running child that was spawned `detached`, with its descendants, also those that left its process group. */
export function endTree(pid: number): void {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    return;
  }
  const tree = [pid];
  // Each is frozen before its children are read, so that it starts no more.
  for (const member of tree) {
    signal(member, 'SIGSTOP');
    tree.push(...childrenOf(member));
  }
  for (const member of tree) {
    endGroup(member);
    signal(member, 'SIGKILL');
  }
}
