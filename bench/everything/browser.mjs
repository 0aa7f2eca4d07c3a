// Tools that drive Chromium, whose own CPU time and memory are not counted.
import { builtIn, listing, ofKind, page, times } from './inputs.mjs';

const browsing = (scale, origin) => ({
  replies: () => ({ '/list': listing(20 * scale) }),
  args: (round) => ({ url: `${origin}/list?round=${round}` }),
  expect: 'Item 1',
});

/** The CLI would leave a background server holding the page. */
const KEEPS_A_PAGE = { without: ['CLI'] };

export const BROWSER_CASES = {
  browser: (scale, { origin }) => ({ ...builtIn('browser', 'navigate'), ...browsing(scale, origin), ...KEEPS_A_PAGE }),
  browser_tools: (scale, { origin }) => ({
    ...builtIn('browser_tools', 'browser_navigate'),
    ...browsing(scale, origin),
    ...KEEPS_A_PAGE,
  }),
  playwright_browse: (scale, { origin }) => ({ ...builtIn('playwright_browse'), ...browsing(scale, origin) }),
  browser_tool: (scale, { origin }) => ({
    ...browsing(scale, origin),
    ...ofKind('browser_tool', {
      steps: [{ type: 'goto', url: `${origin}/list` }],
      script: "[...document.querySelectorAll('h2')].map((title) => title.innerText)",
    }),
    args: {},
    last: `Item ${20 * scale}`,
  }),
  forms: (scale, { origin }) => ({
    ...builtIn('browser', 'form_fill', { profile: 'forms' }),
    ...KEEPS_A_PAGE,
    replies: () => ({
      '/form': page(
        `<form>${times(3 * scale, (id) => `<p><label>Field ${id} <input name="f${id}"></label>`).join('')}<button>Send</button></form>`,
      ),
    }),
    before: [['navigate', { url: `${origin}/form` }]],
    args: (round) => ({ values: Object.fromEntries(times(3 * scale, (id) => [`f${id}`, `Item ${round}`])) }),
    expect: `OK: ${times(3 * scale, (id) => `f${id}`).join(', ')}`,
  }),
};
