import type { PageItem, Region } from '../page-types.js';
import { idOf } from './registry.js';
import { squeeze } from './visibility.js';

export const HAS_WORD = /[\p{L}\p{N}]/u;

/** Gathers the text and controls that a walk meets into lines. */
export class Lines {
  readonly items: PageItem[] = [];
  region: Region = 'body';
  /** Above zero inside a table row or a heading, which stay on one line. */
  joining = 0;
  /** Above zero inside the far rows of a long list. */
  far = 0;
  /** Whether the line has words beside the names of its controls. */
  hasOwnWords = false;
  controlCount = 0;
  text = '';
  private controls: PageItem[] = [];

  /** `block` is the element that the line's ref will stand for. */
  constructor(public block: Element) {}

  addWords(words: string): void {
    this.text += words;
    this.hasOwnWords ||= HAS_WORD.test(words);
  }

  addControl(element: Element, role: string, text: string): PageItem {
    const item = this.item('control', element, text, role);
    this.controls.push(item);
    this.controlCount++;
    return item;
  }

  addFrame(element: Element, text: string): PageItem {
    this.end();
    const item = this.item('frame', element, text, 'frame');
    this.items.push(item);
    this.controlCount++;
    return item;
  }

  break(): void {
    if (this.joining > 0) this.text += ' ';
    else this.end();
  }

  end(heading?: Element, level?: string): void {
    if (this.text === '' && this.controls.length === 0) return;
    // Empty cells at the start of a row stay, since they keep the others in their columns.
    const text = squeeze(this.text).replace(/(?: ?\|)+$/, '');
    const isShown = text !== '' && (heading !== undefined || this.hasOwnWords || this.controls.length === 0);
    if (isShown) this.items.push(this.item(heading ? 'heading' : 'text', heading ?? this.block, text, level));
    for (const control of this.controls) {
      if (isShown) control.isInline = true;
      this.items.push(control);
    }
    this.text = '';
    this.hasOwnWords = false;
    this.controls = [];
  }

  private item(kind: PageItem['kind'], element: Element, text: string, role?: string): PageItem {
    return { kind, id: idOf(element), text, region: this.region, role, isFar: this.far > 0 || undefined };
  }
}
