import { ToolError } from '../../core/errors.js';
import type { Frame } from './frame.js';

/** An element of a page. `id` is its number in the frame's present document. */
export interface PageElement {
  frame: Frame;
  id: number;
}

export const staleRef = (ref: string): ToolError =>
  new ToolError('stale_ref', `${ref} is no longer on the page.`, 'Take a snapshot and use a ref from it.');

/** The refs of one session. A number is given when an element is first shown, and never again. */
export class Refs {
  private last = 0;
  private readonly elements = new Map<string, PageElement>();

  /** A ref that stands for no element, such as the button of a dialog. */
  reserve(): string {
    return `e${++this.last}`;
  }

  add(element: PageElement): string {
    const ref = this.reserve();
    this.elements.set(ref, element);
    return ref;
  }

  forget(refs: Iterable<string>): void {
    for (const ref of refs) this.elements.delete(ref);
  }

  /** Models also write `@e12`, `[ref=e12]` and `12`. */
  static normal(given: string): string {
    const number = /^\W*(?:ref\W*)?e?(\d+)\W*$/i.exec(given)?.[1];
    return number === undefined ? given : `e${number}`;
  }

  find(given: string): PageElement | undefined {
    return this.elements.get(Refs.normal(given));
  }

  /** Throws unless the ref's document is still open. */
  locate(given: string): PageElement {
    const element = this.find(given);
    if (element) return element;
    const ref = Refs.normal(given);
    if (/^e[1-9]\d*$/.test(ref) && Number(ref.slice(1)) <= this.last) throw staleRef(ref);
    throw new ToolError(
      'stale_ref',
      `There is no ref ${JSON.stringify(given.slice(0, 80))}.`,
      'Use one from a snapshot, such as e12.',
    );
  }
}
