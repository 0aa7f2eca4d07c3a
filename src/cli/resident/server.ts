import { once } from 'node:events';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import type { Answer, AskRequest } from '../../core/asking.js';
import { digest } from '../../core/digest.js';
import { codeOf } from '../../core/errors.js';
import { currentUrl, installation } from '../../engines/browser/hooks.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { EXIT, type ExitStatus } from '../output.js';
import { interruption } from '../signals.js';
import { type ToolkitFlags, withToolkit } from '../toolkit-flags.js';
import { type Address, type ClientMessage, converse, type ServerMessage } from './wire.js';

const IDLE_MS = (Number(process.env.TOOLRIG_IDLE_SECS) || 600) * 1000;
/** With no page open there is nothing to keep, beyond the time that the first client needs to connect. */
const EMPTY_MS = 3000;
const CHECK_MS = 500;

async function isAnswered(path: string): Promise<boolean> {
  const probe = connect(path);
  return once(probe, 'connect').then(
    () => Boolean(probe.destroy()),
    () => false,
  );
}

/** False if another server has the address. A socket that a killed one left behind is replaced. */
async function listen(server: Server, path: string): Promise<boolean> {
  try {
    await once(server.listen(path), 'listening');
  } catch (error) {
    if (codeOf(error) !== 'EADDRINUSE') throw error;
    if (await isAnswered(path)) return false;
    rmSync(path, { force: true });
    return listen(server, path);
  }
  if (process.platform !== 'win32') chmodSync(path, 0o600);
  return true;
}

/** One connection is one call, which ends if the client goes. */
function serveCall(kit: Toolkit, socket: Socket, secret: string): (line: string) => void {
  const gone = new AbortController();
  const questions: ((answer: Answer | undefined) => void)[] = [];
  let isTrusted = false;
  const onAsk = (ask: AskRequest): Promise<Answer | undefined> =>
    new Promise((resolve) => say({ ask, number: questions.push(resolve) - 1 }));
  const tell = (line: string | undefined): void => void (isTrusted && line && say({ tell: line }));
  const say = converse<ClientMessage, ServerMessage>(socket, (message) => {
    if ('answered' in message) return questions[message.answered]?.(message.answer);
    isTrusted = digest(message.secret) === digest(secret);
    if (!isTrusted) return void socket.destroy();
    const { tool, args, canAsk, ...caller } = message.call;
    const options = { ...caller, signal: gone.signal, onAsk: canAsk ? onAsk : undefined };
    void kit
      .call(tool, args, { ...options, onProgress: (update) => tell(update.message) })
      .then((result) => say({ result }));
  });
  socket.on('close', () => gone.abort());
  say({ isReady: true });
  return tell;
}

/** Keeps a toolkit, and so its open pages, between the `toolrig call` commands of one user. Its parent sends it what to load. */
export async function resident(): Promise<ExitStatus> {
  if (!process.send) return EXIT.usage;
  const [{ flags, address }] = (await once(process, 'message')) as [{ flags: ToolkitFlags; address: Address }];
  const clients = new Set<(line: string) => void>();
  const onWarning = (message: string): void => {
    for (const tell of clients) tell(`toolrig: ${message}`);
  };
  return withToolkit(flags, { watch: true, onWarning }, async (kit) => {
    let usedAt = Date.now();
    const server = createServer((socket) => {
      const tell = serveCall(kit, socket, address.secret);
      clients.add(tell);
      socket.on('close', () => {
        clients.delete(tell);
        usedAt = Date.now();
      });
    });
    const isListening = await listen(server, address.path);
    if (process.connected) process.disconnect();
    if (!isListening) return EXIT.success;
    const isNeeded = (): boolean => {
      const hasPage = kit.sessions.all().some((session) => currentUrl(session) !== undefined);
      const isReachable = existsSync(kit.runtime.home) && (process.platform === 'win32' || existsSync(address.path));
      const isDownloading = kit.runtime.use(installation).progress !== undefined;
      return clients.size > 0 || isDownloading || (isReachable && Date.now() - usedAt < (hasPage ? IDLE_MS : EMPTY_MS));
    };
    await new Promise((resolve) => {
      setInterval(() => isNeeded() || resolve(server.close()), CHECK_MS);
      interruption().addEventListener('abort', () => resolve(server.close()));
    });
    return EXIT.success;
  });
}
