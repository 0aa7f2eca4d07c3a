import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { chunksOf, MAX_CHUNK_CHARS } from '../../src/engines/archive/chunks.js';
import { rangeOf } from '../../src/engines/archive/filters.js';
import { folderWith } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { openKit, runCli, spawnCli, spawnInTerminal } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

interface Found {
  total: number;
  results: { id: string; title: string; text?: string; chunks?: { text: string }[] }[];
}

const jsonLines = (records: object[]) => records.map((record) => JSON.stringify(record)).join('\n');

const scrape = (cwd: string, ...args: string[]) =>
  runCli(['scrape', '--out', 'archive', '--delay', '0', ...args], { cwd });

async function toolOver(cwd: string, config: object = {}) {
  const kit = await openKit({
    tools: [{ kind: 'archive_tool', name: 'find', archive: { path: join(cwd, 'archive') }, ...config }],
  });
  const call = (args: object = {}) => kit.call('find', args);
  const found = async (args?: object) => (await call(args)).data as Found;
  return { call, found, ids: async (args?: object) => (await found(args)).results.map(({ id }) => id) };
}

const listed = async (cwd: string) => (await (await toolOver(cwd, { mode: 'list' })).ids({ limit: 100 })).sort();

const LONG_TEXT = `# Rules\n\n${'Trade wool for brick. '.repeat(60)}\n\n## Robber\n\nThe robber blocks a field.\n`;

const GAMES = [
  {
    id: 'isle',
    title: 'Isle',
    text: LONG_TEXT,
    players: '3-4',
    price: 40,
    genre: 'Strategy',
    tags: ['dice'],
    added: '2026-03-01T10:00:00Z',
  },
  {
    id: 'duel',
    title: 'Duel',
    text: 'A game of trading cards.',
    players: 2,
    price: '$9.50',
    added: '14 March 2026',
    genre: 'cards',
    maker: { country: 'FR' },
  },
  {
    id: 'mafia',
    title: 'Мафия',
    text: 'Игра с картами. A party game.',
    players: '6+',
    genre: 'party',
    url: 'https://g.example/m',
  },
];

async function games() {
  const cwd = folderWith({ 'games.jsonl': jsonLines(GAMES) });
  expect(await scrape(cwd, 'games.jsonl')).toMatchObject({ status: 0, stdout: 'archive: 3 documents (3 added)\n' });
  return cwd;
}

