import { ToolError } from '../../core/errors.js';
import { defineTool } from '../../core/tool.js';
import { loadBrowser } from '../../engines/browser/access.js';
import type { RenderedPage } from '../../engines/browser/browser.js';
import type { Runtime } from '../../engines/runtime.js';
import { NOT_RENDERED, type Render } from '../../engines/scrape/crawl.js';
import { type ToolkitFlags, withToolkit } from '../toolkit-flags.js';

/** Loads the toolkit for a crawl. The browser works only within a call, so pages are rendered by a tool that nobody else sees. */
export function withRenderer<T>(
  flags: ToolkitFlags,
  work: (runtime: Runtime, render: Render) => Promise<T>,
): Promise<T> {
  let runtime: Runtime;
  const tool = defineTool<{ url: string; trustedOrigin?: string }>({
    name: 'scrape_render',
    description: 'Loads a page with its scripts, and with no login.',
    inputSchema: { type: 'object', additionalProperties: true },
    effect: 'read',
    async run({ url, trustedOrigin }, context) {
      const data = await (await loadBrowser(runtime)).render(new URL(url), context, { trustedOrigin });
      return { content: 'Rendered.', data };
    },
  });
  return withToolkit(flags, { tools: [tool] }, (kit) => {
    runtime = kit.runtime;
    return work(runtime, async ({ href }, trustedOrigin, signal) => {
      const { data, error } = await kit.call(tool.name, { url: href, trustedOrigin }, { signal });
      if (error) throw new ToolError(NOT_RENDERED, `Its scripts could not be run: ${error.message}`, error.hint);
      return data as RenderedPage;
    });
  });
}
