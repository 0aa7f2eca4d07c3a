import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { refusalOf } from '../../src/engines/memory/refusal.js';
import { folderWith } from '../support/files.js';
import { connectStdio, openKit, runCli } from '../support/toolrig.js';
import { freePort, startUpstream } from '../support/upstream.js';
import { startQdrant } from './qdrant-mock.js';

const FACTS = {
  email: 'ada@example.test',
  first_name: 'Augusta',
  last_name: 'Lovelace',
  shipping_address: '12 St James Square',
  phone: '+44 20 7946 0958',
  company: 'Analytical Engines',
  zip: 'SW1Y 4JH',
  allergies: 'peanuts',
};

async function kitWithFacts(settings: object = {}, options = {}) {
  const kit = await openKit({ tools: ['memory'], memory: 'local', ...settings }, options);
  for (const [key, value] of Object.entries(FACTS))
    expect((await kit.call('memory_remember', { key, value })).error).toBeUndefined();
  return kit;
}

const keysOf = ({ data }: { data?: unknown }) => (data as { keys: string[] } | undefined)?.keys ?? [];

const everythingIn = (home: string) =>
  readdirSync(home)
    .map((name) => readFileSync(join(home, name), 'latin1'))
    .join();

describe('memory', () => {
  it('is off until asked for, and says how to turn it on', async () => {
    const kit = await openKit({ tools: ['memory'] });
    const { error } = await kit.call('memory_remember', { key: 'email', value: 'a@example.test' });
    expect(error).toMatchObject({ code: 'memory_off', hint: expect.stringContaining('--memory local') });
  });

  it('keeps a fact encrypted while it waits for approval, and after', async () => {
    const home = folderWith();
    const kit = await openKit({ tools: ['browser'], memory: 'local' }, { home });
    const remember = () =>
      kit.call('use_tool', { name: 'memory_remember', arguments: { key: 'allergies', value: 'peanuts' } });
    expect((await remember()).error?.code).toBe('approval_required');
    expect((await runCli(['approve', '--list'], { home })).stdout).toContain('peanuts');
    const locked = await runCli(['approve', '--list'], { home, env: { TOOLRIG_KEY: 'another' } });
    expect(locked.stderr).toContain('TOOLRIG_KEY');
    for (const request of await kit.questions.pending())
      await kit.questions.answer(request, { approved: true, values: { note: 'walnuts too' } });
    expect((await remember()).success).toBe(true);
    await kit.call('run', { script: 'tool("memory_list", {})' });
    await kit.runtime.store.calls.list();
    expect(everythingIn(home)).not.toMatch(/peanuts|walnuts/);
  });

  describe.each(['local', 'ephemeral', 'qdrant'])('%s', (place) => {
    it('saves, replaces, lists and forgets, for each user apart', async () => {
      const kit = await kitWithFacts({
        memory: place === 'qdrant' ? (await startQdrant({ maxPage: 3 })).origin : place,
      });
      expect((await kit.call('memory_remember', { key: 'EMAIL', value: 'new@example.test' })).content).toContain(
        'Updated',
      );
      const listed = await kit.call('memory_list', {}, { session: 'another' });
      expect(keysOf(listed)).toHaveLength(8);
      expect(listed.content).toContain('new@example.test');

      expect((await kit.call('memory_list', {}, { user: 'bob' })).content).toBe('No facts are saved.');
      expect((await kit.call('memory_forget', { key: 'email' }, { user: 'bob' })).success).toBe(false);
      expect((await kit.call('memory_forget', { key: 'Email' })).success).toBe(true);
      expect((await kit.call('memory_list')).content).not.toContain('example.test');
      expect((await kit.call('memory_forget', { key: 'phon' })).error?.hint).toContain('"phone"');
    });
  });

  it.each([
    ['local', 8],
    ['ephemeral', 0],
  ])('%s leaves no key or value readable on disk, and %i facts after a restart', async (memory, count) => {
    const home = folderWith();
    const kit = await kitWithFacts({ memory }, { home });
    await kit.call('memory_recall', { query: 'peanuts' });
    await kit.close();
    for (const text of [...Object.values(FACTS), 'allergies']) expect(everythingIn(home)).not.toContain(text);
    expect(keysOf(await (await openKit({ tools: ['memory'], memory }, { home })).call('memory_list'))).toHaveLength(
      count,
    );
  });

  it('recalls by words, stems and the autocomplete vocabulary', async () => {
    const kit = await kitWithFacts();
    await kit.call('memory_remember', { key: 'born_on', value: '1815-12-10', autocomplete: 'bday' });
    await kit.call('memory_remember', {
      key: 'seat',
      value: 'aisle',
      description: 'where she likes sitting on flights',
    });
    const expected = {
      'e-mail address': 'email',
      surname: 'last_name',
      'What is my family name?': 'last_name',
      forename: 'first_name',
      'mobile number': 'phone',
      employer: 'company',
      'Post code': 'zip',
      allergy: 'allergies',
      'date of birth': 'born_on',
      flight: 'seat',
      'where to ship': 'shipping_address',
    };
    for (const [query, key] of Object.entries(expected))
      expect(keysOf(await kit.call('memory_recall', { query }))[0], query).toBe(key);
    expect((await kit.call('memory_recall', { query: 'favourite colour' })).content).toContain('No saved fact matches');
    expect(keysOf(await kit.call('memory_recall', { query: 'name', limit: 1 }))).toHaveLength(1);
  });

  it('recalls by meaning with an embedding endpoint, which never sees a value', async () => {
    const vectorOf = (text: string) => (/allerg|cannot eat/.test(text) ? [1, 0] : [0, 1]);
    const endpoint = await startUpstream(({ body }) => ({
      object: 'list',
      data: JSON.parse(body).input.map((text: string, index: number) => ({
        object: 'embedding',
        index,
        embedding: vectorOf(text),
      })),
    }));
    const kit = await kitWithFacts({ embeddings: { id: 'small', base_url: `${endpoint.origin}/v1` } });
    expect((await kit.call('memory_recall', { query: 'food I cannot eat' })).content).toBe('allergies: peanuts');
    for (const value of Object.values(FACTS))
      expect(endpoint.requests.map(({ body }) => body).join()).not.toContain(value);
  });

  it('says what a long list leaves out', async () => {
    const kit = await openKit({ tools: ['memory'], memory: 'ephemeral' });
    for (let index = 0; index < 203; index++)
      await kit.call('memory_remember', { key: `fact${index}`, value: 'x'.repeat(150) });
    const { content } = await kit.call('memory_list');
    expect(content).toContain('3 more are saved');
    expect(content).toContain('memory_recall gives a long value whole');
    expect((await kit.call('memory_remember', { key: 'essay', value: 'x'.repeat(20_000) })).error?.code).toBe(
      'too_large',
    );
  });
});

