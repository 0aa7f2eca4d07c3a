import { Worker } from 'node:worker_threads';
import { messageOf, ToolError } from '../../core/errors.js';
import { sqlError } from './database.js';
import type { FromHelper, ToHelper } from './helper-process.js';

const WATCH_PARENT = `setInterval(() => {
  try { process.kill(${process.ppid}, 0); } catch { process.kill(process.pid, 'SIGKILL'); }
}, 1000)`;

/** For a child whose work may hold its main thread for ever, where it would not notice that its parent has gone. */
export function watchParentFromThread(): void {
  new Worker(WATCH_PARENT, { eval: true }).unref();
}

/** The child's side of a `HelperProcess`. The signal fires when the call is stopped. */
export function serveParent<Request, Reply>(answer: (request: Request, signal: AbortSignal) => Promise<Reply>): void {
  process.umask(0o077);
  // A terminal sends Ctrl-C to children too, and the parent decides what it means.
  process.on('SIGINT', () => undefined).on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

  const running = new Map<number, AbortController>();
  const send = (message: FromHelper<Reply>): void => void process.send?.(message);
  process.on('message', async (message: ToHelper<Request>) => {
    const { id } = message;
    if ('stop' in message) return running.get(id)?.abort();
    const controller = new AbortController();
    running.set(id, controller);
    try {
      send({ id, reply: await answer(message.request, controller.signal) });
    } catch (thrown) {
      const { code, message: text, hint } = thrown instanceof ToolError ? thrown : sqlError(messageOf(thrown).trim());
      send({ id, failure: { code, message: text, hint } });
    } finally {
      running.delete(id);
    }
  });
}
