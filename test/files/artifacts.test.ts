import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { connectStdio, MODERN, openKit, startHttp } from '../support/toolrig.js';

async function openArtifacts(config = {}, home = folderWith()) {
  const kit = await openKit({ tools: [{ name: 'artifacts', config }] }, { home });
  return (operation: string, args = {}, caller = {}) =>
    kit.call('artifacts', { operation, ...args }, { user: 'ann', ...caller });
}

describe('artifacts', () => {
  test('refuses text under the name of a format that text is not', async () => {
    const call = await openArtifacts();
    for (const name of ['a.xlsx', 'a.PNG', 'a.pdf'])
      expect((await call('save', { name, content: 'a,b' })).content).toContain('would not open');
    for (const name of ['a.svg', 'a.ts', 'a.constructor'])
      expect((await call('save', { name, content: '<svg/>' })).success).toBe(true);
  });

  test('saves, lists, reads and deletes, for one user across sessions', async () => {
    const call = await openArtifacts();
    const saved = await call('save', { name: 'report.md', content: '# Отчёт' });
    expect(saved.visual).toMatchObject([
      { type: 'file', name: 'report.md', mime_type: 'text/markdown', size: 12, uri: 'artifact:///report.md' },
    ]);
    expect(readFileSync(String(saved.visual?.[0]?.path), 'utf8')).toBe('# Отчёт');
    expect((await call('read', { name: 'report.md' }, { session: 'later' })).content).toBe('# Отчёт');
    expect((await call('list')).content).toMatch(/^report\.md \(12 bytes/);
    expect((await call('list', {}, { user: 'bob' })).data).toEqual({ artifacts: [] });
    expect((await call('read', { name: 'reprot.md' })).content).toContain('Did you mean "report.md"?');
    expect((await call('save', { name: 'report.md', content: '' })).content).toBe('Replaced report.md (0 bytes).');
    await call('delete', { name: 'report.md' });
    expect((await call('read', { name: 'report.md' })).error?.code).toBe('not_found');
  });

  test('refuses a name that is a path, and a save past the quota', async () => {
    const call = await openArtifacts({ quota_mb: 0.001 });
    for (const name of ['../a.txt', '/etc/a', 'a\\b', '..'])
      expect((await call('save', { name, content: 'x' })).error?.code, name).toBe('invalid_arguments');
    await call('save', { name: 'a.txt', content: 'kept' });
    expect((await call('save', { name: 'a.txt', content: 'x'.repeat(2000) })).error?.code).toBe('quota_exceeded');
    expect((await call('read', { name: 'a.txt' })).content).toBe('kept');
  });

  test('keeps formulas as text in CSV, from rows or from text', async () => {
    const call = await openArtifacts();
    const roundTrip = async (args: object) => {
      await call('save', { name: 'a.csv', ...args });
      return (await call('read', { name: 'a.csv' })).content;
    };
    expect(
      await roundTrip({
        rows: [
          { a: '=1+1', b: -5 },
          { b: '@x', c: 'p,q' },
        ],
      }),
    ).toBe(`a,b,c\n'=1+1,-5,\n,'@x,"p,q"\n`);
    expect(await roundTrip({ content: 'a;b\r\n"=SUM(1;2)";-1,5\r\n' })).toBe(`a;b\n"'=SUM(1;2)";"-1,5"\n`);
    expect(await roundTrip({ content: 'a,b\nx;=1+1,2\n' })).toBe('a,b\n"x;=1+1",2\n');
    expect(await roundTrip({ content: '"a",b\r\n-5,+7\r\n' })).toBe('"a",b\r\n-5,+7\r\n');
  });

  test('is a resource of its user only, on any server of the store', async () => {
    const config = configFile('tools: [artifacts]');
    const store = ['--config', config, '--store', `sqlite:${join(folderWith(), 'shared.db')}`];
    const home = folderWith({ 'scratch/ann/s/dot.png': Buffer.from([0x89, 0xff]) });
    const saver = await connectStdio([...store, '--user', 'ann', '--session', 's'], { home });
    const saved = await saver.call('artifacts', { operation: 'save', name: 'my report.txt', content: 'hello' });
    await saver.call('artifacts', { operation: 'save', name: 'dot.png', path: 'dot.png' });
    const uri = 'artifact:///my%20report.txt';
    expect(saved.content[1]).toMatchObject({ type: 'resource_link', uri });

    const ann = await connectStdio([...store, '--user', 'ann']);
    expect((await ann.listResources()).resources.map(({ name }) => name)).toEqual(['dot.png', 'my report.txt']);
    expect((await ann.readResource({ uri })).contents).toEqual([{ uri, mimeType: 'text/plain', text: 'hello' }]);
    expect((await ann.readResource({ uri: 'artifact:///dot.png' })).contents).toMatchObject([
      { mimeType: 'image/png', blob: 'if8=' },
    ]);
    const bob = await connectStdio([...store, '--user', 'bob']);
    expect((await bob.listResources()).resources).toEqual([]);
    await expect(bob.readResource({ uri })).rejects.toThrow(/not found/i);
  });

  test('is a resource over HTTP in both protocols, and without it no resources are declared', async () => {
    const server = await startHttp(['--config', configFile('tools: [artifacts]')]);
    for (const [text, options] of [
      ['old', undefined],
      ['new', MODERN],
    ] as const) {
      const client = await server.connect(options);
      await client.call('artifacts', { operation: 'save', name: 'a.txt', content: text });
      expect((await client.readResource({ uri: 'artifact:///a.txt' })).contents).toMatchObject([{ text }]);
    }
    const plain = await connectStdio(['--config', configFile('tools: [journal]')]);
    expect(plain.getServerCapabilities()?.resources).toBeUndefined();
  });
});
