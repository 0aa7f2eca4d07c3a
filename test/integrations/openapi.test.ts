import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { safeNames } from '../../src/engines/tool-names.js';
import { configFile, folderWith } from '../support/files.js';
import { connectStdio, openKit, runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

const api = await startUpstream();
const last = () => api.requests.at(-1) as (typeof api.requests)[number];
const text = { type: 'string' };
const json = (schema: object) => ({ content: { 'application/json': { schema } } });
const documentOf = (paths: object, more: object = {}) => ({
  openapi: '3.0.3',
  servers: [{ url: api.origin }],
  paths,
  ...more,
});

function agentFor(document: object, entry: object = {}, files: Record<string, string> = {}) {
  const agent = { openapi: [{ spec: 'api.json', approval: 'never', ...entry }] };
  return configFile(JSON.stringify(agent), { 'api.json': JSON.stringify(document), ...files });
}

const kitFor = (...args: Parameters<typeof agentFor>) => openKit(agentFor(...args));

it('takes one entry in place of a list', async () => {
  const document = JSON.stringify(documentOf({ '/a': { get: { operationId: 'getA' } } }));
  const kit = await openKit(configFile('openapi: { spec: api.json }', { 'api.json': document }));
  expect((await kit.call('getA')).success).toBe(true);
});

describe('parameter styles, by the table in the specification', () => {
  const values = { string: 'blue', array: ['blue', 'black'], object: { R: 100, G: 200 } };
  it.each([
    ['path', 'simple', false, '/blue', '/blue,black', '/R,100,G,200'],
    ['path', 'simple', true, '/blue', '/blue,black', '/R=100,G=200'],
    ['path', 'label', false, '/.blue', '/.blue,black', '/.R,100,G,200'],
    ['path', 'label', true, '/.blue', '/.blue.black', '/.R=100.G=200'],
    ['path', 'matrix', false, '/;color=blue', '/;color=blue,black', '/;color=R,100,G,200'],
    ['path', 'matrix', true, '/;color=blue', '/;color=blue;color=black', '/;R=100;G=200'],
    ['query', 'form', false, '/?color=blue', '/?color=blue,black', '/?color=R,100,G,200'],
    ['query', 'form', true, '/?color=blue', '/?color=blue&color=black', '/?R=100&G=200'],
    ['query', 'spaceDelimited', false, '', '/?color=blue%20black', '/?color=R%20100%20G%20200'],
    ['query', 'pipeDelimited', false, '', '/?color=blue%7Cblack', '/?color=R%7C100%7CG%7C200'],
    ['query', 'deepObject', true, '', '', '/?color%5BR%5D=100&color%5BG%5D=200'],
    ['header', 'simple', false, 'blue', 'blue,black', 'R,100,G,200'],
    ['header', 'simple', true, 'blue', 'blue,black', 'R=100,G=200'],
    ['cookie', 'form', false, 'color=blue', 'color=blue,black', ''],
  ])('%s, %s, explode %s', async (place, style, explode, ...expected) => {
    for (const [index, [type, color]] of Object.entries(values).entries()) {
      if (!expected[index]) continue;
      const parameters = [{ name: 'color', in: place, style, explode, schema: { type, items: text } }];
      const kit = await kitFor(
        documentOf({ [place === 'path' ? '/{color}' : '/']: { get: { operationId: 'op', parameters } } }),
      );
      expect((await kit.call('op', { color })).error).toBeUndefined();
      expect({ header: last().headers.color, cookie: last().headers.cookie }[place] ?? last().url).toBe(
        expected[index],
      );
    }
  });
});

it('keeps parameters under their own names, and their values in their places', async () => {
  const parameters = [
    { name: 'item-id', in: 'path', schema: text },
    { name: 'input', in: 'query', schema: { type: 'array', items: text }, explode: false },
    { name: 'page[size]', in: 'query', schema: { type: 'integer', default: 30 } },
    { name: 'item-id', in: 'query', schema: text },
    { name: 'where', in: 'query', ...json({ type: 'object' }) },
    { name: 'version', in: 'query', required: true, schema: { type: 'string', default: '2' } },
    { name: 'a', in: 'cookie', schema: text },
    { name: 'b', in: 'cookie', schema: text },
  ];
  const kit = await kitFor(documentOf({ '/items/{item-id}/{part}.json': { parameters, get: { operationId: 'op' } } }));
  await kit.call('op', {
    'item-id': 'a/b',
    part: 'p',
    input: ['x,y', 'z'],
    'item-id_query': 'q',
    where: { b: 1 },
    b: '1; a=2',
  });
  expect(last().url).toBe('/items/a%2Fb/p.json?input=x%2Cy,z&item-id=q&where=%7B%22b%22%3A1%7D&version=2');
  expect(last().headers.cookie).toBe('b=1%3B%20a%3D2');
  for (const id of ['', '..'])
    expect((await kit.call('op', { 'item-id': id, part: 'p' })).error?.code).toBe('invalid_arguments');
});

it('renames the arguments that model APIs refuse, and sends them under their own names', async () => {
  const names = ['page[size]', '$top', 'top', 'sent<', 'sent>', 'имя', 'a.b'];
  const parameters = names.map((name) => ({ name, in: 'query', schema: text }));
  const kit = await kitFor(documentOf({ '/': { get: { operationId: 'op', parameters } } }));
  const properties = kit.tool('op')?.inputSchema.properties ?? {};
  expect(Object.keys(properties)).toEqual(['top', 'a.b', 'page_size', 'top_query', 'sent', 'sent_query', 'parameter']);
  expect([properties.page_size?.description, properties.sent_query?.description]).toEqual([
    undefined,
    'Sent as "sent>".',
  ]);
  await kit.call('op', { page_size: '5', $top: '1', top: '2', sent_query: '3', parameter: '4' });
  expect(decodeURIComponent(last().url)).toBe('/?top=2&page[size]=5&$top=1&sent>=3&имя=4');
});

it('takes the values of an enum that is written in another type', async () => {
  const parameters = [
    { name: 'exact', in: 'query', schema: { type: 'boolean', enum: ['false', 'true'] } },
    { name: 'size', in: 'query', schema: { type: 'integer', enum: ['10', '20'] } },
    { name: 'version', in: 'query', schema: { type: 'string', enum: [1, 2] } },
    { name: '', in: 'header' },
  ];
  const kit = await kitFor(documentOf({ '/': { get: { operationId: 'op', parameters } } }));
  await kit.call('op', { exact: true, size: 20, version: '2' });
  expect(last().url).toBe('/?exact=true&size=20&version=2');
});

it('saves a binary reply as a file, which an MCP client gets as a link', async () => {
  const sheet = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';
  const replies: Record<string, [headers: Record<string, string>, body: string]> = {
    '/7': [{ 'content-type': 'application/pdf' }, '%PDF-1.4'],
    '/named': [
      { 'content-type': sheet, 'content-disposition': "attachment; filename*=UTF-8''..%2F%C3%A9t%C3%A9.xlsx" },
      'PK\0',
    ],
    '/text': [{ 'content-type': 'application/octet-stream' }, 'plain words'],
  };
  const files = await startUpstream(({ path }, response) =>
    response.writeHead(200, replies[path]?.[0]).end(replies[path]?.[1]),
  );
  const config = agentFor(documentOf({ '/{id}': { get: { operationId: 'op' } } }), { base_url: files.origin });
  const client = await connectStdio(['-c', config]);
  for (const [id, name] of [
    ['7', '7.pdf'],
    ['7', '7-2.pdf'],
    ['named', 'été.xlsx'],
  ]) {
    const { text: said, content } = await client.call('op', { id });
    expect(content[1]).toMatchObject({ type: 'resource_link', name });
    expect(readFileSync(/"path":"(.*?)"/.exec(said)?.[1] as string, 'latin1')).toBe(replies[`/${id}`]?.[1]);
  }
  expect((await client.call('op', { id: 'text' })).text).toContain('plain words');
});

describe('request bodies', () => {
  const post = (type: string, schema: object, encoding?: object) =>
    documentOf({ '/': { post: { operationId: 'op', requestBody: { content: { [type]: { schema, encoding } } } } } });
  const upload = post('multipart/form-data', {
    properties: { note: text, file: { type: 'string', format: 'binary' } },
  });

  it('sends JSON as it was given: no default filled in, and null and empty text kept', async () => {
    const properties = {
      id: { type: 'integer', readOnly: true },
      name: text,
      note: { ...text, nullable: true },
      due: { oneOf: [text, { type: 'integer' }], nullable: true },
      open: { type: 'boolean', default: true },
    };
    const kit = await kitFor(
      documentOf({ '/': { patch: { operationId: 'op', requestBody: json({ properties, required: ['id'] }) } } }),
    );
    await kit.call('op', { body: { name: '', note: null, due: null } });
    expect(last().body).toBe('{"name":"","note":null,"due":null}');
    await kit.call('op');
    expect([last().body, last().headers['content-type']]).toEqual(['', undefined]);
  });

  it('sends the body of a GET, and offers none that can hold nothing', async () => {
    const get = (operationId: string, schema: object) => ({ get: { operationId, requestBody: json(schema) } });
    const paths = {
      '/a': get('search', { properties: { q: text } }),
      '/b': get('list', { additionalProperties: false }),
    };
    const kit = await kitFor(documentOf(paths));
    await kit.call('search', { body: { q: 'x' } });
    expect(last()).toMatchObject({ method: 'GET', body: '{"q":"x"}' });
    expect(kit.tool('list')?.inputSchema.properties).toEqual({});
  });

  it('sends forms by their encoding, and XML as it is', async () => {
    const schema = { properties: { tags: { type: 'array', items: text }, card: { type: 'object' } } };
    const form = await kitFor(post('application/x-www-form-urlencoded', schema, { card: { style: 'deepObject' } }));
    await form.call('op', { body: { tags: ['a', 'b&'], card: { lines: [{ n: 1 }] } } });
    expect(decodeURI(last().body)).toBe('tags=a&tags=b%26&card[lines][0][n]=1');
    await (await kitFor(post('application/xml', {}))).call('op', { body: '<a b="1"/>' });
    expect(last()).toMatchObject({ body: '<a b="1"/>', headers: { 'content-type': 'application/xml' } });
  });

  it('reads no local file unless the operator names a folder, and none outside it', async () => {
    await (await kitFor(upload)).call('op', { body: { note: 'n', file: 'api.json' } });
    expect(last().body).toMatch(/name="file"; filename="file".*\r\n\r\napi\.json\r\n/s);
    const kit = await kitFor(upload, { upload_dir: 'up' }, { 'up/a.txt': 'inside' });
    await kit.call('op', { body: { file: 'a.txt' } });
    expect(last().body).toMatch(/filename="a\.txt".*\r\n\r\ninside\r\n/s);
    expect((await kit.call('op', { body: { file: '../api.json' } })).error?.code).toBe('path_refused');
    const raw = await kitFor(
      post('image/png', { type: 'string', format: 'binary' }),
      { upload_dir: 'up' },
      { 'up/a.png': 'PNG' },
    );
    await raw.call('op', { body: 'a.png' });
    expect(last()).toMatchObject({ body: 'PNG', headers: { 'content-type': 'image/png' } });
  });

  it('reads OpenAPI 2: base path, collection formats, shared body and form parameters', async () => {
    const list = (name: string, collectionFormat?: string) => ({
      name,
      in: 'query',
      type: 'array',
      items: text,
      collectionFormat,
    });
    const kit = await kitFor({
      swagger: '2.0',
      host: api.host,
      basePath: '/v2',
      schemes: ['http'],
      parameters: { pet: { name: 'pet', in: 'body', required: true, schema: { properties: { name: text } } } },
      paths: {
        '/a': {
          post: {
            operationId: 'a',
            parameters: [{ $ref: '#/parameters/pet' }, list('csv'), list('multi', 'multi'), list('tsv', 'tsv')],
          },
        },
        '/b': {
          post: { operationId: 'b' },
          parameters: [{ name: 'n', in: 'formData', type: 'integer', required: true }],
        },
      },
    });
    await kit.call('a', { csv: ['1', '2'], multi: ['1', '2'], tsv: ['1', '2'], body: { name: 'Rex' } });
    expect(last()).toMatchObject({ url: '/v2/a?csv=1,2&multi=1&multi=2&tsv=1%092', body: '{"name":"Rex"}' });
    await kit.call('b', { body: { n: 3 } });
    expect(last().body).toBe('n=3');
  });
});

it('keeps schemas small where they are cyclic or fan out, and still takes deep values', async () => {
  const ref = (index: number) => ({ $ref: `#/components/schemas/S${index}` });
  const all = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`p${index}`, ref(index)]));
  const schemas = Object.fromEntries(
    Object.keys(all).map((_, index) => [`S${index}`, { allOf: [{ properties: all }] }]),
  );
  const tree = {
    properties: { name: text, children: { type: 'array', items: { $ref: '#/components/schemas/Tree' } } },
  };
  const paths = {
    '/wide': { post: { operationId: 'wide', requestBody: json(ref(0)) } },
    '/tree': { post: { operationId: 'tree', requestBody: json({ $ref: '#/components/schemas/Tree' }) } },
  };
  const kit = await kitFor(documentOf(paths, { components: { schemas: { ...schemas, Tree: tree } } }));
  const [wide = 0, small = 0] = kit.list().map(({ inputSchema }) => JSON.stringify(inputSchema).length);
  expect([wide < 12_000, small < 300]).toEqual([true, true]);
  const body = { children: [{ children: [{ name: 'deep' }] }] };
  await kit.call('tree', { body });
  expect(JSON.parse(last().body)).toEqual(body);
});

