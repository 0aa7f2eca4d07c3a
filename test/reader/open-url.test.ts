import type { ServerResponse } from 'node:http';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readHtml } from '../../src/engines/reader/html/page.js';
import { LIGHTHOUSE, MENU, openSite, page, pdf, reply, startSite, typed } from './site.js';

const sentences = (count: number, topic: string) =>
  Array.from(
    { length: count },
    (_, index) => `<p>Paragraph ${index} tells of ${topic}, at some length and in plain words, as articles do.</p>`,
  ).join('');

const SECTIONS = Array.from(
  { length: 40 },
  (_, index) => `<div class="x${index}"><a href="/${index}">Section ${index}</a></div>`,
).join('');

/** Markup as a publishing system writes it: many classes, and no landmarks to lean on. */
const busy = (body: string) =>
  `<title>Harbour news</title><div class="top">${SECTIONS}</div>${body}<div class="end">© 2026 Harbour Press · <a href="/p">Privacy</a></div>`;

const textOf = (html: string) => readHtml(html, new URL('https://example.com/')).text;

describe('open_url', () => {
  it('reads XHTML, and refuses text that it cannot decode', async () => {
    const { call, at } = await openSite({
      '/x': typed('application/xhtml+xml', page(sentences(9, 'tides'), '<script src="a.js"/>')),
      '/lost': typed('text/html', Buffer.from('<p>\xcd\xe5\xf4\xf2\xfc \xe8 \xe3\xe0\xe7</p>', 'latin1')),
    });
    expect(await call('open_url', { url: at('/x') })).toMatchObject({
      content: expect.stringContaining('tides'),
      metadata: { fetch_method: 'http' },
    });
    expect((await call('open_url', { url: at('/lost') })).error?.code).toBe('bad_encoding');
  });

  it('gives the main content as Markdown, and as plain text in data', async () => {
    const { call, at } = await openSite({
      '/old': reply(302, '', { location: '/guide' }),
      '/guide': page(`<h1>Guide</h1><p>Run <code>rig up</code> as <a href="/docs">the docs</a> say.</p>
        <h2>Steps<a href="#steps">¶</a></h2><ol start="3"><li>Mix<ul><li>slowly</li></ul></li><li>Bake</li></ol>
        <pre><code class="language-js">if (a &lt; b) {\n  go();\n}</code></pre><blockquote><p>Wise words</p></blockquote>
        <table><tr><th>Name</th><th>Rule</th></tr><tr><td>or</td><td>a|b</td></tr></table>`),
    });
    const { data, metadata, content } = await call('open_url', { url: at('/old') });
    expect(content).toBe(`<page_content untrusted="true">
# Guide

Run \`rig up\` as [the docs](${at('/docs')}) say.

## Steps

3. Mix
   - slowly
4. Bake

\`\`\`js
if (a < b) {
  go();
}
\`\`\`

> Wise words

| Name | Rule |
| --- | --- |
| or | a\\|b |
</page_content>`);
    expect(data.text).toContain('Run rig up as the docs say.');
    expect(data.text).not.toMatch(/About us|Copyright|#/);
    expect(metadata).toMatchObject({
      url: at('/old'),
      final_url: at('/guide'),
      fetch_method: 'http',
      status_code: 200,
      title: 'Harbour notes',
      max_chars: 4000,
      warnings: [],
    });
  });

  it('pages through long text from one download, and loses nothing', async () => {
    const { call, at, requests } = await openSite({ '/': page(sentences(60, 'tides')) });
    let whole = '';
    for (let offset = 0; offset !== null; ) {
      const { data, content } = await call('open_url', { url: at('/'), max_chars: 1000, offset });
      expect(data.markdown.length).toBeLessThanOrEqual(1000);
      whole += data.markdown;
      offset = data.next_offset;
      expect(content.includes(`offset: ${offset}`)).toBe(offset !== null);
    }
    expect(requests).toHaveLength(1);
    expect(whole).toBe((await call('web_fetch', { url: at('/') })).data.text);
    expect((await call('open_url', { url: at('/'), offset: 99_999 })).content).toContain('past the end');
  });

  it('reads text, JSON and PDF', async () => {
    const { call, at } = await openSite({
      '/t': typed('text/plain', '\ufeff# Notes\r\n\r\nKeep <b> as it is.\r\n'),
      '/j': typed('application/json', '{"id":9007199254740993,"city":"\\u041c\\u043e\\u0441\\u043a\\u0432\\u0430"}'),
      '/p': pdf([['First page'], ['Second page']]),
    });
    const read = async (path: string) => (await call('web_fetch', { url: at(path) })).data;
    expect((await read('/t')).markdown).toBe('# Notes\n\nKeep <b> as it is.');
    expect((await read('/j')).text).toBe('{"id":9007199254740993,"city":"Москва"}');
    expect(await read('/p')).toMatchObject({ text: 'First page\n\nSecond page', pages: 2 });
  });

  it('honours the charset of the header, the meta tag and the byte-order mark', async () => {
    const cp1251 = (html: string) =>
      Buffer.from(
        html.replace(/[А-я]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) - 0x350)),
        'latin1',
      );
    const { call, at } = await openSite({
      '/header': typed('text/html; charset=windows-1251', cp1251('<p>Привет, мир</p>')),
      '/meta': typed('text/html', cp1251('<meta charset="windows-1251"><p>Привет, мир</p>')),
      '/bom': typed('text/html', Buffer.from('\ufeff<p>Привет, мир</p>', 'utf16le')),
    });
    for (const path of ['/header', '/meta', '/bom'])
      expect((await call('open_url', { url: at(path) })).data.text).toBe('Привет, мир');
  });

  it('refuses bad input clearly, and records each as a gap', async () => {
    const elsewhere = await startSite({ '/': LIGHTHOUSE });
    const chunk = Buffer.alloc(1 << 20, 'endless ');
    const cases = {
      http_error: reply(500, 'Broken'),
      blocked: reply(302, '', { location: elsewhere.at('/') }),
      bot_wall: reply(403, '<title>Just a moment...</title><p>Verify you are human.</p>'),
      login_required: '<title>Sign in</title><form><label>Password <input type="password"></label></form>',
      empty_page: '<title>Nothing</title><body> </body>',
      unsupported_content: typed(
        'application/zip',
        Buffer.from(Array.from({ length: 999 }, (_, index) => index % 256)),
      ),
      encrypted_pdf: pdf([['Secret']], { locked: true }),
      scanned_pdf: pdf([[]]),
      bad_pdf: typed('application/pdf', '%PDF-1.4 and then nothing'),
      too_large(response: ServerResponse) {
        response.on('drain', () => response.write(chunk)).write(chunk);
      },
    };
    const { call, at } = await openSite(
      Object.fromEntries(Object.entries(cases).map(([code, route]) => [`/${code}`, route])),
    );
    for (const code of Object.keys(cases)) {
      const { error, content, metadata } = await call('open_url', { url: at(`/${code}`) });
      expect(error?.code.toLowerCase()).toContain(code);
      expect(content).toMatch(/^NOT READ: /);
      expect(metadata?.error).toBe(error?.message);
    }
    expect(elsewhere.requests).toEqual([]);
    const { data } = await call('evidence', {});
    expect(data.gaps).toHaveLength(Object.keys(cases).length);
    expect(data.uncited).toEqual([]);
  });

  it('does not pass off a shell as the page when the browser is off', async () => {
    const tools = [{ name: 'open_url', config: { render: 'never' } }];
    const { call, at } = await openSite({ '/': '<div id="app">Loading…</div><script src="/app.js"></script>' }, tools);
    expect((await call('open_url', { url: at('/') })).content).toMatch(/^NOT READ: .*scripts, which were not run/);
  });

  it('reads a page that hides itself until its scripts run, but does not verify it', async () => {
    const tools = ['research', { name: 'web_fetch', config: { render: 'never' } }];
    const html = `<div hidden><div style="opacity:0">${sentences(40, 'fog')}</div></div><script src="/app.js"></script>`;
    const { call, at } = await openSite({ '/': html }, tools);
    expect((await call('web_fetch', { url: at('/') })).content).toMatch(/cannot be cited[\s\S]*Paragraph 39/);
    expect((await call('cite', { url: at('/'), quote: 'Paragraph 39 tells of fog' })).content).toMatch(/^NOT VERIFIED/);
  });

  it('keeps text that broken markup leaves outside the cells of a table', () => {
    expect(textOf('<table><tr><th>a<th>b<tr><form><td>kept</td></form><td>2</table>')).toContain('kept');
  });

  it('refuses markup nested past its limit', async () => {
    const { call, at } = await openSite({
      '/deep': `${'<div>'.repeat(3000)}Still here`,
      '/deeper': '<div>'.repeat(200_000),
    });
    expect((await call('open_url', { url: at('/deep') })).data.text).toBe('Still here');
    expect((await call('open_url', { url: at('/deeper') })).error?.code).toBe('too_large');
  });
});

