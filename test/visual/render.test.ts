import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { connectStdio, library, MODERN, openKit, runCli } from '../support/toolrig.js';
import { MARKUP, SALES, shareOf, startTiles } from './support.js';

const config = configFile(
  JSON.stringify({
    tools: [
      { kind: 'chart_tool', name: 'chart', data: SALES },
      {
        kind: 'table_tool',
        name: 'table',
        data: [
          { name: '=SUM(A1)', price: -5 },
          { name: 'a, b', price: 12.5 },
        ],
      },
      { kind: 'state_tool', name: 'state', op: 'get', key: 'k' },
      'use_tool',
    ],
    ui_components: { form: {} },
  }),
);
const [BLUE, INK] = ['4263eb', '1b2030'];

describe('toolrig call', () => {
  const save = async (tool: string, name: string) => {
    const path = join(folderWith(), name);
    const run = await runCli(['call', tool, '--out', path, '-c', config]);
    return { ...run, file: existsSync(path) ? readFileSync(path) : undefined };
  };

  test('prints a block as text', async () => {
    expect((await runCli(['call', 'chart', '-c', config])).stdout).toMatch(
      /Продажи\nQ1 {2}3 {2}█{21}▋\nQ2 {2}5 {2}█{36}\n/,
    );
    expect((await runCli(['call', 'table', '-c', config])).stdout).toContain('=SUM(A1)   -5.0\na, b       12.5');
  });

  test('saves pictures with their bars and their text', async () => {
    const png = (await save('chart', 'a.PNG')).file as Buffer;
    expect(shareOf(png, BLUE)).toBeGreaterThan(0.03);
    expect(shareOf(png, INK)).toBeGreaterThan(0);
    expect(String((await save('chart', 'a.svg')).file)).toMatch(/^<svg.*>Q2<.*>Продажи</s);
    expect(shareOf((await save('table', 'a.png')).file as Buffer, INK)).toBeGreaterThan(0);
  });

  test('saves CSV in which a formula stays text', async () => {
    expect(String((await save('table', 'a.csv')).file)).toBe('name,price\n\'=SUM(A1),-5\n"a, b",12.5\n');
    expect(String((await save('chart', 'a.csv')).file)).toBe('label,Sales\nQ1,3\nQ2,5\n');
  });

  test('refuses a format that it does not know, and a result with nothing to save', async () => {
    expect(await save('chart', 'a.bmp')).toMatchObject({ status: 2, stdout: '', file: undefined });
    expect(await save('state', 'a.png')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no block'),
      file: undefined,
    });
  });
});

