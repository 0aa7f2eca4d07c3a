// Tools that drive Chromium, whose own CPU time and memory are not counted. The CLI calls its background server.
import { builtIn, listing, ofKind, page, times } from './inputs.mjs';

const CONTROLS = `<div><button id="add" onclick="out.textContent = 'Added ' + Math.random()">Add</button>
<button onmouseover="out.textContent = 'Over ' + Math.random()">Hint</button>
<label>Note <input id="note"></label><a id="next" href="/done">Next</a></div><p id="out">Nothing yet</p>`;

/** A listing under a few controls, which logs an error for each ten of its items. */
function shop(scale) {
  const { type, body } = listing(20 * scale);
  const errors = times(2 * scale, (id) => `console.error('Fault ${id}');`).join('');
  return {
    '/list': { type, body: body.replace('<h1>', `${CONTROLS}<script>${errors}</script><h1>`) },
    '/done': page('<p>Thank you'),
  };
}

const opening = (origin) => ({ args: (mark) => ({ url: `${origin}/list?round=${mark}` }), expect: 'Item 1' });

/** Arguments with the ref that the earlier call showed for a label. */
const on =
  (label, more = () => ({})) =>
  (mark, seen) => ({ ref: new RegExp(`(e\\d+) \\w+ "${label}"`).exec(seen)[1], ...more(mark) });

export const BROWSER_CASES = {
  browser(scale, { origin }) {
    const open = ['navigate', { url: `${origin}/list` }];
    const [last, before] = [`item${20 * scale}x`, [open]];
    return {
      ...builtIn('browser', 'navigate', { profile: 'all' }),
      replies: () => shop(scale),
      calls: {
        navigate: opening(origin),
        snapshot: { args: { query: last }, expect: last },
        extract: { args: { kind: 'lists', where: last }, expect: last },
        links: { args: { href_contains: `/p/${20 * scale}` }, expect: `/p/${20 * scale})` },
        click: { before, args: on('Add'), expect: 'Added 0' },
        hover: {
          beforeEach: [open, ['hover', on('Add')], ['snapshot', { mode: 'interactive' }]],
          args: on('Hint'),
          expect: 'Over 0',
        },
        type: { before, args: on('Note', (mark) => ({ text: mark })), expect: (mark) => `= "${mark}"` },
        press: { args: { key: '7' }, expect: '7"' },
        scroll: { beforeEach: [['scroll', { direction: 'top' }]], args: { direction: 'bottom' }, expect: 'the end' },
        wait_for: { args: { text: last }, expect: 'appeared' },
        'wait_for_human: with no window': { refuses: true, expect: '--headed' },
        screenshot: { expect: '1280x800' },
        look: { expect: 'link "View"' },
        diagnostics: { args: { from_start: true }, expect: 'console error: Fault' },
        back: { beforeEach: [['navigate', { url: `${origin}/done` }]], expect: 'Item 1' },
        tabs: { args: { action: 'list' }, expect: `${origin}/list` },
        context: {
          before: [
            ['context', { action: 'set', key: 'seen', value: `${'a note '.repeat(Math.min(20 * scale, 500))}end` }],
          ],
          args: { action: 'get', key: 'seen' },
          expect: 'note end',
        },
        stats: { expect: '1 tab' },
      },
    };
  },
  browser_tools(scale, { origin }) {
    const open = ['browser_navigate', { url: `${origin}/list` }];
    const last = `item${20 * scale}x`;
    return {
      ...builtIn('browser_tools', 'browser_navigate', { approval: 'never' }),
      replies: () => shop(scale),
      calls: {
        browser_navigate: opening(origin),
        browser_snapshot: { args: { query: last }, expect: last },
        browser_screenshot: { expect: '1280x800' },
        browser_get_text: { expect: 'item20x' },
        browser_get_html: { expect: 'item20x' },
        browser_click: { args: { selector: '#add' }, expect: 'Added 0' },
        browser_type: { args: (mark) => ({ selector: '#note', text: mark }), expect: (mark) => `= "${mark}"` },
        browser_scroll: {
          beforeEach: [['browser_scroll', { direction: 'top' }]],
          args: { direction: 'bottom' },
          expect: 'the end',
        },
        browser_evaluate: {
          args: { script: "document.querySelectorAll('.card').length + ' cards'" },
          expect: `${20 * scale} cards`,
        },
        browser_wait_for_selector: { args: { selector: '.card:last-child' }, expect: 'visible' },
        browser_wait_for_navigation: {
          beforeEach: [open, ['browser_click', { selector: '#next' }]],
          expect: 'Thank you',
        },
        browser_notify: { args: { message: 'It is done. '.repeat(scale) }, expect: 'It is done.' },
      },
    };
  },
  playwright_browse: (scale, { origin }) => ({
    ...builtIn('playwright_browse'),
    replies: () => shop(scale),
    ...opening(origin),
  }),
  browser_tool: (scale, { origin }) => ({
    ...ofKind('browser_tool', {
      steps: [{ type: 'goto', url: `${origin}/list` }],
      script: "[...document.querySelectorAll('h2')].map((title) => title.innerText)",
    }),
    replies: () => shop(scale),
    expect: `Item ${20 * scale}`,
  }),
  forms(scale, { origin }) {
    const names = times(3 * scale, (id) => `f${id}`);
    const fields = names.map((name) => `<p><label>Field ${name} <input name="${name}"></label>`).join('');
    const open = ['navigate', { url: `${origin}/form` }];
    const values = (mark) => ({ values: Object.fromEntries(names.map((name) => [name, `Item ${mark}`])) });
    return {
      ...builtIn('browser', 'form_fill', { profile: 'forms' }),
      replies: () => ({
        '/form': page(`<form action="/done">${fields}<button>Send</button></form>`),
        '/done': page('<p>Thank you'),
      }),
      calls: {
        form_inspect: { before: [open], expect: `"Field ${names.at(-1)}"` },
        fill_field: { before: [open], args: on('Field f1', (mark) => ({ value: mark })), expect: 'OK: e' },
        form_fill: {
          args: values,
          expect: names.length > 15 ? `OK: all ${names.length} fields` : `OK: ${names.join(', ')}`,
        },
        form_submit: { beforeEach: [open, ['form_fill', values]], expect: 'Thank you' },
      },
    };
  },
};
