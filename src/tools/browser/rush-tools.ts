import * as z from 'zod';
import { type Effect, type JsonSchema, objectSchema, type Tool } from '../../core/tool.js';
import { defineKind } from '../kind.js';
import { DIRECTION, FLAG, handlers, inTab, LONG_WAIT_SECS, TEXT, WHOLE_NUMBER } from './page-tools.js';

const ELEMENT = {
  ref: { ...TEXT, description: 'From a snapshot, such as e12' },
  selector: { ...TEXT, description: 'CSS, in place of ref' },
};

export const browserTools = defineKind({
  summary: 'The browser as twelve tools named `browser_*`, which take CSS selectors as well as refs.',
  config: z.strictObject({}),
  create(_config, { runtime }) {
    const tool = (
      name: string,
      handler: Parameters<typeof inTab>[2],
      effect: Effect,
      description: string,
      properties: Record<string, JsonSchema>,
      required?: string[],
    ): Tool => ({
      name: `browser_${name}`,
      description,
      inputSchema: objectSchema({ ...properties, tab: TEXT }, required),
      effect,
      ...(name.startsWith('wait') && { timeoutSecs: LONG_WAIT_SECS }),
      ...(name === 'type' && { privateArguments: ['text'] }),
      ...inTab(runtime, { snapshot: 'browser_snapshot' }, handler),
    });
    return [
      tool(
        'navigate',
        'navigate',
        'read',
        'Open a URL. Returns its main text, outline and key controls with refs.',
        { url: TEXT },
        ['url'],
      ),
      tool('screenshot', 'screenshot', 'read', 'A PNG of the page or one element.', { ...ELEMENT, full_page: FLAG }),
      tool(
        'snapshot',
        'snapshot',
        'read',
        'Show the page with refs. query finds controls and text; ref shows a section; tab, here as in the other tools, picks a popup.',
        { query: TEXT, ref: TEXT, page: WHOLE_NUMBER },
      ),
      tool('get_text', 'getText', 'read', 'The visible text of the page or one element.', ELEMENT),
      tool('get_html', 'getHtml', 'read', 'The visible HTML of the page or one element.', ELEMENT),
      tool('click', 'click', 'write', 'Click an element. Waits, and returns what changed.', ELEMENT),
      tool(
        'type',
        'type',
        'write',
        "Replace a field's text, or choose a select's option. submit presses Enter.",
        { ...ELEMENT, text: TEXT, submit: FLAG },
        ['text'],
      ),
      tool('scroll', 'scroll', 'read', 'Scroll the page, or to or within an element. amount is in pixels.', {
        ...ELEMENT,
        direction: DIRECTION,
        amount: WHOLE_NUMBER,
      }),
      tool('evaluate', 'evaluate', 'write', 'Run JavaScript in the page and return its value.', { script: TEXT }, [
        'script',
      ]),
      tool(
        'wait_for_selector',
        'waitFor',
        'read',
        'Wait until a CSS selector is visible.',
        { selector: TEXT, timeout_ms: WHOLE_NUMBER },
        ['selector'],
      ),
      tool('wait_for_navigation', 'waitForNavigation', 'read', 'Wait until a new page has loaded.', {
        timeout_ms: WHOLE_NUMBER,
      }),
      {
        name: 'browser_notify',
        description: 'Show the user a message.',
        inputSchema: objectSchema({ message: TEXT, title: TEXT }, ['message']),
        effect: 'read',
        openWorld: false,
        run: async (args, call) => (await handlers()).notify(runtime, call, args as { message: string }),
      },
    ];
  },
});
