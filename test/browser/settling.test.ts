import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { cleanUp } from '../support/cleanup.js';
import { lacks } from '../support/programs.js';
import { doc, refOf, startBrowser } from './site.js';

describe.skipIf(lacks('chromium-headless-shell'))('waiting for what an action started', async () => {
  const { site, kit, open, click } = await startBrowser();
  site.add(() => sleep(300, 'Arrived'), '/slow');
  site.add((_, response) => response.writeHead(500).end('no'), '/broken');
  site.add(() => undefined, '/never');
  site.add(async (_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    response.end(await sleep(300, 'data: 1\n\n'));
  }, '/stream');
  const show = "document.body.append('Arrived')";

  const delays = {
    timer: `setTimeout(() => ${show}, 300)`,
    request: `fetch('/slow').then(() => ${show})`,
    'timer, then request': `setTimeout(() => fetch('/slow').then((r) => r.text()).then(() => ${show}), 100)`,
    'request, then timer': `fetch('/slow').then(() => setTimeout(() => ${show}, 100))`,
    'scripted animation': `const end = Date.now() + 400; (function draw() { Date.now() > end ? ${show} : requestAnimationFrame(draw) })()`,
    'long animation': `this.animate({ opacity: [1, 0.5] }, 900).onfinish = () => ${show}`,
    'quick loop': `(async () => { for (let i = 0; i < 5; i++) await new Promise((go) => setTimeout(go, 5)); ${show} })()`,
    countdown: `let left = 3; const t = setInterval(() => { if (--left === 0) { clearInterval(t); ${show} } }, 20)`,
    'render in slices': `const c = new MessageChannel(), end = Date.now() + 300; c.port1.onmessage = () => Date.now() > end ? ${show} : c.port2.postMessage(0); c.port2.postMessage(0)`,
    'animation without text': `document.body.appendChild(document.createElement('hr')).animate({ opacity: [1, 0] }, 300).onfinish = () => ${show}`,
    'delayed task': `scheduler.postTask(() => ${show}, { delay: 300 })`,
    "worker's reply": `const w = new Worker('data:text/javascript,onmessage=()=>setTimeout(postMessage,200,1)'); w.onmessage = () => ${show}; w.postMessage(1)`,
    'server event': `new EventSource('/stream').onmessage = (event) => { event.target.close(); ${show} }`,
    'streamed answer': `fetch('/stream', { method: 'POST' }).then((r) => r.text()).then(() => ${show})`,
    transition: 'f.style.opacity = 1',
    'late navigation': "setTimeout(() => location = '/slow', 100)",
  };

  it.each(Object.entries(delays))('includes an update that follows a %s', async (_, onclick) => {
    const page = await open(
      `<button onclick="${onclick}">Go</button><p id=f style="opacity:0;transition:opacity .1s .2s">Arrived</p>`,
    );
    expect((await click(page, '"Go"')).content).toContain('Arrived');
  });

  it('waits for the reply to a WebSocket message', async () => {
    const server = createServer().on('upgrade', ({ headers }, socket) => {
      const accept = createHash('sha1')
        .update(`${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
        .digest('base64');
      socket.write(
        `HTTP/1.1 101 OK\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
      );
      socket
        .on('error', () => {})
        .once('data', () => setTimeout(() => socket.write(Buffer.from('\x81\x07Arrived', 'latin1')), 200));
    });
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    cleanUp(() => void server.close());
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    kit.runtime.settings.network.allow_hosts.push(host);
    const page = await open(`<button onclick="s.send('go')">Go</button><script>
      s = Object.assign(new WebSocket('ws://${host}'), { onopen: () => hit('socket'), onmessage: ({ data }) => document.body.append(data) })</script>`);
    await expect.poll(site.hits).toContain('socket');
    expect((await click(page, '"Go"')).content).toContain('Arrived');
  });

  it('says when a handler threw', async () => {
    expect((await click(await open('<button onclick="missing()">Go</button>'), '"Go"')).content).toContain(
      'threw an error',
    );
  });

  it('waits for the same timer on a second click', async () => {
    const page = await open(
      `<script>n = 0</script><button onclick="Promise.resolve().then(() => setTimeout(() => o.textContent = 'Count ' + ++n, 150))">Go</button><p id=o></p>`,
    );
    for (const count of [1, 2]) expect((await click(page, '"Go"')).content).toContain(`Count ${count}`);
  });

  it('shows content that a script loads after the document', async () => {
    const { content } = await open(
      `<p id=o>Loading…</p><script>setTimeout(() => fetch('/slow').then(() => o.textContent = 'Arrived'), 100)</script>`,
    );
    expect(content).toContain('Arrived');
  });

  it('is not held by polling, a stream or a long timer', async () => {
    const page =
      await open(`<button onclick="o.textContent = 'Done'; setTimeout(() => o.textContent = 'Too late', 1900)">Go</button><p id=o></p><script>
      (function poll() { fetch('/hit?poll=' + Date.now()).then(() => setTimeout(poll, 30)) })();
        setInterval(() => fetch('/slow?' + Date.now()), 100); new EventSource('/never')</script>`);
    const { content } = await click(page, '"Go"');
    expect(content).toContain('Done');
    expect(content).toMatch(/Result: page updated$/);
  });

  it('waits for a click that asks for what the page also polls', async () => {
    site.add(() => sleep(300, 'Fresh'), '/polled');
    const page = await open(`<button onclick="load().then(() => ${show})">Go</button><script>
      const load = () => fetch('/polled', { cache: 'no-store' }); setInterval(load, 150)</script>`);
    const polls = (): number => site.requests.filter(({ path }) => path === '/polled').length;
    await expect.poll(polls, { timeout: 10_000 }).toBeGreaterThan(8);
    expect((await click(page, '"Go"')).content).toContain('Arrived');
  });

  it('returns a usable page whose load never ends', async () => {
    expect((await open('<h1>Usable</h1><img src=/never>')).content).toContain('Usable');
    const endless = site.add(
      (_, response) =>
        void response.writeHead(200, { 'content-type': 'text/html' }).write(doc(`<h1>Partial</h1>${' '.repeat(2000)}`)),
    );
    expect((await kit.call('navigate', { url: endless })).content).toMatch(/still loading.*Partial/s);
  });

  it('reports the 500 under a "saved" message', async () => {
    const page = await open(
      `<button onclick="o.textContent = 'Saved!'; fetch('/broken', { method: 'POST' })">Save</button><p id=o></p>`,
    );
    const { content } = await click(page, '"Save"');
    expect(content).toContain('Saved!');
    expect(content).toContain('Failed: POST /broken: HTTP 500');
    expect(content).toMatch(/Result: page updated, but a request failed \(HTTP 500\)$/);
  });

  it.each([
    ["fetch('/refusing', { method: 'POST' })", 'HTTP 200, but it answered {"ok":false}'],
    [
      "fetch('/refusing', { method: 'POST' }).then(() => fetch('/hit', { method: 'POST' }))",
      'it answered {"ok":false}',
    ],
    ["fetch('/expired', { method: 'POST' })", 'sent on to a sign-in page'],
    ["navigator.sendBeacon('/broken', 'x')", 'POST /broken: HTTP 500'],
  ])('reports the failure of %s under a "saved" message', async (send, cause) => {
    site.add(
      (_, response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{"ok":false}'),
      '/refusing',
    );
    site.add((_, response) => response.writeHead(302, { location: '/login' }).end(), '/expired');
    site.add('<input type=password>', '/login');
    const { content } = await click(
      await open(`<button onclick="${send}; this.textContent = 'Saved'">Save</button>`),
      '"Save"',
    );
    expect(content).toContain(cause);
    expect(content).toContain('but a request failed');
  });

  it.each(['/blog-index', '/design-in-practice'])('does not take %s for a sign-in page', async (location) => {
    site.add((_, response) => response.writeHead(303, { location }).end(), '/publish');
    site.add('Posts', location);
    const page = await open(`<button onclick="fetch('/publish', { method: 'POST' }).then(() => ${show})">Go</button>`);
    expect((await click(page, '"Go"')).content).toMatch(/Result: page updated$/);
  });

  it('says why the browser would not send a form', async () => {
    const page = await open(
      '<form><input aria-label=Email required oninput="this.checkValidity()"><button>Go</button></form>',
    );
    expect((await click(page, '"Go"')).content).toMatch(/Not sent: Email: Please fill.*but the form was not sent$/s);
    expect((await kit.call('type', { ref: refOf(page, 'Email'), text: '' })).content).not.toContain('not sent');
  });

  it('follows a page that forwards after a second', async () => {
    const next = site.add('<h1>Landed</h1>');
    expect((await open(`<meta http-equiv=refresh content="1; url=${next}">Forwarding`)).content).toContain('Landed');
  });

  it('does not wait for timers where scripts are off', async () => {
    const next = site.add('<h1>Landed</h1>');
    const page = await open(`<iframe sandbox srcdoc="<a href=${next}>Inside</a>"></iframe>`);
    expect((await click(page, '"Inside"')).content).toContain('Landed');
  });

  it('reports a write that failed between calls, and credits no click with an earlier change', async () => {
    let answer = () => {};
    site.add(
      (_, response) => new Promise((resolve) => (answer = () => resolve(response.writeHead(503).end()))),
      '/autosave',
    );
    const page = await open(
      `<button>Idle</button><script>setTimeout(() => fetch('/autosave', { method: 'PUT' }).then(() => { ${show}; hit('answered') }), 1100)</script>`,
    );
    await expect.poll(() => site.requests.at(-1)?.path, { timeout: 10_000 }).toBe('/autosave');
    answer();
    await expect.poll(site.hits).toContain('answered');
    expect((await click(page, '"Idle"')).content).toMatch(
      /Arrived.*PUT \/autosave: HTTP 503.*Result: no visible change/s,
    );
  });

  it.each(['role=alert', ''])('keeps a message that is gone again by the end of the wait (%s)', async (role) => {
    const page = await open(
      `<button onclick="t.textContent = 'Card declined'; setTimeout(() => t.textContent = '', 200)">Pay</button><p id=t ${role}></p>`,
    );
    expect((await click(page, '"Pay"')).content).toContain('Card declined');
  });

  it('waits for text, its going, or a selector, and fails when it does not come', async () => {
    await open(
      `<p id=o>Working</p><script>setTimeout(() => { o.textContent = 'All  ready'; o.className = 'done' }, 1100)</script>`,
    );
    expect(
      (await kit.call('wait_for', { text: 'all ready', text_gone: 'Working', selector: '.done' })).content,
    ).toContain('All ready');
    expect((await kit.call('wait_for', { text: 'Never', timeout_ms: 50 })).error?.code).toBe('wait_timeout');
    expect((await kit.call('wait_for', { selector: '>>' })).error?.code).toBe('invalid_arguments');
  });

  it('reports dialogs, and lets the model answer them', async () => {
    const page =
      await open(`<button onclick="alert('Hello')">Alert</button><button onclick="o.textContent = 'Said ' + confirm('Really delete?')">Confirm</button>
      <button onclick="o.textContent = 'Named ' + prompt('Name?')">Prompt</button><p id=o></p>`);
    expect((await click(page, '"Alert"')).content).toContain('Hello');
    const asked = await click(page, '"Confirm"');
    expect(asked.content).toContain('Really delete?');
    expect((await kit.call('snapshot')).content).toContain('Really delete?');
    expect((await click(asked, '"OK"')).content).toContain('Said true');
    await click(page, '"Confirm"');
    const prompted = await click(page, '"Prompt"');
    expect(prompted.content).toContain('confirm dialog, dismissed');
    expect((await kit.call('type', { ref: refOf(prompted, '"Answer"'), text: 'Ada', submit: true })).content).toContain(
      'Named Ada',
    );
    const onLoad = await open(`<script>document.write('Chose ' + confirm('Enter?'))</script>`);
    expect((await click(onLoad, '"Cancel"')).content).toContain('Chose false');
  });

  it('frees the tab when a call is cancelled', async () => {
    const stop = new AbortController();
    const stuck = kit.call('navigate', { url: `${site.origin}/never?stuck` }, { signal: stop.signal });
    await expect.poll(() => site.requests.at(-1)?.url).toBe('/never?stuck');
    stop.abort();
    expect((await stuck).error?.code).toBe('cancelled');
    expect((await open('<h1>Free</h1>')).content).toContain('Free');
  });
});
