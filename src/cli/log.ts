import type { CallRecord } from '../core/store.js';
import { replicaName } from '../engines/placement.js';
import type { ToolkitOptions } from '../toolkit/toolkit.js';
import { tell } from './output.js';

export type LogFormat = 'text' | 'json';

/** What a server tells its operator, on stderr. */
export interface ServerLog extends Pick<ToolkitOptions, 'onWarning' | 'onCall'> {
  info(message: string): void;
}

function jsonLog(): ServerLog {
  let waiting = '';
  const flush = (): void => {
    if (waiting) process.stderr.write(waiting);
    waiting = '';
  };
  process.on('exit', flush);
  // The lines of one turn of the event loop go out in one write.
  const write = (level: string, message: string, fields?: object): void => {
    if (waiting === '') setImmediate(flush);
    waiting += `${JSON.stringify({ time: new Date().toISOString(), level, message, replica: replicaName(), ...fields })}\n`;
  };
  return {
    info: (message) => write('info', message),
    onWarning: (message) => write('warn', message),
    onCall: ({ tool, user, session, errorCode, durationMs }: CallRecord) =>
      write('info', 'call', { tool, user, session, error: errorCode, duration_ms: Math.round(durationMs * 100) / 100 }),
  };
}

export const serverLog = (format: LogFormat): ServerLog => (format === 'json' ? jsonLog() : { info: tell });
