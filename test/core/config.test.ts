import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { LIBRARY, library, openKit, runCli } from '../support/toolrig.js';

const stateTool = (name: string) => `kind: state_tool\nname: ${name}\nop: get\nkey: k\n`;
const namesIn = async (config: string) => (await openKit(config)).list().map(({ name }) => name);

test('a config is an agent file, a tool file or a folder, and skips profiles', async () => {
  const folder = folderWith({
    'tools/b.yml': `${stateTool('b1')}---\n---\n${stateTool('b2')}`,
    'tools/a.yaml': stateTool('a'),
    'tools/_p.yaml': 'base: x',
    'x.yaml': 'tool_files: [tools/*]',
  });
  expect(await namesIn(join(folder, 'tools'))).toEqual(['a', 'b1', 'b2']);
  expect(await namesIn(join(folder, 'x.yaml'))).toEqual(['a', 'b1', 'b2']);
  expect(await namesIn(join(folder, 'tools/b.yml'))).toEqual(['b1', 'b2']);
});

test('a file as people type and save it loads as a clean one', async () => {
  const typed =
    '\ufeff# Mine\r\nkind: Rest_Tool\r\nname: t\r\ndescription:\r\nfetch:\r\n  url: https://a.test\r\n  method: Delete\r\n  cookies: yes\r\n  retries: "2"\r\n  headers:\r\n';
  expect((await openKit(configFile(typed))).tool('t')?.effect).toBe('destructive');
});

test.each([
  ['fetch:\n  url: https://a.test\n  heders: {}', /t\.yaml:10: fetch\.heders: Unknown key\. Did you mean "headers"\?/],
  ['fetch:\n  url: {{ x }}', /t\.yaml:9: .*Put quotes around/],
  ['fetch:\n  url: https://a.test\nsource:\n  type: jsn', /t\.yaml:11: source\.type: .*Did you mean "json"\?/],
  ['fetch: {url: "https://a.test"}\ndescripton: x', /t\.yaml:9: descripton: .*Did you mean "description"\?/],
  [
    'fetch: {url: "https://a.test"}\nparameters:\n  properties:\n    a: {type: text}',
    /t\.yaml:11: parameters\.properties\.a\.type/,
  ],
  ['fetch: {url: "https://a.test"}\nparameters:\n  a: {type: string}', /Put it under `properties`/],
  [
    'fetch:\n  url: https://a.test\n  path_opt:\n    - {when: {}, value: a}\n    - {when: {}}',
    /t\.yaml:12: fetch\.path_opt\[1\]\.value: This key is required/,
  ],
])('the mistake in %j is placed, and spares other files', async (keys, message) => {
  const kit = await openKit(
    folderWith({
      't.yaml': `${stateTool('first')}---\nkind: rest_tool\nname: t\n${keys}`,
      'good.yaml': stateTool('good'),
    }),
  );
  expect(kit.failures[0]?.error).toMatch(message);
  expect(kit.warnings.join()).toContain('did not load');
  expect((await kit.call('good')).success).toBe(true);
});

test('an unknown kind and a name that model APIs refuse take out only their own tools', async () => {
  const kit = await openKit({
    tools: [
      { kind: 'rest_tol', name: 'a' },
      { kind: 'state_tool', name: 'b.c', op: 'keys' },
      { kind: 'state_tool', name: 'd', op: 'keys' },
    ],
  });
  expect(kit.list().map(({ name }) => name)).toEqual(['d']);
  expect((await kit.call('a')).content).toContain('Did you mean "rest_tool"?');
});

test.each([
  [{ 'agent.yaml': 'tool_file: [a.yaml]' }, 'agent.yaml:1: tool_file: Unknown key. Did you mean "tool_files"?'],
  [{ 'a.yaml': stateTool('x'), 'b.yaml': stateTool('x') }, 'Two tools are named "x"'],
  [{ 'agent.yaml': '' }, 'The file is empty'],
  [{ 'agent.yaml': Buffer.from('\ufeffname: x', 'utf16le') }, 'Save it as UTF-8'],
  [
    {
      'agent.yaml': `a0: &a0 [x, x]\n${Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')}`,
    },
    'aliases',
  ],
])('the unusable config %# is refused', async (files, message) => {
  await expect(openKit(folderWith(files))).rejects.toThrow(message);
});

test('keys of other systems and misspelt template variables only warn', async () => {
  const tool =
    '{kind: rest_tool, name: t, parameters: {properties: {brand: {type: string}}}, fetch: {url: "https://a.test/{{ input.bran }}"}}';
  const { warnings, failures } = await openKit(configFile(`pricing: free\ntools: [${tool}]`));
  expect([failures, warnings]).toEqual([
    [],
    [expect.stringContaining('pricing: This key has no effect'), expect.stringContaining('Did you mean "brand"?')],
  ]);
});

test('published schemas have a plain root and typed items, and the whole schema is enforced', async () => {
  const parameters = {
    properties: { value: { type: 'array' } },
    oneOf: [{ required: ['a'], properties: { a: { type: 'string' } } }, { required: ['b'] }],
  };
  const kit = await openKit({ tools: [{ kind: 'state_tool', name: 't', op: 'get', key: 'k', parameters }] });
  const { inputSchema } = kit.list()[0] ?? {};
  expect(Object.keys(inputSchema ?? {})).toEqual(['type', 'properties']);
  expect(inputSchema?.properties?.value?.items).toHaveProperty('anyOf');
  expect([(await kit.call('t', { a: 'x' })).success, (await kit.call('t', {})).success]).toEqual([true, false]);
});

test("a plugin's errors keep their code under the command, which runs another copy of the library", async () => {
  const plugin = `import { defineTool, ToolError } from '${LIBRARY}';
    export default defineTool({ name: 'fail', description: '', run() { throw new ToolError('mine', 'No.', 'Stop.'); } });`;
  const { stdout } = await runCli([
    'call',
    'fail',
    '--json',
    '-c',
    configFile('plugins: [plugin.mjs]', { 'plugin.mjs': plugin }),
  ]);
  expect(JSON.parse(stdout).error).toEqual({ code: 'mine', message: 'No.', hint: 'Stop.' });
});

test('a kind of your own is declared like any other', async () => {
  const { defineKind, z } = library;
  const greeting = defineKind({
    name: 'greeting_tool',
    config: z.strictObject({ greeting: z.string() }),
    create: ({ greeting: word }) => ({ effect: 'read', run: ({ who }) => `${word}, ${who}` }),
  });
  const kit = await openKit(configFile('{kind: greeting_tool, name: hi, greeting: Hello, approval: never}'), {
    kinds: [greeting],
  });
  expect((await kit.call('hi', { who: 'world' })).content).toBe('Hello, world');
});

test('a tool that is removed goes on reload, though another entry is broken', async () => {
  const broken = 'openapi: [missing.json]';
  const config = configFile(`${broken}\ntools: [plan_task]`);
  const kit = await openKit(config);
  writeFileSync(config, broken);
  await kit.reload();
  expect(kit.list()).toEqual([]);
});

test("an agent's key inside a tool is sent to its place", async () => {
  const kit = await openKit({ tools: [{ name: 'browser', config: { headed: true, network: {} } }] });
  expect(kit.failures[0]?.error).toMatch(/headed: .* top-level `browser:`.\n.*network: .* top level of an agent file/);
});
