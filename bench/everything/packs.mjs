// The bundled packs, against replies in each service's shape. A read has more rows when larger, and a write more text.
import { json, prose, rows, times } from './inputs.mjs';

/** `make(scale, all)` gives `{tool: [args, expect, replies by path]}`. Tools that share a path tell requests apart by their body. */
const pack =
  (name, make, connect = []) =>
  (scale, { origin }) => {
    const tools = Object.entries(make(scale, rows(10 * scale)));
    return {
      config: { tools: [{ name, config: { base_url: origin, approval: 'never' } }] },
      command: ['connect', name, ...connect, '--config', 'agent.yaml'],
      replies() {
        const all = tools.flatMap(([, [, , replies]]) => Object.entries(replies));
        const answer = (path) => (body) =>
          all.map(([own, reply]) => own === path && (typeof reply === 'function' ? reply(body) : reply)).find(Boolean);
        return Object.fromEntries(all.map(([path]) => [path, answer(path)]));
      },
      calls: Object.fromEntries(tools.map(([tool, [args, expect]]) => [`${name}_${tool}`, { args, expect }])),
    };
  };

const when = (word, reply) => (body) => body.includes(word) && reply;
const lastTitle = (all) => all.at(-1).title;
const to = ['reader@example.org'];

const GMAIL = '/gmail/v1/users/me';
const mail = ({ id, title, text }) => ({
  threadId: `t${id}`,
  snippet: text,
  payload: {
    mimeType: 'text/plain',
    headers: [
      { name: 'Subject', value: title },
      { name: 'Message-ID', value: `<${id}@example.org>` },
    ],
    body: { data: Buffer.from(text).toString('base64url') },
  },
});

function gmail(scale, all) {
  const hits = all.slice(0, Math.min(5 * scale, 50));
  const found = hits.map((row) => [`${GMAIL}/messages/${row.id}`, json(mail(row))]);
  const body = prose(5 * scale);
  return {
    send: [
      { to, subject: 'Hello', body },
      'sent1',
      { [`${GMAIL}/messages/send`]: json({ id: 'sent1', threadId: 't1' }) },
    ],
    reply: [{ thread_id: 't1', to, body }, 'sent1', {}],
    search: [
      { limit: hits.length },
      lastTitle(hits),
      { [`${GMAIL}/messages`]: json({ messages: hits.map(({ id }) => ({ id })) }), ...Object.fromEntries(found) },
    ],
    read_thread: [{ thread_id: 't1' }, lastTitle(all), { [`${GMAIL}/threads/t1`]: json({ messages: all.map(mail) }) }],
  };
}

function calendar(scale, all) {
  const events = '/calendar/v3/calendars/primary/events';
  const day = { start: '2027-03-01', end: '2027-03-02' };
  const event = ({ id, title }) => ({ id, summary: title, start: { date: day.start }, end: { date: day.end } });
  const busy = all.map(({ id }) => ({ start: new Date(id * 1e7), end: new Date(id * 1e7 + 1e6) }));
  return {
    create_event: [
      { summary: 'Away', ...day, description: prose(scale) },
      'made1',
      { [events]: when('Away', json({ id: 'made1' })) },
    ],
    list_events: [{}, 'Item 10', { [events]: json({ items: all.map(event) }) }],
    availability: [
      { time_min: '1970-01-01T00:00:00Z', time_max: '1971-01-01T00:00:00Z' },
      busy.at(-1).end.toISOString(),
      { '/calendar/v3/freeBusy': json({ calendars: { primary: { busy } } }) },
    ],
  };
}

const twitter = (scale, all) => ({
  post: [{ text: 'A short post. '.repeat(2 * scale) }, 'post1', { '/2/tweets': json({ data: { id: 'post1' } }) }],
  timeline: [
    { user_id: '1' },
    lastTitle(all),
    { '/2/users/1/tweets': json({ data: all.map(({ id, title }) => ({ id, text: title })) }) },
  ],
  find_user: [
    { username: 'example' },
    'user9',
    { '/2/users/by/username/example': json({ data: { id: 'user9', name: 'Example', username: 'example' } }) },
  ],
  send_dm: [
    { user_id: '9', text: prose(scale) },
    'dm1',
    { '/2/dm_conversations/with/9/messages': json({ data: { dm_conversation_id: '1-9', dm_event_id: 'dm1' } }) },
  ],
});

