import { lengthOf, renderContent, type Segment, splitAt } from './content.js';
import { ANEW, CONTINUE, howToGoOn, NOTE_CHARS, newHandle } from './continuation.js';
import { digest } from './digest.js';
import { ToolError } from './errors.js';
import type { ToolResult } from './result.js';
import type { Session, SessionSlot } from './session.js';
import type { Store } from './store.js';
import type { Arguments } from './tool.js';

const KEPT_MS = 60 * 60_000;
/** A model reads on at once. The same call much later is meant. */
const READ_ON_WITHIN_MS = 2 * 60_000;
const MAX_BOOKMARKS = 200;

interface Page {
  segments: Segment[];
  charsAfter: number;
}

/** A write whose repeat may be an attempt to read on, from which the client has dropped `_continue`. */
export interface RepeatableCall {
  tool: string;
  args: Arguments;
}

/** How far a cut result has been read. */
interface Bookmark {
  nextHandle: string;
  expiresAt: number;
}

const bookmarks: SessionSlot<Map<string, Bookmark>> = { create: () => new Map() };

const NOT_REPEATED = {
  code: 'not_repeated',
  message: "Not run again: this is the next page of the same call's earlier result.",
  hint: `For a new run, add "${CONTINUE}": "${ANEW}", or repeat the call after the last page.`,
};

function following(handle: string): string {
  const [start, number] = handle.split('.');
  return `${start}.${Number(number) + 1}`;
}

function renderPage({ segments, charsAfter }: Page, nextHandle: string): string {
  if (charsAfter === 0) return renderContent(segments);
  return renderContent([...segments, `[${charsAfter} more characters. To read on, ${howToGoOn(nextHandle)}.]`]);
}

function paginate(segments: Segment[], pageChars: number): Page[] {
  const pages: Page[] = [];
  for (let rest = segments; rest.length > 0; ) {
    const [page, after] = splitAt(rest, pageChars);
    pages.push({ segments: page, charsAfter: lengthOf(after) });
    rest = after;
  }
  return pages;
}

function bookmarkOf(session: Session, key: string): Bookmark | undefined {
  const bookmark = session.use(bookmarks).get(key);
  return bookmark && bookmark.expiresAt > Date.now() ? bookmark : undefined;
}

function placeBookmark(session: Session, key: string, nextHandle: string): void {
  const placed = session.use(bookmarks);
  placed.delete(key);
  placed.set(key, { nextHandle, expiresAt: Date.now() + READ_ON_WITHIN_MS });
  if (placed.size > MAX_BOOKMARKS) placed.delete(placed.keys().next().value as string);
}

/** The pages of long results. They are stored, so that any process can serve them. */
export class Pages {
  constructor(private readonly store: Store) {}

  /** Returns the first page of long text and stores the others. */
  async cut(segments: Segment[], maxChars: number, session: Session, write?: RepeatableCall): Promise<string> {
    const handle = newHandle();
    const [first, ...others] = paginate(segments, Math.max(maxChars - NOTE_CHARS, maxChars >> 1)) as [Page, ...Page[]];
    try {
      await this.store.transaction(handle, async (collections) => {
        const pages = collections.collection<Page>(session, 'pages');
        for (const [index, page] of others.entries())
          await pages.set(`${handle}.${index + 1}`, page, { ttlMs: KEPT_MS });
      });
    } catch {
      // The tool has already run: a store that is down must not turn its result into a failure.
      return renderContent([
        ...first.segments,
        `[${first.charsAfter} more characters could not be kept. Ask for less at once.]`,
      ]);
    }
    if (write) placeBookmark(session, digest(write.tool, write.args), `${handle}.1`);
    return renderPage(first, `${handle}.1`);
  }

  async read(handle: string, session: Session): Promise<ToolResult> {
    return { success: true, content: renderPage(await this.pageAt(handle, session), following(handle)) };
  }

  /** What answers a write in place of a second run, while pages of its first result are unread. */
  insteadOfRepeat(session: Session, tool: string, args: Arguments): Promise<ToolResult> | undefined {
    if (session.use(bookmarks).size === 0) return undefined;
    const key = digest(tool, args);
    const bookmark = bookmarkOf(session, key);
    if (!bookmark) return undefined;
    return this.turn(session, key, bookmark).then((page) => ({
      success: false,
      content: `[${NOT_REPEATED.message} ${NOT_REPEATED.hint}]\n${page}`,
      error: NOT_REPEATED,
    }));
  }

  private async turn(session: Session, key: string, bookmark: Bookmark): Promise<string> {
    const page = await this.pageAt(bookmark.nextHandle, session);
    const nextHandle = following(bookmark.nextHandle);
    if (page.charsAfter === 0) session.use(bookmarks).delete(key);
    else placeBookmark(session, key, nextHandle);
    return renderPage(page, nextHandle);
  }

  private async pageAt(handle: string, session: Session): Promise<Page> {
    const page = await this.store.collection<Page>(session, 'pages').get(handle);
    if (page) return page;
    const message = 'Nothing is kept under that handle: it has expired, or belongs to another session or server.';
    throw new ToolError('not_found', message, `Call again without ${CONTINUE}, if the tool is safe to run twice.`);
  }
}
