import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { countTokens } from '../../bench/support/tokens.mjs';
import { folderWith } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { refOf, startBrowser } from './site.js';

describe.skipIf(lacks('chromium-headless-shell'))('actions', async () => {
  const uploads = folderWith({ 'cv.txt': 'my life' });
  const { site, kit, open, click } = await startBrowser({ browser: { upload_dirs: [uploads] } });
  const type = (page: { content: string }, name: string, text: string, more = {}) =>
    kit.call('type', { ref: refOf(page, name), text, ...more });

  it('reaches frames, shadow roots and elements that only listen', async () => {
    site.add(`<button onclick="hit('Same')">Same</button>`, '/same');
    site.add(
      `<div style="height:400px"></div><div id=d>CrossDiv</div><script>d.addEventListener('click', () => hit('CrossDiv'))</script>`,
      '/cross',
    );
    const page =
      await open(`<iframe src=/same></iframe><p id=Open></p><p id=Closed></p><x-box id=Nested></x-box><div id=Listener>Listener</div>
      <div id=Pointer style="cursor:pointer">Pointer</div><ul id=list><li>First<li>Second</ul>
      <div style="height:2000px"></div><iframe src="${site.otherOrigin}/cross" style="border:20px solid;padding:10px"></iframe><script>
      const fill = (host, mode, name) => Object.assign(host.attachShadow({ mode }).appendChild(document.createElement('button')),
        { textContent: name, onclick: () => hit(name) });
      fill(Open, 'open', 'Open'); fill(Closed, 'closed', 'Closed');
      fill(Nested.attachShadow({ mode: 'closed' }).appendChild(document.createElement('div')), 'closed', 'Nested');
      Listener.addEventListener('click', () => hit('Listener'));
      document.addEventListener('click', ({ target }) => target === Pointer && hit('Pointer'));
      list.addEventListener('click', ({ target }) => hit(target.textContent));</script>`);
    const names = ['Same', 'Open', 'Closed', 'Nested', 'Listener', 'Pointer', 'Second', 'CrossDiv'];
    for (const name of names) expect((await click(page, `"${name}"`)).error).toBeUndefined();
    expect(site.hits()).toEqual(names);
  });

  it('returns only what changed, in few tokens', async () => {
    const page = await open(
      `<p id=n>0 tasks</p><button onclick="l.innerHTML += '<li>Task <button>Delete</button>'; n.textContent = '1 task'">Add</button>
        <button>Idle</button><ul id=l></ul>`,
    );
    const { content } = await click(page, '"Add"');
    expect(content).toMatch(
      /~ 1 task\n\+ Task Delete\n\+ e\d+ button "Delete"\n<\/page_content>\nResult: page updated$/,
    );
    expect(countTokens(content)).toBeLessThan(80);
    expect((await click(page, '"Idle"')).content).toBe('Result: no visible change');
  });

  it('shows lines that changed places, and a choice that shows only as a style', async () => {
    const page =
      await open(`<button onclick="l.append(l.firstChild)">Sort</button><ul id=l><li>Fig</li><li>Apple</li></ul>
      <button onclick="this.classList.toggle('bg-blue')">Medium</button>`);
    expect((await click(page, '"Sort"')).content).toMatch(/~ Apple\n~ Fig\n.*the order changed/s);
    expect((await click(page, '"Medium"')).content).toBe('Result: only its look changed');
  });

  it('does not click what the page has turned into something else unseen', async () => {
    const row = (name: string) =>
      `<li><span id=${name}>${name}</span> <button onclick="hit(${name}.textContent)">Delete</button>`;
    const page =
      await open(`<button id=b onclick="hit(b.textContent)">Save</button><ul>${row('first')}${row('second')}</ul>
      <button id=c onclick="hit('resent')">Resend in 9 s</button><script>
      setTimeout(() => { b.textContent = 'Erase'; first.textContent = 'third'; c.textContent = 'Resend in 8 s'; hit('changed') }, 1100)</script>`);
    await expect.poll(site.hits, { timeout: 10_000 }).toContain('changed');
    expect((await click(page, '"Save"')).content).toMatch(/Nothing was clicked.*button "Erase"/s);
    expect((await click(page, '"Delete"')).content).toMatch(/Nothing was clicked.*"third Delete"/s);
    for (const name of ['"Resend', '"Save"']) await click(page, name);
    expect(site.hits().slice(-3)).toEqual(['changed', 'resent', 'Erase']);
  });

  it('fails when the page changes an amount, or when two options have the text', async () => {
    const page = await open(`<input aria-label=Price oninput="value = value.replace(/\\D/g, '')">
      <select aria-label=Kind><option>None<optgroup label=US><option value=1>Other</optgroup><optgroup label=CA><option value=2>Other</select>`);
    expect((await type(page, 'Price', '12.50')).error?.code).toBe('value_mismatch');
    expect((await type(page, 'Kind', 'Other')).content).toContain('US: Other | CA: Other');
    expect((await type(page, 'Kind', 'CA: Other')).success).toBe(true);
  });

  it('checks the field that the page draws in place of the one typed into', async () => {
    const page = await open('<input aria-label=Code oninput="this.replaceWith(this.cloneNode())">');
    expect((await type(page, 'Code', 'abc')).content).toMatch(/does not hold what was entered.*"a"/s);
  });

  it('says where Tab took the focus', async () => {
    await open('<input aria-label=First>');
    expect((await kit.call('press', { key: 'Tab' })).content).toMatch(/Focus: e\d+ textbox "First"/);
  });

  it('binds a ref to its element and never reuses it', async () => {
    const body = `<div id=d><button onclick="d.innerHTML = d.innerHTML; hit('once')">Go</button></div>`;
    const page = await open(body);
    const redrawn = await click(page, '"Go"');
    expect(refOf(redrawn, '"Go"')).not.toBe(refOf(page, '"Go"'));
    expect((await click(page, '"Go"')).error?.code).toBe('stale_ref');
    await open(body);
    expect((await click(redrawn, '"Go"')).error?.code).toBe('stale_ref');
    expect(site.hits().filter((name) => name === 'once')).toHaveLength(1);
  });

  it('does not click what is covered or disabled, and names the cover', async () => {
    const page = await open(`<button onclick="hit('covered')">Buy</button><button disabled>Off</button>
      <div id=wall style="position:fixed;inset:0" onclick="hit('covered')">We use cookies <button style="margin:200px" onclick="event.stopPropagation();
        wall.remove()">Accept</button></div>`);
    const refused = await click(page, '"Buy"');
    expect(refused.error?.code).toBe('not_actionable');
    expect(refused.content).toMatch(/div#wall.*We use cookies/);
    expect((await click(page, '"Off"')).content).toContain('disabled');
    expect(site.hits()).not.toContain('covered');
    await click(refused, 'button "Accept"');
    await click(page, '"Buy"');
    expect(site.hits()).toContain('covered');
  });

  it('swallows a click when a cover appears under the pointer', async () => {
    const page = await open(
      `<button onmouseover="c.hidden = false" onclick="hit('trap')">Bait</button>
        <div id=c hidden style="position:fixed;inset:0" onclick="hit('trap')">Ad</div>`,
    );
    expect((await click(page, '"Bait"')).error?.code).toBe('not_actionable');
    expect(site.hits()).not.toContain('trap');
  });

  it('clicks what is far down, under a sticky bar, or styled away behind its label', async () => {
    const page = await open(`<div style="position:fixed;top:0;left:0;right:0;height:20px;background:#ccc"></div>
        <button style="height:30px" onclick="hit('half')">Half</button>
      <div style="height:5000px"></div><label><input type=checkbox style="display:none"> Agree</label>`);
    await click(page, '"Half"');
    expect(site.hits()).toContain('half');
    expect((await click(page, '"Agree"')).content).toContain('checkbox "Agree" checked');
  });

  it('types with real events, replaces, and reads back', async () => {
    const page =
      await open(`<input aria-label=Name value=old oninput="o.textContent = event.isTrusted + ' ' + value"><p id=o></p>
      <input aria-label=Fixed value=kept readonly><input aria-label=Short maxlength=3><input aria-label=Day type=date>
      <div contenteditable aria-label=Bio><p>Old words</p></div><form action=/found><input name=term aria-label=Term></form>`);
    expect((await type(page, '"Name"', 'Ünï 😀')).content).toContain('true Ünï 😀');
    expect((await type(page, '"Name"', '')).content).toMatch(/textbox "Name"\n/);
    expect((await type(page, '"Fixed"', 'x')).content).toContain('read-only');
    expect((await type(page, '"Short"', 'abcdef')).error?.code).toBe('value_mismatch');
    expect((await type(page, '"Day"', '31.12.2030')).success).toBe(false);
    expect((await type(page, '"Day"', '2030-12-31')).content).toContain('= "2030-12-31"');
    await type(page, '"Bio"', 'First');
    expect((await type(page, '"Bio"', 'Second')).content).toContain('"Bio" = "Second"');
    expect((await kit.call('snapshot')).content).toContain('"Fixed" = "kept"');
    expect((await type(page, '"Term"', 'a+b c', { submit: true })).content).toContain('navigated');
    expect(site.requests.map(({ url }) => url)).toContain('/found?term=a%2Bb+c');
  });

  it('chooses in native and custom selects', async () => {
    const page =
      await open(`<select aria-label=Size onchange="hit('size-' + value)"><option value=s>Small<option value=l>Large</select>
      <div role=combobox aria-label=Colour id=c onclick="m.hidden = false">Pick</div>
      <div role=listbox id=m hidden><div role=option onclick="c.textContent = 'Red'; m.hidden = true">Red</div></div>`);
    expect((await type(page, '"Size"', 'Huge')).content).toContain('Options: Small | Large');
    await type(page, '"Size"', 'large');
    expect(site.hits()).toContain('size-l');
    expect((await click(await click(page, '"Colour"'), 'option "Red"')).content).toContain('"Colour" = "Red"');
  });

  it('presses keys and hovers', async () => {
    const page = await open(
      `<style>#m{display:none} #t:hover + #m{display:block}</style><button id=t>Menu</button><a id=m href=/x>Inner</a><input aria-label=Text>`,
    );
    expect((await kit.call('hover', { ref: refOf(page, '"Menu"') })).content).toContain('link "Inner"');
    await type(page, '"Text"', 'abc');
    await kit.call('press', { key: 'Control+a' });
    expect((await kit.call('press', { key: '+' })).content).toContain('"Text" = "+"');
    expect((await kit.call('press', { key: 'Entr' })).error?.hint).toContain('Enter');
  });

  it('scrolls the dialog or panel, not the page behind it', async () => {
    await open(
      `<div style="height:5000px"></div><dialog id=d style="height:200px;overflow:auto" onscroll="o.textContent = 'inner moved'">
        <p id=o>still</p><div style="height:1500px"></div></dialog><script>d.showModal()</script>`,
    );
    const { content } = await kit.call('scroll', { direction: 'bottom' });
    expect(content).toContain('inner moved');
    expect(content).toMatch(/scrolled (\d+)\/\1 in e\d+ \(the end\)/);
  });

  it('shows what an endless list loads on scrolling', async () => {
    await open(
      `<div style="height:3000px"></div><script>onscroll = () => { onscroll = null; fetch('/hit?more').then(() =>
        document.body.insertAdjacentHTML('beforeend', '<p style="height:900px">More rows</p>')) }</script>`,
    );
    const { content } = await kit.call('scroll', { direction: 'bottom' });
    expect(content).toContain('+ More rows');
    expect(content).not.toContain('the end');
  });

  it('gives a page only files from the upload folder', async () => {
    const outside = folderWith({ 'key.txt': 'private' });
    symlinkSync(join(outside, 'key.txt'), join(uploads, 'link.txt'));
    const page = await open(
      `<input type=file id=f hidden onchange="files[0].text().then(hit)"><button onclick="f.click()">Upload</button>`,
    );
    const ref = /into (e\d+)/.exec((await click(page, '"Upload"')).content)?.[1];
    expect((await kit.call('type', { ref, text: join(uploads, 'link.txt') })).error?.hint).toContain('--upload-dir');
    await kit.call('type', { ref, text: join(uploads, 'cv.txt') });
    await expect.poll(site.hits).toContain('my%20life');
  });

  it.each([
    ['Order 101', 'Order 102', "a.textContent = 'Order 100'; b.textContent = 'Order 101'", false],
    ['Order 101', 'Order 102', "a.textContent = 'Order 102'; b.textContent = 'Order 103'", false],
    ['Ann, 3 likes', 'Bob, 4 likes', "a.textContent = 'Ann, 4 likes'", true],
    ['Ann, just now', 'Bob, 2 minutes ago', "a.textContent = 'Ann, a minute ago'", true],
  ])('tells a row that has shifted from one that counts: %s, %s, %s', async (first, second, script, isClicked) => {
    const { release, waits } = site.gate();
    const page = await open(`<p><span id=a>${first}</span> <button>Delete</button>
      <p><span id=b>${second}</span> <button>Delete</button><script>${waits(script)}</script>`);
    await release();
    expect((await click(page, '"Delete"')).error?.code).toBe(isClicked ? undefined : 'stale_ref');
  });
});
