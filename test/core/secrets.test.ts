import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { Secrets } from '../../src/core/secrets.js';
import { TextIndex } from '../../src/core/text-index.js';
import { restTool } from '../rest/tool.js';
import { startUpstream } from '../support/upstream.js';

afterEach(() => vi.unstubAllEnvs());

test('who the operator is stays in results, and the proof of it does not', async () => {
  const env = { JIRA_EMAIL: 'ops@example.com', JIRA_TOKEN: 'tok-1234', TENANT_ID: '12345', SHIBBOLETH: 'open-sesame' };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { origin } = await startUpstream(({ headers }) => ({ ...env, sent: headers.authorization }));
  const headers = {
    Authorization: "Basic {{ (env_var('JIRA_EMAIL') ~ ':' ~ env_var('JIRA_TOKEN')) | base64 }}",
    'X-Tenant': "{{ env_var('TENANT_ID') }}",
    'X-Gate': "{{ env_var('SHIBBOLETH') }}",
  };
  expect((await (await restTool({ fetch: { url: origin, headers } }))()).data).toEqual({
    ...env,
    JIRA_TOKEN: '[redacted]',
    SHIBBOLETH: '[redacted]',
    sent: 'Basic [redacted]',
  });
});

test('a short word or number is hidden only where it stands alone', () => {
  const secrets = new Secrets();
  for (const secret of ['test', '1234']) secrets.add(secret);
  expect(secrets.redact('the latest tests cost 51234')).toBe('the latest tests cost 51234');
  expect(secrets.redact(String.raw`test u:test@h a\ntest pw%3Dtest pin1234`)).not.toMatch(/test|1234/);
});

test('a stream of tokens does not push out a lasting secret', () => {
  const secrets = new Secrets();
  secrets.add('database-password');
  for (let count = 0; count < 5000; count++) secrets.addToken(`token-${count}-x`);
  expect(secrets.redact('database-password token-4999-x')).toBe('[redacted] [redacted]');
});

test('the index finds what a search for each string finds', () => {
  const text = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom('a', 'b', 'á', '😀'), minLength, maxLength });
  const needles = fc.uniqueArray(text(4, 6), { maxLength: 120, size: 'max' });
  fc.assert(
    fc.property(needles, text(30, 60), (all, haystack) => {
      const index = new TextIndex();
      for (const needle of all) index.add(needle);
      for (const needle of all.slice(0, 5)) index.delete(needle);
      const expected = all.slice(5).filter((needle) => haystack.includes(needle));
      expect(index.foundIn(haystack).sort()).toEqual(expected.sort());
    }),
    { seed: 1 },
  );
});

test('a secret stays hidden when escaped, cut short, or written in the config itself', async () => {
  const secrets = { URL_KEY: 'a/b c"é1', LONG_KEY: `sk_${'abcdefghij'.repeat(8)}` };
  for (const [name, value] of Object.entries(secrets)) vi.stubEnv(name, value);
  const { host } = await startUpstream(({ url, headers, query }, response) => {
    if (!query.has('fail')) return { url, long: headers['x-key'], sent: headers.authorization };
    response.statusCode = 400;
    return String.raw`{"error":"a\/b c\"\u00e91"}`;
  });
  const call = await restTool({
    fetch: {
      url: `http://bob:hunter22@${host}/{{ env_var('URL_KEY') }}`,
      query: { api_key: 'literal-42', fail: '{{ fail }}' },
      headers: { 'X-Key': "{{ env_var('LONG_KEY') }}" },
    },
    extract: { url: '/url', sent: '/sent', long: { pointer: '/long', transform: 'bool' } },
  });
  expect((await call()).data).toEqual({
    url: '/[redacted]?api_key=[redacted]',
    sent: 'Basic [redacted]',
    long: null,
    _warnings: ['long: "…" is neither true nor false'],
  });
  expect((await call({ fail: 1 })).content).toContain('{"error":"[redacted]"}');
});
