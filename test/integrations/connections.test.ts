import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { calling, startModel } from '../agent/scripted-model.js';
import { cleanUp } from '../support/cleanup.js';
import { configFile, folderWith } from '../support/files.js';
import { findProgram, lacks } from '../support/programs.js';
import { connectStdio, MODERN, openKit, runCli, spawnCli, spawnInTerminal, startHttp } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { CLIENT, startProvider } from './provider.js';

async function setUp(options?: Parameters<typeof startProvider>[0]) {
  const provider = await startProvider(options);
  const config = configFile(JSON.stringify(provider.agent));
  const home = folderWith();
  const begin = async (user = 'ann') => {
    const command = spawnCli(['connect', 'acme', '-c', config, '--user', user], { home, env: CLIENT });
    await expect.poll(() => command.output.stderr, { timeout: 15_000 }).toContain('/authorize');
    return { ...command, url: new URL(/http\S+\/authorize\S+/.exec(command.output.stderr)?.[0] as string) };
  };
  const connect = async (user?: string) => {
    const { url, ended } = await begin(user);
    return { page: await (await fetch(url)).text(), ...(await ended) };
  };
  return { ...provider, config, home, begin, connect };
}

describe('toolrig connect, by authorization code', () => {
  it('uses PKCE and state, and keeps the tokens encrypted and for that user alone', async () => {
    const { begin, config, home } = await setUp();
    const { url, ended } = await begin();
    expect(Object.fromEntries(url.searchParams)).toMatchObject({ code_challenge_method: 'S256', scope: 'read write' });
    const forged = await fetch(`${url.searchParams.get('redirect_uri')}?code=code-0&state=guessed`);
    expect(forged.status).toBe(400);
    expect(await (await fetch(url)).text()).toContain('Acme is connected');
    expect(await ended).toMatchObject({ status: 0, stdout: 'Acme is connected for ann.\n' });

    const kit = await openKit(config, { home });
    expect((await kit.call('me', {}, { user: 'ann' })).data).toEqual({ owner: 1, echo: '[redacted]' });
    expect((await kit.call('me', {}, { user: 'bob' })).error).toMatchObject({
      code: 'not_connected',
      hint: expect.stringContaining('toolrig connect acme'),
    });
    for (const file of readdirSync(home)) expect(readFileSync(join(home, file), 'latin1')).not.toContain('-secret');
  });

  it('reports a refusal', async () => {
    const { connect, state } = await setUp();
    state.consents = false;
    expect(await connect()).toMatchObject({ status: 1, stderr: expect.stringContaining('access_denied') });
  });

  it('refreshes once for calls in several toolkits, and goes on with the rotated token', async () => {
    const { connect, config, home, state } = await setUp();
    await connect();
    const kits = await Promise.all([1, 2, 3].map(() => openKit(config, { home })));
    for (const round of [1, 2]) {
      state.access.clear();
      const results = await Promise.all([...kits, ...kits].map((kit) => kit.call('me', {}, { user: 'ann' })));
      expect(results.map(({ data }) => data)).toMatchObject(Array(6).fill({ owner: 1 + round }));
      expect(state.refreshes).toBe(round);
    }
  });

  it('refreshes a token that has run out before it is used, and drops a revoked connection', async () => {
    const { connect, config, home, state, requests } = await setUp({ lifeSecs: 0 });
    await connect();
    const kit = await openKit(config, { home });
    expect((await kit.call('me', {}, { user: 'ann' })).data).toMatchObject({ owner: 2 });
    expect(requests.filter(({ path }) => path === '/me')).toHaveLength(1);
    state.refresh.clear();
    expect((await kit.call('me', {}, { user: 'ann' })).error?.code).toBe('not_connected');
    expect((await runCli(['connect', '-c', config, '--user', 'ann'], { home })).stdout).toMatch(/acme +not connected/);
  });

  it('takes the last address by hand, where the browser is on another machine', async () => {
    const { config, home } = await setUp();
    const { child, output, ended } = spawnInTerminal(['connect', 'acme', '-c', config, '--no-open'], {
      home,
      env: CLIENT,
    });
    await expect.poll(() => output.stdout, { timeout: 15_000 }).toContain('paste its address');
    const consent = await fetch(/http\S+\/authorize\S+/.exec(output.stdout)?.[0] as string, { redirect: 'manual' });
    child.stdin.write(`${consent.headers.get('location')}\n`);
    expect(await ended).toMatchObject({ status: 0, stdout: expect.stringContaining('Acme is connected') });
  });
});

