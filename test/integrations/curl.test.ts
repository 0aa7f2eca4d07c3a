import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { shellWords } from '../../src/engines/curl/shell-words.js';
import { configFile } from '../support/files.js';
import { openKit, runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

const api = await startUpstream();

/** Imports a command, sets the variables that it names to `values` in order, and calls the tool. */
async function importAndCall(command: string, values: string[] = [], args: object = {}) {
  const {
    status,
    stdout: yaml,
    stderr,
  } = await runCli(['import', 'curl', '--name', 't'], { input: command.replaceAll('ORIGIN', api.origin) });
  expect([status, stderr]).toEqual([0, expect.any(String)]);
  const variables = [...stderr.matchAll(/^ {2}(\w+): /gm)].map((match) => match[1] as string);
  expect(variables).toHaveLength(values.length);
  for (const [index, value] of values.entries()) {
    expect(yaml + stderr).not.toContain(value);
    process.env[variables[index] as string] = value;
  }
  const kit = await openKit(configFile(yaml, { 'note.txt': 'a note' }), { onAsk: () => true });
  expect([kit.warnings, (await kit.call('t', args)).error]).toEqual([[], undefined]);
  return { ...(api.requests.at(-1) as (typeof api.requests)[number]), variables };
}

it("imports a browser's copy, with secrets as variables and plain values as arguments", async () => {
  const command = String.raw`curl 'ORIGIN/v1/orders?api_key=query-secret&tag=a&tag=b%20c' \
  -H 'authorization: Bearer header-secret' \
  -H 'content-type: application/json' -H 'sec-fetch-mode: cors' -H 'x-note: {{ 1 }} {' \
  -b 'sid=cookie-secret; theme=dark' \
  --data-raw $'{"title":"It\'s \\"new\\" {{ x }}","id":9007199254740993,"user":{"password":"body-secret"},"lines":[{"n":1},null]}' \
  --compressed | jq .`;
  const secrets = ['query-secret', 'header-secret', 'sid=cookie-secret; theme=dark', 'body-secret'];
  const sent = await importAndCall(command.replaceAll('\n', '\r\n'), secrets, { n: 2 });
  expect(sent).toMatchObject({
    variables: ['API_API_KEY', 'API_TOKEN', 'API_COOKIE', 'API_PASSWORD'],
    method: 'POST',
    url: '/v1/orders?api_key=query-secret&tag=a&tag=b%20c',
    headers: {
      authorization: 'Bearer header-secret',
      cookie: secrets[2],
      'content-type': 'application/json',
      'x-note': '{{ 1 }} {',
    },
    body: String.raw`{"title":"It's \"new\" {{ x }}","id":9007199254740993,"user":{"password":"body-secret"},"lines":[{"n":2},null]}`,
  });
  expect(sent.headers).not.toHaveProperty('sec-fetch-mode');
});

it.each([
  [
    'curl -sSu ann:pass-word ORIGIN -d a=1 --data-urlencode "b=x&y z"',
    ['ann:pass-word'],
    { body: 'a=1&b=x%26y%20z', headers: { authorization: 'Basic YW5uOnBhc3Mtd29yZA==' } },
  ],
  [
    'curl -u "$STRIPE_KEY:" -G ORIGIN/list -d limit=3',
    ['rk-value'],
    { method: 'GET', url: '/list?limit=3', headers: { authorization: 'Basic cmstdmFsdWU6' } },
  ],
  [
    '$ curl -XPUT --url=ORIGIN -H "Authorization: token $MY_PAT" --json \'[1,2]\'',
    ['pat-value'],
    { method: 'PUT', body: '[1,2]', headers: { authorization: 'token pat-value' } },
  ],
  [
    'curl ORIGIN/hooks/Xy7Kq2Lm9Pz4Rt6Vw8Bn1Cd3?a=1&b=2',
    ['Xy7Kq2Lm9Pz4Rt6Vw8Bn1Cd3'],
    { url: '/hooks/Xy7Kq2Lm9Pz4Rt6Vw8Bn1Cd3?a=1&b=2' },
  ],
  [
    'curl ORIGIN -F title=Hi -F "doc=@note.txt;type=text/plain"',
    [],
    { body: expect.stringMatching(/Hi.*filename="note.txt".*a note/s) },
  ],
  ['curl ORIGIN -H "Content-Type: text/xml" -d "<a>{#1</a>"', [], { body: '<a>{#1</a>' }],
  [
    'curl ^"ORIGIN/?a=1^&b=2^" ^\n  -H ^"content-type: application/json^" ^\n  --data-raw ^"^{^\\^"q^\\^":1^}^"',
    [],
    { url: '/?a=1&b=2', body: '{"q":1}' },
  ],
])('imports %s', async (command, values, expected) => {
  expect(await importAndCall(command, values)).toMatchObject(expected);
});

it('keeps a name with no value in the address, and the body of a GET', async () => {
  const sent = await importAndCall(`curl -X GET 'ORIGIN/_search?pretty&size=2' --json '{"q":"a"}'`);
  expect(sent).toMatchObject({ method: 'GET', url: '/_search?pretty&size=2', body: '{"q":"a"}' });
});

it('takes words that the shell has split already', async () => {
  const { stdout } = await runCli([
    'import',
    'curl',
    'curl',
    '-H',
    'X-Api-Key: abcd',
    'https://api.example.org/v2/users/7',
  ]);
  expect(stdout).toMatch(/name: get_v2_users|name: get_users/);
  expect(stdout).toContain("env_var('EXAMPLE_API_KEY')");
});

it.each([
  ['curl -H "A: $(cat key)" https://example.org', 'only a shell can work out'],
  ["curl 'https://example.org", 'not closed'],
  ['curl --aws-sigv4 x https://example.org', '--aws-sigv4 cannot be imported'],
  ['curl -s', 'no address'],
  ['curl ftp://example.org', 'http or https'],
])('refuses %s', async (input, message) => {
  expect(await runCli(['import', 'curl'], { input })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

describe.skipIf(process.platform === 'win32')('shell words', () => {
  it('are split as bash splits them', () => {
    const inner = fc.string({ unit: fc.constantFrom(...'ab é"\'\\$`&|;#\n{}') });
    const piece = fc.oneof(
      inner.map((text) => `'${text.replaceAll("'", `'\\''`)}'`),
      inner.map((text) => `"${text.replace(/["\\$`]/g, '\\$&')}"`),
      inner.map((text) => `$'${text.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('é', '\\xc3\\xa9')}'`),
      fc.stringMatching(/^[a-z=:/-]{1,5}$/),
    );
    const words = fc.array(
      fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join('')),
      { minLength: 1 },
    );
    const lines = fc.sample(words, 200).map((all) => all.join(' \\\n '));
    const printed = execFileSync('bash', [], {
      input: lines.map((line) => `printf '%s\\0' ${line}; printf '\\1'`).join('\n'),
      encoding: 'utf8',
    });
    expect(lines.map(shellWords)).toEqual(
      printed
        .split('\x01')
        .slice(0, -1)
        .map((line) => line.split('\0').slice(0, -1)),
    );
  });
});
