import type { Cancellation } from '../../core/tool.js';
import { net } from '../net/net.js';
import { textOf } from '../net/response.js';
import type { Runtime } from '../runtime.js';
import type { Block } from './block.js';
import type { Unstyled } from './document.js';
import { outlineOf } from './html/page.js';

const MAX_SHEETS = 12;
const MAX_SHEET_BYTES = 4 * 1024 * 1024;
const SHEET_MS = 5000;

/** The blocks that stay visible under the page's linked style sheets. A sheet that does not load hides nothing, as in a browser. */
export async function styledBlocks(
  runtime: Runtime,
  { html, sheets }: Unstyled,
  call: Cancellation,
): Promise<readonly Block[]> {
  const load = async (address: string): Promise<string> => {
    const request = { url: new URL(address), maxBytes: MAX_SHEET_BYTES, timeoutMs: SHEET_MS };
    const response = await runtime
      .use(net)
      .request(request, call)
      .catch(() => undefined);
    return response?.status === 200 ? textOf(response) : '';
  };
  const linkedStyles = await Promise.all(sheets.slice(0, MAX_SHEETS).map(load));
  call.signal.throwIfAborted();
  return outlineOf(html, { linkedStyles }).blocks;
}
