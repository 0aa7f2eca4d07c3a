import { type JsonSchema, objectSchema, type Tool } from '../../core/tool.js';
import { loadBrowser } from '../../engines/browser/access.js';
import type { Runtime } from '../../engines/runtime.js';
import { contextTool } from './notes.js';
import { DIRECTION, type Face, FLAG, handlers, inTab, LONG_WAIT_SECS, TEXT, WHOLE_NUMBER } from './page-tools.js';
import type { TabsArgs } from './tabs.js';

const ref = TEXT;
const tab = TEXT;
const observe: JsonSchema = { enum: ['delta', 'full', 'none'] };

/** Every page tool takes a tab, so that agents who share a session need not fight over the current one. */
const onPage = (properties: Record<string, JsonSchema>, required: string[] = []): JsonSchema =>
  objectSchema({ ...properties, tab }, required);

export function coreTools(runtime: Runtime, face: Face): Tool[] {
  const page = (name: Parameters<typeof inTab>[2]): ReturnType<typeof inTab> => inTab(runtime, face, name);
  return [
    {
      name: 'navigate',
      description: 'Open a URL. Returns its main text, outline and key controls with refs.',
      inputSchema: onPage({ url: TEXT, observe: { enum: ['interactive', 'full', 'none'] } }, ['url']),
      effect: 'read',
      ...page('navigate'),
    },
    {
      name: 'snapshot',
      description:
        "Show the page with refs. query finds controls and text anywhere on it; ref shows a heading's section.",
      inputSchema: onPage({
        query: TEXT,
        ref,
        mode: { enum: ['full', 'delta', 'interactive'] },
        page: WHOLE_NUMBER,
        max_chars: WHOLE_NUMBER,
      }),
      effect: 'read',
      ...page('snapshot'),
    },
    {
      name: 'click',
      description: 'Click a ref. Waits, and returns what changed.',
      inputSchema: onPage({ ref, observe }, ['ref']),
      effect: 'write',
      ...page('click'),
    },
    {
      name: 'hover',
      description: 'Hover over a ref, to open a menu or tooltip.',
      inputSchema: onPage({ ref, observe }, ['ref']),
      effect: 'read',
      ...page('hover'),
    },
    {
      name: 'scroll',
      description: 'Scroll the page, a ref into view, or with direction within a ref. amount is in pixels.',
      inputSchema: onPage({ ref, direction: DIRECTION, amount: WHOLE_NUMBER, observe }),
      effect: 'read',
      ...page('scroll'),
    },
    {
      name: 'type',
      description: "Replace a field's text, or choose a select's option. submit presses Enter.",
      inputSchema: onPage({ ref, text: TEXT, submit: FLAG, observe }, ['ref', 'text']),
      effect: 'write',
      privateArguments: ['text'],
      ...page('type'),
    },
    {
      name: 'press',
      description: 'Press a key, e.g. Enter or Control+a.',
      inputSchema: onPage({ key: TEXT, observe }, ['key']),
      effect: 'write',
      ...page('press'),
    },
    {
      name: 'wait_for',
      description: 'Wait for text to appear or go, a CSS selector to show, or ms.',
      inputSchema: onPage({ text: TEXT, text_gone: TEXT, selector: TEXT, ms: WHOLE_NUMBER, timeout_ms: WHOLE_NUMBER }),
      effect: 'read',
      timeoutSecs: LONG_WAIT_SECS,
      ...page('waitFor'),
    },
    {
      name: 'wait_for_human',
      description: 'Wait while the user passes a CAPTCHA.',
      inputSchema: onPage({ timeout_s: WHOLE_NUMBER }),
      effect: 'read',
      timeoutSecs: 600 + LONG_WAIT_SECS,
      ...page('waitForHuman'),
    },
    {
      name: 'screenshot',
      description: 'PNG of the page or a ref.',
      inputSchema: onPage({ ref, full_page: FLAG }),
      effect: 'read',
      ...page('screenshot'),
    },
    {
      name: 'look',
      description: 'Screenshot with controls boxed by ref.',
      inputSchema: onPage({ max: WHOLE_NUMBER }),
      effect: 'read',
      ...page('look'),
    },
    { name: 'back', description: 'Go back in history.', inputSchema: onPage({}), effect: 'read', ...page('back') },
    {
      name: 'tabs',
      description:
        'Manage tabs (t1, t2, ...). Popups open as tabs. Page tools take tab; the default is the current one.',
      inputSchema: objectSchema({ action: { enum: ['list', 'new', 'switch', 'close'] }, tab, url: TEXT }, ['action']),
      effect: 'read',
      resident: 'starts',
      run: async (args, call) =>
        (await handlers()).tabs(
          (await loadBrowser(runtime)).of(call.session),
          { ...face, call },
          args as unknown as TabsArgs,
        ),
    },
    contextTool(runtime.store),
    {
      name: 'diagnostics',
      description: 'Console errors and failed requests.',
      inputSchema: onPage({ all: FLAG, from_start: FLAG, limit: WHOLE_NUMBER }),
      effect: 'read',
      ...page('diagnostics'),
    },
    {
      name: 'stats',
      description: 'Calls, time and tokens so far.',
      inputSchema: objectSchema({}),
      effect: 'read',
      resident: 'joins',
      run: async (_args, call) =>
        (await handlers()).stats((await loadBrowser(runtime)).of(call.session), runtime, call),
    },
  ];
}
