import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../support/files.js';
import { descendantsOf, isRunning } from '../support/processes.js';
import { findProgram, lacks } from '../support/programs.js';
import { connectStdio, openKit, runCli, spawnCommand } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { refOf, startBrowser, startSite } from './site.js';

function program(script: string) {
  const path = join(folderWith({ browser: `#!/bin/sh\n${script}\n` }), 'browser');
  chmodSync(path, 0o755);
  return path;
}

describe.skipIf(lacks('chromium-headless-shell') || process.platform !== 'linux')("the browser's process", async () => {
  const site = await startSite({ '/': '<h1>Home</h1><button>Go</button>' });
  const shell = findProgram('chromium-headless-shell');
  const network = { allow_hosts: [site.host] };

  it('is relaunched after a crash, with the model told, and ends with a killed server', async () => {
    const client = await connectStdio(['--allow-host', site.host], { env: { TMPDIR: folderWith() } });
    const before = await client.call('navigate', { url: site.origin });
    const first = descendantsOf(client.pid);
    for (const pid of first) process.kill(pid, 'SIGKILL');
    await expect.poll(() => first.some(isRunning)).toBe(false);
    const told = await client.call('navigate', { url: site.origin });
    expect(told.text).toContain('crashed');
    // A call that comes before the pipe has closed is the one that fails with the news.
    const after = told.isError ? await client.call('navigate', { url: site.origin }) : told;
    expect(after.text).toContain('Home');
    expect((await client.call('click', { ref: refOf({ content: before.text }, 'Go') })).isError).toBe(true);

    const second = descendantsOf(client.pid);
    expect(second).not.toEqual([]);
    process.kill(client.pid, 'SIGKILL');
    await expect.poll(() => second.filter(isRunning), { timeout: 15_000 }).toEqual([]);
  });

  it('says why it did not start', async () => {
    const chrome_path = program('echo "No usable sandbox!" >&2; exit 1');
    const { content } = await (await openKit({ tools: ['browser'], network, browser: { chrome_path } })).call(
      'navigate',
      { url: site.origin },
    );
    expect(content).toMatch(/No usable sandbox!.*TOOLRIG_NO_SANDBOX/s);
    expect((await runCli(['doctor', '--chrome-path', chrome_path])).stdout).toMatch(
      /missing +Browser: .*No usable sandbox/,
    );
    expect((await runCli(['doctor'])).stdout).toMatch(/ok +Browser: .*chromium-headless-shell/);
  });

  it('refuses a file as the profile folder', async () => {
    const kit = await openKit({ tools: ['browser'], network, browser: { profile_dir: import.meta.filename } });
    expect((await kit.call('navigate', { url: site.origin })).content).toMatch(/is a file.*--profile-dir/);
  });

  it('keeps logins in a profile folder, for one process and one user at a time', async () => {
    const url = site.add(
      '<script>document.write("Had " + document.cookie + "."); document.cookie = "id=7; max-age=999"</script>',
    );
    const config = { tools: ['browser'], network, browser: { profile_dir: folderWith() } };
    const first = await openKit(config);
    await first.call('navigate', { url });
    expect((await first.call('navigate', { url }, { user: 'other' })).content).toContain('Had .');
    expect((await first.call('navigate', { url: site.otherOrigin })).error?.code).toBe('blocked_address');
    const second = await openKit(config);
    expect((await second.call('navigate', { url })).error?.code).toBe('profile_locked');
    await first.close();
    expect((await second.call('navigate', { url })).content).toContain('Had id=7.');
  });

  it("uses a running browser under the same policy, and leaves the user's tabs alone", async () => {
    const own = site.add('<script>document.cookie = "login=yes"; hit("signed-in")</script>');
    const flags = ['--no-sandbox', '--remote-debugging-port=0', `--user-data-dir=${folderWith()}`, own];
    const user = spawnCommand('setsid', [shell as string, ...flags]);
    try {
      await expect.poll(site.hits, { timeout: 20_000 }).toContain('signed-in');
      const cdp_url = `http://${/ws:\/\/([^/]+)/.exec(user.output.stderr)?.[1]}`;
      const kit = await openKit({ tools: ['browser'], network, browser: { cdp_url } });
      const url = site.add(`<script>document.write(document.cookie)</script><img src="${site.otherOrigin}/leak">`);
      expect((await kit.call('navigate', { url })).content).toContain('login=yes');
      expect(site.requests.map(({ path }) => path)).not.toContain('/leak');
      expect((await kit.call('navigate', { url: site.otherOrigin })).error?.code).toBe('blocked_address');
      const person = { passes: () => {} };
      const passed = new Promise((resolve) => (person.passes = () => resolve('ok')));
      site.add(() => passed, '/passed.png');
      const wall = site.add(`<p id=p>Are you a robot?</p><img src=/passed.png onerror="p.textContent = 'Let in'">`);
      expect((await kit.call('navigate', { url: wall })).content).toContain('call wait_for_human');
      const waited = await kit.call('wait_for_human', {}, { onProgress: () => person.passes() });
      expect(waited.content).toMatch(/Let in.*the check is gone/s);
      await kit.close();
      const pages = (await (await fetch(`${cdp_url}/json/list`)).json()) as { url: string }[];
      expect(pages.map((page) => page.url)).toEqual([own]);
    } finally {
      process.kill(-(user.child.pid as number), 'SIGKILL');
    }
  });

  it.skipIf(lacks('chromium'))('works with the full browser too', async () => {
    const { open, click, kit, site: own } = await startBrowser({ browser: { chrome_path: 'chromium' } });
    // Only the full browser gives a frame from another site a process of its own.
    own.add(
      `<div style="height:400px"></div><button onclick="setTimeout(() => this.after('Pressed'), 100)">Go</button><input aria-label=Card>`,
      '/far',
    );
    const page = await open(`<div style="height:2000px"></div><iframe src="${own.otherOrigin}/far"></iframe>`);
    expect((await click(page, '"Go"')).content).toContain('Pressed');
    expect((await kit.call('type', { ref: refOf(page, 'Card'), text: '42' })).content).toContain('"Card" = "42"');
  });

  it.skipIf(lacks('zip') || process.arch !== 'x64')(
    'downloads one when there is none, with a progress bar',
    async () => {
      const folder = folderWith({
        'chrome-headless-shell-linux64/chrome-headless-shell': `#!/bin/sh\nPATH=${process.env.PATH} exec ${shell} "$@"\n`,
      });
      chmodSync(join(folder, 'chrome-headless-shell-linux64/chrome-headless-shell'), 0o755);
      execFileSync('zip', ['-r', 'shell.zip', 'chrome-headless-shell-linux64'], { cwd: folder });
      const mirror = await startUpstream(({ path }, response) => {
        if (path === '/LATEST_RELEASE_STABLE') return '150.0.1.2';
        if (path === '/150.0.1.2/linux64/chrome-headless-shell-linux64.zip')
          return readFileSync(join(folder, 'shell.zip'));
        return response.writeHead(404).end();
      });
      const args = ['call', 'navigate', `url=${site.origin}`, '--allow-host', site.host];
      const failed = await runCli(args, { env: { PATH: '', TOOLRIG_CHROME_MIRROR: `${mirror.origin}/gone` } });
      expect(failed.stdout).toMatch(/download failed.*apt install/s);
      const { stdout, stderr } = await runCli(args, { env: { PATH: '', TOOLRIG_CHROME_MIRROR: mirror.origin } });
      expect(stdout).toContain('Home');
      expect(stderr).toContain('[####################] 100%');
    },
  );
});
