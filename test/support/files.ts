import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { cleanUp } from './cleanup.js';

/** A temporary folder that holds `files`. */
export function folderWith(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'toolrig-test-'));
  cleanUp(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** The path of a config file with this YAML, beside any other files. */
export function configFile(yaml: string, files: Record<string, string | Uint8Array> = {}) {
  return join(folderWith({ 'agent.yaml': yaml, ...files }), 'agent.yaml');
}
