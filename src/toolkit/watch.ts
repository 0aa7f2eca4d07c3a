import { type FSWatcher, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { type ConfigFiles, isYamlFile } from './config-files.js';

/** An editor's save is several events. */
const QUIET_MS = 80;

/** Calls `onChange` after the files of a config change. It watches their folders, since editors replace files rather than write them. */
export class ConfigWatcher {
  private readonly watchers = new Map<string, FSWatcher>();
  private timer: NodeJS.Timeout | undefined;
  private files = new Set<string>();
  private folders = new Set<string>();

  constructor(private readonly onChange: () => void) {}

  follow({ files, folders }: ConfigFiles): void {
    this.files = new Set(files.keys());
    this.folders = folders;
    for (const folder of [...folders, ...[...this.files].map(dirname)]) {
      if (this.watchers.has(folder)) continue;
      try {
        const watcher = watch(folder, { persistent: false }, (_event, name) => this.noticed(folder, name));
        this.watchers.set(
          folder,
          watcher.on('error', () => this.watchers.delete(folder)),
        );
      } catch {
        // A folder that does not exist has already been reported as a missing file.
      }
    }
  }

  close(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private noticed(folder: string, name: string | null): void {
    if (name && !this.files.has(join(folder, name)) && !(isYamlFile(name) && this.folders.has(folder))) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.onChange, QUIET_MS);
  }
}
