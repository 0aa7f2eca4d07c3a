import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configFile } from '../support/files.js';
import { library, openKit } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { SALES } from './support.js';

describe('table_tool and chart_tool', () => {
  const PRICES = `
kind: table_tool
name: prices
parameters: { type: object, properties: {} }
data_file: prices.csv
title: Цены
summary: "{{ count }} позиций"
columns: [{ key: model, title: Модель }, { key: price, title: Цена, align: right }]
options: { sortable: true, searchable: true }`;

  test('a table shows its columns of the file as it is now, or of the call', async () => {
    const config = configFile(PRICES, { 'prices.csv': '\ufeffModel;Cost;Price\r\nA;1;19,90\r\nB;2;5\r\n' });
    const kit = await openKit(config);
    expect(await kit.call('prices')).toMatchObject({
      content: '2 позиций',
      visual: [{ type: 'table', title: 'Цены', options: { searchable: true } }],
    });
    expect((await kit.call('prices')).visual?.[0]?.rows).toEqual([
      { model: 'A', price: 19.9 },
      { model: 'B', price: 5 },
    ]);
    writeFileSync(join(dirname(config), 'prices.csv'), 'model\nC\n');
    expect((await kit.call('prices')).content).toBe('1 позиций\nThe data has no column "price".');
    expect((await kit.call('prices', { data: [{ model: 'D', price: 1 }] })).data).toEqual({
      rows: [{ model: 'D', price: 1 }],
    });
    expect((await kit.call('prices', { data: [{ other: 1 }] })).content).toContain('no field "model"');
  });

  test('a missing file is told of at load and at the call', async () => {
    const kit = await openKit(configFile(PRICES));
    expect(kit.warnings).toEqual([expect.stringMatching(/agent.yaml:5: data_file: There is no file/)]);
    expect((await kit.call('prices')).error?.code).toBe('not_found');
  });

  test('a chart takes a spec or rows, and refuses a series that does not fit', async () => {
    const yaml = `tools:
  - { kind: chart_tool, name: spec, data_file: sales.json, summary: "{{ count }} точек", ui: { icon: chart } }
  - { kind: chart_tool, name: rows, data_file: sales.csv, type: line }`;
    const kit = await openKit(
      configFile(yaml, { 'sales.json': JSON.stringify(SALES), 'sales.csv': 'quarter,Sales\nQ1,3\nQ2,5\nTotal,8' }),
    );
    const { labels, series } = SALES;
    expect(await kit.call('spec')).toMatchObject({
      content: '2 точек',
      visual: [{ type: 'chart', chart_type: 'bar', labels, series }],
    });
    expect(await kit.call('rows')).toMatchObject({
      content: expect.stringContaining('totals on line 4'),
      visual: [{ chart_type: 'line', labels, series }],
    });
    expect(kit.tool('spec')?.ui).toEqual({ icon: 'chart', resourceUri: 'ui://toolrig/blocks.html' });
    expect((await kit.call('spec', { data: { ...SALES, labels: ['Q1'] } })).content).toContain('2 values for 1 label');
    expect((await kit.call('spec', { data: { ...SALES, type: 'radar' } })).content).toContain('no chart type "radar"');
    const points = await kit.call('spec', {
      data: { type: 'scatter', series: [{ name: 'p', data: [{ x: 1, y: 2 }, [3, 4]] }] },
    });
    expect(points.visual?.[0]?.series).toEqual([
      {
        name: 'p',
        data: [
          [1, 2],
          [3, 4],
        ],
      },
    ]);
  });
});

describe('map_tool', () => {
  const openMap = (config: object = {}) => openKit({ tools: [{ kind: 'map_tool', name: 'map', ...config }] });

  test.each([
    ['osm', 'https://www.openstreetmap.org/?mlat=54.85&mlon=83.1#map=12/54.85/83.1', 'tile.openstreetmap.org'],
    ['google', 'https://www.google.com/maps/search/?api=1&query=54.85,83.1', 'google.com'],
    ['yandex', 'https://yandex.ru/maps/?ll=83.1,54.85&pt=83.1,54.85&z=12', 'yandex.net'],
    ['2gis', 'https://2gis.ru/geo/83.1,54.85', '2gis.com'],
  ])('%s has its link and tiles', async (provider, link, host) => {
    const result = await (await openMap({ provider })).call('map', {
      lat: 54.85,
      lon: 83.1,
      label: 'A',
      zoom: 12,
      title: 'T',
    });
    const center = { lat: 54.85, lon: 83.1 };
    expect(result.visual).toMatchObject([
      {
        type: 'map',
        title: 'T',
        center,
        zoom: 12,
        markers: [{ ...center, label: 'A' }],
        link,
        tile_url: expect.stringContaining(host),
        attribution: expect.stringContaining('©'),
      },
    ]);
    expect(result.content).toContain(link);
  });

  test('geocodes a place, and tells the model what it found', async () => {
    const photon = await startUpstream(({ query }) => ({
      features:
        query.get('q') === 'Oslo'
          ? [{ geometry: { coordinates: [10.7, 59.9] }, properties: { name: 'Oslo', country: 'Norge' } }]
          : [],
    }));
    const kit = await openMap({ photon_url: photon.origin });
    const result = await kit.call('map', { place: 'Oslo' });
    expect(result.visual?.[0]?.markers).toEqual([{ lat: 59.9, lon: 10.7, label: 'Oslo' }]);
    expect(result.content).toContain('Oslo, Norge');
    expect((await kit.call('map', { place: 'Nowhere' })).error?.code).toBe('not_found');
  });

  test('centres markers across the date line, takes zero, and refuses half a point', async () => {
    const kit = await openMap();
    const markers = [
      { lat: 0, lon: 178 },
      { lat: 0, lon: -172 },
    ];
    expect((await kit.call('map', { markers })).visual?.[0]?.center).toEqual({ lat: 0, lon: -177 });
    expect((await kit.call('map', { lat: 0, lon: 0 })).success).toBe(true);
    for (const args of [{}, { lat: 1 }, { lat: 91, lon: 0 }])
      expect((await kit.call('map', args)).error?.code).toBe('invalid_arguments');
  });

  test('a custom provider needs a usable tile_url', async () => {
    for (const tile_url of [undefined, 'https://tiles.example.com/{z}/{x}/{y}?key={key}'])
      expect((await openMap({ provider: 'custom', tile_url })).failures[0]?.error).toContain('tile_url');
  });
});

