import fc from 'fast-check';
import PostalMime from 'postal-mime';
import { describe, expect, it } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { openKit, runCli } from '../support/toolrig.js';
import { type Handler, startUpstream } from '../support/upstream.js';

const PACKS = ['gmail', 'google_calendar', 'twitter', 'stripe', 'shopify', 'linkedin'];
const config = configFile(`tools: [${PACKS}]`);
const home = folderWith();
for (const args of [['gmail'], ['twitter'], ['stripe'], ['shopify', 'shop=https://demo.myshopify.com/']])
  await runCli(['connect', ...args, '-c', config], { home, input: `${args[0]}-token` });

/** A pack that talks to a mock, with every write approved. */
async function packOn(name: string, handler: Handler) {
  const mock = await startUpstream(handler);
  const kit = await openKit({ tools: [{ name, config: { base_url: mock.origin } }] }, { home, onAsk: () => true });
  return { kit, requests: mock.requests };
}

it('passes the tests in the packs, and every tool has one', async () => {
  const { status, stdout, stderr } = await runCli(['test', '-c', config]);
  expect([status, stderr, stdout.split('\n').at(-2)]).toEqual([0, '', expect.stringMatching(/^\d+ passed, 0 failed/)]);
  for (const { name } of (await openKit(config)).list()) expect(stdout).toContain(`ok   ${name}: `);
});

it('asks before each write and no read, and can be narrowed', async () => {
  const mock = await startUpstream(() => ({ items: [] }));
  const pack = { name: 'google_calendar', config: { base_url: mock.origin, exclude: ['availability'] } };
  const kit = await openKit({ tools: [pack] }, { home });
  expect(kit.list().map(({ name }) => name)).toEqual(['google_calendar_create_event', 'google_calendar_list_events']);
  const event = { summary: 'x', start: '2027-03-01', end: '2027-03-02' };
  expect((await kit.call('google_calendar_create_event', event)).error?.code).toBe('approval_required');
  expect((await kit.call('google_calendar_list_events')).data).toEqual({ events: [] });
  expect(mock.requests).toMatchObject([{ method: 'GET', headers: { authorization: 'Bearer gmail-token' } }]);
  expect(Math.abs(Date.parse(mock.requests[0]?.query.get('timeMin') ?? '') - Date.now())).toBeLessThan(600_000);
});

describe('gmail', async () => {
  const headers = [
    { name: 'Subject', value: 'Plan für März' },
    { name: 'Message-ID', value: '<second@example.org>' },
    { name: 'References', value: '<first@example.org>' },
  ];
  const { kit, requests } = await packOn('gmail', ({ method }) =>
    method === 'GET' ? { messages: [{ payload: { headers } }] } : { id: 'm', threadId: 't' },
  );
  const sent = async () => {
    const { raw } = JSON.parse(requests.at(-1)?.body as string);
    expect(raw).toMatch(/^[\w-]+$/);
    const text = Buffer.from(raw, 'base64url').toString();
    for (const line of text.split('\r\n')) expect(line).toMatch(/^[\x20-\x7e]{0,100}$/);
    return PostalMime.parse(text);
  };

  it('sends a message that another parser reads back', async () => {
    const words = fc
      .string({ unit: 'grapheme', minLength: 1, maxLength: 90 })
      .map((text) => `x${text.replace(/\s+/g, ' ')}x`);
    await fc.assert(
      fc.asyncProperty(words, fc.array(words, { minLength: 1, maxLength: 4 }), async (subject, lines) => {
        await kit.call('gmail_send', { to: ['a@example.org'], subject, body: lines.join('\n') });
        const message = await sent();
        expect([message.subject, message.text?.trimEnd().split(/\r?\n/)]).toEqual([subject, lines]);
      }),
      { numRuns: 60 },
    );
  });

  it('writes names and lists of addresses', async () => {
    const args = {
      to: 'Doe, Jane <j@example.org>, Пётр <p@example.org>',
      bcc: ['b@bücher.example'],
      subject: 's',
      body: 'b',
    };
    await kit.call('gmail_send', args);
    expect(await sent()).toMatchObject({
      to: [
        { name: 'Doe, Jane', address: 'j@example.org' },
        { name: 'Пётр', address: 'p@example.org' },
      ],
      bcc: [{ address: 'b@xn--bcher-kva.example' }],
    });
    expect((await kit.call('gmail_send', { ...args, to: ['Jane'] })).error?.code).toBe('invalid_arguments');
  });

  it('threads a reply', async () => {
    await kit.call('gmail_reply', { thread_id: 't', to: ['a@example.org'], body: 'Yes' });
    expect(await sent()).toMatchObject({
      subject: 'Plan für März',
      inReplyTo: '<second@example.org>',
      references: '<first@example.org> <second@example.org>',
    });
  });
});

describe('stripe', () => {
  const args = { subscription: 'sub_1', cancel_at_period_end: true };
  const failing = (shouldRetry: string, status: number): Handler => {
    let calls = 0;
    return (_request, response) => {
      if (calls++ % 2 === 1) return { id: 'sub_1', status: 'active', cancel_at_period_end: true };
      response.writeHead(status, { 'stripe-should-retry': shouldRetry, 'retry-after': '0' }).end('{"error":{}}');
      return undefined;
    };
  };

  it('keeps one idempotency key across retries, and takes a new one for the next call', async () => {
    const { kit, requests } = await packOn('stripe', failing('true', 409));
    for (const _ of [1, 2]) expect((await kit.call('stripe_update_subscription', args)).success).toBe(true);
    const [a, b, c, d] = requests.map(({ headers }) => headers['idempotency-key']);
    expect([a === b, c === d, a === c, a?.length]).toEqual([true, true, false, 36]);
    expect(requests[0]).toMatchObject({
      body: 'cancel_at_period_end=true',
      headers: { 'stripe-version': expect.any(String) },
    });
  });

  it('does not retry where Stripe says not to', async () => {
    const { kit, requests } = await packOn('stripe', failing('false', 500));
    expect([(await kit.call('stripe_update_subscription', args)).error?.code, requests.length]).toEqual([
      'outcome_unknown',
      1,
    ]);
  });
});

it('waits out a throttled Shopify query, which comes as a 200', async () => {
  const { kit, requests } = await packOn('shopify', (_request, response) => {
    response.setHeader('retry-after', '0');
    if (requests.length === 1) return { errors: [{ message: 'Throttled', extensions: { code: 'THROTTLED' } }] };
    return { data: { orders: { nodes: [], pageInfo: { hasNextPage: false } } } };
  });
  expect((await kit.call('shopify_list_orders')).data).toEqual({ orders: [] });
  expect(requests[1]?.headers).toMatchObject({ 'x-shopify-access-token': 'shopify-token' });
  expect(requests[1]?.headers.authorization).toBeUndefined();
});

it("says when X's rate limit ends, instead of trying again before", async () => {
  const { kit, requests } = await packOn('twitter', (_request, response) =>
    response.writeHead(429, { 'x-rate-limit-reset': Math.ceil(Date.now() / 1000) + 800 }).end(),
  );
  expect((await kit.call('twitter_post', { text: 'Hi' })).error?.hint).toMatch(/^Try again in [78]\d\d s/);
  expect(requests).toHaveLength(1);
});
