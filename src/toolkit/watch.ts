import { type FSWatcher, realpathSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { type ConfigFiles, isYamlFile } from './config-files.js';

/** An editor's save is several events. */
const QUIET_MS = 80;

/** Dotfile managers and Kubernetes put links where the config is, and change what they point to. */
function targetOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** Calls `onChange` after the files of a config change. It watches their folders, since editors replace files rather than write them. */
export class ConfigWatcher {
  private readonly watchers: FSWatcher[] = [];
  private timer: NodeJS.Timeout | undefined;
  private paths = new Set<string>();
  private folders = new Set<string>();

  constructor(private readonly onChange: () => void) {}

  /** Starts afresh each time: a folder that was replaced, as by a checkout, sends no more events. */
  follow({ files, folders }: ConfigFiles): void {
    const earlier = this.watchers.splice(0);
    this.folders = folders;
    const paths = [...files.keys(), ...folders];
    this.paths = new Set([...paths, ...paths.map(targetOf)]);
    for (const folder of new Set([...folders, ...Array.from(this.paths, dirname)])) {
      try {
        const watcher = watch(folder, { persistent: false }, (_event, name) => this.noticed(folder, name));
        this.watchers.push(watcher.on('error', () => undefined));
      } catch {
        // A folder that does not exist has already been reported as a missing file.
      }
    }
    // Only now, so that no change falls between the two.
    for (const watcher of earlier) watcher.close();
  }

  close(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  private noticed(folder: string, name: string | null): void {
    if (name && !this.paths.has(join(folder, name)) && !(isYamlFile(name) && this.folders.has(folder))) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.onChange, QUIET_MS);
  }
}