describe('security schemes', () => {
  const securitySchemes = {
    header: { type: 'apiKey', in: 'header', name: 'X-Pass' },
    query: { type: 'apiKey', in: 'query', name: 'appid' },
    cookie: { type: 'apiKey', in: 'cookie', name: 'sid' },
    basic: { type: 'http', scheme: 'Basic' },
    bearer: { type: 'http', scheme: 'bearer' },
  };
  const op = (operationId: string, security?: object[]) => ({
    [`/${operationId}`]: { get: { operationId, security } },
  });
  const paths = {
    ...op('usual'),
    ...op('open', []),
    ...op('three', [{ header: [], query: [], cookie: [] }]),
    ...op('either', [{ other: [] }, { basic: [] }]),
  };
  const document = documentOf(paths, {
    info: { title: 'Demo' },
    security: [{ bearer: [] }],
    components: { securitySchemes },
  });
  Object.assign(process.env, { OA_ONE: 'value-one', OA_PAIR: 'user:pass' });

  it('sends what each operation asks for, and no more', async () => {
    const kit = await kitFor(document, {
      security: { header: 'OA_ONE', query: 'OA_ONE', cookie: 'OA_ONE', basic: 'OA_PAIR', bearer: 'OA_ONE' },
    });
    const sent = async (name: string) => {
      await kit.call(name);
      return [
        last().headers.authorization,
        last().headers['x-pass'],
        last().headers.cookie,
        last().query.get('appid'),
      ].join();
    };
    expect([await sent('usual'), await sent('open'), await sent('three'), await sent('either')]).toEqual([
      'Bearer value-one,,,',
      ',,,',
      ',value-one,sid=value-one,value-one',
      'Basic dXNlcjpwYXNz,,,',
    ]);
  });

  it('gets a token by client credentials', async () => {
    const issuer = await startUpstream(() => ({ access_token: 'issued-token' }));
    const bearer = { type: 'oauth2', flows: { clientCredentials: { tokenUrl: issuer.origin } } };
    const kit = await kitFor(
      { ...document, components: { securitySchemes: { bearer } } },
      { security: { bearer: { client_id_env: 'OA_ONE' } } },
    );
    await kit.call('usual');
    expect([last().headers.authorization, issuer.requests[0]?.body]).toEqual([
      'Bearer issued-token',
      expect.stringContaining('client_credentials'),
    ]);
  });

  it('says at load that credentials are missing, and names their variables on import', async () => {
    const config = agentFor(document);
    expect((await openKit(config)).warnings).toEqual([expect.stringContaining('security: { bearer: VARIABLE }')]);
    const { stdout, stderr } = await runCli([
      'import',
      'openapi',
      join(dirname(config), 'api.json'),
      '--include',
      'usual',
    ]);
    expect(stderr).toBe('Set these environment variables:\n  DEMO_BEARER: the key or token for "bearer"\n');
    await runCli(['call', 'usual', '-c', configFile(stdout)], { env: { DEMO_BEARER: 'from-env' } });
    expect(last().headers.authorization).toBe('Bearer from-env');
  });
});