describe('main content', () => {
  it('finds an article among menus, teasers and comments', () => {
    const teasers = Array.from(
      { length: 5 },
      (_, index) =>
        `<div class="t"><a href="/s${index}"><img src="a.png">Another story that you may like, number ${index}</a></div>`,
    );
    const text = textOf(
      busy(`<div class="c"><h1>Harbour news</h1>
<div class="txt">${sentences(12, 'the new pier')}<pre>pier --open</pre>${sentences(3, 'ferries')}</div></div>
      <div class="r"><h3>Related stories</h3>${teasers.join('')}</div>
        <div id="comments"><p>First! What a fine pier this is going to be, I must say.</p></div>`),
    );
    expect(text.match(/Paragraph \d+/g)).toHaveLength(15);
    expect(text).toContain('pier --open');
    expect(text).not.toMatch(/Section|Another story|First!|©/);
  });

  it.each([
    [
      'thread',
      (index: number) =>
        `<div class="post"><div class="user">sailor${index}</div>
<div class="message"><p>Entry ${index}: I had that trouble with my winch, and a little grease solved it.</p></div></div>`,
    ],
    [
      'shop',
      (index: number) =>
        `<div class="product-card"><img src="a.png"><h3><a href="/p${index}">Entry ${index} deck shoe</a></h3>
<span class="price">$${index + 20}.00</span></div>`,
    ],
    [
      'list of links',
      (index: number) =>
        `<article><h2><a href="/n${index}">Entry ${index} of the harbour diary</a></h2><p>What happened on that day, in brief.</p></article>`,
    ],
  ])('keeps every entry of a %s', (_kind, entry) => {
    const entries = `<h1>Harbour news</h1><div class="all">${Array.from({ length: 60 }, (_, index) => entry(index)).join('')}</div>`;
    for (const html of [busy(entries), page(entries), `${MENU}${entries}`]) {
      expect(textOf(html).match(/Entry \d+/g)).toHaveLength(60);
      expect(textOf(html)).not.toMatch(/Section \d|About us/);
    }
  });

  it('keeps all of a long manual', () => {
    const sections = Array.from(
      { length: 80 },
      (_, index) => `<h2>Option ${index}</h2>${sentences(3, `option ${index}`)}<ul><li>on</li><li>off</li></ul>`,
    );
    const text = textOf(busy(`<div class="doc"><h1>Harbour news</h1>${sections.join('')}</div>`));
    expect(text.match(/Paragraph \d+/g)).toHaveLength(240);
    expect(text.match(/^(?:Option \d+|on|off)$/gm)).toHaveLength(240);
  });

  it('takes plain markup at its word, but not the ids of sections', () => {
    const article = `<article><h1>Sailing</h1><p>Go slowly.</p><div class="ad">Buy shoes</div><aside class="note">Mind the tide.</aside>
      <section id="navigation"><h2 id="related-work">Navigation</h2><p>Steer north.</p></section></article>`;
    expect(textOf(`${MENU}${article}<aside>Ten cats</aside>`).replace(/^Sailing\s+/, '')).toBe(
      'Go slowly.\n\nMind the tide.\n\nNavigation\n\nSteer north.',
    );
    expect(
      textOf(
        '<div><a href="/">Home</a> | <a href="/a">About</a></div><h1>Title</h1><div>Text.</div><div>© Someone</div>',
      ),
    ).toBe('Title\n\nText.');
  });

  it('gives the full text, and says so, rather than one line of a large page', async () => {
    const { call, at } = await openSite({
      '/': `<article><p>Welcome aboard.</p></article><div>${sentences(40, 'cargo')}</div>`,
      '/aside': `<main><p>Welcome aboard.</p></main><aside>${sentences(40, 'cargo')}</aside>`,
    });
    expect((await call('web_fetch', { url: at('/') })).data.text).toContain('Paragraph 39');
    const { data, metadata } = await call('web_fetch', { url: at('/aside') });
    expect(data.text).toContain('Paragraph 39');
    expect(metadata?.warnings).toEqual([expect.stringContaining('full text')]);
  });

  it('reads what a page offers in place of scripts, and parts streamed by React', () => {
    expect(textOf(`<div id="app"></div><noscript>${sentences(6, 'knots')}</noscript>`)).toContain('Paragraph 5');
    expect(textOf(page(`${sentences(6, 'knots')}<noscript>Turn scripts on</noscript>`))).not.toContain('Turn scripts');
    expect(textOf(`<div hidden id="S:0">${sentences(6, 'knots')}</div>`)).toContain('Paragraph 5');
  });

  it('keeps every word of any markup, in order', () => {
    const tag = fc.constantFrom(...'p div li ul ol b a span h2 pre blockquote br table tr td th caption'.split(' '));
    const markup = fc.array(
      fc.oneof(
        tag.map((name) => `<${name}>`),
        tag.map((name) => `</${name}>`),
        fc.constant(undefined),
      ),
      { maxLength: 40, size: 'max' },
    );
    fc.assert(
      fc.property(markup, (parts) => {
        const html = parts.map((part, index) => part ?? ` w${index} `).join('');
        const { blocks } = readHtml(html, new URL('https://example.com/'));
        expect(blocks.flatMap(({ text }) => text.match(/w\d+/g) ?? [])).toEqual(html.match(/w\d+/g) ?? []);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
