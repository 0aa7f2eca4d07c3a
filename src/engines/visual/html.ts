import { readFile } from 'node:fs/promises';
import { lazy } from '../../core/lazy.js';
import type { VisualBlock } from '../../core/result.js';
import { escapeMarkup } from '../markup.js';
import { packagePath } from '../package.js';

const asset = (name: string): Promise<string> => readFile(packagePath('dist/assets', name), 'utf8');

const assets = lazy(() => Promise.all([asset('blocks.css'), asset('blocks.js')]));

/** A page that needs no other file. Without blocks it is the MCP App, which gets them from its host. */
export async function blocksPage(blocks?: readonly VisualBlock[]): Promise<string> {
  const [style, script] = await assets();
  const title = blocks?.find((block) => typeof block.title === 'string')?.title ?? 'Toolrig';
  // Inside a script element, only a "<" can begin its end.
  const data = blocks && JSON.stringify(blocks).replaceAll('<', '\\u003c');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeMarkup(String(title))}</title>
<style>${style}</style>
<body class="${blocks ? 'standalone' : 'embedded'}"><main id="root"></main>
${data ? `<script type="application/json" id="blocks">${data}</script>` : ''}
<script>${script}</script>
</html>
`;
}
