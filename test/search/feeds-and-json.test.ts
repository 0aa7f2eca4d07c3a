import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { ToolResult } from '../../src/index.js';
import { configFile } from '../support/files.js';
import { openKit } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

const RSS = `<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Town & Country</title>
  <item><title>Why Vec&lt;T&gt; grows</title><guid>https://a.example/vec</guid><pubDate>Mon, 05 Jan 26 10:00:00 EST</pubDate>
    <description><![CDATA[<p>Doubling</p><p>&amp; copying</p><script>track()</script>]]></description></item>
  <item><title>Rates rise</title><link>/rates</link><description>The bank acted.</description>
    <content:encoded>${'Filler words. '.repeat(60)}Mortgages follow.</content:encoded></item></channel></rss>`;

const FEEDS: Record<string, string | Buffer> = {
  rss: RSS,
  atom: `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://b.example/blog/"><title>B</title><entry><id>urn:1</id>
    <title type="html">Growing &lt;b&gt;beans&lt;/b&gt;</title><link rel="edit" href="edit"/><link href="beans"/>
    <updated>2026-03-01T12:00:00+03:00</updated><summary>1 &lt; 2</summary></entry></feed>`,
  rdf: `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"><channel><title>C</title></channel>
    <item rdf:about="https://c.example/1"><title>Old news</title><link>https://c.example/1</link></item></rdf:RDF>`,
  json: JSON.stringify({
    version: 'https://jsonfeed.org/version/1.1',
    title: 'D',
    items: [{ id: '1', url: 'https://d.example/1', content_html: '<p>A note</p>' }],
  }),
  // "Нефть" in windows-1251.
  ru: Buffer.from(
    '<?xml version="1.0" encoding="windows-1251"?><rss><channel><item><title>\xcd\xe5\xf4\xf2\xfc</title></item></channel></rss>',
    'latin1',
  ),
  padded: Buffer.from(
    '\r\n\n<?xml version="1.0" encoding="windows-1251"?><rss><channel><item><title>\xcd\xe5\xf4\xf2\xfc</title></item></channel></rss>',
    'latin1',
  ),
  unlabelled: Buffer.from('<rss><channel><item><title>\xcd\xe5\xf4\xf2\xfc</title></item></channel></rss>', 'latin1'),
  languages:
    '<rss><channel><item><title>C for all</title></item><item><title>C++ for all</title></item></channel></rss>',
  empty: '<rss version="2.0"><channel></channel></rss>',
  cut: RSS.slice(0, RSS.lastIndexOf('<item>')),
  page: '<!doctype html><html><body>Moved</body></html>',
};

const resultsOf = ({ data }: ToolResult) => (data as { results: Record<string, unknown>[] }).results;

async function openFeeds(more = {}) {
  const upstream = await startUpstream(
    ({ path }, response) => response.setHeader('content-type', 'application/xml') && FEEDS[path.slice(1)],
  );
  const feeds = Object.fromEntries(Object.keys(FEEDS).map((site) => [site, `${upstream.origin}/${site}`]));
  const kit = await openKit({ tools: [{ kind: 'rss_tool', name: 'news', feeds, ...more }, 'research'] });
  return { ...upstream, kit, news: (args: object) => kit.call('news', args) };
}

