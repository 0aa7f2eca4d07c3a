import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import { openKit } from '../support/toolrig.js';
import { type Handler, type Received, startUpstream } from '../support/upstream.js';

const GATE = {
  geometry: { type: 'Point', coordinates: [13.3777, 52.5163] },
  properties: {
    name: 'Brandenburger Tor',
    street: 'Pariser Platz',
    housenumber: '1',
    city: 'Berlin',
    state: 'Berlin',
    osm_value: 'attraction',
  },
};

const photon: Handler = ({ query }, response) => {
  const isKnown = (name: string) => ['q', 'limit', 'lat', 'lon', 'lang'].includes(name);
  if (![...query.keys()].every(isKnown) || query.get('lang') === 'ru')
    return response.writeHead(400).end('{"message":"Unknown parameter"}');
  return { features: query.get('q') === 'nowhere' ? [] : [GATE] };
};

const PHARMACIES = [
  { type: 'node', id: 1, lat: 52.5253, lon: 13.3777, tags: { name: 'Far' } },
  {
    type: 'way',
    id: 2,
    center: { lat: 52.5172, lon: 13.3777 },
    tags: { name: 'Near', 'addr:street': 'Allee', 'addr:housenumber': '2' },
  },
  { type: 'node', id: 3, lat: 52.52, lon: 13.3777 },
];

async function openGeo(config: object, overpass: Handler = () => ({ elements: PHARMACIES }), home = folderWith()) {
  const server = await startUpstream((request, response) =>
    (request.path === '/api/interpreter' ? overpass : photon)(request, response),
  );
  const urls = { photon_url: server.origin, overpass_url: `${server.origin}/api/interpreter` };
  return { server, kit: await openKit({ kind: 'geo_tool', name: 'geo', ...urls, ...config }, { home }) };
}

const queryOf = (request: Received | undefined) => new URLSearchParams(request?.body).get('data');

describe('geocoding', () => {
  test('asks Photon by default, in its own order of coordinates, and once for a repeat', async () => {
    const { kit, server } = await openGeo({ operation: 'geocode', lang: 'ru' });
    const result = await kit.call('geo', { query: 'Tor & Platz' });
    expect(result.data).toMatchObject({
      results: [{ lat: 52.5163, lon: 13.3777, display_name: 'Brandenburger Tor, Pariser Platz 1, Berlin' }],
    });
    expect(result.content).toContain('© OpenStreetMap contributors');
    await kit.call('geo', { query: 'Tor & Platz' });
    expect(server.requests.map(({ path, query, headers }) => [path, query.get('q'), headers['user-agent']])).toEqual([
      ['/api', 'Tor & Platz', expect.stringMatching(/^Toolrig\//)],
    ]);
    expect((await kit.call('geo', { query: 'nowhere' })).content).toContain('No place matches');
  });

  test('keeps to one Nominatim request a second across toolkits that share a store', async () => {
    const times: number[] = [];
    const server = await startUpstream(({ path }) => {
      times.push(Date.now());
      return path === '/search'
        ? [{ lat: '55.75', lon: '37.61', display_name: 'Москва, Россия', type: 'city' }]
        : { error: 'Unable to geocode' };
    });
    const config = { kind: 'geo_tool', name: 'geo', nominatim_url: server.origin, user_agent: 'my-app/1' };
    const home = folderWith();
    const [one, other] = [await openKit(config, { home }), await openKit(config, { home })];
    const [found, empty] = await Promise.all([
      one.call('geo', { operation: 'geocode', query: 'Москва' }),
      other.call('geo', { operation: 'reverse', lat: 0, lon: 0 }),
    ]);
    expect(found.data).toMatchObject({ results: [{ lat: 55.75, lon: 37.61 }] });
    expect(empty).toMatchObject({ success: true, data: { results: [] } });
    expect(Number(times[1]) - Number(times[0])).toBeGreaterThanOrEqual(990);
    expect(server.requests.map(({ query, headers }) => `${query.get('format')} ${headers['user-agent']}`)).toEqual([
      'jsonv2 my-app/1',
      'jsonv2 my-app/1',
    ]);
  });

  test('does not take a web page for an empty result', async () => {
    const server = await startUpstream(() => '<p>Welcome</p>');
    const kit = await openKit({ kind: 'geo_tool', name: 'geo', operation: 'reverse', photon_url: server.origin });
    expect((await kit.call('geo', { lat: 1, lon: 2 })).error?.code).toBe('bad_response');
  });
});

describe('places', () => {
  test('sorts nodes and ways by distance from a named place, and says what it left out', async () => {
    const { kit, server } = await openGeo({ operation: 'places' });
    const result = await kit.call('geo', { category: 'Аптека', place: 'Tor', limit: 2 });
    expect(result.data).toMatchObject({
      total: 3,
      results: [{ name: 'Near', distance_m: 100, address: 'Allee 2' }, { distance_m: 411 }],
    });
    expect(result.content).toContain('These are the nearest 2');
    expect(queryOf(server.requests[1])).toBe(
      '[out:json][timeout:25];(nwr["amenity"="pharmacy"](around:2000,52.5163,13.3777););out center;',
    );
  });

  test.each([
    ['СТО', '"shop"="car_repair"'],
    ['car_repair', '"shop"="car_repair"'],
    ['азс', '"amenity"="fuel"'],
    ['Restaurants', '"amenity"="restaurant"'],
    ['florist', '"shop"="florist"'],
    ['leisure=sauna', '"leisure"="sauna"'],
    ['a"];out;', '"shop"="a\\"];out;"'],
  ])('searches %s as %s', async (category, tag) => {
    const { kit, server } = await openGeo({ operation: 'places' });
    await kit.call('geo', { category, lat: 0, lon: 1e-7, radius: 100 });
    expect(queryOf(server.requests[0])).toContain(`nwr[${tag}](around:100,0,0.0000001);`);
  });

  test('does not pass an unknown category off as a lack of places', async () => {
    const { kit } = await openGeo({ operation: 'places' }, () => ({ elements: [] }));
    const advice = async (category: string) => (await kit.call('geo', { category, lat: 1, lon: 1 })).content;
    expect(await advice('театр')).toContain('The category is unknown');
    expect(await advice('аптека')).toContain('Try a larger radius');
  });

  test('fails on a timeout that comes as a remark, and does not cache it', async () => {
    const replies = [{ elements: [], remark: 'runtime error: Query timed out' }, { elements: PHARMACIES }];
    const { kit } = await openGeo({ operation: 'places' }, () => replies.shift());
    const args = { category: 'cafe', lat: 52.5, lon: 13.4 };
    expect(await kit.call('geo', args)).toMatchObject({
      success: false,
      content: expect.stringContaining('timed out'),
    });
    expect((await kit.call('geo', args)).success).toBe(true);
  });

  test('sends one request at a time, and none for a while after a 429', async () => {
    const { kit, server } = await openGeo({ operation: 'places' }, (_request, response) =>
      response.writeHead(429).end('<p>Quota</p>'),
    );
    const results = await Promise.all(
      ['cafe', 'bank'].map((category) => kit.call('geo', { category, lat: 1, lon: 1 })),
    );
    expect(results.map(({ error }) => error?.code).sort()).toEqual(['http_error', 'rate_limited']);
    expect(server.requests).toHaveLength(1);
  });

  test('needs a centre that exists', async () => {
    const { kit } = await openGeo({ operation: 'places' });
    expect((await kit.call('geo', { category: 'cafe', lat: 1 })).error?.code).toBe('invalid_arguments');
    expect((await kit.call('geo', { category: 'cafe', place: 'nowhere' })).error?.code).toBe('not_found');
  });
});
