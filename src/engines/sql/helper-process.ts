// Embedded databases run in child processes: there a query blocks no other call, and a crash ends no server.
import { type ChildProcess, fork } from 'node:child_process';
import { ToolError } from '../../core/errors.js';
import type { ToolFailure } from '../../core/result.js';
import type { Cancellation } from '../../core/tool.js';
import { packagePath } from '../package.js';

export type ToHelper<Request> = { id: number; request: Request } | { id: number; stop: true };

export type FromHelper<Reply> = { id: number; reply: Reply } | { id: number; failure: ToolFailure };

/** A child that runs `NAME.worker.ts`. It keeps this process alive only while it has work. */
export class HelperProcess<Request, Reply> {
  isReusable = true;
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;
  private readonly pending = new Map<number, (answer: FromHelper<Reply>) => void>();
  private lastId = 0;

  constructor(name: string, env: Record<string, string> = {}) {
    this.child = fork(packagePath('dist', `${name}.worker.js`), {
      env: { ...process.env, ...env },
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.child.on('message', (answer: FromHelper<Reply>) => this.pending.get(answer.id)?.(answer));
    this.ended = new Promise((resolve) => {
      const end = (cause: unknown): void => {
        this.isReusable = false;
        const message = `The database's process ended (${cause}), perhaps for want of memory.`;
        const failure = { code: 'database_unavailable', message, hint: 'Check what took effect, then ask for less.' };
        for (const [id, settle] of this.pending) settle({ id, failure });
        resolve();
      };
      this.child.on('exit', (code, signal) => end(signal ?? `exit code ${code}`)).on('error', end);
    });
    this.hold(false);
  }

  request(request: Request, call?: Pick<Cancellation, 'whenStopped'>): Promise<Reply> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.hold(true);
      this.child.send({ id, request } satisfies ToHelper<Request>);
      const stopListening = call?.whenStopped(() => this.child.send({ id, stop: true } satisfies ToHelper<Request>));
      this.pending.set(id, (answer) => {
        stopListening?.();
        this.pending.delete(id);
        this.hold(this.pending.size > 0);
        if ('reply' in answer) resolve(answer.reply);
        else reject(new ToolError(answer.failure.code, answer.failure.message, answer.failure.hint));
      });
    });
  }

  async interrupt(): Promise<void> {
    this.close();
  }

  close(): void {
    this.isReusable = false;
    this.hold(true);
    this.child.kill('SIGKILL');
  }

  private hold(isHeld: boolean): void {
    const method = isHeld ? 'ref' : 'unref';
    this.child[method]();
    this.child.channel?.[method]();
  }
}
