import type { ServerResponse } from 'node:http';
import { withDeadline } from '../../core/deadline.js';
import { SHARED } from '../../core/store.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { sendJson } from './reply.js';

const STORE_CHECK_MS = 2000;

export const isProbe = (path: string): boolean => path === '/healthz' || path === '/readyz';

/** `/healthz` says that the process answers, and `/readyz` that it should be sent calls. They need no token and tell nothing else. */
export async function answerProbe(
  kit: Toolkit,
  path: string,
  isDraining: boolean,
  response: ServerResponse,
): Promise<void> {
  const storeStatus = (): Promise<string> =>
    withDeadline(STORE_CHECK_MS, () => kit.runtime.store.collection(SHARED, 'doctor').get('ready')).then(
      () => 'ok',
      () => 'store unavailable',
    );
  const status = path === '/healthz' ? 'ok' : isDraining ? 'draining' : await storeStatus();
  sendJson(response, status === 'ok' ? 200 : 503, { status });
}