describe('secrets', () => {
  it.each([
    { key: 'password', value: 'hunter22' },
    { key: 'bankPIN', value: '1234' },
    { key: 'stripe-api-key', value: 'abc' },
    { key: 'card_number', value: 'later' },
    { key: 'note', value: '4111 1111 1111 1111' },
    { key: 'note', value: 'pay with 378282246310005 12 29' },
    { key: 'note', value: 4111111111111111 },
    { key: 'note', value: { wallet: [{ number: '5555-5555-5555-4444' }] } },
    { key: 'login', value: { user: 'ada', password: 'hunter22' } },
    { key: 'bank', value: 'GB82 WEST 1234 5698 7654 32' },
    { key: 'id', value: '078-05-1120' },
    { key: 'mail', value: 'hunter22', description: 'the password for my mail' },
    { key: 'code', value: '123', autocomplete: 'cc-csc' },
  ])('refuses %j without repeating it', async (fact) => {
    const kit = await openKit({ tools: ['memory'], memory: 'ephemeral' });
    const result = await kit.call('memory_remember', fact);
    expect(result.error?.code).toBe('secret_refused');
    expect(result.content).not.toMatch(/hunter|\d{3}/);
    expect(keysOf(await kit.call('memory_list'))).toEqual([]);
  });

  it.each([
    { key: 'shipping_address', value: '1 Pinner Road' },
    { key: 'opinion', value: 'Cardiff' },
    { key: 'secretary', value: 'Mary' },
    { key: 'phone', value: '+49 30 1234 5678 901' },
    { key: 'isbn', value: '9780141439518' },
    { key: 'backup_email', value: 'a@example.test', description: 'where password resets go' },
  ])('takes %j', (fact) => expect(refusalOf(fact)).toBeUndefined());

  it('finds a card number however it is grouped', () => {
    const gaps = fc.array(fc.constantFrom('', '', ' ', '-'), { minLength: 16, maxLength: 16 });
    fc.assert(
      fc.property(gaps, (between) => {
        const value = `visa ${[...'4012888888881881'].map((digit, at) => digit + between[at]).join('')}`;
        expect(refusalOf({ key: 'note', value })).toContain('card number');
      }),
      { seed: 1 },
    );
  });
});

