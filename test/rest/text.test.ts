import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { openKit } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { restTool } from './tool.js';

test('a <meta> inside a JSON string does not choose the charset', async () => {
  const reply = { html: '<meta charset=windows-1251>привет' };
  const { origin } = await startUpstream(() => reply);
  expect((await (await restTool({ fetch: { url: origin } }))()).data).toEqual(reply);
});

test("a JSON error's angle brackets reach the model", async () => {
  const { origin } = await startUpstream((_, response) => {
    response.statusCode = 400;
    return { error: 'expected <string>' };
  });
  expect((await (await restTool({ fetch: { url: origin } }))()).content).toContain('expected <string>');
});

test('a JSON file in another encoding is refused, not garbled', async () => {
  const file = join(folderWith({ 'a.json': Buffer.from('{"name":"Café"}', 'latin1') }), 'a.json');
  const result = await (await restTool({ source: { type: 'file_json', file } }))();
  expect(result.error).toMatchObject({ code: 'bad_file', hint: expect.stringContaining('UTF-8') });
});

test('an unquoted version keeps its zeros in a header or query, and is a number elsewhere', async () => {
  const { origin, requests } = await startUpstream();
  const kit = await openKit(
    configFile(`kind: rest_tool
name: send
fetch:
  url: ${origin}
  method: POST
  timeout_secs: 30.0
  headers: { X-Version: 2.0 }
  query: { v: 5.130 }
  json: { query: { boost: 1.50 } }`),
  );
  await kit.call('send');
  expect(requests).toMatchObject([
    { url: '/?v=5.130', headers: { 'x-version': '2.0' }, body: '{"query":{"boost":1.5}}' },
  ]);
});

test.each([
  ['```yaml\nname: a\n```', ':1: .*Markdown fence'],
  ['kind:\u00a0rest_tool\nname: a\n', ':1: .*no-break spaces'],
])('pasted YAML %j is refused with its cause', async (yaml, message) => {
  await expect(openKit(configFile(yaml))).rejects.toThrow(new RegExp(message));
});