describe('the bundled services', () => {
  const basic = (pair: string) => `Basic ${Buffer.from(pair).toString('base64')}`;
  const inBody = { client_id: 'the-id', client_secret: 'the-secret' };
  it.each([
    [['gmail'], 'accounts.google.com', true, undefined, inBody],
    [['twitter'], 'x.com', true, basic('the-id:the-secret'), {}],
    [['stripe'], 'marketplace.stripe.com', false, basic('the-secret:'), {}],
    [['shopify', 'shop=demo.myshopify.com'], 'demo.myshopify.com', false, undefined, { ...inBody, expiring: '1' }],
    [['linkedin'], 'www.linkedin.com', false, undefined, inBody],
  ])('%j trades a code as its provider wants', async (args, host, hasPkce, authorization, form) => {
    const [name = ''] = args;
    const issuer = await startUpstream(() => ({ access_token: 'issued-token' }));
    const config = configFile(`services: { ${name}: { oauth2: { token_url: "${issuer.origin}" } } }`);
    const env = {
      [`${name.toUpperCase()}_CLIENT_ID`]: 'the-id',
      [`${name.toUpperCase()}_CLIENT_SECRET`]: 'the-secret',
    };
    const { output, ended } = spawnCli(['connect', ...args, '-c', config], { env });
    await expect.poll(() => output.stderr, { timeout: 15_000 }).toContain('must allow');
    // The consent page is only read here: the test plays its part.
    const { host: consentHost, searchParams: asked } = new URL(/https:\S+/.exec(output.stderr)?.[0] as string);
    await fetch(`${asked.get('redirect_uri')}?code=c&state=${asked.get('state')}`);
    expect([(await ended).status, consentHost, asked.has('code_challenge')]).toEqual([0, host, hasPkce]);
    const { code_verifier, ...sent } = Object.fromEntries(new URLSearchParams(issuer.requests[0]?.body));
    expect(sent).toEqual({
      ...form,
      grant_type: 'authorization_code',
      code: 'c',
      redirect_uri: asked.get('redirect_uri'),
    });
    expect([issuer.requests[0]?.headers.authorization, code_verifier !== undefined]).toEqual([authorization, hasPkce]);
  });
});

describe('a pasted key', () => {
  it('is replaced and removed under a running toolkit', async () => {
    const api = await startUpstream();
    const config = configFile(`
      services: { notes: { base_url: ${api.origin}, header: X-Key }, maps: { base_url: ${api.origin}, query: k } }
      http_tools: { list: { endpoint: /notes, notes_token: true }, tile: { endpoint: /tile, maps_token: true } }`);
    const home = folderWith();
    const connect = (input: string, ...more: string[]) => runCli(['connect', ...more, '-c', config], { home, input });
    const kit = await openKit(config, { home });
    for (const key of ['first-key', 'second-key']) {
      expect((await connect(`${key}\r\n`, 'notes')).status).toBe(0);
      await kit.call('list');
      expect(api.requests.at(-1)?.headers['x-key']).toBe(key);
    }
    await connect('map-key', 'maps');
    await kit.call('tile');
    expect(api.requests.at(-1)?.url).toBe('/tile?k=map-key');
    await connect('', 'notes', '--remove');
    expect((await kit.call('list')).error?.code).toBe('not_connected');
  });

  it('is not shown as it is typed', async () => {
    const { child, output, ended } = spawnInTerminal(['connect', 'stripe', '-c', configFile('tools: []')]);
    await expect.poll(() => output.stdout, { timeout: 15_000 }).toContain('Paste');
    child.stdin.write('rk_test_typed\r');
    const { status, stdout } = await ended;
    expect([status, stdout.includes('rk_test_typed')]).toEqual([0, false]);
  });

  it.each([
    [['strype'], 'k', 2, 'Did you mean "stripe"?'],
    [['stripe'], '', 2, 'No key was given'],
    [['stripe', 'rk_on_the_line'], 'k', 2, 'pasted or piped'],
    [['shopify'], 'k', 2, 'shop=VALUE'],
    [['shopify', 'shop=elsewhere.example/'], 'k', 1, '"shop" is missing or not valid'],
  ])('refuses %j', async (args, input, status, message) => {
    const result = await runCli(['connect', ...args, '-c', configFile('tools: []')], { input });
    expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) });
  });
});

