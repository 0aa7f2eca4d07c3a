import type { Protocol } from 'devtools-protocol';
import type { Runtime } from '../runtime.js';
import { CdpError, type CdpSession } from './cdp.js';
import { findBrowser } from './executable.js';
import { Gate } from './gate.js';
import { installation } from './hooks.js';
import { type Connection, launch } from './launch.js';
import type { BrowserSettings } from './settings.js';

type Attached = Protocol.Target.AttachedToTargetEvent;

/** Takes a new page, which is paused until it is told to run. */
export type PageTaker = (session: CdpSession, targetId: string) => void;

export const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

async function download(runtime: Runtime, settings: BrowserSettings): Promise<string> {
  const state = runtime.use(installation);
  const report = (line: string): void => {
    state.progress = line;
    runtime.warn(line);
  };
  try {
    report('No browser was found, so one is downloaded.');
    return await (await import('./install.js')).downloadBrowser(settings, runtime.home, report);
  } finally {
    state.progress = undefined;
  }
}

/** One running browser. It hands each new page to whoever opened it, and leaves all others alone. */
export class Chrome {
  /** By target id: who takes the popups of that page. */
  readonly openers = new Map<string, PageTaker>();
  readonly root: CdpSession;
  private readonly unclaimed = new Map<string, Attached>();
  private opening = 0;

  private constructor(
    readonly connection: Connection,
    /** The policy of the browser's own context, the one with the kept logins. */
    readonly gate: Gate,
    readonly settings: BrowserSettings,
  ) {
    this.root = connection.root;
    this.root.on('Target.attachedToTarget', (event) => this.route(event));
    this.root.onClose(() => void this.close());
    this.root.post('Target.setAutoAttach', { ...AUTO_ATTACH, filter: [{ type: 'page' }] });
  }

  static async start(runtime: Runtime, settings: BrowserSettings): Promise<Chrome> {
    const gate = new Gate(runtime);
    try {
      if (settings.cdp_url)
        return new Chrome(await (await import('./attach.js')).attach(settings.cdp_url, runtime), gate, settings);
      const executable = (await findBrowser(settings, runtime.home)) ?? (await download(runtime, settings));
      return new Chrome(
        await launch(executable, settings, settings.profile_dir ? await gate.listen() : ''),
        gate,
        settings,
      );
    } catch (error) {
      gate.close();
      throw error;
    }
  }

  get isAlive(): boolean {
    return !this.root.isClosed;
  }

  async newPage(
    options: Omit<Protocol.Target.CreateTargetRequest, 'url'>,
  ): Promise<{ session: CdpSession; targetId: string }> {
    this.opening++;
    try {
      // The browser attaches to the page before it says which one it made.
      const { targetId } = await this.root.send('Target.createTarget', { url: 'about:blank', ...options });
      const attached = this.unclaimed.get(targetId);
      if (!attached) throw new CdpError('The new tab closed at once.');
      this.unclaimed.delete(targetId);
      return { session: this.root.child(attached.sessionId), targetId };
    } finally {
      this.opening--;
      this.releaseStrangers();
    }
  }

  close(): Promise<void> {
    this.gate.close();
    return this.connection.close();
  }

  private route(event: Attached): void {
    const { targetId, openerId } = event.targetInfo;
    const take = this.openers.get(openerId ?? '');
    if (take) take(this.root.child(event.sessionId), targetId);
    else {
      this.unclaimed.set(targetId, event);
      this.releaseStrangers();
    }
  }

  private releaseStrangers(): void {
    if (this.opening > 0) return;
    for (const { sessionId } of this.unclaimed.values()) {
      const detach = (): void => this.root.post('Target.detachFromTarget', { sessionId });
      this.root.child(sessionId).send('Runtime.runIfWaitingForDebugger').then(detach, detach);
    }
    this.unclaimed.clear();
  }
}
