import type { Protocol } from 'devtools-protocol';
import { type CdpSession, ignore } from './cdp.js';
import { Frame } from './frame.js';
import type { Tab } from './tab.js';

export const MAX_FRAMES = 30;

/** The document that each frame of a tab shows now. */
export class Frames {
  private readonly all = new Map<string, Frame>();

  constructor(private readonly tab: Tab) {
    this.replace(tab.session, tab.targetId, 'about:blank');
  }

  byId(id: string): Frame | undefined {
    return this.all.get(id);
  }

  /** Those that our script has been put into. */
  get entered(): Frame[] {
    return [...this.all.values()].filter((frame) => frame.isEntered);
  }

  /** The main frame and the visible frames within it, in page order, with their closed shadow roots known. */
  async visible(): Promise<Frame[]> {
    const within = async (frame: Frame): Promise<Frame[]> => {
      await frame.discover();
      const ids = (await frame.page('visibleFrames')).slice(0, MAX_FRAMES);
      const children = await Promise.all(
        ids.map((id) =>
          frame
            .childAt(id)
            .then((child) => child && within(child))
            .catch(ignore),
        ),
      );
      return [frame, ...children.flatMap((frames) => frames ?? [])];
    };
    return within(this.tab.main);
  }

  replace(session: CdpSession, id: string, url: string, parentId?: string): Frame {
    const earlier = this.all.get(id);
    this.remove(id);
    const frame = new Frame(this.tab, session, id, url, parentId ?? earlier?.parentId);
    this.all.set(id, frame);
    return frame;
  }

  addTree({ frame, childFrames = [] }: Protocol.Page.FrameTree): void {
    this.replace(this.tab.session, frame.id, frame.unreachableUrl ?? frame.url, frame.parentId);
    for (const child of childFrames) this.addTree(child);
  }

  follow(session: CdpSession): void {
    session.on('Page.frameAttached', ({ frameId, parentFrameId }) =>
      this.replace(session, frameId, 'about:blank', parentFrameId),
    );
    session.on('Page.frameDetached', ({ frameId, reason }) => {
      if (reason === 'remove' && frameId !== this.tab.targetId) this.remove(frameId);
    });
    session.on('Page.frameNavigated', ({ frame: { id, url, urlFragment = '', unreachableUrl, parentId } }) => {
      this.replace(session, id, unreachableUrl ?? url + urlFragment, parentId).isUnreachable =
        unreachableUrl !== undefined;
    });
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      const frame = this.all.get(frameId);
      if (frame) frame.url = url;
    });
  }

  end(): void {
    for (const frame of this.all.values()) frame.end();
  }

  private remove(id: string): void {
    this.all.get(id)?.end();
    this.all.delete(id);
    for (const frame of this.all.values()) if (frame.parentId === id) this.remove(frame.id);
  }
}