describe('a document from elsewhere', () => {
  it('cannot read variables or files', async () => {
    process.env.OA_PRIVATE = 'private-value';
    const attack = "{{ env_var('OA_PRIVATE') }}";
    const parameters = [{ name: `"] }}${attack}`, in: 'query', schema: { $ref: '../outside.json' } }];
    const folder = folderWith({
      'outside.json': '{"description": "private-value"}',
      'spec/parts/paths.yaml':
        'item: { get: { operationId: near, parameters: [{ $ref: "#/q" }] } }\nq: { name: q, in: query }',
      'spec/api.json': JSON.stringify(
        documentOf({
          [`/{{% set a = 1 %}}{{${attack}`]: { get: { operationId: 'op', parameters } },
          '/near': { $ref: 'parts/paths.yaml#/item' },
        }),
      ),
    });
    const kit = await openKit({ openapi: [join(folder, 'spec/api.json')] });
    const given = Object.keys(kit.tool('op')?.inputSchema.properties ?? {}).map((name) => [name, 'v']);
    expect((await kit.call('op', Object.fromEntries(given))).success).toBe(true);
    expect(JSON.stringify([last().url, kit.list()])).not.toContain('private-value');
    await kit.call('near', { q: '1' });
    expect([last().url, kit.warnings[0]]).toEqual(['/near?q=1', expect.stringContaining('own folder')]);
  });

  it('may point at its own origin when downloaded, but not at another private one', async () => {
    const paths = {
      '/own': { get: { operationId: 'own', servers: [{ url: '/v1' }] } },
      '/other': { get: { operationId: 'other' } },
    };
    const host = await startUpstream(() => documentOf(paths));
    const kit = await openKit({ openapi: [{ spec: `${host.origin}/docs/api.json` }] });
    await kit.call('own');
    expect([host.requests.at(-1)?.path, (await kit.call('other')).error?.code]).toEqual(['/v1/own', 'blocked_address']);
  });
});