describe('Qdrant', () => {
  it('does not take another server for an empty memory', async () => {
    const other = await startUpstream((_request, response) => response.writeHead(404).end('Not found'));
    const kit = await openKit({ tools: ['memory'], memory: other.origin });
    expect((await kit.call('memory_list')).error?.code).toBe('memory_unavailable');
  });

  it('receives only ciphertext and fingerprints, with the API key', async () => {
    const qdrant = await startQdrant({ apiKey: 'qdrant-key-1' });
    const config = join(folderWith({ 'agent.yaml': 'tools: [memory]' }), 'agent.yaml');
    const args = ['--config', config, '--memory', qdrant.origin, '--user', 'augusta'];
    const client = await connectStdio(args, { env: { TOOLRIG_QDRANT_API_KEY: 'qdrant-key-1' } });
    await client.call('memory_remember', { key: 'allergies', value: 'peanuts' });
    expect((await client.call('memory_recall', { query: 'allergy' })).text).toBe('allergies: peanuts');
    expect(qdrant.requests.map(({ body }) => body).join()).not.toMatch(/peanuts|allerg|augusta/);
    expect((await runCli(['memory', 'list', ...args])).stderr).toContain('TOOLRIG_QDRANT_API_KEY');
  });

  it('fails the call when it is down', async () => {
    const kit = await openKit({ tools: ['memory'], memory: `http://127.0.0.1:${await freePort()}` });
    expect((await kit.call('memory_list')).success).toBe(false);
  });
});

describe('toolrig memory', () => {
  it('lets the owner add, see, forget and wipe what the tools use', async () => {
    const home = folderWith();
    const memory = (...args: string[]) => runCli(['memory', ...args], { home });
    expect((await memory('remember', 'zip', '01234', '--description', 'home')).status).toBe(0);
    const kit = await openKit({ tools: ['memory'], memory: 'local' }, { home });
    await kit.call('memory_remember', { key: 'city', value: 'London' });
    expect((await memory('list')).stdout).toBe('city: London\nzip: 01234 (home)\n');
    expect((await memory('remember', 'password', 'x')).status).toBe(1);
    expect((await memory('forget', 'city')).status).toBe(0);
    expect(JSON.parse((await memory('list', '--json')).stdout)).toEqual([
      { key: 'zip', value: '01234', description: 'home' },
    ]);
    expect((await runCli(['memory'], { home, env: { TOOLRIG_KEY: 'another' } })).stderr).toContain(
      'cannot be decrypted',
    );
    expect((await memory('wipe')).status).toBe(2);
    await memory('wipe', '--yes');
    expect(keysOf(await kit.call('memory_list'))).toEqual([]);
  });
});