function stripe(scale, all) {
  const invoice = { id: 'in_1', customer: 'cus_1', status: 'open', total: 5000, currency: 'usd' };
  const subscription = {
    id: 'sub_1',
    customer: 'cus_1',
    status: 'active',
    cancel_at_period_end: true,
    items: { data: [{ current_period_end: 1798761600 }] },
  };
  const lines = times(2 * scale, (id) => ({ description: `Item ${id}`, amount: id }));
  const listing = (path, item) => [
    {},
    `x_${all.length}`,
    { [`/v1/${path}`]: json({ data: all.map(({ id }) => ({ ...item, id: `x_${id}` })), has_more: false }) },
  ];
  return {
    create_invoice: [
      { customer: 'cus_1', currency: 'usd', lines },
      '5000',
      {
        '/v1/invoices': when('cus_1', json(invoice)),
        '/v1/invoiceitems': json({ id: 'ii_1' }),
        '/v1/invoices/in_1': json(invoice),
      },
    ],
    send_invoice: [{ invoice: 'in_1' }, '5000', { '/v1/invoices/in_1/send': json(invoice) }],
    list_charges: listing('charges', { amount: 1999, currency: 'usd', status: 'succeeded', created: 1798761600 }),
    list_customers: listing('customers', { name: 'A shop', email: to[0] }),
    list_invoices: listing('invoices', invoice),
    list_subscriptions: listing('subscriptions', subscription),
    update_subscription: [
      { subscription: 'sub_1', cancel_at_period_end: true },
      'active',
      { '/v1/subscriptions/sub_1': when('cancel_at', json(subscription)) },
    ],
    cancel_subscription: [
      { subscription: 'sub_1' },
      'canceled',
      { '/v1/subscriptions/sub_1': json({ id: 'sub_1', status: 'canceled' }) },
    ],
  };
}

function shopify(scale, all) {
  const field = (name, value) => ({
    '/admin/api/2026-10/graphql.json': when(`${name}(`, json({ data: { [name]: value } })),
  });
  const connection = (make) => ({ nodes: all.map(make), pageInfo: { hasNextPage: false } });
  const levels = connection(({ id, title }) => ({ location: { id, name: title }, quantities: [{ quantity: id }] }));
  const adjusted = { inventoryAdjustmentGroup: { changes: [{ name: 'available', delta: -2 }] }, userErrors: [] };
  return {
    list_products: [
      {},
      lastTitle(all),
      field(
        'products',
        connection(({ id, title }) => ({ id, title })),
      ),
    ],
    list_orders: [
      {},
      lastTitle(all),
      field(
        'orders',
        connection(({ id, title }) => ({ id, name: title })),
      ),
    ],
    get_inventory: [{ inventory_item_id: '1' }, lastTitle(all), field('inventoryItem', { inventoryLevels: levels })],
    update_product: [
      { id: '1', description_html: prose(5 * scale) },
      'Cup',
      field('productUpdate', { product: { id: '1', title: 'Cup' }, userErrors: [] }),
    ],
    adjust_inventory: [
      { inventory_item_id: '1', location_id: '1', delta: -2 },
      '-2',
      field('inventoryAdjustQuantities', adjusted),
    ],
  };
}

const linkedin = (scale, all) => ({
  post: [
    { text: prose(Math.min(2 * scale, 25)) },
    'urn:li:share:1',
    { '/v2/userinfo': json({ sub: 'abc' }), '/rest/posts': { headers: { 'x-restli-id': 'urn:li:share:1' } } },
  ],
  connections: [
    {},
    'Item 10',
    { '/v2/connections': json({ elements: all.map(({ title }) => ({ to: title })), paging: { total: all.length } }) },
  ],
});

export const PACK_CASES = {
  gmail: pack('gmail', gmail),
  google_calendar: pack('google_calendar', calendar),
  twitter: pack('twitter', twitter),
  stripe: pack('stripe', stripe),
  shopify: pack('shopify', shopify, ['shop=demo']),
  linkedin: pack('linkedin', linkedin),
};