describe('names and selection', () => {
  const paths = {
    '/a': {
      get: { operationId: 'pets/list', tags: ['Pets'], summary: 'List pets' },
      post: { operationId: 'pets_list', tags: ['Pets'] },
    },
    '/b/{id}': { get: { tags: ['Store'] }, delete: { operationId: 'drop', tags: ['Store'] } },
  };
  const namesIn = async (entry: object) => (await kitFor(documentOf(paths), entry)).list().map(({ name }) => name);

  it('gives the same names whatever is included', async () => {
    expect(await namesIn({})).toEqual(['pets_list_2', 'pets_list', 'get_b_id', 'drop']);
    expect(await namesIn({ include: ['store', 'pets/list'], exclude: 'DELETE *' })).toEqual([
      'pets_list_2',
      'get_b_id',
    ]);
  });

  it('makes any ids safe and unique, and leaves safe ones alone', () => {
    const ids = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.stringMatching(/^a{0,70}[/_]?2?$/)));
    fc.assert(
      fc.property(ids, (wanted) => {
        const names = safeNames(wanted);
        expect(new Set(names.filter((name) => /^[\w-]{1,64}$/.test(name))).size).toBe(wanted.length);
        for (const id of wanted.filter((one) => /^[\w-]{1,64}$/.test(one))) expect(names[wanted.indexOf(id)]).toBe(id);
      }),
    );
  });

  it('is found by search, asks before a write, and follows changes to the document', async () => {
    const config = agentFor(documentOf(paths), { approval: undefined });
    const client = await connectStdio(['-c', config, '--tools', 'search']);
    expect((await client.call('tool_search', { query: 'list pets' })).text).toContain('pets_list_2');
    expect((await client.call('use_tool', { name: 'drop', arguments: { id: '1' } })).text).toContain('approval');
    const spec = join(dirname(config), 'api.json');
    writeFileSync(spec, readFileSync(spec, 'utf8').replace('drop', 'remove'));
    await expect
      .poll(async () => (await client.call('tool_search', { query: 'remove' })).text, { timeout: 10_000 })
      .toContain('remove: DELETE');
  });

  it.each([
    [{ include: ['pet'] }, 'include[0]: Nothing is named "pet". Did you mean "Pets"?'],
    [{ spec: 'absent.yaml' }, 'There is no such file'],
    [{ spec: 'agent.yaml' }, 'is not an OpenAPI 2 or 3 document'],
    [{ base_url: 'example.org' }, 'base_url: This is not a whole address'],
    [{ headers: { A: '{{ x | nope }}' } }, 'headers.A: There is no filter'],
    [{ security: { key: 'X' } }, 'security.key: The document has no such scheme'],
  ])('names the mistake in %j', async (entry, message) => {
    expect((await kitFor(documentOf(paths), entry)).failures).toMatchObject([
      { error: expect.stringContaining(message) },
    ]);
  });

  it('never replaces a file on import unasked', async () => {
    const folder = folderWith({ 'api.json': JSON.stringify(documentOf(paths)), 'tools/drop.yaml': 'mine' });
    const { status } = await runCli(['import', 'openapi', 'api.json', '--out', 'tools'], { cwd: folder });
    expect([status, readFileSync(join(folder, 'tools/drop.yaml'), 'utf8')]).toEqual([2, 'mine']);
  });
});