describe('rss_tool', () => {
  it('reads each format into plain text, whole addresses and UTC', async () => {
    const { news, origin } = await openFeeds();
    expect(resultsOf(await news({ site: 'RSS' }))).toMatchObject([
      {
        title: 'Why Vec<T> grows',
        url: 'https://a.example/vec',
        snippet: 'Doubling & copying',
        published: '2026-01-05T15:00:00.000Z',
      },
      { url: `${origin}/rates` },
    ]);
    expect(resultsOf(await news({ site: 'atom' }))).toMatchObject([
      {
        title: 'Growing beans',
        url: 'https://b.example/blog/beans',
        snippet: '1 < 2',
        id: 'urn:1',
        updated: '2026-03-01T09:00:00.000Z',
      },
    ]);
    expect(resultsOf(await news({ site: 'rdf' }))).toMatchObject([{ title: 'Old news' }]);
    expect(resultsOf(await news({ site: 'json' }))).toMatchObject([{ url: 'https://d.example/1', snippet: 'A note' }]);
    expect(await news({ site: 'empty' })).toMatchObject({ success: true, data: { count: 0 } });
  });

  it('finds the encoding after blank lines, and refuses text that it cannot decode', async () => {
    const { news } = await openFeeds();
    expect(resultsOf(await news({ site: 'padded' }))).toMatchObject([{ title: 'Нефть' }]);
    expect((await news({ site: 'unlabelled', query: 'нефть' })).error?.code).toBe('bad_encoding');
  });

  it('matches every word in any form, and shows the place that matched', async () => {
    const { news } = await openFeeds();
    expect(resultsOf(await news({ site: 'ru', query: 'нефти' }))).toMatchObject([{ title: 'Нефть' }]);
    expect(resultsOf(await news({ site: 'rss', query: 'mortgage' }))).toMatchObject([
      { snippet: expect.stringMatching(/^….*Mortgages follow\.$/) },
    ]);
    expect((await news({ site: 'rss', query: 'bank beans' })).data).toMatchObject({ count: 0 });
  });

  it('tells C++ from C', async () => {
    const { news } = await openFeeds();
    expect(resultsOf(await news({ site: 'languages', query: 'c++' }))).toMatchObject([{ title: 'C++ for all' }]);
  });

  it('searches all feeds, newest first, and names those that failed', async () => {
    const result = await (await openFeeds()).news({ query: 'grow', limit: 1 });
    expect(result.data).toMatchObject({
      total: 2,
      next_offset: 1,
      results: [{ site: 'atom' }],
      failed: [{ site: 'unlabelled' }, { site: 'cut' }, { site: 'page' }],
    });
    expect(result.content).toMatch(/offset 1\.\]\nunlabelled was not searched.*\ncut was not searched/);
  });

  it('refuses a broken feed, and records it as a gap', async () => {
    const { news, kit, origin } = await openFeeds();
    expect((await news({ site: 'cut' })).error).toMatchObject({
      code: 'bad_feed',
      message: expect.stringContaining('cut short'),
    });
    expect((await news({ site: 'page' })).content).toContain('it is a web page');
    expect((await news({ site: 'atomm' })).error?.hint).toContain('"atom"');
    expect((await kit.call('evidence')).content).toContain(`${origin}/cut`);
  });

  it('keeps a feed for cache_ttl_secs', async () => {
    const { news, requests } = await openFeeds({ cache_ttl_secs: 60 });
    await news({ site: 'rss' });
    expect((await news({ site: 'rss', query: 'bank' })).data).toMatchObject({ count: 1 });
    expect(requests).toHaveLength(1);
  });
});

const BRANDS = JSON.stringify({
  auto: {
    top: [{ id: 1, name: 'Toyota Motor', url: 'https://x.example/toyota/' }],
    all: [
      { id: 1, name: 'Toyota Motor' },
      { id: 2, name: 'Лёгкий' },
    ],
  },
  moto: { top: [{ id: 3, name: 'Motor', url: '/motor/all' }], all: [] },
});

const BRANDS_TOOL = `
kind: json_tool
name: find
parameters: { type: object, properties: { query: { type: string }, section: { type: string } }, required: [query] }
data_file: brands.json
search:
  paths: ["{{ input.section | default('*') }}.top", "*.all"]
  field: name
  dedupe_by: id
  source_field: section
computed:
  slug: "{{ item.url | path_segment(0) }}"`;

describe('json_tool', () => {
  it('searches templated paths, exact matches first, each item once', async () => {
    const kit = await openKit(configFile(BRANDS_TOOL, { 'brands.json': BRANDS }));
    expect(resultsOf(await kit.call('find', { query: 'motor' }))).toEqual([
      { id: 3, name: 'Motor', url: '/motor/all', section: 'moto', slug: 'motor' },
      { id: 1, name: 'Toyota Motor', url: 'https://x.example/toyota/', section: 'auto', slug: 'toyota' },
    ]);
    expect((await kit.call('find', { query: 'motor', section: 'auto' })).data).toMatchObject({ count: 1 });
    expect((await kit.call('find', { query: 'ЛЕГ' })).data).toMatchObject({ count: 1 });
    expect((await kit.call('find', { query: 'o', limit: 1 })).data).toMatchObject({
      count: 1,
      total: 2,
      next_offset: 1,
    });
  });

  it.each([
    ['exact', 'motor', [3]],
    ['prefix', 'toy', [1]],
    ['words', 'motors toyota', [1]],
  ])('matches by %s', async (mode, query, ids) => {
    const kit = await openKit(
      configFile(BRANDS_TOOL.replace('field: name', `field: name\n  mode: ${mode}`), { 'brands.json': BRANDS }),
    );
    expect(resultsOf(await kit.call('find', { query })).map(({ id }) => id)).toEqual(ids);
  });

  it('follows the file, keeps long numbers, and says what is wrong with it', async () => {
    const path = configFile(BRANDS_TOOL, { 'brands.json': BRANDS });
    const kit = await openKit(path);
    const findIn = async (text: string) => {
      writeFileSync(join(dirname(path), 'brands.json'), text);
      return (await kit.call('find', { query: 'a' })).content;
    };
    expect(await findIn('\ufeff{"auto": {"top": [{"id": 9007199254740993, "Name": "a"}]}}')).toContain(
      '"id":9007199254740993',
    );
    expect(await findIn('{"auto": {"top": [{"title": "a"}]}}')).toContain('has the field "name"');
    expect(await findIn('{"cars": {"best": []}}')).toContain('nothing at *.top or *.all');
    expect(await findIn('{\n"auto": ]')).toContain('Line 2');
  });
});
