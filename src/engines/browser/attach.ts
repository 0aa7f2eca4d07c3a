import { once } from 'node:events';
import { WebSocket } from 'undici';
import { withDeadline } from '../../core/deadline.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { net } from '../net/net.js';
import type { Runtime } from '../runtime.js';
import { CdpSession } from './cdp.js';
import type { Connection } from './launch.js';

const CONNECT_MS = 15_000;

async function socketUrlOf(url: URL, runtime: Runtime): Promise<URL> {
  if (url.protocol.startsWith('ws')) return url;
  const about = new URL(`${url.pathname.replace(/\/$/, '')}/json/version${url.search}`, url);
  const { body } = await withDeadline(CONNECT_MS, (call) =>
    runtime.use(net).request({ url: about, trustedOrigin: url.origin }, call),
  );
  // A browser in a container names the address that it has inside.
  const { pathname, search } = new URL(JSON.parse(body.toString()).webSocketDebuggerUrl);
  return new URL(`${url.protocol.replace('http', 'ws')}//${url.host}${pathname}${search || url.search}`);
}

/** Connects to a browser that someone else started. Closing leaves it running. */
export async function attach(cdpUrl: string, runtime: Runtime): Promise<Connection> {
  const url = new URL(cdpUrl);
  for (const secret of [url.password, ...url.searchParams.values()])
    if (secret.length >= 12) runtime.secrets.add(secret);
  try {
    const socket = new WebSocket(await socketUrlOf(url, runtime));
    await withDeadline(CONNECT_MS, () => Promise.race([once(socket, 'open'), once(socket, 'close')]));
    if (socket.readyState !== WebSocket.OPEN) throw new Error('It refused the connection.');
    const root = CdpSession.over({
      send: (message) => socket.send(message),
      listen(onMessage, onClose) {
        socket.addEventListener('message', ({ data }) => onMessage(String(data)));
        socket.addEventListener('close', onClose);
      },
    });
    return { root, close: async () => socket.close() };
  } catch (error) {
    const hint = 'Start it with --remote-debugging-port=PORT and a --user-data-dir of its own, and check --cdp-url.';
    throw new ToolError('browser_failed', `No browser answers at ${url.host}: ${messageOf(error)}`, hint);
  }
}
