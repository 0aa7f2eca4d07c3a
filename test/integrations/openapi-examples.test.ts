import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import type { JsonSchema } from '../../src/core/tool.js';
import { folderWith } from '../support/files.js';
import { openKit, runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

const ROOT = resolve('node_modules/@readme/oas-examples');
const documents = (readdirSync(ROOT, { recursive: true }) as string[]).filter((path) =>
  /^\d\.\d.*\.(?:json|yaml)$/.test(path),
);
const api = await startUpstream();

/** A value that the schema takes. At the top, optional arguments are given too. */
function sample(schema: JsonSchema, isFull = false): unknown {
  const [branch] = (schema.anyOf ?? []) as JsonSchema[];
  if (schema.enum) return schema.enum[0];
  const [type] = [schema.type ?? (branch ? [] : 'string')].flat();
  if (!type) return sample(branch as JsonSchema);
  if (type === 'array') return Array(Math.max(1, Number(schema.minItems ?? 0))).fill(sample(schema.items ?? {}));
  if (type === 'integer' || type === 'number')
    return Number(schema.minimum ?? Number(schema.exclusiveMinimum ?? 0) + 1);
  if (type === 'string') return 'x'.repeat(Math.max(1, Number(schema.minLength ?? 0)));
  if (type !== 'object') return type === 'null' ? null : true;
  const all = Object.keys(schema.properties ?? {});
  const names = isFull ? all : (schema.required ?? all.slice(0, 1));
  return {
    ...(branch && (sample(branch) as object)),
    ...Object.fromEntries(names.map((name) => [name, sample(schema.properties?.[name] ?? {})])),
  };
}

it('finds the documents', () => expect(documents.length).toBeGreaterThan(100));

it.each(documents)('serves %s, and each of its operations reaches the server', async (path) => {
  const kit = await openKit({ openapi: [{ spec: join(ROOT, path), base_url: api.origin, approval: 'never' }] });
  expect(kit.failures).toEqual([]);
  expect(kit.warnings.filter((text) => !/ask for credentials|no operation|TRACE|limit of 64/.test(text))).toEqual([]);
  for (const { name, inputSchema } of kit.list()) {
    const text = JSON.stringify(inputSchema);
    expect(text).not.toContain('"$ref"');
    expect(text.length).toBeLessThan(20_000);
    // The YAML documents repeat the JSON ones.
    if (path.endsWith('.yaml')) continue;
    const before = api.requests.length;
    const { error } = await kit.call(name, sample(inputSchema, true));
    if (error?.message.includes('must match pattern')) continue;
    expect([name, error, api.requests.length]).toEqual([name, undefined, before + 1]);
  }
});

it.each([
  '2.0/json/petstore.json',
  '3.0/yaml/parameters-style.yaml',
  '3.0/json/security.json',
  '3.1/json/train-travel.json',
])('imports %s as files that make the same tools and requests', async (path) => {
  const out = join(folderWith(), 'tools');
  expect((await runCli(['import', 'openapi', join(ROOT, path), '--base-url', api.origin, '--out', out])).status).toBe(
    0,
  );
  const options = { onAsk: () => true };
  const imported = await openKit(out, options);
  const served = await openKit({ openapi: [{ spec: join(ROOT, path), base_url: api.origin }] }, options);
  expect(imported.warnings).toEqual([]);
  expect(new Set(imported.list())).toEqual(new Set(served.list()));
  for (const { name, inputSchema } of served.list()) {
    for (const kit of [imported, served])
      expect((await kit.call(name, sample(inputSchema, true))).error).toBeUndefined();
    const [first, second] = api.requests
      .slice(-2)
      .map(({ method, url, headers, body }) =>
        JSON.stringify([method, url, headers, body]).replace(/formdata-undici-\d+/g, ''),
      );
    expect(first).toBe(second);
  }
});