describe('a call with no connection', () => {
  const canOpenPages = { capabilities: { elicitation: { form: {}, url: {} } } };

  it.each([
    ['2025', {}],
    ['2026', MODERN],
  ])('sends a %s client to the consent page, then asks for approval and goes on', async (_era, era) => {
    const { config, home } = await setUp();
    const client = await connectStdio(['-c', config], { home, env: CLIENT, client: { ...era, ...canOpenPages } });
    const modes: unknown[] = [];
    client.setRequestHandler('elicitation/create', ({ params }) => {
      modes.push(params.mode);
      if (params.mode === 'url') void fetch(params.url);
      return params.mode === 'url' ? { action: 'accept' } : { action: 'accept', content: { approve: true } };
    });
    expect((await client.call('change')).text).toContain('"owner":1');
    expect(modes).toEqual(['url', 'form']);
  });

  it("takes a key on the HTTP server's own page, whose link works once and never reaches the model", async () => {
    const { config, home, state } = await setUp();
    state.access.add('pasted-7');
    const server = await startHttp(['-c', config], { home });
    const client = await server.connect(canOpenPages);
    let link = '';
    client.setRequestHandler('elicitation/create', ({ params }) => {
      link = params.mode === 'url' ? params.url : '';
      return { action: 'decline' };
    });
    const declined = await client.call('me');
    expect(declined).toMatchObject({ isError: true, text: expect.stringContaining('toolrig connect acme') });
    expect(declined.text).not.toContain(link);
    expect(new URL(link).origin).toBe(new URL(server.url).origin);
    expect(await (await fetch(link)).text()).toContain('type="password"');
    const submit = () => fetch(link, { method: 'POST', body: new URLSearchParams({ key: 'pasted-7' }) });
    expect([(await submit()).status, (await submit()).status]).toEqual([200, 400]);
    expect((await client.call('me')).text).toContain('"owner":7');
  });

  it('only says how to connect where the client cannot open a page', async () => {
    const { config, home, requests } = await setUp();
    const kit = await openKit(config, { home, onAsk: () => true });
    expect((await kit.call('change')).error?.code).toBe('not_connected');
    expect(requests).toEqual([]);
  });
});

describe('before an agent starts', () => {
  async function agentConfig() {
    const { agent, state } = await startProvider();
    state.access.add('pasted-7');
    const model = await startModel(calling(['me', {}]), 'Done.');
    return { model, config: configFile(JSON.stringify({ ...agent, model: model.model })) };
  }

  it('offers the missing connection in a terminal', async () => {
    const { config, model } = await agentConfig();
    const { child, output, ended } = spawnInTerminal(['run', 'Who am I?', '-c', config]);
    for (const [prompt, typed] of [
      ['Connect it now?', 'y\r'],
      ['Paste', 'pasted-7\r'],
    ]) {
      await expect.poll(() => output.stdout, { timeout: 15_000 }).toContain(prompt);
      child.stdin.write(typed as string);
    }
    expect((await ended).status).toBe(0);
    expect(JSON.stringify(model.requests)).toContain('owner');
  });

  it('says how to connect where there is none', async () => {
    const { stderr } = await runCli(['chat', '-c', (await agentConfig()).config], { input: '' });
    expect(stderr).toContain('Run `toolrig connect acme`');
  });
});

describe.skipIf(lacks('chromium-headless-shell'))('the console', () => {
  it('connects and disconnects with a button', async () => {
    const { config, home } = await setUp();
    const server = await startHttp(['-c', config], { home, env: CLIENT });
    const browser = await chromium.launch({ executablePath: findProgram('chromium-headless-shell') });
    cleanUp(() => browser.close());
    const page = await browser.newPage();
    await page.goto(`${new URL(server.url).origin}/#token=${server.token}`);
    await page.getByRole('link', { name: 'Connections' }).click();
    await page.getByRole('button', { name: 'Connect', exact: true }).click();
    await page.getByRole('button', { name: 'Disconnect' }).waitFor();
    const client = await server.connect();
    expect((await client.call('me')).text).toContain('"owner":1');
    await page.getByRole('button', { name: 'Disconnect' }).click();
    await page.getByText('not connected').waitFor();
    expect((await client.call('me')).isError).toBe(true);
  });
});
