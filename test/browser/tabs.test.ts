import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { lacks } from '../support/programs.js';
import { openKit } from '../support/toolrig.js';
import { freePort } from '../support/upstream.js';
import { refOf, startBrowser } from './site.js';

describe.skipIf(lacks('chromium-headless-shell'))('tabs, history and downloads', async () => {
  const { site, kit, open, click } = await startBrowser();

  it('reports a popup in the click that opened it, and announces every change of tab', async () => {
    const session = 'popups';
    const call = (name: string, args = {}) => kit.call(name, args, { session });
    const popup = site.add('<h1>Inside</h1><button onclick="window.close()">Done</button>');
    const page = await open(
      `<a href="${popup}" target=_blank>Link</a><button onclick="window.open('${popup}')">Script</button>`,
      session,
    );
    expect((await click(page, '"Link"', session)).content).toContain('Result: popup opened as tab t2');
    expect((await click(page, '"Script"', session)).content).toContain(`New tab t3: "Test" ${popup}`);
    expect((await call('snapshot', { tab: 't2' })).content).toContain('Inside');
    const inside = await call('tabs', { action: 'switch', tab: 't3' });
    expect((await click(inside, '"Done"', session)).content).toContain('Tab t3 closed. The current tab is now t2.');
    expect((await call('tabs', { action: 'close', tab: 't2' })).content).toContain('t1 (current)');
    await call('tabs', { action: 'close', tab: 't1' });
    expect((await call('snapshot')).error?.code).toBe('no_page');
    expect((await open('<h1>Again</h1>', session)).content).toContain('Again');
  });

  it('queues calls per tab, and lets another tab go on meanwhile', async () => {
    const call = (name: string, args = {}) => kit.call(name, args, { session: 'parallel' });
    let release = () => {};
    const held = site.add(() => new Promise((resolve) => (release = () => resolve('<h1>Held</h1>'))));
    await call('tabs', { action: 'new' });
    await call('tabs', { action: 'new' });
    const first = [call('navigate', { url: held, tab: 't1' }), call('snapshot', { tab: 't1' })];
    expect((await call('navigate', { url: site.add('<h1>Quick</h1>'), tab: 't2' })).content).toContain('Quick');
    await expect.poll(() => site.requests.some(({ path }) => held.endsWith(path))).toBe(true);
    release();
    for (const { content } of await Promise.all(first)) expect(content).toContain('Held');
  });

  it('keeps sessions and users apart', async () => {
    const url = site.add('<script>document.write("Had " + document.cookie + "."); document.cookie = "id=7"</script>');
    const page = await open('<button>Mine</button>');
    await kit.call('navigate', { url });
    expect((await kit.call('navigate', { url })).content).toContain('Had id=7.');
    expect((await kit.call('navigate', { url }, { user: 'other' })).content).toContain('Had .');
    expect((await kit.call('click', { ref: refOf(page, 'Mine') }, { user: 'other' })).success).toBe(false);
  });

  it('goes back, and says when it cannot', async () => {
    const session = 'history';
    const page = await open(
      `<h1>First</h1><a href="${site.add('<h1>Second</h1>')}">On</a><a href="#end">End</a>`,
      session,
    );
    expect((await click(page, '"End"', session)).content).toContain('navigated within the page');
    await kit.call('back', {}, { session });
    await click(page, '"On"', session);
    expect((await kit.call('back', {}, { session })).content).toContain('First');
    expect((await kit.call('back', {}, { session })).content).toContain('start of');
  });

  it('makes a download a normal outcome, with path, type and size', async () => {
    const file = site.add((_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename="../report.csv"' }).end('a,b\n'),
    );
    const page = await open(
      `<a href="${file}">Export</a><button onclick="Object.assign(document.createElement('a'),
        { href: window.URL.createObjectURL(new Blob(['a,b\\n'])), download: 'made.csv' }).click()">Make</button>`,
    );
    for (const { content, visual } of [
      await click(page, 'Export'),
      await click(page, 'Make'),
      await kit.call('navigate', { url: file }),
    ]) {
      expect(content).toMatch(/Downloaded \S+\.csv \(text\/csv, 4 bytes\)/);
      expect(readFileSync(visual?.[0]?.path as string, 'utf8')).toBe('a,b\n');
      expect(String(visual?.[0]?.path).startsWith(kit.runtime.home)).toBe(true);
    }
    const pdf = site.add(
      (_, response) => response.writeHead(200, { 'content-type': 'application/pdf' }).end('%PDF-1.4'),
      '/paper.pdf',
    );
    expect((await kit.call('navigate', { url: pdf })).content).toMatch(/PDF.*read/);
  });

  it('explains a page that does not load, and gives the status of one that is an error', async () => {
    const open = await openKit({ tools: ['browser'], network: { allow_private: true } });
    expect((await open.call('navigate', { url: `127.0.0.1:${await freePort()}` })).content).toContain(
      'nothing listens',
    );
    const empty = site.add((_, response) => response.writeHead(500).end());
    expect((await open.call('navigate', { url: empty })).content).toContain('Navigated (HTTP 500)');
    const nothing = site.add((_, response) => response.writeHead(204).end());
    expect((await open.call('navigate', { url: nothing })).content).toContain('HTTP 204');
  });
});
