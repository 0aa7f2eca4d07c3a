import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { quoteFinder } from '../../src/engines/reader/quotes.js';
import { configFile, folderWith } from '../support/files.js';
import { runCli } from '../support/toolrig.js';
import { LIGHTHOUSE, openSite, page, pdf, reply, startSite, typed } from './site.js';

async function afterReading(html: string, more = {}) {
  const site = await openSite({ '/': html, ...more });
  const reading = await site.call('read', { url: site.at('/') });
  return { ...site, reading, cite: (quote: string, path = '/') => site.call('cite', { url: site.at(path), quote }) };
}

describe('cite', () => {
  it('shows what is struck out as such, and verifies it as shown', async () => {
    const { cite, reading, call } = await afterReading(page('<p>A ticket costs <del>$50</del> $30 this week.</p>'));
    expect((await call('read', { query: 'ticket' })).content).toContain('costs ~~$50~~ $30');
    expect(reading.content).toContain('costs ~~$50~~ $30');
    expect((await cite('ticket costs ~~$50~~ $30')).data.quote).toBe('ticket costs ~~$50~~ $30');
    expect((await cite('A ticket costs $50')).content).toMatch(/^NOT VERIFIED: .*strikes out/);
  });

  it('sees what is struck out in a table or a link', async () => {
    const { cite, reading } = await afterReading(
      page(`<p>The pier is <s><a href="/hours">open all night</a></s> closed.</p>
        <table><tr><th>Quay<th>Ticket<th>Price<tr><td rowspan="2">North<td>Adult ticket<td><del> <b>$</b>50 </del> $30
        <tr><td>Child ticket<td><del>$20</del> $10</table>`),
    );
    for (const quote of [
      'is ~~open all night~~ closed',
      '| North | Adult ticket | ~~$50~~ $30 |',
      '| North | Child ticket | ~~$20~~ $10 |',
    ]) {
      expect(reading.content).toContain(quote);
      expect((await cite(quote)).data.quote).toContain('~~');
    }
    for (const quote of ['pier is open all night', 'Adult ticket $50', 'North Child ticket $20'])
      expect((await cite(quote)).content, quote).toMatch(/^NOT VERIFIED: .*strikes out/);
  });

  it('keeps raised digits apart from the number before them', async () => {
    const { cite, reading } = await afterReading(page('<p>The lake holds 10<sup>6</sup> litres of fresh water.</p>'));
    expect(reading.content).toContain('10⁶ litres');
    expect((await cite('holds 10⁶ litres')).success).toBe(true);
    for (const quote of ['holds 106 litres', 'The lake holds 10']) expect((await cite(quote)).success).toBe(false);
  });

  it("verifies a quote whatever its typography, and returns the page's own words", async () => {
    const { cite, at } = await afterReading(LIGHTHOUSE);
    const verified = {
      'built in **1887** by [Marta Ilves](/m)': 'built in 1887 by Marta Ilves',
      '"THE KEEPER\'S  house - a well-known land\u00admark"': 'The keeper’s house — a well-known landmark',
      'The lighthouse was built ... its lamp burned whale oil':
        'The lighthouse was built in 1887 by Marta Ilves, and its lamp burned whale oil',
      'It cost 4,500 crowns.': 'It cost 4,500 crowns.',
    };
    for (const [quote, exact] of Object.entries(verified)) {
      const { content, data } = await cite(quote, '/?utm_source=mail#top');
      expect(content, quote).toMatch(/^VERIFIED/);
      expect(data.quote).toBe(exact);
      expect(data.link.startsWith(`${at('/')}#:~:text=`)).toBe(true);
    }
  });

  it.each([
    ['The lighthouse was built in 1888', 'does not have'],
    ['The lighthouse was built in 188', 'number'],
    ['until the war. It cost 4', 'number'],
    ['500 crowns. The keeper’s house', 'number'],
    ['landmark — was damaged by the great storm', 'does not have'],
    ['The keeper’s house … damaged by the great storm', 'negation'],
    ['damaged by the great storm', 'negation'],
    ['The lighthouse was built … at the harbour office', 'distant'],
    ['its lamp burned … The lighthouse was built', 'does not have'],
    ['house was built in 1887', 'inside a word'],
  ])('does not verify "%s"', async (quote, fault) => {
    const { cite, call } = await afterReading(LIGHTHOUSE);
    const { success, content } = await cite(quote);
    expect(success).toBe(false);
    expect(content).toMatch(new RegExp(`^NOT VERIFIED: .*${fault}[^]*Closest text`));
    expect((await call('evidence', {})).data.verified).toEqual([]);
  });

  it.each([
    ['There is no evidence that the vaccine causes fever.', 'the vaccine causes fever', false],
    ['No study has shown the vaccine causes fever.', 'the vaccine causes fever', false],
    ['The drug did not significantly reduce deaths in adults.', 'reduce deaths in adults', false],
    ['Нет доказательств того, что вакцина вызывает жар.', 'вакцина вызывает жар', false],
    ['秦始皇没有修建全部的长城。', '修建全部的长城', false],
    ['Trials failed to show that the vaccine causes fever.', 'the vaccine causes fever', false],
    ['没有证据表明这种疫苗会导致发烧。', '这种疫苗会导致发烧', false],
    ['There is no evidence that the vaccine causes fever.', 'no evidence that the vaccine causes fever', true],
    ['There is no evidence that the new vaccine causes fever.', 'no evidence that … vaccine causes fever', true],
    ['There is no doubt that the vaccine prevents measles.', 'the vaccine prevents measles', true],
    ['It is not cheap, but trials show that the vaccine prevents measles.', 'the vaccine prevents measles', true],
    ['Nobody was hurt and no boat sank in the great storm of 1901.', 'the great storm of 1901', true],
  ])('weighs the negation in "%s" for "%s"', async (sentence, quote, isVerified) => {
    const { cite } = await afterReading(page(`<p>${sentence}</p>`));
    expect((await cite(quote)).content).toMatch(isVerified ? /^VERIFIED/ : /^NOT VERIFIED: .*negation/);
  });

  it('verifies any lines of the Markdown that it gave', async () => {
    const { cite, call, at } = await afterReading(
      page(`<h1>Harbour dues</h1><nav><a href="/a">Share</a> <a href="/b">Print</a></nav>
        <p><b>Note:</b> dues are paid on arrival<b>.</b> <i>Why so soon?</i> See <a href="/r">rule [4]</a> of the port.</p>
        <p>港口的费用<b>必须</b>在到达时支付。</p>
        <ol start="99"><li>Call the harbour master.<li>Wait for the pilot boat.</ol>
        <pre><code class="language-sh">dues pay --berth 12</code></pre>
        <table><tr><th>Quay<th>Boat<th>Dues<tr><td rowspan="2">North quay<td>Yacht | ketch<td>40<tr><td>Trawler<td>65</table>`),
    );
    const { markdown } = (await call('web_fetch', { url: at('/') })).data;
    expect(markdown).not.toContain('Share');
    for (const quote of [markdown, ...markdown.split(/\n+/).filter((line: string) => /\p{L}{4}.{9}/u.test(line))])
      expect((await cite(quote)).content, quote).toMatch(/^VERIFIED/);
    expect((await cite('| North quay | Trawler | 40 |')).success).toBe(false);
  });

  it('keeps the signs and numbers that only look like Markdown', () => {
    const find = quoteFinder('It sailed on March\n25. Then 2*3 and 4 * 5 were max_load.');
    expect(find('sailed on March 25. Then 2*3 and 4 * 5 were max_load')).toHaveProperty('spans');
    for (const quote of ['sailed on March\n26. Then', 'Then 23 and', 'and 4 5 were', 'were maxload'])
      expect(find(quote), quote).toHaveProperty('fault');
  });

  it('keeps with a quote the rest of its sentence and the line above it', async () => {
    const clause = 'as the old keepers of the northern coast, and their children, liked to say, '.repeat(6);
    const { cite, call } = await afterReading(
      page(`<h2>Folklore</h2><p>Gulls nest here.[1] It is a myth, ${clause}that the lamp burned rum. It burned oil.</p>
        <p>Does the tower lean to the west?</p>
        <p>These are false:</p><ul><li>The keeper was a pirate.</li><li>The cellar holds gold.</li></ul>
        <table><tr><th>Claim<th>Verdict<tr><td>The stairs are haunted<td>Untrue<tr><td>It is white<td>True</table>`),
    );
    const part = await cite('the lamp burned rum');
    expect(part.content).toMatch(/^VERIFIED as part of a sentence/);
    expect(part.data).toMatchObject({
      sentence: `It is a myth, ${clause}that the lamp burned rum.`,
      under: 'Folklore',
    });
    expect((await cite('the tower lean to the west')).data.sentence).toBe('Does the tower lean to the west?');
    expect((await cite('The stairs are haunted')).data.sentence).toBe('The stairs are haunted Untrue');
    const whole = await cite('The cellar holds gold');
    expect([whole.data.sentence, whole.data.under]).toEqual([undefined, 'These are false:']);
    expect((await call('evidence', {})).content).toMatch(/In: It is a myth/);
  });

  it('refuses a short quote, an unread page and the reading of another session or user', async () => {
    const { cite, call, at } = await afterReading(LIGHTHOUSE);
    expect((await cite('in 1887')).content).toMatch(/^TOO SHORT/);
    expect((await cite('built in 1887 by', '/other')).content).toMatch(/^NOT READ/);
    for (const caller of [{ session: 'other' }, { user: 'other' }])
      expect((await call('cite', { url: at('/'), quote: 'built in 1887 by' }, caller)).content).toMatch(/^NOT READ/);
  });

  it('neither shows nor verifies hidden text', async () => {
    const hidings = [
      'hidden',
      'style="display:none"',
      'style="opacity:0"',
      'style="font-size:0"',
      'style="visibility: hidden"',
      'style="position:absolute;left:-9999px"',
      'style="color:#fff;background:white"',
      'class="gone"',
      'id="tiny"',
    ];
    const secrets = hidings.map((hiding, index) => `<p ${hiding}>Unseen claim number ${index}</p>`).join('');
    const head =
      '<style>.gone{display:none}#tiny{font-size:0px}@media print{.shown{display:none}}</style><link rel="stylesheet" href="/s.css">';
    const html = page(
      `<p class="shown">The visible claim stands here.</p>${secrets}<p class="linked">Hidden by a linked sheet</p>`,
      head,
    );
    const { cite, reading, requests } = await afterReading(html, {
      '/s.css': typed('text/css', 'main > p.linked { display: none }'),
    });
    expect(reading.content).not.toContain('Unseen');
    for (const index of hidings.keys())
      expect((await cite(`Unseen claim number ${index}`)).content).toMatch(/^NOT VERIFIED/);
    expect(reading.content).not.toContain('linked sheet');
    expect((await cite('Hidden by a linked sheet')).content).toMatch(/^NOT VERIFIED/);
    expect((await cite('The visible claim stands')).success).toBe(true);
    expect(requests.map(({ path }) => path)).toEqual(['/', '/s.css']);
  });

  it('applies linked sheets when citing what was read without them, and keeps a sheet as long as its server allows', async () => {
    const answer = 'The answer that a click would show is a long one. '.repeat(5);
    const { call, at, requests } = await openSite({
      '/': page(
        `<p>Is the pier open at night?</p><p class="shut">${answer}</p>`,
        '<link rel="stylesheet" href="/s.css">',
      ),
      '/s.css': reply(200, '.shut { display: none }', { 'content-type': 'text/css', 'cache-control': 'max-age=60' }),
    });
    const url = at('/');
    await call('open_url', { url });
    expect((await call('cite', { url, quote: 'a click would show' })).content).toMatch(/^NOT VERIFIED: .*hides them/);
    const { content } = await call('read', { url });
    expect(content).toContain('Text that the page hides is left out');
    expect(content).not.toMatch(/CHANGED|long one/);
    expect(requests.map(({ path }) => path)).toEqual(['/', '/s.css', '/']);
  });

  it('reads a page whose linked sheet would take too long to apply, and verifies nothing of it', async () => {
    const rules = Array.from({ length: 3000 }, (_, at) => `[x${at}] ~ p { display: none }`).join('');
    const html = page('<p>The pier is open.</p>'.repeat(3000), '<link rel="stylesheet" href="/s.css">');
    const { cite, reading } = await afterReading(html, { '/s.css': typed('text/css', rules) });
    expect(reading.content).toMatch(/may hold hidden text.*The pier is open/s);
    expect((await cite('The pier is open')).error?.code).toBe('too_large');
  });

  it('flags a changed page and checks its citations again', async () => {
    const { cite, call, at, routes } = await afterReading(LIGHTHOUSE);
    await cite('built in 1887 by Marta');
    await cite('Dogs are welcome on the pier');
    expect((await call('read', { url: at('/') })).content).not.toContain('CHANGED');
    routes['/'] = LIGHTHOUSE.replace('1887', '1890');
    expect((await call('read', { url: at('/') })).content).toMatch(/CHANGED.* 1 still verified, 1 stale/);
    const { data, content } = await call('evidence', {});
    expect(data).toMatchObject({
      verified: [{ quote: 'Dogs are welcome on the pier' }],
      stale: [{ quote: 'built in 1887 by Marta' }],
    });
    expect(content).toContain('Stale citations');
    expect((await cite('built in 1887 by Marta')).success).toBe(false);
  });

  it('holds across CLI calls, and covers PDFs', async () => {
    const site = await startSite({
      '/r.pdf': pdf([['Contents'], ['The harbour handled four mil-', 'lion tonnes of cargo.']]),
    });
    const flags = ['--config', configFile('tools: [research, open_url]'), '--allow-host', site.host];
    const options = { home: folderWith() };
    const url = `url=${site.at('/r.pdf')}`;
    await runCli(['call', 'open_url', url, ...flags], options);
    const { status, stdout } = await runCli(
      ['call', 'cite', url, 'quote=four million tonnes of cargo', ...flags],
      options,
    );
    expect(stdout).toMatch(/^VERIFIED[\s\S]*\(page 2\)\n.*#page=2:~:text=/);
    expect(status).toBe(0);
  });
});

describe('finding a quote', () => {
  const findQuote = (quote: string, text: string) => quoteFinder(text)(quote);
  const words = fc.array(
    fc.constantFrom('harbour', 'Ёлка', 'naïve', 'well-known', '“quoted”', '2*3', 'snake_case', '灯塔', 'İzmir', '😀ok'),
    { minLength: 3, maxLength: 30 },
  );

  it('finds any run of whole words, and none with a word changed', () => {
    fc.assert(
      fc.property(words, words, words, (before, quoted, after) => {
        const quote = `from ${quoted.join(' ')} at 15 knots`;
        const text = [...before, quote, ...after].join(' ');
        const finding = findQuote(quote.toUpperCase().replaceAll(' ', '\n '), text);
        expect('spans' in finding && finding.spans.map(({ start, end }) => text.slice(start, end))).toEqual([quote]);
        expect(findQuote(quote.replace('15', '1.5'), text)).toHaveProperty('fault');
      }),
      { seed: 1 },
    );
  });

  it.each([
    ['Это не безопасно для детей.', 'безопасно для детей'],
    ['这种药物不适合儿童长期服用。', '适合儿童长期服用'],
    ['The drug isn’t safe for children.', 'The drug … safe for children'],
    ['Officials say they can’t confirm it.', 'Officials say they can'],
    ['The paint is non-toxic to fish.', 'toxic to fish'],
    ['The change was -5 degrees overnight.', '5 degrees overnight'],
    ['The bridge cost about 5 million.', 'The bridge cost about 5'],
    ['The area is 10² metres.', 'The area is 102 metres'],
  ])('keeps the sense of "%s"', (text, quote) => {
    expect(findQuote(quote, text)).toHaveProperty('fault');
  });
});
