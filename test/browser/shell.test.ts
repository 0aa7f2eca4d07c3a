import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { runCli, spawnInTerminal } from '../support/toolrig.js';
import { refOf, startSite } from './site.js';

describe.skipIf(lacks('chromium-headless-shell'))('toolrig call', async () => {
  const site = await startSite({ '/': `<button onclick="this.after('Pressed'); hit('pressed')">Go</button>` });
  const url = `url=${site.origin}`;

  it('acts on the same page from one command to the next, apart for each session, user and set of flags', async () => {
    const home = folderWith();
    const call = (...args: string[]) => runCli(['call', ...args, '--allow-host', site.host], { home });
    const ref = `ref=${refOf({ content: (await call('navigate', url)).stdout }, 'Go')}`;
    expect(await call('click', ref)).toMatchObject({ status: 0, stdout: expect.stringContaining('Pressed') });
    for (const other of ['--session=b', '--user=b'])
      expect((await call('click', ref, other)).stdout).toContain('No page is open');
    const [socket = ''] = readdirSync(join(home, 'run'));
    for (const path of ['run', `run/${socket}`]) expect(statSync(join(home, path)).mode & 0o077).toBe(0);

    expect((await runCli(['call', 'snapshot'], { home })).stderr).toContain('other flags');
    expect(await runCli(['call', 'navigate', url], { home })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('--allow-host'),
    });
  });

  it('ends its server when idle', async () => {
    const home = folderWith();
    expect(
      (await runCli(['call', 'navigate', url, '--allow-private'], { home, env: { TOOLRIG_IDLE_SECS: '0.5' } })).status,
    ).toBe(0);
    await expect.poll(() => readdirSync(join(home, 'run')), { timeout: 15_000 }).toEqual([]);
  });

  it.skipIf(lacks('script'))('asks in the terminal, and without one exits with 3', async () => {
    const home = folderWith();
    const config = configFile(
      `tools: [{ name: browser, config: { approval: writes } }]\nnetwork: { allow_private: true }`,
    );
    const ref = `ref=${refOf({ content: (await runCli(['call', 'navigate', url, '-c', config], { home })).stdout }, 'Go')}`;
    const before = site.hits().length;
    expect((await runCli(['call', 'click', ref, '-c', config], { home })).status).toBe(3);
    expect(site.hits()).toHaveLength(before);
    const terminal = spawnInTerminal(['call', 'click', ref, '-c', config], { home });
    await expect.poll(() => terminal.output.stdout, { timeout: 15_000 }).toContain('Approve?');
    terminal.child.stdin.write('y\n');
    expect((await terminal.ended).stdout).toContain('Pressed');
  });
});
