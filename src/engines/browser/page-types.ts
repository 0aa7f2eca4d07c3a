// What Node and the page script say to each other. An `id` names an element within one document.

/** Where on the page an item is. `chrome` is navigation, a site header or a side bar. */
export type Region = 'body' | 'main' | 'chrome' | 'footer' | 'dialog';

/** One line of a page. */
export interface PageItem {
  kind: 'text' | 'heading' | 'control' | 'frame';
  id: number;
  /** The text, or the name of a control or frame. */
  text: string;
  region: Region;
  /** An ARIA role, `clickable`, `scrollable`, or `h1` to `h6`. */
  role?: string;
  value?: string;
  /** Words such as `checked` or `disabled`. */
  state?: string;
  options?: string[];
  href?: string;
  /** The control is part of the text or heading before it. */
  isInline?: boolean;
  /** It lies far down a long list, where a brief scan does not look. */
  isFar?: boolean;
  /** A brief scan passed over rows after it. */
  precedesGap?: boolean;
}

export interface PageScan {
  title: string;
  items: PageItem[];
  /** How many pieces of text a person cannot see. */
  hidden: number;
  /** How many far rows a brief scan passed over. */
  unreadRows: number;
  /** The page is larger than a scan may be. */
  isCut: boolean;
}

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Obstacle {
  problem: 'gone' | 'hidden' | 'disabled' | 'readonly' | 'covered' | 'not-editable';
  /** What lies on top, with the ids of its buttons. */
  cover?: { description: string; controls: Pick<PageItem, 'id' | 'role' | 'text'>[] };
}

export type Aim = Obstacle | (Point & { hasScrolled: boolean; options?: string[] });

export interface Field {
  /** `keys` takes key presses; `direct` has a value but no caret, as a date or a slider. */
  entry: 'keys' | 'direct' | 'select' | 'file';
  isSecret: boolean;
  /** An input's type, `textarea` or `richtext`. */
  type: string;
  value: string;
}

export interface ScrollPosition {
  at: number;
  max: number;
  hasMoved: boolean;
  /** The id of the area that scrolled, unless it is the page. */
  area?: number;
}

export interface Mark extends Box {
  id: number;
  purpose: 'submits the form' | 'type here' | 'link' | 'error' | 'click';
}

/** What happened during an action that the page no longer shows as text. */
export interface Watched {
  /** Alerts and toasts that were shown and taken away again. */
  passingMessages: string[];
  /** Any other text that was. */
  passingTexts: string[];
  /** Why the browser would not send a form. */
  objections: string[];
  /** What was clicked has other classes now. */
  isRestyled: boolean;
}

export interface BrowserPageApi {
  /** The whole document, or one element's content. */
  scan(scope: { id?: number; isBrief?: boolean }): PageScan;
  /** Takes the phrase in lower case. */
  hiddenMatches(phrase: string): number[];
  focused(): number;
  visibleFrames(): number[];
  /** Elements that may hold a closed shadow root, which only the debugger can see. */
  possibleHosts(isBrief: boolean): unknown[];
  /** Takes closed shadow roots, and elements that listen for clicks. */
  adopt(...nodes: unknown[]): boolean;
  element(id: number): unknown;
  identify(element: unknown): number;
  document(): unknown;
  /** The first visible match, else the first match. Null without one, and false for a selector that is not valid. */
  select(selector: string): { id: number; isVisible: boolean } | null | false;
  aim(id: number, purpose: 'click' | 'hover'): Promise<Aim>;
  /** Turns a point inside a frame into one of this document. */
  throughFrame(id: number, point: Point, mustReach: boolean): Obstacle | Point;
  /** Until `endGuard`, swallows a click that lands anywhere but on this element. */
  guardClick(id: number): void;
  endGuard(): 'hit' | 'missed' | 'unseen';
  /** Focuses a field and selects its content. */
  enterField(id: number): Obstacle | Field;
  fieldValue(id: number): string | null;
  /** False, with nothing changed, if the field does not take the value. */
  setValue(id: number, value: string): boolean;
  choose(id: number, wanted: string): { chosen: string } | { options: string[] };
  isChecked(id: number): boolean;
  scroll(id: number | null, direction: string | null, amount: number | null): Obstacle | ScrollPosition;
  scrollPosition(area: number | null): Pick<ScrollPosition, 'at' | 'max'>;
  /** The element's box in the viewport, once scrolled into it. */
  box(id: number): Obstacle | Box;
  /** The controls that can be clicked in the viewport now, and how many are covered. */
  marks(ids: number[]): { marks: Mark[]; covered: number };
  drawMarks(marks: (Mark & { label: string })[]): void;
  beginWatch(): void;
  /** Waits a frame, and says what the page is still busy with. */
  busyWith(isLoading: boolean): Promise<{ work: 'timers' | 'changes' | null; isDownloading: boolean }>;
  endWatch(): Watched;
  nextFrame(): Promise<void>;
  /** The document as HTML: shadow roots flattened, hidden parts and scripts left out. */
  visibleHtml(id?: number): string;
  contentType(): string;
}

/** Events by which the isolated world talks to the timer watch in the page's own world. */
export const TIMER_EVENTS = { begin: 'toolrig:begin', end: 'toolrig:end', ask: 'toolrig:ask' } as const;
