import { expect, test } from 'vitest';
import { configFile } from '../support/files.js';
import { runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { restTool } from './tool.js';

test('an argument that was left out is not taken for the function of its name', async () => {
  const { origin, requests } = await startUpstream();
  const query = {
    range: "{{ range | default('1d') }}",
    debug: '{% if debug %}1{% endif %}',
    ids: '{{ range(2) | list }}',
  };
  const call = await restTool({ fetch: { url: origin, query } });
  await call();
  await call({ debug: true });
  expect(requests.map(({ url }) => url)).toEqual(['/?range=1d&ids=0&ids=1', '/?range=1d&debug=1&ids=0&ids=1']);
});

test('64-bit integers inside lists and objects pass through filters, digit for digit', async () => {
  const { origin } = await startUpstream(() => '[{"id":9007199254740993},{"id":18446744073709551615},{"id":3}]');
  const output = {
    ids: "{{ extracted | map(attribute='id') | list }}",
    text: "{{ 'ids: ' }}{{ extracted | map(attribute='id') | join(' ') }} {{ extracted | first }}",
  };
  expect((await (await restTool({ fetch: { url: origin }, output }))()).content).toContain(
    String.raw`{"ids":[9007199254740993,18446744073709551615,3],"text":"ids: 9007199254740993 18446744073709551615 3 {\"id\":9007199254740993}"}`,
  );
});

test('a decimal too long for a double stays a number, with its digits unless it is computed with', async () => {
  const [long, twin] = ['37.77000000000000000313', '0.10000000000000000001'];
  const { origin } = await startUpstream(() => `{"a":${long},"rows":[{"n":100},{"n":${long}}],"twins":[0.1,${twin}]}`);
  const output = {
    chosen: '{{ extracted.a if extracted.a < 40 }}',
    sorted: "{{ extracted.rows | map(attribute='n') | sort }}",
    rounded: '{{ extracted.a | round(2) }}',
    doubled: '{{ extracted.a * 2 }}',
    text: "{{ extracted.a ~ '°' }}",
    twins: '{{ extracted.twins | list }}',
  };
  expect((await (await restTool({ fetch: { url: origin }, output }))()).content).toContain(
    `{"chosen":${long},"sorted":[${long},100],"rounded":37.77,"doubled":75.54,"text":"${long}°","twins":[0.1,"${twin}"]}`,
  );
});

// MiniJinja has no limit of its own, so this fails if an upgrade undoes the one that is put on it.
test('a template cannot take more than 128 MB, and the next one renders', async () => {
  const { origin } = await startUpstream();
  const doubling =
    "{% set all = namespace(text='x') %}{% for _ in range(times) %}{% set all.text = all.text ~ all.text %}{% endfor %}";
  const call = await restTool({ fetch: { url: origin }, output: `${doubling}{{ all.text[:1] is string }}` });
  expect((await call({ times: 27 })).content).toContain('ran out of memory');
  expect((await call({ times: 20 })).data).toBe('true');
});

test('a value that a filter leaves empty does not turn the address of an item into that of its collection', async () => {
  const { origin, requests } = await startUpstream();
  const call = await restTool({
    fetch: { method: 'DELETE', url: `${origin}/items/{{ id | trim }}{{ ending | default('') }}` },
  });
  expect((await call({ id: ' ' })).error?.code).toBe('invalid_arguments');
  await call({ id: ' 7' });
  expect(requests.map(({ url }) => url)).toEqual(['/items/7']);
});

test('a simple expression gives what MiniJinja gives', async () => {
  const { origin } = await startUpstream();
  const codes = [
    'a',
    'a.b',
    "a | default('x')",
    'a.b | default(10)',
    "a | default('A b') | slugify",
    "env_var('UNSET_ONE') | default('')",
  ];
  // Brackets make an expression too complex for the short way.
  const output = { simple: codes.map((code) => `{{ ${code} }}`), full: codes.map((code) => `{{ (${code}) }}`) };
  const call = await restTool({ fetch: { url: origin }, output });
  for (const a of [undefined, null, '', 0, false, 'Text', { b: 1.5 }, { b: null }]) {
    const { simple, full } = (await call({ a })).data as Record<string, unknown>;
    expect(simple).toEqual(full);
  }
});

test('a long decimal keeps every digit in the address, a JSON body and a form', async () => {
  const { origin, requests } = await startUpstream();
  const amount = '12345678901234567.89';
  const values = { amount: '{{ amount }}' };
  const parameters = { type: 'object', properties: { amount: { type: 'number' } } };
  for (const body of [{ json: values }, { form: values }]) {
    const tool = {
      kind: 'rest_tool',
      name: 'pay',
      parameters,
      fetch: { method: 'POST', url: `${origin}/{{ amount }}`, ...body },
    };
    await runCli(['call', 'pay', '--args', `{"amount": ${amount}}`, '-c', configFile(JSON.stringify(tool))]);
  }
  expect(requests.map(({ url, body }) => [url, body])).toEqual([
    [`/${amount}`, `{"amount":${amount}}`],
    [`/${amount}`, `amount=${amount}`],
  ]);
});