describe('ui_components', () => {
  const COMPONENTS = `
ui_components:
  email_card:
  event_card: {}
  metric_card: true
  survey:
  signup: { component: form }
  audio_player:
  parcel: { description: Shows a parcel., props: { id: { type: string, required: true }, kg: number } }
  emial_card:`;
  const FORM = {
    title: 'Sign up',
    fields: [
      { name: 'age', type: 'number', required: true },
      { name: 'plan', options: ['a', 'b'] },
    ],
  };

  test('each entry is a tool with validated props', async () => {
    const kit = await openKit(configFile(COMPONENTS));
    expect(kit.list().map(({ name }) => name)).toEqual(
      ['email_card', 'event_card', 'metric_card', 'survey', 'signup', 'audio_player', 'parcel'].map(
        (name) => `render_${name}`,
      ),
    );
    expect(kit.failures[0]?.error).toContain('Did you mean "email_card"?');
    const props = { from: 'a@example.com', subject: 'Hi', preview: 'Text' };
    expect((await kit.call('render_email_card', props)).visual).toEqual([
      { type: 'component', component: 'email_card', props },
    ]);
    expect((await kit.call('render_email_card', { from: 'a' })).content).toContain('subject is required');
    expect((await kit.call('render_parcel', { kg: 'heavy' })).content).toMatch(/id is required; kg must be number/);
  });

  test("a form's answers come back, checked", async () => {
    const kit = await openKit(configFile(COMPONENTS));
    const answered = (answer: object) =>
      kit.call('render_signup', FORM, { onAsk: () => ({ approved: true, ...answer }) });
    expect(await answered({ values: { age: '41', plan: 'b' } })).toMatchObject({
      content: 'The user answered: {"age":41,"plan":"b"}',
      data: { answers: { age: 41 } },
    });
    expect((await answered({ values: { age: 4, plan: 'c' } })).error?.code).toBe('invalid_answer');
    expect((await answered({ approved: false })).error?.code).toBe('denied');
  });

  test('with nobody to ask, a survey waits, and its repeat gets the answer', async () => {
    const kit = await openKit(configFile(COMPONENTS));
    const survey = { questions: [{ question: 'How was it?', type: 'rating' }] };
    expect((await kit.call('render_survey', survey)).error?.code).toBe('approval_required');
    const [request] = await kit.questions.pending();
    await kit.questions.answer(request as NonNullable<typeof request>, { approved: true, values: { q1: '5' } });
    expect((await kit.call('render_survey', survey)).data).toEqual({ answers: { q1: '5' } });
  });

  test("the player takes an address or the session's own file", async () => {
    const kit = await openKit({
      tools: [{ kind: 'scratch_tool', name: 'write', op: 'write' }],
      ui_components: { audio_player: {} },
    });
    const play = (src: string, options = {}) => kit.call('render_audio_player', { src }, options);
    await kit.call('write', { path: 'a.wav', content: 'RIFF' });
    expect((await play('a.wav')).visual?.[1]).toMatchObject({ type: 'file', mime_type: 'audio/wav', size: 4 });
    expect((await play('https://example.com/a.mp3')).visual).toHaveLength(1);
    expect((await play('a.wav', { session: 'other' })).error?.code).toBe('not_found');
    expect((await play('../a.wav')).error?.code).toBe('path_refused');
  });
});

test("trace_tool lists only the caller's own, and is a source", async () => {
  const kit = await openKit({
    name: 'shop',
    tools: [
      { kind: 'trace_tool', name: 'trace_sessions', op: 'sessions' },
      { kind: 'trace_tool', name: 'trace' },
      { kind: 'visualize_tool', name: 'chart' },
      library.defineTool({
        name: 'echo',
        description: '',
        inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
        run: () => 'ok',
      }),
    ],
  });
  const ann = { user: 'ann', session: 'one' };
  await kit.call('echo', { text: 'mine' }, ann);
  await kit.call('missing', {}, ann);
  await kit.call('missing', {}, { ...ann, session: 'two' });
  await kit.call('echo', { text: 'theirs' }, { user: 'bob', session: 'one' });
  expect((await kit.call('trace_sessions', {}, ann)).data).toMatchObject({
    rows: [
      { session: 'two', calls: 1, errors: 1 },
      { session: 'one', calls: 2, errors: 1 },
    ],
  });
  const args = { source: { tool: 'trace_sessions' }, group_by: 'agent', aggregate: { sum: ['errors'] }, as: 'bar' };
  expect((await kit.call('chart', args, ann)).data).toMatchObject({ rows: [{ agent: 'shop', errors: 2 }] });
  const echoes = { operation: 'calls', tool: 'echo' };
  expect((await kit.call('trace', echoes, ann)).data).toMatchObject({
    rows: [{ arguments: '{"text":"mine"}', success: true }],
  });
  expect((await kit.call('trace', echoes, { ...ann, permits: ({ name }) => name !== 'echo' })).content).not.toContain(
    'mine',
  );
  expect((await kit.call('trace', { operation: 'calls', limit: 1 }, ann)).data).toMatchObject({ has_more: true });
});