describe('archive_tool', () => {
  it('searches chunks, groups them, gets a document whole and lists', async () => {
    const cwd = await games();
    expect(readdirSync(join(cwd, 'archive')).sort()).toEqual(['archive.db', 'meta.json']);
    const chunks = await toolOver(cwd);
    expect(await chunks.ids({ query: 'trades' })).toEqual(['isle', 'isle', 'duel']);
    expect(await chunks.ids({ query: 'карта' })).toEqual(['mafia']);
    expect(await chunks.ids({ query: 'dice' })).toEqual(['isle']);
    expect(await chunks.ids({ query: 'robber" OR NEAR(* -' })).toEqual(['isle']);
    expect(await chunks.found({ query: 'trade', limit: 1, offset: 1 })).toMatchObject({
      count: 1,
      total: 3,
      next_offset: 2,
    });
    const grouped = await (await toolOver(cwd, { mode: 'search_grouped' })).found({ query: 'robber wool' });
    expect(grouped).toMatchObject({
      total: 1,
      results: [{ price: 40, chunks: [{ text: expect.stringContaining('robber') }, expect.anything()] }],
    });
    const get = await toolOver(cwd, { mode: 'get' });
    expect((await get.call({ id: 'isle' })).data).toEqual(GAMES[0]);
    expect((await get.call({ id: 'https://g.example/m' })).data).toMatchObject({ id: 'mafia' });
    expect((await get.call({ id: 'chess' })).error?.code).toBe('not_found');
  });

  it('filters and sorts', async () => {
    const cwd = await games();
    const cases: [field: string, op: string, value: unknown, ids: string[]][] = [
      ['genre', 'eq', 'strategy', ['isle']],
      ['genre', 'ne', 'cards', ['isle', 'mafia']],
      ['genre', 'in', 'party, CARDS', ['duel', 'mafia']],
      ['tags', 'eq', 'Dice', ['isle']],
      ['tags', 'ne', 'dice', ['duel', 'mafia']],
      ['tags', 'contains', 'dice', ['isle']],
      ['title', 'prefix', 'du', ['duel']],
      ['price', 'gte', '10', ['isle']],
      ['price', 'lt', 40, ['duel']],
      ['price', 'exists', false, ['mafia']],
      ['added', 'lte', '2026-03-01', ['isle']],
      ['ADDED', 'gt', '2026-03-01', ['duel']],
      ['maker.country', 'eq', 'fr', ['duel']],
      ['players', 'players_min', 4, ['isle', 'mafia']],
      ['players', 'players_max', 3, ['isle', 'duel']],
      ['players', 'range', 20, ['mafia']],
    ];
    for (const [field, op, value, ids] of cases) {
      const list = await toolOver(cwd, { mode: 'list', filters: [{ field, op, param: 'value' }] });
      expect(await list.ids({ value }), `${field} ${op}`).toEqual(ids);
      expect(await list.ids()).toHaveLength(3);
      expect(await list.ids({ value: '' }), `${field} ${op}`).toHaveLength(3);
    }
    expect(await (await toolOver(cwd, { mode: 'list', sort: { field: 'price' } })).ids()).toEqual([
      'duel',
      'isle',
      'mafia',
    ]);
    for (const [field, value] of [
      ['price', '2026-03-01'],
      ['added', 2026],
    ]) {
      const { error } = await (await toolOver(cwd, { filters: [{ field, op: 'gte', value }] })).call();
      expect(error?.message).toContain('none can be compared');
    }
    const dearest = await toolOver(cwd, { mode: 'search_grouped', sort: { field: 'price', order: 'desc' } });
    expect(await dearest.ids({ query: 'game' })).toEqual(['duel', 'mafia']);
    expect(await dearest.ids({ query: 'party game' })).toEqual(['mafia']);
    expect((await (await toolOver(cwd, { sort: { field: 'prise' } })).call()).error?.hint).toContain('"price"');
  });

  it('ranks, counts and filters rightly where nearly all documents match', async () => {
    const records = Array.from({ length: 1500 }, (_, id) => ({
      id,
      text: id === 1234 ? 'common common common' : 'common and other words',
      rank: id,
    }));
    const cwd = folderWith({ 'many.jsonl': jsonLines(records) });
    await scrape(cwd, 'many.jsonl');
    const all = await toolOver(cwd, { filters: [{ field: 'rank', op: 'gt', param: 'above' }] });
    expect(await all.found({ query: 'common', limit: 2 })).toMatchObject({
      total: 1500,
      results: [{ id: '1234' }, { id: '0' }],
    });
    expect(await all.ids({ query: 'common', above: 1497 })).toEqual(['1498', '1499']);

    writeFileSync(join(cwd, 'many.jsonl'), jsonLines(records.slice(1).with(0, { id: 1, text: 'rare', rank: 5000 })));
    expect((await scrape(cwd, 'many.jsonl')).stdout).toContain('1 updated, 1498 unchanged, 1 removed');
    expect(await all.found({ query: 'common' })).toMatchObject({ total: 1498 });
    expect(await all.ids({ above: 2000 })).toEqual(['1']);
  });

  it('says why an archive cannot be used', async () => {
    const cwd = await games();
    const { call } = await toolOver(cwd);
    const meta = join(cwd, 'archive/meta.json');
    writeFileSync(join(cwd, 'archive/archive.db'), 'not a database'.repeat(100));
    expect((await call({ query: 'game' })).error?.code).toBe('bad_archive');
    writeFileSync(meta, readFileSync(meta, 'utf8').replace('"version": 1', '"version": 99'));
    expect((await call({ query: 'game' })).content).toContain('version 99');
    rmSync(join(cwd, 'archive'), { recursive: true });
    expect((await call({ query: 'game' })).content).toContain('toolrig scrape');
  });

  it('cuts any text into bounded chunks that join to it again', () => {
    const piece = fc.constantFrom(
      '# Title\n',
      '```\n',
      '\n\n',
      'A sentence. ',
      '😀'.repeat(150),
      'word '.repeat(40),
      '句子。',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
        const texts = chunksOf(pieces.join('')).map(({ text }) => text);
        return (
          texts.join('') === pieces.join('') &&
          texts.every((text) => text.length <= MAX_CHUNK_CHARS && text.isWellFormed())
        );
      }),
      { seed: 1 },
    );
  });

  it('reads ranges as people write them', () => {
    for (const range of ['2-4', '2 – 4 players', 'от 2 до 4', [2, 4], { min: 2, max: 4 }])
      expect(rangeOf(range)).toEqual([2, 4]);
    for (const range of ['$1,200.50 - $15,000.00', '1 200,5–15 000 ₽'])
      expect(rangeOf(range)).toEqual([1200.5, 15_000]);
    expect(rangeOf('2,3,4,5')).toEqual([2, 5]);
    expect(rangeOf('up to 4')).toEqual([Number.NEGATIVE_INFINITY, 4]);
  });
});

