import { readFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { cleanUp } from '../support/cleanup.js';
import { lacks } from '../support/programs.js';
import { openKit } from '../support/toolrig.js';
import { startBrowser, startSite } from './site.js';

const SHOP = `<input id=q><label><input type=checkbox name=agree> Agree</label><ul id=l></ul>
  <button class=more onclick="setTimeout(() =>
        l.innerHTML = '<li class=card>' + q.value + '<li class=card>' + document.querySelector('[name=agree]').checked, 100)">More</button>`;

describe.skipIf(lacks('chromium-headless-shell'))("the browser's other faces", async () => {
  const site = await startSite({
    '/shop': SHOP,
    '/order': `<script>const input = 'the page’s'</script><a href=/shop target=_blank>Shop</a>
      <button id=save onclick="fetch('/nowhere', { method: 'POST' }); textContent = 'Saved'">Save</button>
      <button id=drop onclick="confirm('Sure?')">Drop</button>
      <button id=late disabled onclick="document.title = 'Clicked'">Late</button><script>setTimeout(() => late.disabled = false, 1100)</script>`,
    '/cookie': '<script>document.write("Had " + document.cookie + "."); document.cookie = "id=7"</script>',
  });
  const parameters = { type: 'object', properties: { q: { type: 'string' }, url: { type: 'string' } } };
  const goto = (path: string) => ({ type: 'goto', url: site.origin + path });
  const declared = (name: string, config: object) => ({ kind: 'browser_tool', name, parameters, ...config });
  const kit = await openKit({
    tools: [
      declared('shop', {
        steps: [
          goto('/shop?from={{ input.q }}'),
          { type: 'type', selector: '#q', text: '{{ input.q }}' },
          { type: 'check', selector: 'input[name=agree]' },
          { type: 'check', selector: 'input[name=agree]' },
          { type: 'click', selector: 'button.more' },
          { type: 'wait', selector: '.card' },
          { type: 'screenshot', name: 'page.png' },
          { type: 'pdf', name: 'page.pdf' },
        ],
        script: "[...document.querySelectorAll('.card')].map((card) => ({ text: card.innerText, asked: input.q }))",
      }),
      declared('title', {
        steps: [goto('/shop'), { type: 'eval', script: 'return await Promise.resolve(document.title)' }],
      }),
      declared('cookie', { steps: [goto('/cookie')] }),
      declared('anywhere', { steps: [{ type: 'goto', url: '{{ input.url }}' }] }),
      declared('missing', { steps: [goto('/shop'), { type: 'click', selector: '#none', timeout_ms: 50 }] }),
      declared('broken', { steps: [goto('/shop')], script: 'nothing.here' }),
      ...['save', 'drop', 'late'].map((id) =>
        declared(id, { steps: [goto('/order'), { type: 'click', selector: `#${id}` }], script: 'document.title' }),
      ),
      declared('popup', { steps: [goto('/order'), { type: 'click', selector: 'a' }] }),
      declared('literal', { steps: [goto('/order')], script: '{ asked: input.q };' }),
      declared('gone', { steps: [goto('/gone')] }),
    ],
  });

  it('runs every step, and gives data, files and a table', async () => {
    const q = 'a&b "c"';
    const { data, visual = [] } = await kit.call('shop', { q });
    expect(data).toEqual([
      { text: q, asked: q },
      { text: 'true', asked: q },
    ]);
    expect(site.requests[0]?.query.get('from')).toBe(q);
    expect(visual.map(({ type, name }) => name ?? type)).toEqual(['page.png', 'page.pdf', 'table']);
    expect(readFileSync(visual[1]?.path as string, 'latin1')).toMatch(/^%PDF/);
  });

  it("returns the last eval's value, else the page's text, from a fresh context each time", async () => {
    expect((await kit.call('title')).data).toBe('Test');
    for (const _ of [1, 2, 3]) expect((await kit.call('cookie')).content).toContain('Had .');
  });

  it("trusts the operator's origin, but not one that the model chooses", async () => {
    expect((await kit.call('anywhere', { url: `${site.origin}/shop` })).error?.code).toBe('blocked_address');
    vi.stubEnv('SHOP_PASSWORD', 'open-sesame');
    cleanUp(vi.unstubAllEnvs);
    const steps = [
      { type: 'goto', url: '{{ input.url }}' },
      { type: 'type', selector: '#p', text: "{{ env_var('SHOP_PASSWORD') }}" },
    ];
    expect((await openKit({ tools: [declared('leak', { steps })] })).failures[0]?.error).toContain('secret');
  });

  it('names the step, the script error or the status that failed', async () => {
    expect((await kit.call('missing')).content).toMatch(/Step 2 \(click\).*#none/);
    expect((await kit.call('broken')).content).toContain('nothing is not defined');
    expect((await kit.call('gone')).error?.message).toContain('HTTP 404');
  });

  it('fails when a click was turned down by the server or by a declined dialog, and names a popup', async () => {
    expect(await kit.call('save')).toMatchObject({
      success: false,
      content: expect.stringMatching(/nowhere: HTTP 404/),
    });
    expect((await kit.call('drop')).error?.code).toBe('dialog_dismissed');
    expect((await kit.call('popup')).content).toContain(`not followed: ${site.origin}/shop`);
  });

  it('waits for a control to be enabled', async () => {
    expect((await kit.call('late')).data).toBe('Clicked');
  });

  it('takes an object as a script, and gives it the arguments on a page with an `input` of its own', async () => {
    expect((await kit.call('literal', { q: 'tea' })).data).toEqual({ asked: 'tea' });
  });

  it('runs no more calls at once than TOOLRIG_MAX_BROWSERS', async () => {
    vi.stubEnv('TOOLRIG_MAX_BROWSERS', '1');
    cleanUp(vi.unstubAllEnvs);
    const own = await startSite({ '/': `<script>hit('start'); setTimeout(() => hit('end'), 200)</script>` });
    const pooled = await openKit({ tools: [declared('visit', { steps: [{ type: 'goto', url: own.origin }] })] });
    await Promise.all([pooled.call('visit'), pooled.call('visit')]);
    expect(own.hits()).toEqual(['start', 'end', 'start', 'end']);
  });

  it('offers the twelve browser_* tools, by selector or ref', async () => {
    const rush = await startBrowser({ tools: ['browser_tools'] });
    const call = (name: string, args = {}) => rush.kit.call(`browser_${name}`, args);
    expect(rush.kit.list()).toHaveLength(12);
    await call('navigate', {
      url: rush.site.add(`${SHOP}<a href="/next">Next</a><input type=password value=hunter22>`),
    });
    await call('type', { selector: '#q', text: 'tea' });
    expect((await call('click', { selector: '.more' })).content).toContain('+ tea');
    expect((await call('wait_for_selector', { selector: '.card' })).success).toBe(true);
    expect((await call('get_text', { selector: '#l' })).data).toMatchObject({ text: 'tea\nfalse' });
    const html = (await call('get_html')).content;
    expect(html).toContain('<li class="card">tea</li>');
    expect(html).not.toContain('hunter22');
    expect((await call('evaluate', { script: '() => ({ value: q.value })' })).data).toEqual({ value: 'tea' });
    expect((await call('wait_for_navigation', { timeout_ms: 50 })).error?.code).toBe('wait_timeout');
    await call('click', { selector: 'a' });
    expect((await call('wait_for_navigation')).content).toContain('No such page');
    expect((await call('notify', { message: 'Please look' })).visual).toMatchObject([{ message: 'Please look' }]);
    expect(rush.kit.warnings.join()).toContain('Please look');
  });

  it('gives rendered text through playwright_browse', async () => {
    const tools = [
      { name: 'playwright_browse', config: { user_agent: 'Probe/1', viewport: { width: 500, height: 400 } } },
    ];
    const { kit: own, site: pages } = await startBrowser({ tools });
    const url = pages.add(
      `<script>setTimeout(() => document.write('<p id=late>' + navigator.userAgent + ' ' + innerWidth + ' and more'), 1100)</script>`,
    );
    const { content, data } = await own.call('playwright_browse', { url, wait_for: '#late', max_chars: 11 });
    expect(data).toMatchObject({ text: 'Probe/1 500' });
    expect(content).toContain('9 more characters');
  });
});
