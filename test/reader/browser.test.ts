import { chromium } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { cleanUp } from '../support/cleanup.js';
import { findProgram, lacks } from '../support/programs.js';
import { LIGHTHOUSE, openSite, page, pdfOf, type Route, reply, typed } from './site.js';

const APP = `<title>App</title><div id="root"></div><script>
  fetch('/data').then((reply) => reply.text()).then((text) => {
    root.innerHTML = '<h1>Tides</h1><p>' + text + '</p><p class="hidden">Shown all the same.</p><p style="display:none">Unseen words of the app</p>';
  });
</script>`;

const forMembers =
  (type: string, body: string | Uint8Array): Route =>
  (response) =>
    response.req.headers.cookie === 'member=1'
      ? response.setHeader('content-type', type).end(body)
      : response.writeHead(401).end();

describe.skipIf(lacks('chromium-headless-shell'))('the reader with a browser', () => {
  it('renders a page that needs scripts, and only such a page', async () => {
    const { call, at } = await openSite({
      '/app': APP,
      '/data': typed('text/plain', 'High water is at noon today.'),
      '/plain': `${LIGHTHOUSE}<script>console.log(1)</script>`,
    });
    expect((await call('open_url', { url: at('/plain') })).metadata?.fetch_method).toBe('http');
    const { data, metadata } = await call('open_url', { url: at('/app') });
    expect(metadata?.fetch_method).toBe('browser');
    expect(data.markdown).toBe('# Tides\n\nHigh water is at noon today.\n\nShown all the same.');
    expect((await call('cite', { url: at('/app'), quote: 'High water is at noon' })).success).toBe(true);
    expect((await call('cite', { url: at('/app'), quote: 'Unseen words of the app' })).success).toBe(false);
  });

  it("uses the session's login for pages and PDFs, and lends it to no other session", async () => {
    const { call, at } = await openSite(
      {
        '/login': reply(200, page('<p>Welcome back.</p>'), { 'set-cookie': 'member=1' }),
        '/inside': forMembers('text/html', LIGHTHOUSE),
        '/minutes': forMembers('application/pdf', pdfOf([['Minutes of the board']])),
      },
      ['browser'],
    );
    expect((await call('read', { url: at('/inside') })).content).toMatch(/^NOT READ: .*401/);
    await call('navigate', { url: at('/login') });
    expect((await call('open_many', { urls: [at('/inside')], query: 'dogs' })).content).toContain('Dogs are welcome');
    expect((await call('read', { url: at('/inside') })).content).toContain('Marta Ilves');
    expect((await call('read', { url: at('/minutes') })).content).toContain('Minutes of the board');
    expect((await call('snapshot', {})).content).toContain('Welcome back');
    expect((await call('read', { url: at('/inside') }, { session: 'other' })).success).toBe(false);
  });

  it('works on the current page: the tab as it now is, or a page read since; and reads a PDF that navigate met', async () => {
    const { call, at } = await openSite(
      {
        '/': page(`<h1>Fleet</h1><table id="fleet"><tr><th>Boat</th></tr><tr><td>Tern</td></tr></table><a href="/r.pdf">Report</a>
          <script>fleet.insertRow().insertCell().append('Skua')</script>`),
        '/other': LIGHTHOUSE,
        '/r.pdf': typed('application/pdf', pdfOf([['The annual report']])),
      },
      ['browser'],
    );
    await call('navigate', { url: at('/') });
    expect((await call('read', {})).content).toMatch(/Skua[\s\S]*cite/);
    expect((await call('extract', { kind: 'tables' })).data.tables[0].rows).toEqual([['Tern'], ['Skua']]);
    await call('read', { url: at('/other') });
    expect((await call('links', {})).content).toContain('Marta Ilves');
    await call('navigate', { url: at('/') });
    expect((await call('links', {})).content).toContain('Report');
    expect((await call('navigate', { url: at('/r.pdf') })).content).toContain('PDF');
    expect((await call('read', { url: at('/r.pdf') })).content).toContain('The annual report');
  });

  it('takes a download for the current page, and the tab again once it is used', async () => {
    const pdf = (text: string) => typed('application/pdf', pdfOf([[text]]));
    const { call, at, routes } = await openSite(
      {
        '/': page('<h1>Fleet</h1><p>Nine boats lie in the harbour.</p><a href="/once">Report</a>'),
        '/other': LIGHTHOUSE,
        '/r.pdf': pdf('The annual report'),
        '/once': pdf('The only copy'),
        '/rows': reply(200, 'boat,length\nTern,12', { 'content-type': 'text/csv' }),
      },
      ['browser'],
    );
    const current = async () => (await call('read', {})).content;
    await call('navigate', { url: at('/r.pdf') });
    expect(await current()).toContain('The annual report');
    const ref = /(e\d+) link "Report"/.exec((await call('navigate', { url: at('/') })).content)?.[1];
    await call('navigate', { url: at('/rows') });
    expect(await current()).toContain('Tern,12');
    await call('click', { ref });
    routes['/once'] = reply(410);
    expect(await current()).toContain('The only copy');
    expect((await call('cite', { url: at('/once'), quote: 'The only copy' })).success).toBe(true);
    await call('read', { url: at('/other') });
    expect(await current()).toContain('Marta Ilves');
    await call('hover', { ref });
    expect(await current()).toContain('Nine boats');
  });

  it('makes links that Chromium scrolls to', async () => {
    const targets = {
      'a well-known landmark, (tall) & 100% white':
        '<p>It is a well-<b>known</b> landmark, (tall) &amp; 100% white.</p>',
      'ends here. Another begins': '<p>One paragraph ends here.</p><p>Another begins below.</p>',
      'holds 10⁶ litres': '<p>The lake holds 10<sup>6</sup> litres.</p>',
      'Tern 12 metres': '<table><tr><th>Boat</th><th>Length</th></tr><tr><td>Tern</td><td>12 metres</td></tr></table>',
      'маяк "Северный" построен': '<p>Этот маяк «Северный» построен давно.</p>',
      塔于1962年由当地渔民建: '<p>这座灯塔于1962年由当地渔民建成。</p>',
      'The long ... tale ends': `<p>The long ${'winding '.repeat(30)}tale ends.</p>`,
    };
    const routes = Object.values(targets).map((html, index) => [
      `/${index}`,
      page(`<div style="height:4000px"></div>${html}`),
    ]);
    const { call, at } = await openSite(Object.fromEntries(routes));
    const browser = await chromium.launch({ executablePath: findProgram('chromium-headless-shell') });
    cleanUp(() => browser.close());
    for (const [index, quote] of Object.keys(targets).entries()) {
      await call('read', { url: at(`/${index}`) });
      const { data, content } = await call('cite', { url: at(`/${index}`), quote });
      expect(content).toMatch(/^VERIFIED/);
      const tab = await browser.newPage();
      await tab.goto(data.link);
      await expect.poll(() => tab.evaluate('scrollY'), { timeout: 15_000, message: data.link }).toBeGreaterThan(3000);
    }
  });
});
