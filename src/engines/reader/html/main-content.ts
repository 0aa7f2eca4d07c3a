import type { HtmlBlock } from './blocks.js';
import { FURNITURE, type Outline } from './outline.js';

export function mainContent(outline: Outline): HtmlBlock[] {
  return outline.blocks.filter((block) => !outline.isNamed(block, FURNITURE));
}
