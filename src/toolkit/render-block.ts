import type { VisualBlock } from '../core/result.js';
import type { Format } from '../engines/visual/render.js';
import { osUser, type Toolkit } from './toolkit.js';

/**
 * A block of a result as the bytes of a file, for a chat channel or a report.
 * A map's tiles are fetched through the toolkit, and cached for `user`.
 *
 * @example
 * const { visual } = await kit.call('sales_chart');
 * const png = await renderBlock(kit, visual[0], 'png');
 */
export async function renderBlock(
  kit: Toolkit,
  block: VisualBlock,
  format: Format,
  { user = osUser() }: { user?: string } = {},
): Promise<Buffer> {
  return (await import('../engines/visual/render.js')).render(block, format, { runtime: kit.runtime, user });
}
