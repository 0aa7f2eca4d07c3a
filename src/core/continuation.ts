import { randomBytes } from 'node:crypto';
import { type Content, lengthOf, renderContent, type Segment, splitAt, toSegments } from './content.js';
import { digest } from './digest.js';
import { ToolError } from './errors.js';
import type { ToolResult } from './result.js';
import type { Session, SessionSlot } from './session.js';
import type { Collection, Store } from './store.js';
import type { Arguments } from './tool.js';

/** The argument by which any call goes on with a cut result or unfinished work, without running again. */
export const CONTINUE = '_continue';

const KEPT_MS = 60 * 60_000;
/** Leaves room within the limit for fences and the closing note. */
const NOTE_CHARS = 200;

interface Page {
  segments: Segment[];
  charsAfter: number;
}

/** A call that goes on after its caller had to be answered. */
export interface Job {
  tool: string;
  args: Arguments;
  result: Promise<ToolResult>;
  partial(): Content | undefined;
  cancel(): void;
}

const jobs: SessionSlot<Map<string, Job>> = {
  create: () => new Map(),
  dispose(running) {
    for (const job of running.values()) job.cancel();
  },
};

const newHandle = (): string => randomBytes(5).toString('hex');

const howToGoOn = (handle: string): string =>
  `repeat the call with "${CONTINUE}": "${handle}" added, which keeps it from running again`;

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

export class Continuations {
  constructor(private readonly store: Store) {}

  /** Returns the first page of long text and stores the others, so that any process can serve them. */
  async cut(segments: Segment[], maxChars: number, session: Session): Promise<string> {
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
    return renderPage(first, `${handle}.1`);
  }

  /** The job's result if it comes within `waitMs`, else what it has so far and a handle. */
  async await(job: Job, waitMs: number, session: Session, maxChars: number, handle = newHandle()): Promise<ToolResult> {
    let timer: NodeJS.Timeout | undefined;
    const tooLate = new Promise<undefined>((resolve) => {
      if (Number.isFinite(waitMs)) timer = setTimeout(resolve, waitMs, undefined);
    });
    const result = await Promise.race([job.result, tooLate]);
    clearTimeout(timer);
    if (result) return result;

    session.use(jobs).set(handle, job);
    const error = {
      code: 'still_running',
      message: 'Still running.',
      hint: `To wait for the result, ${howToGoOn(handle)}.`,
    };
    const [soFar, rest] = splitAt(toSegments(job.partial(), session.secrets.redact), maxChars - NOTE_CHARS);
    const more = rest.length > 0 ? `[${lengthOf(rest)} more characters so far.]` : '';
    const content = renderContent(toSegments([`${error.message} ${error.hint}`, ...soFar, more]));
    return { success: false, content, error, metadata: { handle } };
  }

  /** The handle of uncollected work that this very call began. A client that drops unknown arguments repeats the call bare. */
  handleOf(session: Session, tool: string, args: Arguments): string | undefined {
    for (const [handle, job] of session.use(jobs))
      if (job.tool === tool && digest(job.args) === digest(args)) return handle;
    return undefined;
  }

  async resume(handle: string, session: Session, waitMs: number, maxChars: number): Promise<ToolResult> {
    const job = session.use(jobs).get(handle);
    if (job) {
      session.use(jobs).delete(handle);
      return this.await(job, waitMs, session, maxChars, handle);
    }
    const page = await this.pagesOf(session).get(handle);
    if (!page) {
      const message = 'Nothing is kept under that handle: it has expired, or belongs to another session or server.';
      throw new ToolError('not_found', message, `Call again without ${CONTINUE}, if the tool is safe to run twice.`);
    }
    const [start, number] = handle.split('.');
    return { success: true, content: renderPage(page, `${start}.${Number(number) + 1}`) };
  }

  private pagesOf(session: Session): Collection<Page> {
    return this.store.collection(session, 'pages');
  }
}
