import { describe, expect, it, vi } from 'vitest';
import { folderWith } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { connectStdio, openKit } from '../support/toolrig.js';
import { openBrowser, post, refOf, startSite } from './site.js';

const FORM = post('<label>Name <input name=name></label><label>Password <input type=password name=pw></label>');
const onAsk = vi.fn();
const kit = await openBrowser({ confirm_submit: true }, { onAsk });

describe.skipIf(lacks('chromium'))('confirm_submit', () => {
  it('shows a person the request, and sends it only if they agree', async () => {
    const page = await kit.open(FORM);
    await page.fill({ Name: 'Ada', Password: 'hunter2345' });
    onAsk.mockReset().mockReturnValue(false);
    expect((await page.submit({ confirm: true })).error?.code).toBe('denied');
    expect(onAsk.mock.calls[0]?.[0].message).toBe(
      `Let the page send POST ${page.origin}/submit with name="Ada" pw="[redacted]"?`,
    );
    expect(page.posts()).toEqual([]);
    onAsk.mockReturnValue(true);
    expect((await page.submit()).content).toMatch(/^Submitted/);
    expect(await page.received()).toEqual([{ name: 'Ada', pw: 'hunter2345' }]);
  });

  it.each([
    ['a click on the button', 'form.requestSubmit()'],
    ['fetch', "fetch('/submit', { method: 'DELETE' })"],
    ['a beacon', "navigator.sendBeacon('/submit', 'x')"],
    ['a timer', 'setTimeout(() => form.submit(), 1100)'],
    ['a new tab', "form.target = '_blank'; form.submit()"],
    ['a worker', "new Worker('/worker.js')"],
  ])('holds a write started by %s', async (_name, script) => {
    onAsk.mockReset().mockReturnValue(false);
    const page = await kit.open(post(`<input name=a><button type=button onclick="${script}">Do</button>`), {
      '/worker.js': (_request, response) =>
        response.setHeader('content-type', 'text/javascript').end("fetch('/submit', { method: 'POST' })"),
    });
    await kit.call('click', { ref: refOf(page.opened.content, '"Do"') });
    await vi.waitFor(async () => {
      await kit.call('wait_for', { ms: 100 });
      expect(onAsk).toHaveBeenCalled();
    }, 20_000);
    expect(page.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  });

  it('offers no shared worker, whose writes could not be held', async () => {
    const page = await kit.open('<script>document.write(typeof SharedWorker, " and ", typeof Worker)</script>');
    expect(page.opened.content).toContain('undefined and function');
  });

  it.each([
    ['a form', 'new URLSearchParams({ name: who.value, csrf_token: crypto.randomUUID(), to: to.value })'],
    ['JSON', 'JSON.stringify({ name: who.value, nonce: crypto.randomUUID(), at: new Date(), to: to.value })'],
  ])('lets an approval cover %s whose nonce and time are new, and no other change', async (_name, body) => {
    const unattended = await openBrowser({ confirm_submit: true });
    const page = await unattended.open(
      `<form onsubmit="event.preventDefault(); fetch('/submit?t=' + Date.now(), { method: 'POST', body: ${body} })">
        <label>Name <input id=who></label><label>To <input id=to></label><button>Send</button></form>`,
    );
    await page.fill({ Name: 'Ada', To: 'a1b2c3d4e5f6' });
    await page.submit();
    const [request] = await unattended.questions.pending();
    expect(request?.message).toMatch(/\?t=\[new each time\].*Ada.*\[new each time\]/);
    await unattended.questions.answer(request as NonNullable<typeof request>, { approved: true });
    await page.fill({ To: 'f6e5d4c3b2a1' });
    expect((await page.submit()).error?.code).toBe('approval_required');
    await page.fill({ To: 'a1b2c3d4e5f6' });
    expect((await page.submit()).success).toBe(true);
    expect(page.posts().map(({ body }) => body)).toEqual([expect.stringContaining('a1b2c3d4e5f6')]);
  });

  it('waits for an answer given elsewhere, which covers that request once', async () => {
    const [home, site] = [folderWith(), await startSite(FORM)];
    const client = await connectStdio(['--confirm-submit', '--allow-private'], { home });
    await client.call('navigate', { url: site.origin });
    await client.call('form_fill', { values: { Name: 'Ada' } });
    expect((await client.call('form_submit', { confirm: true })).text).toContain('toolrig approve');
    expect((await client.call('press', { key: 'Enter' })).text).toContain('toolrig approve');

    const { questions } = await openKit({ tools: [] }, { home });
    const [request] = (await questions.pending()).filter(({ tool }) => tool === 'form_submit');
    await questions.answer(request as NonNullable<typeof request>, { approved: true });
    await client.call('form_fill', { values: { Name: 'Mallory' } });
    expect((await client.call('form_submit', { confirm: true })).isError).toBe(true);
    expect(site.posts()).toEqual([]);
    await client.call('form_fill', { values: { Name: 'Ada' } });
    expect((await client.call('form_submit', { confirm: true })).text).toMatch(/^Submitted/);
    expect(await site.received()).toEqual([{ name: 'Ada', pw: '' }]);
  });
});
