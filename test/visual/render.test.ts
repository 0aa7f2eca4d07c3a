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
    expect(String((await save('chart', 'a.svg')).file)).toMatch(/^<svg.*>Продажи<.*>Q2</s);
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

test('a picture names each of fifty bars, and gives each of thirty series a colour', async () => {
  const kit = await openKit(config);
  const draw = async (labels: string[], names: string[]) => {
    const series = names.map((name) => ({ name, data: labels.map(() => 1) }));
    const { visual = [] } = await kit.call('chart', { data: { type: 'bar', labels, series } });
    return String(await library.renderBlock(kit, visual[0] as (typeof visual)[number], 'svg'));
  };
  const names = Array.from({ length: 50 }, (_, index) => `District number ${index}`);
  const bars = await draw(names, ['Sales']);
  expect(names.filter((name) => !bars.includes(`>${name}<`))).toEqual([]);
  const fills = (await draw(['Q1'], names.slice(0, 30))).match(/fill="[^"]+"/g);
  expect(new Set(fills).size).toBeGreaterThan(30);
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
