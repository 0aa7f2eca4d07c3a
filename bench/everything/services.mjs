// Tools of outside services, against replies in each service's shape.
import { builtIn, json, ofKind, prose, rows, times } from './inputs.mjs';

/** One read of a pack, whose reply `shape` makes of rows. */
const pack =
  (tool, path, shape, { args, connect = [] } = {}) =>
  (scale, { origin }) => {
    const name = tool.replace(/_(?:list_|read_|connections|timeline).*/, '');
    return {
      ...builtIn(name, tool, { base_url: origin }),
      command: ['connect', name, ...connect, '--config', 'agent.yaml'],
      replies: () => ({ [path]: json(shape(rows(10 * scale))) }),
      args,
      expect: 'Item 10',
    };
  };

const mail = ({ title, text }) => ({
  payload: {
    mimeType: 'text/plain',
    headers: [{ name: 'Subject', value: title }],
    body: { data: Buffer.from(text).toString('base64url') },
  },
});
const charge = ({ id, title }) => ({
  id: `ch_${id}`,
  amount: id,
  currency: 'usd',
  status: 'succeeded',
  description: title,
});
const event = ({ id, title }) => ({ id, summary: title, start: { date: '2027-03-01' }, end: { date: '2027-03-02' } });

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
  args: (round) => ({ query: `items ${round}` }),
  expect: 'Item 3',
});

export const SERVICE_CASES = {
  gmail: pack('gmail_read_thread', '/gmail/v1/users/me/threads/t1', (all) => ({ messages: all.map(mail) }), {
    args: { thread_id: 't1' },
  }),
  google_calendar: pack('google_calendar_list_events', '/calendar/v3/calendars/primary/events', (all) => ({
    items: all.map(event),
  })),
  twitter: pack(
    'twitter_timeline',
    '/2/users/1/tweets',
    (all) => ({ data: all.map(({ id, title }) => ({ id, text: title })) }),
    { args: { user_id: '1' } },
  ),
  stripe: pack('stripe_list_charges', '/v1/charges', (all) => ({ data: all.map(charge), has_more: false })),
  shopify: pack(
    'shopify_list_products',
    '/admin/api/2026-10/graphql.json',
    (nodes) => ({ data: { products: { nodes, pageInfo: { hasNextPage: false } } } }),
    { connect: ['shop=demo'] },
  ),
  linkedin: pack('linkedin_connections', '/v2/connections', (all) => ({
    elements: all.map(({ title }) => ({ to: title })),
    paging: { total: all.length },
  })),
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
    args: (round) => ({ query: `place ${round}` }),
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
    args: (round) => ({ action: 'thread', uid: `u${round}` }),
    expect: 'Item 20',
  }),
};
