import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { ConfigError } from '../../core/errors.js';
import { osUser, type Toolkit } from '../../toolkit/toolkit.js';
import { EXIT, type ExitStatus, write } from '../output.js';
import { interruption } from '../signals.js';
import { type ToolkitFlags, withToolkit } from '../toolkit-flags.js';
import type { HttpFlags } from './serve-http.js';

type ServeFlags = ToolkitFlags & Partial<HttpFlags> & { session?: string };

async function serveStdio(kit: Toolkit, { user = osUser(), session }: ServeFlags): Promise<void> {
  const { serveOverStdio } = await import('../../mcp/stdio.js');
  await Promise.race([
    serveOverStdio(kit, write, { user, session }),
    once(interruption({ withParent: true }), 'abort'),
  ]);
}

export function serve(flags: ServeFlags): Promise<ExitStatus> {
  // V8 lets a small heap grow fourfold between full collections, which under load holds 60 MB of garbage.
  setFlagsFromString('--heap-growing-percent=50');
  return withToolkit(flags, { watch: true }, async (kit) => {
    if (kit.tools.length === 0 && kit.failures.length > 0)
      throw new ConfigError('No tool loaded, so there is nothing to serve.');
    if (flags.http === undefined) await serveStdio(kit, flags);
    else await (await import('./serve-http.js')).serveHttp(kit, flags as HttpFlags);
    return EXIT.success;
  });
}
