import { once } from 'node:events';
import { ConfigError } from '../../core/errors.js';
import { osUser, type Toolkit } from '../../toolkit/toolkit.js';
import { serverLog } from '../log.js';
import { EXIT, type ExitStatus, write } from '../output.js';
import { interruption } from '../signals.js';
import { type ToolkitFlags, withToolkit } from '../toolkit-flags.js';
import { tuneHeapForServing } from '../v8-flags.js';
import type { HttpFlags } from './serve-http.js';

type ServeFlags = ToolkitFlags & Omit<HttpFlags, 'http'> & { http?: string; session?: string };

async function serveStdio(kit: Toolkit, { user = osUser(), session }: ServeFlags, isTraced: boolean): Promise<void> {
  const { serveOverStdio } = await import('../../mcp/stdio.js');
  await Promise.race([
    serveOverStdio(kit, write, { user, session, isTraced }),
    once(interruption({ withParent: true }), 'abort'),
  ]);
}

function hasCollector(): boolean {
  const isNamed = Object.entries(process.env).some(
    ([name, value]) => /^OTEL_EXPORTER_OTLP_(?:\w+_)?ENDPOINT$/.test(name) && value,
  );
  return isNamed && process.env.OTEL_SDK_DISABLED !== 'true';
}

export async function serve(flags: ServeFlags): Promise<ExitStatus> {
  tuneHeapForServing();
  const log = serverLog(flags.log);
  const stopTelemetry = hasCollector() ? (await import('../telemetry.js')).startTelemetry() : undefined;
  await withToolkit(flags, { watch: true, onWarning: log.onWarning, onCall: log.onCall }, async (kit) => {
    if (kit.tools.length === 0 && kit.failures.length > 0)
      throw new ConfigError('No tool loaded, so there is nothing to serve.');
    if (flags.http === undefined) await serveStdio(kit, flags, Boolean(stopTelemetry));
    else await (await import('./serve-http.js')).serveHttp(kit, flags as HttpFlags, log, Boolean(stopTelemetry));
  });
  await stopTelemetry?.();
  return EXIT.success;
}