describe('scrape, from files', () => {
  it('reads a folder, follows its changes, and says what it left out', async () => {
    const cwd = folderWith({
      'docs/a.md': '--- \r\ntitle: Alpha\r\nlevel: 3\r\n--- \r\nOwls hunt at night.',
      'docs/sub/b.html': '<title>Beta</title><nav>Menu</nav><main><p>Bats hunt moths.</p></main>',
      'docs/logo.png': 'x',
      'docs/.env': 'SECRET=1',
    });
    expect((await scrape(cwd, 'docs')).stderr).toContain('skipped: logo.png');
    expect((await (await toolOver(cwd)).found({ query: 'hunting owl' })).results).toMatchObject([
      { id: 'a.md', title: 'Alpha', level: 3, text: 'Owls hunt at night.' },
      { id: 'sub/b.html', title: 'Beta' },
    ]);
    rmSync(join(cwd, 'docs/a.md'));
    await scrape(cwd, 'docs');
    expect(await listed(cwd)).toEqual(['sub/b.html']);
  });

  it('loses nothing to a repeated id, a bad line or a folder in use', async () => {
    const cwd = folderWith({ 'a.jsonl': '{"id":1,"text":"one"}\n{"id":1,"text":"two"}', 'taken/notes.txt': 'mine' });
    expect((await scrape(cwd, 'a.jsonl')).stderr).toContain('"1#2"');
    writeFileSync(join(cwd, 'a.jsonl'), '{"id":3,"text":"three"}\n{"id":');
    expect(await scrape(cwd, 'a.jsonl')).toMatchObject({ status: 1, stderr: expect.stringContaining('Line 2') });
    expect(await listed(cwd)).toEqual(['1', '1#2', '3']);
    expect((await (await toolOver(cwd)).call({ query: 'one' })).content).toContain('did not reach its end');
    expect((await runCli(['scrape', 'a.jsonl', 'taken'], { cwd })).stderr).toContain('holds other files');
    expect((await scrape(cwd, 'missing.jsonl')).status).toBe(2);
  });

  it('draws a bar on a terminal', async () => {
    const cwd = folderWith({ 'docs/a.txt': 'a', 'docs/b.txt': 'b' });
    expect((await spawnInTerminal(['scrape', 'docs', 'archive'], { cwd }).ended).stdout).toMatch(/\r.*\[#{24}\] 2\/2/);
  });
});

describe('scrape, from the web', () => {
  const page = (name: string, links: string[] = [], head = '') =>
    `<html><head><title>${name}</title>${head}</head><body>
    <nav>${links.map((link) => `<a href="${link}">link</a>`).join('')}</nav><main><p>All about ${name}.</p></main>`;

  async function startSite(pages: Record<string, string | Buffer | number | undefined>) {
    const site = await startUpstream(({ path }, response) => {
      const reply = path in pages ? pages[path] : 404;
      if (typeof reply !== 'number') return reply;
      response.statusCode = reply;
      return 'No.';
    });
    return {
      ...site,
      cwd: folderWith(),
      paths: () =>
        site.requests
          .splice(0)
          .map(({ url }) => url)
          .filter((url) => url !== '/robots.txt'),
    };
  }

  it('keeps below its start, obeys robots, and stores each page once', async () => {
    const links = ['a#top', 'a?utm_source=x', 'index.html', 'private', 'unlisted', 'gone', 'logo.png', '/blog'];
    const { origin, cwd, paths } = await startSite({
      '/robots.txt': 'User-agent: *\nDisallow: /docs/private',
      '/docs/': page('home', links),
      '/docs/index.html': page('home', links),
      '/docs/a': page('apples', [], '<meta name="robots" content="max-image-preview:none">'),
      '/docs/unlisted': page('secrets', ['hidden'], '<meta content="noindex, nofollow" name="robots">'),
    });
    const { status, stderr } = await scrape(cwd, `${origin}/docs/`);
    expect([status, stderr]).toEqual([
      0,
      expect.stringMatching(/private: The robots.txt.*not to be indexed.*gone: .*404/s),
    ]);
    expect(paths()).toEqual(['/docs/', '/docs/a', '/docs/index.html', '/docs/unlisted', '/docs/gone']);
    expect(await listed(cwd)).toEqual([`${origin}/docs/`, `${origin}/docs/a`]);
  });

  it('goes on after a limit, a kill and a failure, fetching no page twice', async () => {
    const pages = {
      '/': page('home', ['a', 'b', 'c']),
      '/a': page('a'),
      '/b': undefined as string | number | undefined,
      '/c': page('c'),
    };
    const { origin, cwd, paths, requests } = await startSite(pages);
    expect((await scrape(cwd, origin, '--max-pages', '1')).stderr).toContain('with pages left');
    const stuck = spawnCli(['scrape', origin, 'archive', '--delay', '0'], { cwd });
    await vi.waitFor(() => expect(requests.at(-1)?.url).toBe('/b'), { timeout: 20_000 });
    expect((await scrape(cwd, origin)).stderr).toContain('Another scrape');
    stuck.child.kill('SIGKILL');
    await stuck.ended;
    expect(await listed(cwd)).toHaveLength(2);
    pages['/b'] = 403;
    expect((await scrape(cwd, origin)).stdout).toContain('1 added, 1 failed');
    pages['/b'] = page('b');
    expect((await scrape(cwd, origin)).stdout).toContain('4 documents');
    expect(paths()).toEqual(['/', '/a', '/b', '/b', '/c', '/b']);
    pages['/b'] = 404;
    expect((await scrape(cwd, origin, '--refresh')).stdout).toContain('3 unchanged, 1 removed');
  });

  it('reads an index of sitemaps, and holds other hosts to the address policy', async () => {
    const other = await startUpstream(() => page('inside'));
    const pages: Record<string, string | Buffer> = { '/a': page('a', ['/b']) };
    const { origin, cwd, paths } = await startSite(pages);
    pages['/sitemap.xml'] = `<sitemapindex><sitemap><loc>${origin}/part.xml.gz</loc></sitemap></sitemapindex>`;
    pages['/part.xml.gz'] =
      gzipSync(`<urlset><url><loc>${origin}/a?x=1&amp;y=2</loc><image:image><image:loc>${origin}/i</image:loc></image:image></url>
      <url><loc>${other.origin}/</loc></url></urlset>`);
    expect((await scrape(cwd, `${origin}/sitemap.xml`)).stderr).toContain('--allow-');
    expect([paths(), other.requests]).toEqual([['/sitemap.xml', '/part.xml.gz', '/a?x=1&y=2'], []]);
  });

  const app = (html: string) =>
    `<title>App</title><div id="root">Loading…</div><script>root.innerHTML = ${JSON.stringify(html)}</script>`;

  it.skipIf(lacks('chromium-headless-shell'))(
    'renders the pages that need scripts, and follows their links',
    async () => {
      const { origin, cwd, paths } = await startSite({
        '/robots.txt': 'User-agent: *\nDisallow: /private',
        '/': app('<h1>Tides</h1><p>High water is at noon.</p><a href="/plain">Plain</a> <a href="/moving">Moving</a>'),
        '/plain': page('herons'),
        '/moving': `${app('<p>Members meet on Monday.</p>')}<script>history.pushState(0, '', '/private')</script>`,
      });
      const { stdout, stderr } = await scrape(cwd, origin);
      expect([stdout, stderr]).toEqual([
        expect.stringContaining('2 added'),
        expect.stringMatching(/moving: The robots/),
      ]);
      expect(await (await toolOver(cwd)).ids({ query: 'noon' })).toEqual([`${origin}/`]);
      expect(paths().filter((path) => path === '/plain')).toHaveLength(1);
    },
  );

  it('stores no placeholder when the browser cannot start, and tries the page again', async () => {
    const { origin, cwd } = await startSite({ '/': page('home', ['app']), '/app': app('<p>Late words.</p>') });
    writeFileSync(join(cwd, 'agent.yaml'), `browser: { chrome_path: ${join(cwd, 'no-browser')} }`);
    for (const counts of ['1 added, 1 failed', '(1 failed)']) {
      const { stdout, stderr } = await scrape(cwd, origin, '--config', 'agent.yaml');
      expect([stdout, stderr]).toEqual([expect.stringContaining(counts), expect.stringContaining('could not be run')]);
    }
  });

  it('fetches nothing while robots.txt fails', async () => {
    const { origin, cwd, paths } = await startSite({ '/robots.txt': 503, '/': page('home') });
    expect(await scrape(cwd, origin)).toMatchObject({ status: 1, stderr: expect.stringContaining('robots.txt') });
    expect(paths()).toEqual([]);
  });
});
