import { expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import { openKit } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

const KEY = 'rasp-key-0123456789';

const station = (title: string, code?: string, station_type = 'station', transport_type = 'train') => ({
  title,
  codes: { yandex_code: code },
  station_type,
  transport_type,
  latitude: '',
});
const town = (title: string, code: string, ...stations: object[]) => ({
  title,
  codes: { yandex_code: code },
  stations,
});

const REGIONS = [
  {
    title: 'Тверская область',
    settlements: [town('Москва', 'c1', station('Москва', 's1', 'bus_stop', 'bus')), town('Берёзовка', 'c2')],
  },
  {
    title: 'Московская область',
    settlements: [
      town(
        'Москва',
        'c213',
        station('Шереметьево', 's9600213', 'airport', 'plane'),
        station('Москва (Казанский вокзал)', 's2000003', 'train_station'),
        station('Без кода'),
      ),
      town('Берёзовка', 'c3'),
    ],
  },
  {
    title: 'Ленинградская область',
    settlements: [
      town('Санкт-Петербург', 'c2000', ...Array.from({ length: 11 }, (_, n) => station(`Вокзал ${n}`, `s7${n}`))),
    ],
  },
];

const thread = {
  uid: '122S_15_2',
  number: '122С',
  title: 'Москва — Казань',
  transport_type: 'train',
  carrier: { title: 'РЖД', logo: 'x' },
};
const REPLIES: Record<string, object> = {
  stations_list: { countries: [{ title: 'Россия', regions: REGIONS }] },
  search: {
    segments: [
      {
        departure: '2026-09-15T23:55:00+03:00',
        arrival: '2026-09-16T07:55:00+03:00',
        duration: 28800.0,
        thread,
        departure_platform: '4',
        arrival_terminal: null,
      },
    ],
    pagination: { total: 30 },
  },
  schedule: {
    schedule: [{ arrival: '2026-09-15T10:00:00+03:00', departure: null, thread, platform: '' }],
    interval_schedule: [],
  },
  thread: {
    ...thread,
    stops: [{ station: { code: 's2000003', title: 'Казанский' }, arrival: null, departure: '2026-09-15 23:55:00' }],
  },
  nearest_stations: {
    stations: [
      { code: 's2', title: 'Far', distance: 2.5 },
      { code: 's3', title: 'Near', distance: 0.4 },
    ],
  },
};

async function startRasp() {
  const server = await startUpstream(({ path, query, headers }, response) => {
    if (headers.authorization !== KEY) return response.writeHead(401).end();
    if (query.get('uid') === 'gone')
      return response
        .writeHead(404)
        .end(JSON.stringify({ error: { text: 'No such thread', request: `?apikey=${KEY}` } }));
    return REPLIES[/^\/v3\.0\/(\w+)\/$/.exec(path)?.[1] ?? ''];
  });
  const home = folderWith();
  const open = async () => {
    const kit = await openKit(
      { kind: 'rasp_tool', name: 'rasp', api_key: KEY, base_url: `${server.origin}/v3.0` },
      { home },
    );
    return (args: object) => kit.call('rasp', args);
  };
  return { server, open, rasp: await open(), sent: () => Object.fromEntries(server.requests.at(-1)?.query ?? []) };
}

test('search goes from city to city, pages, and credits Yandex', async () => {
  const { rasp, sent } = await startRasp();
  const result = await rasp({
    action: 'search',
    from: 'москва',
    to: 'Санкт Петербург',
    date: '15.09.2026',
    transport_types: ['train', 'bus'],
  });
  expect(sent()).toMatchObject({
    from: 'c213',
    to: 'c2000',
    date: '2026-09-15',
    transport_types: 'train,bus',
    lang: 'ru_RU',
  });
  for (const text of [
    'dep 2026-09-15T23:55:00+03:00',
    'uid 122S_15_2',
    'departure platform 4',
    'offset 1',
    'Тверская',
    'Яндекс.Расписания',
    'https://rasp.yandex.ru/',
  ])
    expect(result.content).toContain(text);
});

test("schedule takes a city's railway station unless another transport is asked for", async () => {
  const { rasp, sent } = await startRasp();
  await rasp({ action: 'schedule', station: 'Москва', direction: 'arrival' });
  expect(sent()).toMatchObject({ station: 's2000003', event: 'arrival' });
  expect(sent()).not.toHaveProperty('direction');
  await rasp({ action: 'schedule', station: 'Москва', transport_types: ['plane'] });
  expect(sent().station).toBe('s9600213');
  await rasp({ action: 'schedule', station: 'Казанский вокзал' });
  expect(sent().station).toBe('s2000003');
  expect((await rasp({ action: 'schedule', station: 'Санкт-Петербург' })).content).toMatch(
    /Not included: .*and 2 more/,
  );
});

test('schedule says that a town lacks a kind of station, and not that it is unknown', async () => {
  const { rasp } = await startRasp();
  const { content } = await rasp({ action: 'schedule', station: 'Москва', transport_types: ['water'] });
  expect(content).toContain('has no station for water');
});

test('a name that could be two places is refused until a region or a code settles it', async () => {
  const { rasp, sent } = await startRasp();
  expect(await rasp({ action: 'search', from: 'Березовка', to: 'c213' })).toMatchObject({
    error: { code: 'ambiguous' },
    content: expect.stringContaining('c3'),
  });
  await rasp({ action: 'search', from: 'Березовка, Тверская', to: 'c213' });
  expect(sent().from).toBe('c2');
  expect((await rasp({ action: 'search', from: 'Атлантида', to: 'c213' })).error?.code).toBe('not_found');
});

test('the station list is downloaded once for all calls and processes, and not at all for codes', async () => {
  const { rasp, open, server } = await startRasp();
  const downloads = () => server.requests.filter(({ path }) => path.includes('stations_list')).length;
  await rasp({ action: 'search', from: 's2000003', to: 'c2000' });
  expect(downloads()).toBe(0);
  const args = { action: 'station_list', query: 'Москва' };
  const results = await Promise.all([rasp(args), rasp(args), (await open())(args)]);
  for (const { data } of results)
    expect(data).toMatchObject({ stations: [{ code: 'c213' }, { code: 'c1' }, { code: 's1' }, { code: 's2000003' }] });
  expect(downloads()).toBe(1);
});

test('thread and nearest_stations', async () => {
  const { rasp, sent } = await startRasp();
  expect((await rasp({ action: 'thread', uid: '122S_15_2' })).content).toContain(
    's2000003 | Казанский | dep 2026-09-15 23:55:00',
  );
  expect((await rasp({ action: 'nearest_stations', lat: 55.75, lng: 37.61 })).data).toMatchObject({
    stations: [{ title: 'Near' }, { title: 'Far' }],
  });
  expect(sent().distance).toBe('10');
});

test('errors name the cause and never the key', async () => {
  const { rasp } = await startRasp();
  const gone = await rasp({ action: 'thread', uid: 'gone' });
  expect(gone).toMatchObject({ success: false, content: expect.stringContaining('No such thread') });
  expect(JSON.stringify(gone)).not.toContain(KEY);
  expect((await rasp({ action: 'search', from: 'c213' })).content).toContain('search needs to');
  expect((await rasp({ action: 'thread', uid: 'a', date: 'tomorrow' })).content).toContain('YYYY-MM-DD');
  const keyless = await openKit({ kind: 'rasp_tool', name: 'rasp', api_key_env: 'UNSET_RASP_KEY' });
  expect((await keyless.call('rasp', { action: 'thread', uid: 'a' })).content).toContain('UNSET_RASP_KEY');
});
