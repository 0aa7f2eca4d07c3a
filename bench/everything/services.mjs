// Tools of outside services, against replies in each service's shape.
import { builtIn, json, ofKind, prose, times } from './inputs.mjs';

const searching = (scale) => ({
  replies: () => ({
    '/search': json({
      results: times(10, (id) => ({
        title: `Item ${id}`,
        url: `https://example.com/${id}`,
        content: prose(2 * scale),
      })),
    }),
  }),
  args: (mark) => ({ query: `items ${mark}` }),
  expect: 'Item 3',
});

export const SERVICE_CASES = {
  web_search: (scale, { origin }) => ({
    ...ofKind('web_search', { provider: 'searxng', base_url: origin }),
    ...searching(scale),
  }),
  search: (scale, { origin }) => ({
    ...builtIn('search', 'search', { provider: 'searxng', base_url: origin }),
    ...searching(scale),
  }),
  geo_tool: (scale, { origin }) => ({
    ...ofKind('geo_tool', { operation: 'geocode', photon_url: origin }),
    replies: () => ({
      '/api': json({
        features: times(5 * scale, (id) => ({
          geometry: { coordinates: [10, id % 80] },
          properties: { name: `Item ${id}` },
        })),
      }),
    }),
    args: (mark) => ({ query: `place ${mark}` }),
    expect: 'Item 1',
  }),
  rasp_tool: (scale, { origin }) => ({
    ...ofKind('rasp_tool', { api_key: 'a-key-for-the-mock', base_url: `${origin}/` }),
    replies: () => ({
      '/thread/': json({
        uid: 'u',
        stops: times(20 * scale, (id) => ({ station: { code: `s${id}`, title: `Item ${id}` } })),
      }),
    }),
    args: (mark) => ({ action: 'thread', uid: `u${mark}` }),
    expect: 'Item 20',
  }),
};