describe('a picture of a chart', () => {
  async function draw(type: string, labels: unknown[], series: Record<string, unknown[]>) {
    const kit = await openKit(config);
    const { visual: [block = { type: '' }] = [] } = await kit.call('chart', { data: { type, labels, series } });
    const svg = String(await library.renderBlock(kit, block, 'svg'));
    return { svg, texts: [...svg.matchAll(/>([^<>\n]+)<\/text>/g)].map(([, text]) => text) };
  }
  const districts = (length: number) => Array.from({ length }, (_, index) => `${index} Upper District`);
  const bars = (labels: string[], value = 1) => draw('bar', labels, { Sales: labels.map(() => value) });

  test('names each of 120 bars in any script, and says so where there are too many', async () => {
    for (const names of [districts(120), ['Москва', 'Новосибирск', 'Казань', 'Самара', 'Омск', 'Пермь']])
      expect((await bars(names)).texts).toEqual(expect.arrayContaining(names));
    expect((await bars(districts(400))).texts).toContain('Only some of the 400 names fit.');
  });

  test('keeps long names apart, and shortens values that would run together', async () => {
    const long = ['England', 'Wales'].map((land) => `${'Department of Rural Affairs, '.repeat(4)}${land}`);
    expect((await bars(long)).texts.join(' ')).toMatch(/England.*Wales/);
    expect((await bars([...'ABCDEFGHIJKL'], 1_234_567.89)).texts).toContain('1.23M');
  });

  test('gives each of thirty series a colour', async () => {
    const { svg } = await draw('bar', ['Q1'], Object.fromEntries(districts(30).map((name) => [name, [1]])));
    expect(new Set(svg.match(/fill="[^"]+"/g)).size).toBeGreaterThan(30);
  });

  test('spaces a line by its dates or numbers, with the oldest on the left', async () => {
    const gapsAlong = async (labels: unknown[]) => {
      const { svg } = await draw('line', labels, { a: [1, 2, 4] });
      const [, a, b, c] = /d="M([\d.]+) \S+L([\d.]+) \S+L([\d.]+) [\d.]+" fill="none"[^>]*#4263eb/.exec(svg) ?? [];
      return [Number(b) - Number(a), Number(c) - Number(b)] as const;
    };
    for (const labels of [
      [1, 2, 11],
      ['2027-01-11', '2027-01-02', '2027-01-01'],
    ]) {
      const [short, long] = await gapsAlong(labels);
      expect(short).toBeGreaterThan(0);
      expect(long / short).toBeCloseTo(9, 1);
    }
  });

  test('gathers the slices of a pie that are too thin to see, and draws none of zeros', async () => {
    expect((await draw('pie', [...'abcd'], { n: [900, 90, 5, 5] })).texts).toEqual(['a: 90%', 'b: 9%', '2 others: 1%']);
    const zeros = await (await openKit(config)).call('chart', { data: { type: 'pie', labels: ['a'], series: [0] } });
    expect(zeros.content).toContain('Every value is zero');
  });
});

describe('a picture of a map', () => {
  test('is made of the right tiles, named and cached', async () => {
    const tiles = await startTiles();
    const kit = await openKit({ tools: [tiles.tool] });
    const [block = { type: '' }] = (await kit.call('map', { lat: 52.5163, lon: 13.3777, zoom: 10 })).visual ?? [];
    expect(tiles.requests).toEqual([]);
    const png = await library.renderBlock(kit, block, 'png');
    expect(shareOf(png, '00ff00')).toBeGreaterThan(0.9);
    expect(shareOf(png, BLUE)).toBeGreaterThan(0);
    expect(tiles.requests.map(({ path }) => path)).toContain('/10/550/335.png');
    expect(tiles.requests[0]?.headers['user-agent']).toMatch(/^Toolrig/);
    tiles.close();
    expect(await library.renderBlock(kit, block, 'png')).toEqual(png);
  });

  test('writes no name over another, and counts those left out', async () => {
    const kit = await openKit({ tools: [(await startTiles()).tool] });
    const markers = [0, 0.0001, 1].map((offset, index) => ({ lat: 50 + offset, lon: 8, label: `Stop ${index}` }));
    const [block = { type: '' }] = (await kit.call('map', { markers })).visual ?? [];
    const svg = String(await library.renderBlock(kit, block, 'svg'));
    expect(svg.match(/Stop \d|no room for[^<]*/g)).toEqual(['Stop 0', 'Stop 2', 'no room for 1 more name.']);
  });

  test('takes no tiles from a private address that the config does not name, and says that they are missing', async () => {
    const tiles = await startTiles();
    const block = {
      type: 'map',
      center: { lat: 1, lon: 1 },
      markers: [],
      tile_url: tiles.tool.tile_url,
      title: MARKUP,
    };
    const svg = String(await library.renderBlock(await openKit({ tools: [] }), block, 'svg'));
    expect(svg).toContain('tiles could not all be loaded');
    expect(svg).not.toContain('<img');
    expect(tiles.requests).toEqual([]);
  });
});

describe('over MCP', () => {
  const APPS = {
    capabilities: { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } },
  };

  test('a plain client gets a picture and a link to the page, also through use_tool', async () => {
    const client = await connectStdio(['-c', config]);
    const { content, structuredContent } = await client.call('chart');
    expect(content).toMatchObject([
      { type: 'text' },
      { type: 'image', mimeType: 'image/png' },
      { type: 'resource_link' },
    ]);
    expect(structuredContent).toBeUndefined();
    const { contents } = await client.readResource({ uri: (content[2] as { uri: string }).uri });
    expect(contents).toMatchObject([{ mimeType: 'text/html', text: expect.stringContaining('"labels":["Q1","Q2"]') }]);
    expect((await client.call('use_tool', { name: 'table', arguments: {} })).content[1]?.type).toBe('image');
  });

  test.each([{}, MODERN])('a client with apps gets the blocks for the app alone (%j)', async (era) => {
    const client = await connectStdio(['-c', config], { client: { ...APPS, ...era } });
    const result = await client.call('chart');
    expect(result).toMatchObject({ content: [{ type: 'text' }], _meta: { 'toolrig/visual': [{ type: 'chart' }] } });
    const form = await client.call('render_form', { fields: [{ name: 'a' }] });
    expect([form.isError, form.text]).toEqual([undefined, expect.stringContaining('not answered yet')]);
  });

  test('a table too long for a message says how much of it came', async () => {
    const client = await connectStdio(['-c', config], { client: APPS });
    const { _meta } = await client.call('table', { data: Array(30_000).fill({ text: 'x'.repeat(89) }) });
    expect(_meta?.['toolrig/visual']).toMatchObject([{ note: 'Only the first 20,000 of 30,000 rows fit here.' }]);
  });

  test('a form is put to a client that can elicit', async () => {
    const client = await connectStdio(['-c', config], { client: { capabilities: { elicitation: {} } } });
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { note: 'hi', tags: ['b'] } }));
    const fields = ['textarea', 'email', 'date', 'number', 'checkbox', 'rating'].map((type) => ({ name: type, type }));
    const { text } = await client.call('render_form', {
      fields: [...fields, { name: 'note' }, { name: 'tags', type: 'multiselect', options: ['a', 'b'] }],
    });
    expect(text).toBe('The user answered: {"note":"hi","tags":["b"],"checkbox":false}');
  });
});
