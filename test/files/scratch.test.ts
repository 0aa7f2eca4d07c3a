import { existsSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { openKit, runCli } from '../support/toolrig.js';

const tools = ['list', 'read', 'write', 'edit', 'delete', 'mkdir', 'move'].map((op) => ({
  kind: 'scratch_tool',
  name: op,
  op,
}));

async function openScratch(settings = {}, home = folderWith()) {
  const kit = await openKit({ tools, ...settings }, { home });
  const call = (op: string, args = {}, caller = {}) => kit.call(op, args, { user: 'ann', session: 's', ...caller });
  return {
    call,
    root: join(home, 'scratch/ann/s'),
    text: async (path: string) => (await call('read', { path })).content,
  };
}

describe('scratch_tool', () => {
  test('names the file that is missing, and refuses an edit that would swell past the quota', async () => {
    const { call, text } = await openScratch();
    expect(await text('notes/a.txt')).toContain('Error: notes/a.txt: There is no such file');
    await call('write', { path: 'a', content: 'a'.repeat(1e6) });
    const swelling = { path: 'a', old_text: 'a', new_text: 'b'.repeat(1000), replace_all: true };
    expect((await call('edit', swelling)).error?.code).toBe('quota_exceeded');
  });

  test('takes the argument names of other file tools', async () => {
    const { call, text } = await openScratch();
    await call('write', { file_path: 'a.txt', text: 'one two' });
    await call('edit', { path: 'a.txt', old_string: ' two', new_string: '' });
    await call('move', { source: 'a.txt', destination: 'b.txt' });
    expect(await text('b.txt')).toBe('one');
  });

  test('writes, lists, edits, moves and deletes', async () => {
    const { call, text } = await openScratch();
    expect((await call('list')).content).toBe('The folder is empty.');
    await call('mkdir', { path: 'empty/inner' });
    await call('write', { path: 'notes/a.txt', content: 'one two two' });
    expect((await call('list')).content).toBe('empty/\nempty/inner/\nnotes/\nnotes/a.txt (11 bytes)');

    expect((await call('edit', { path: 'notes/a.txt', old_text: 'two', new_text: '2' })).error?.code).toBe('ambiguous');
    expect((await call('edit', { path: 'notes/a.txt', old_text: 'six', new_text: '6' })).error?.code).toBe('not_found');
    await call('edit', { path: 'notes/a.txt', old_text: 'one', new_text: '$& $1' });
    await call('edit', { path: 'notes/a.txt', old_text: ' two', new_text: '', replace_all: true });
    expect(await text('notes/a.txt')).toBe('$& $1');

    await call('write', { path: 'b.txt', content: '' });
    expect((await call('move', { from: 'b.txt', to: 'notes/a.txt' })).error?.code).toBe('already_exists');
    expect((await call('move', { from: 'b.txt', to: 'notes/' })).content).toContain('such as notes/b.txt');
    await call('move', { from: 'notes/a.txt', to: 'new/c.txt' });
    expect(await text('new/c.txt')).toBe('$& $1');
    expect((await call('delete', { path: 'new' })).error?.code).toBe('not_empty');
    for (const path of ['new', 'empty', 'notes']) await call('delete', { path, recursive: true });
    expect((await call('list')).content).toBe('b.txt (0 bytes)');
    expect((await call('delete', { path: 'new' })).error?.code).toBe('not_found');
  });

  test('reads a long file in windows that join to the whole', async () => {
    const { call } = await openScratch();
    const content = 'яa😀'.repeat(30_000);
    await call('write', { path: 'long.txt', content });
    let joined = '';
    for (let start: string | undefined = '0'; start; ) {
      const result = await call('read', { path: 'long.txt', start_char: start, max_chars: 9999 });
      const { content: window } = result.data as { content: string };
      expect(window.isWellFormed()).toBe(true);
      joined += window;
      start = /start_char=(\d+)/.exec(result.content)?.[1];
    }
    expect(joined).toBe(content);
    expect((await call('read', { path: 'long.txt', start_char: 1e6 })).content).toContain('only 120000 characters');
  });

  test('stays inside its folder, through links too', async () => {
    const outside = folderWith({ 'private.txt': 'private' });
    const { call, root } = await openScratch();
    await call('write', { path: 'a.txt', content: 'a' });
    symlinkSync(outside, join(root, 'out'));
    symlinkSync(join(outside, 'new.txt'), join(root, 'dangling'));
    symlinkSync('a.txt', join(root, 'inner'));
    for (const path of [
      join(outside, 'private.txt'),
      '../s/a.txt',
      'x/../../a',
      '..\\a',
      'out/private.txt',
      'dangling',
    ]) {
      for (const result of [await call('read', { path }), await call('write', { path, content: 'x' })])
        expect(result.error?.code, path).toBe('path_refused');
    }
    expect((await call('move', { from: 'a.txt', to: 'out/a.txt' })).error?.code).toBe('path_refused');
    expect((await call('delete', { path: './', recursive: true })).error?.code).toBe('path_refused');
    expect((await call('read', { path: 'inner' })).content).toBe('a');
    expect((await call('list')).content).not.toContain('private');
    await call('delete', { path: 'out/', recursive: true });
    expect(readdirSync(outside)).toEqual(['private.txt']);
  });

  test('works when the home folder is reached through a link', async () => {
    const link = join(folderWith(), 'home');
    symlinkSync(folderWith(), link);
    const { call, text } = await openScratch({}, link);
    await call('write', { path: '..a', content: 'a' });
    expect(await text('..a')).toBe('a');
  });

  test('keeps sessions and users apart', async () => {
    const { call } = await openScratch();
    await call('write', { path: 'a.txt', content: 'a' });
    for (const caller of [{ user: 'Ann' }, { session: 'S' }, { user: 'ann/s', session: '.' }])
      expect((await call('read', { path: 'a.txt' }, caller)).error?.code).toBe('not_found');
  });

  test('refuses a write past the quota, and keeps the old file', async () => {
    const { call, text } = await openScratch({ storage: { scratch_mb: 0.001 } });
    const results = await Promise.all(['a', 'b'].map((path) => call('write', { path, content: 'x'.repeat(600) })));
    expect(results.map(({ error }) => error?.code).sort()).toEqual(['quota_exceeded', undefined]);
    const path = results[0]?.success ? 'a' : 'b';
    expect((await call('write', { path, content: 'y'.repeat(2000) })).error?.code).toBe('quota_exceeded');
    expect(await text(path)).toBe('x'.repeat(600));
  });

  test('the quota counts what other processes and commands wrote, and what was deleted', async () => {
    const settings = { storage: { scratch_mb: 0.001 }, bash_tools: { copy: { command: 'cp a c', args: [] } } };
    const home = folderWith();
    const [one, other] = [await openScratch(settings, home), await openScratch(settings, home)];
    const write = async ({ call }: typeof one, path: string, size: number) =>
      (await call('write', { path, content: 'x'.repeat(size) })).error?.code ?? 'ok';
    expect([await write(one, 'a', 400), await write(other, 'b', 400), await write(one, 'c', 400)]).toEqual([
      'ok',
      'ok',
      'quota_exceeded',
    ]);
    await other.call('delete', { path: 'b' });
    expect([await write(one, 'b', 600), await write(one, 'b', 1)]).toEqual(['ok', 'ok']);
    await other.call('copy');
    expect(await write(one, 'd', 400)).toBe('quota_exceeded');
  });

  test("edits a file with Windows line ends in the file's own way", async () => {
    const { call, root } = await openScratch();
    await call('write', { path: 'a', content: 'one\r\ntwo\r\nthree\r\n' });
    await call('edit', { path: 'a', old_text: 'one\ntwo', new_text: '1\n2\n2.5' });
    expect(readFileSync(join(root, 'a'), 'utf8')).toBe('1\r\n2\r\n2.5\r\nthree\r\n');
  });

  test('refuses to show or edit a file that is not text', async () => {
    const { call, root } = await openScratch();
    await call('list');
    writeFileSync(join(root, 'a.bin'), Buffer.from([0x61, 0xff]));
    expect((await call('read', { path: 'a.bin' })).error?.code).toBe('wrong_type');
    expect((await call('edit', { path: 'a.bin', old_text: 'a', new_text: 'b' })).error?.code).toBe('wrong_type');
  });

  test('edits from several processes all land', async () => {
    const home = folderWith();
    const { call, root } = await openScratch({}, home);
    await call('write', { path: 'a', content: 'a b c d' });
    const flags = ['--config', configFile(JSON.stringify({ tools })), '--user', 'ann', '--session', 's'];
    await Promise.all(
      [...'abcd'].map((old) =>
        runCli(['call', 'edit', 'path=a', `old_text=${old}`, `new_text=${old.toUpperCase()}`, ...flags], { home }),
      ),
    );
    expect(readFileSync(join(root, 'a'), 'utf8')).toBe('A B C D');
  });

  test('deletes folders that have long been unused', async () => {
    const home = folderWith({ 'scratch/bob/old/a.txt': 'a', 'scratch/bob/recent/a.txt': 'a' });
    const longAgo = new Date(Date.now() - 8 * 24 * 3_600_000);
    utimesSync(join(home, 'scratch/bob/old'), longAgo, longAgo);
    await (await openScratch({}, home)).call('list');
    expect(['old', 'recent'].map((name) => existsSync(join(home, 'scratch/bob', name)))).toEqual([false, true]);
  });
});
