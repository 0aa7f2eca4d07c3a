import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, it } from 'vitest';
import { cleanUp } from '../support/cleanup.js';
import { lacks } from '../support/programs.js';
import { connectStdio, openKit } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { startBrowser, startSite } from './site.js';

/** A port that is not allowed, and that counts every connection. */
async function startForbidden() {
  const seen = { connections: 0 };
  const server = createServer((socket) => {
    seen.connections++;
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => void server.close());
  return { seen, host: `127.0.0.1:${(server.address() as { port: number }).port}` };
}

describe.skipIf(lacks('chromium-headless-shell'))('the address policy in the browser', async () => {
  const { site, kit, open, click } = await startBrowser();
  const { seen, host } = await startForbidden();

  it('refuses a private address by default, by number or by name, and names the flag', async () => {
    const strict = await openKit(undefined);
    const own = await startSite();
    for (const url of [own.origin, own.otherOrigin]) {
      expect((await strict.call('navigate', { url })).error).toMatchObject({
        code: 'blocked_address',
        hint: expect.stringContaining('--allow-private'),
      });
    }
    expect(own.requests).toEqual([]);
  });

  it.each(['data:text/html,hi', `file://${import.meta.filename}`, 'javascript:void(0)', 'chrome://version'])(
    'refuses %s',
    async (url) => {
      expect((await kit.call('navigate', { url })).error?.code).toBe('blocked_address');
    },
  );

  it('holds for redirects, links and popups', async () => {
    const url = site.add((_, response) => response.writeHead(302, { location: `http://${host}/` }).end());
    expect((await kit.call('navigate', { url })).error?.code).toBe('blocked_address');
    const page = await open(`<a href="http://${host}/" target=_blank>Popup</a><a href="http://${host}/">Link</a>`);
    expect((await click(page, 'Popup')).content).toContain('did not load');
    expect((await click(page, 'Link')).error?.code).toBe('blocked_address');
    expect(seen.connections).toBe(0);
  });

  it.each([['127.0.0.1'], ['[::1]', '*.example.test', '127.0.0.1']])(
    'keeps a page to only_hosts (%s), and says why',
    async (...only_hosts) => {
      const narrow = await openKit({ tools: ['browser'], network: { allow_private: true, only_hosts } });
      const url = site.add(
        `<script>hit('own'); fetch('${site.otherOrigin}/hit?other').catch(() => {})</script><script src="data:,hit('data')"></script>`,
      );
      await narrow.call('navigate', { url });
      expect(site.hits().slice(-2).sort()).toEqual(['data', 'own']);
      expect((await narrow.call('diagnostics')).content).toMatch(/hit\?other: .*not among the allowed hosts/);
    },
  );

  it('holds for images, frames, scripts, sockets and workers', async () => {
    site.add(
      (_, response) =>
        response
          .writeHead(200, { 'content-type': 'text/javascript' })
          .end(`fetch('http://${host}/').catch(() => postMessage(1))`),
      '/worker.js',
    );
    const page = await open(`<img src="http://${host}/"><iframe src="http://${host}/"></iframe><script>
      navigator.sendBeacon('http://${host}/');
      Promise.all([
        fetch('http://${host}/').catch(() => {}),
        new Promise((done) => (new WebSocket('ws://${host}/').onerror = done)),
        new Promise((done) => (new Worker('/worker.js').onmessage = done)),
      ]).then(() => document.body.append('All refused'))</script>`);
    expect(page.content).toContain('did not load');
    expect((await kit.call('wait_for', { text: 'All refused' })).success).toBe(true);
    expect((await kit.call('diagnostics')).content).toContain('not a public address');
    expect(seen.connections).toBe(0);
  });

  it('goes through the proxy of the environment, and still checks', async () => {
    const proxy = await startUpstream(({ url }) => `<h1>Proxied ${url}</h1>`);
    const client = await connectStdio(['--allow-host', site.host], { env: { HTTP_PROXY: proxy.origin } });
    expect((await client.call('navigate', { url: `${site.origin}/far` })).text).toContain(`Proxied ${site.origin}/far`);
    expect((await client.call('navigate', { url: site.otherOrigin })).text).toContain('not a public address');
    expect(proxy.requests.every(({ url }) => url.startsWith(site.origin))).toBe(true);
  });

  it('skips pictures when lean', async () => {
    const lean = await startBrowser({ browser: { lean: true } });
    expect((await lean.open('<h1>Light</h1><img src=/photo.png>')).content).toContain('Light');
    expect(lean.site.requests.map(({ path }) => path)).not.toContain('/photo.png');
  });
});
