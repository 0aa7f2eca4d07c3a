import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { configFile } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { startHttp } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { eventually, launchChromium, MARKUP, openPage, SALES } from './support.js';

const SECRET = 'sk-live-0123456789';
const RESET = { kind: 'state_tool', name: 'reset', op: 'delete', key: 'k', approval: 'always' };

async function serve(agent: object, env: Record<string, string> = {}) {
  const config = configFile(JSON.stringify(agent, null, 1));
  const server = await startHttp(['-c', config], { env: { API_TOKEN: SECRET, ...env } });
  const address = /Console: +(\S+)/.exec(server.output.stderr)?.[1] ?? '';
  const api = async (token: string | undefined, name: string, body?: object) => {
    const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(new URL(`/api/${name}`, server.url), {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
    return { status: response.status, ...JSON.parse((await response.text()).trim().split('\n').at(-1) ?? '') };
  };
  return { ...server, config, address, api };
}

describe('the API', () => {
  test('needs the token, and a chosen one is not printed', async () => {
    const { api, address, output } = await serve({ tools: [RESET] }, { TOOLRIG_TOKEN: 'chosen-by-the-operator' });
    for (const name of ['status', 'tools', 'calls']) expect((await api(undefined, name)).status).toBe(401);
    for (const name of ['call', 'answer', 'export']) expect((await api('wrong', name, {})).status).toBe(401);
    expect(output.stderr).not.toContain('chosen-by-the-operator');
    for (const token of ['chosen-by-the-operator', address.split('#token=')[1]])
      expect((await api(token, 'tools')).done.tools).toHaveLength(1);
    const page = await fetch(address);
    expect(page.headers.get('content-security-policy')).toContain("script-src 'self';");
    expect(await page.text()).not.toContain('reset');
  });

  test("shows and answers only the principal's own", async () => {
    const access = {
      tokens: [
        { user: 'ann', token_env: 'ANN' },
        { user: 'bob', token_env: 'BOB' },
      ],
      tools: [{ match: 'reset', users: ['ann'] }],
    };
    const [ann, bob] = ['token-of-ann-0123456789', 'token-of-bob-0123456789'];
    const { api, connect } = await serve(
      { access, tools: [RESET, { kind: 'trace_tool', name: 'trace' }, { kind: 'nonsense', name: 'broken' }] },
      { ANN: ann, BOB: bob },
    );
    const client = await connect(undefined, { authorization: `Bearer ${ann}` });
    await client.call('reset');
    const [shown] = (await api(ann, 'status')).done.pending;
    expect((await api(ann, 'tools')).done).toMatchObject({
      tools: [{ name: 'reset' }, { name: 'trace' }],
      failures: [{ name: 'broken' }],
    });
    expect((await api(ann, 'calls')).done).toMatchObject([{ tool: 'reset' }]);

    expect((await api(bob, 'tools')).done).toMatchObject({ tools: [{ name: 'trace' }], failures: [] });
    expect((await api(bob, 'status')).done.pending).toEqual([]);
    expect((await api(bob, 'calls')).done).toEqual([]);
    expect((await api(bob, 'call', { tool: 'reset' })).done.result.success).toBe(false);
    expect((await api(bob, 'answer', { shown, approved: true })).status).toBe(409);
    expect((await api(ann, 'answer', { shown: { ...shown, message: 'Another?' }, approved: true })).status).toBe(409);
    expect((await api(ann, 'export', { block: { type: 'file', path: 'agent.yaml' }, format: 'html' })).status).toBe(
      400,
    );
    expect((await api(ann, 'answer', { shown, approved: true })).status).toBe(200);
    expect((await client.call('reset')).isError).toBeUndefined();
  });
});

describe.skipIf(lacks('chromium-headless-shell'))('in Chromium', async () => {
  const browser = await launchChromium();
  const upstream = await startUpstream(({ path }, response) =>
    path === '/moved' ? response.writeHead(307, { location: '/here' }).end() : { said: MARKUP },
  );
  const properties = {
    id: { type: 'integer' },
    size: { type: 'string', enum: ['S', 'M'] },
    gift: { type: 'boolean', default: false },
    tags: { type: 'array', items: { type: 'string' } },
  };
  const order = {
    kind: 'rest_tool',
    name: 'order',
    description: MARKUP,
    parameters: { type: 'object', properties, required: ['id'] },
    fetch: {
      url: `${upstream.origin}/moved?api_key=written-in-config&t={{ env_var('API_TOKEN') }}`,
      method: 'POST',
      headers: { Authorization: "Bearer {{ env_var('API_TOKEN') }}" },
      json: { id: '{{ id }}', size: '{{ size }}', gift: '{{ gift }}', tags: '{{ tags }}', password: 'also-in-config' },
    },
  };
  const agent = {
    tools: [order, { kind: 'chart_tool', name: 'chart', description: 'Sales by quarter.', data: SALES }, RESET],
    ui_components: { form: {} },
  };
  const server = await serve(agent);

  async function open(tool: string, { address } = server) {
    const page = await openPage(browser);
    await page.goto(address);
    await page.getByRole('link', { name: new RegExp(`^${tool} \\d+ tokens`) }).click();
    await page.getByRole('heading', { name: tool }).waitFor();
    return Object.assign(page, {
      run: () => page.getByRole('button', { name: 'Run' }).click(),
      content: () => page.locator('pre.content').textContent(),
    });
  }

  test('asks for the token, and keeps it out of the address', async () => {
    const page = await openPage(browser);
    await page.goto(new URL(server.address).origin);
    await page.getByLabel('Access token').fill('wrong');
    await page.keyboard.press('Enter');
    await page.getByText('does not accept that token').waitFor();
    await page.goto(server.address);
    await page.getByRole('heading', { name: 'order' }).waitFor();
    expect(page.url()).not.toContain(server.token);
  });

  test('runs a form, and shows the result and each request with secrets masked', async () => {
    const page = await open('order');
    await page.getByLabel('id', { exact: true }).fill('9007199254740993');
    await page.getByLabel('size').selectOption('M');
    await page.getByLabel('gift').check();
    await page.getByLabel('tags').fill('a\nb');
    await page.run();
    expect(await page.content()).toContain(`<page_content untrusted="true">\n{"said":"${MARKUP}"}`);
    expect(upstream.requests.at(-1)?.body).toContain('{"id":9007199254740993,"size":"M","gift":true,"tags":["a","b"]');
    const requests = await page.getByRole('region', { name: 'Requests' }).innerText();
    expect(requests).toMatch(
      /POST \S+moved\?api_key=\[redacted\]&t=\[redacted\].*307.*authorization: Bearer \[redacted\].*POST \S+here.*200/s,
    );
    expect(await page.locator('body').innerHTML()).not.toMatch(/sk-live|in-config/);

    await page.getByRole('link', { name: 'Calls' }).click();
    await page.getByRole('row', { name: /order ok .*9007199254740993/ }).waitFor();
    await page.getByRole('link', { name: 'Tools', exact: true }).click();
    expect(await page.getByLabel('tags').inputValue()).toBe('a\nb');
    expect(await page.locator('#injected, b').count()).toBe(0);
  });

  test('works by keyboard alone, in both themes, and saves a block', async () => {
    const page = await open('order');
    await page.keyboard.press('/');
    await page.keyboard.type('quarter');
    await eventually(() => page.locator('.sidebar a').count()).toBe(1);
    for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
    await page.getByRole('heading', { name: 'chart' }).waitFor();
    for (const key of ['Tab', 'Control+Enter']) await page.keyboard.press(key);
    await page.locator('.chart path[fill="#4263eb"]').first().waitFor();
    await page.getByRole('button', { name: 'Use the dark theme' }).press('Enter');
    await page.locator('.chart path[fill="#748ffc"]').first().waitFor();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Save as CSV' }).press('Enter'),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toBe('label,Sales\nQ1,3\nQ2,5\n');
  });

  test('a call waits for its approval or its answers on the page', async () => {
    const page = await open('reset');
    await page.run();
    await page.getByRole('link', { name: 'Pending 1' }).waitFor();
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('link', { name: 'Pending', exact: true }).waitFor();
    await page.run();
    await page.getByRole('button', { name: 'Deny' }).click();
    expect(await page.content()).toContain('refused');

    await page.getByRole('link', { name: /^render_form/ }).click();
    await page.getByLabel('fields').fill('[{"name": "city", "required": true}]');
    await page.run();
    await page.getByLabel('City').fill('Oslo');
    await page.keyboard.press('Enter');
    expect(await page.content()).toBe('The user answered: {"city":"Oslo"}');
  });

  test('what is edited as JSON goes back into the form, or stays if the form cannot hold it', async () => {
    const page = await open('plan_task', await serve({ tools: ['plan_task'] }));
    const toggle = () => page.getByRole('button', { name: 'Edit as JSON' }).click();
    await toggle();
    await page.getByLabel('Arguments as JSON').fill('{"goal": "Ship", "unknown": 1}');
    await toggle();
    await page.getByText('cannot hold this').waitFor();
    await page.getByLabel('Arguments as JSON').fill('{"goal": "Ship it"}');
    await toggle();
    expect(await page.getByLabel('goal').inputValue()).toBe('Ship it');
  });

  test('an approval shows every argument, a review its risk, and a cut result its next page', async () => {
    const tools = [{ ...RESET, op: 'set' }, 'human_review', 'plan_task'];
    const page = await open('reset', await serve({ tools, limits: { max_result_chars: 1000 } }));
    const run = async (tool: string, json: string) => {
      await page.getByRole('link', { name: new RegExp(`^${tool}`) }).click();
      await page.getByRole('heading', { name: tool }).waitFor();
      await page.getByRole('button', { name: 'Edit as JSON' }).click();
      await page.getByLabel('Arguments as JSON').fill(json);
      await page.keyboard.press('Control+Enter');
    };
    await run('reset', '{"value": {"id": 9007199254740993, "text": "a,\\"b\\nc\\u202e"}}');
    expect(await page.locator('.ask pre').innerText()).toBe(
      '{"value":{"id":9007199254740993,\n "text":"a,\\"b\\n\n  c\\u{202e}"}}',
    );
    await run('human_review', '{"summary": "Send it", "risk": "high", "preview": "Dear all"}');
    expect(await page.locator('.ask').innerText()).toMatch(/Review\s+high risk.*Send it\s+Dear all/s);
    await run('plan_task', JSON.stringify({ goal: 'word '.repeat(200) }));
    await page.getByRole('button', { name: 'Next page' }).click();
    await page.locator('pre.content').getByText('residual risks').waitFor();
  });

  test("another client's request appears, and is approved", async () => {
    const page = await open('order');
    const client = await server.connect();
    expect((await client.call('reset')).isError).toBe(true);
    await page.getByRole('link', { name: 'Pending 1' }).click();
    await page.getByRole('button', { name: 'Approve' }).click();
    await page.getByText('Nothing is waiting').waitFor();
    expect((await client.call('reset')).isError).toBeUndefined();
  });

  test('follows the config: a new tool, a broken tool and a broken file', async () => {
    const own = await serve(agent);
    const page = await open('order', own);
    await page.getByLabel('id', { exact: true }).fill('7');
    writeFileSync(
      own.config,
      JSON.stringify({
        tools: [order, { ...RESET, name: 'fresh' }, { kind: 'chart_tool', name: 'chart', titel: 'x' }],
      }),
    );
    await page.getByRole('link', { name: /^fresh/ }).waitFor();
    await page.getByText('Did you mean "title"?').waitFor();
    expect(await page.getByLabel('id', { exact: true }).inputValue()).toBe('7');
    writeFileSync(own.config, 'tools: [');
    await page.getByText('The last good config stays in use.').waitFor();
  });
});
