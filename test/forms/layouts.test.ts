import { describe, expect, it } from 'vitest';
import { lacks } from '../support/programs.js';
import { openBrowser, post } from './site.js';

const kit = await openBrowser();

const upTo = (last: number, first = 1) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const select = (name: string, texts: unknown[]) =>
  `<select name=${name}>${texts.map((text, index) => `<option value=${index}>${text}`).join('')}</select>`;
const MONTHS = upTo(12).map((month) => new Date(2000, month - 1).toLocaleString('de', { month: 'long' }));
const DATE_BOXES = '<input name=a maxlength=2>/<input name=b maxlength=2>/<input name=c maxlength=4>';

describe.skipIf(lacks('chromium'))('form_fill, by layout', () => {
  it.each<[string, string, object, object]>([
    [
      'a label that points at a custom element',
      `<label for=r>Rating</label><x-field id=r name=r></x-field><script>customElements.define('x-field', class extends HTMLElement {
        static formAssociated = true;
        connectedCallback() {
          const internals = this.attachInternals(), input = document.createElement('input');
          input.oninput = () => internals.setFormValue(input.value);
          this.attachShadow({ mode: 'closed' }).append(input);
        } })</script>`,
      { Rating: 'five' },
      { r: 'five' },
    ],
    [
      'words before boxes',
      'News <input type=checkbox name=n> Terms <input type=checkbox name=t><br>Size: S <input type=radio name=z value=s> M <input type=radio name=z value=m>',
      { Terms: true, Size: 'S' },
      { t: 'on', z: 's' },
    ],
    [
      'words after boxes, on a line with a question and a button',
      'Size: <input type=radio name=z value=s> S <input type=radio name=z value=m> M ',
      { Size: 'S' },
      { z: 's' },
    ],
    [
      'words before boxes that are wrapped',
      `<dl><dt>Smoker<dd><input type=checkbox name=a><dt>Driver<dd><input type=checkbox name=b><dt>Town<dd><input name=t></dl>
       <table><tr><td>Meat<td><input type=checkbox name=c><td>Nuts<td><input type=checkbox name=d></table>
       <div>Alerts <label><input type=checkbox name=e><i></i></label> Sounds <label><input type=checkbox name=f><i></i></label></div>
       <div><div>Dark</div><input type=checkbox name=g></div>`,
      { Driver: true, Nuts: true, Sounds: true, Dark: true },
      { b: 'on', t: '', d: 'on', f: 'on', g: 'on' },
    ],
    [
      'words after boxes that are wrapped',
      '<table><tr><td><input type=checkbox name=a><td>Meat<td><input type=checkbox name=b><td>Nuts</table>',
      { Meat: true },
      { a: 'on' },
    ],
    [
      'words after fields',
      '<div><input name=a><span>Town</span></div><div><input name=b><label>Street</label></div><p>Weight</p><div><input name=c> kg</div>',
      { Street: 'High', Town: 'Ely', Weight: 3 },
      { a: 'Ely', b: 'High', c: '3' },
    ],
    [
      'the headings of a table',
      `<table><tr><th><th>Bad<th>Good<tr><td>Speed<td><input type=radio name=s value=1><td><input type=radio name=s value=2></table>
       <table><tr><th>Item<th>Count<th>Note<tr><td>Figs<td><input name=a><td><input name=b><tr><td>Pears<td><input name=c><td><input name=d></table>`,
      { Speed: 'Good', 'Pears count': 3, 'Figs note': 'Ripe' },
      { s: '2', a: '', b: 'Ripe', c: '3', d: '' },
    ],
    [
      'the words beside a field that has a placeholder',
      '<table><tr><td>Town<td><input name=a placeholder="e.g. Leeds"></table>',
      { Town: 'Ely' },
      { a: 'Ely' },
    ],
    [
      'the unmarked title of a block that appears twice',
      ['Shipping', 'Billing']
        .map((kind) => `<div><b>${kind} address</b><label>City <input name=${kind}></label></div>`)
        .join(''),
      { 'Billing city': 'Ely' },
      { Shipping: '', Billing: 'Ely' },
    ],
    [
      'a date in three labelled boxes',
      '<fieldset><legend>Date of birth</legend><label>Month <input name=a></label><label>Day <input name=b></label><label>Year <input name=c></label></fieldset>',
      { Birthday: '1990-03-04' },
      { a: '03', b: '04', c: '1990' },
    ],
    [
      'dates in selects whose values count from 0',
      `<p>Beginn ${select('a', upTo(31))}${select('b', MONTHS)}${select('c', upTo(2031, 2030))}<p>Expiry ${select('e', upTo(12))}/${select('f', upTo(2031, 2030))}`,
      { Beginn: '2031-03-05', Expiry: '12/2031' },
      { a: '4', b: '2', c: '1', e: '11', f: '1' },
    ],
    [
      'a postcode in two boxes',
      '<table><tr><th>郵便番号<td>〒<input name=a maxlength=3>-<input name=b maxlength=4></table>',
      { 郵便番号: '100-0001' },
      { a: '100', b: '0001' },
    ],
    [
      'a code whose boxes pass the focus on',
      `<p>Code</p><div>${[...'abc'].map((name) => `<input name=${name} maxlength=1 oninput="nextElementSibling?.focus()">`).join('')}</div>`,
      { Code: '7x9' },
      { a: '7', b: 'x', c: '9' },
    ],
  ])('reads %s', async (_name, html, values, sent) => {
    const page = await kit.open(post(html));
    expect(await page.fill(values)).toMatchObject({
      success: true,
      content: expect.not.stringContaining('UNVERIFIED'),
    });
    await page.submit();
    expect(await page.received()).toEqual([sent]);
  });

  it.each([
    ['a date for boxes that do not say which is the day', '1990-03-04'],
    ['a value that does not fill the boxes', '123456789'],
  ])('fails on %s', async (_name, value) => {
    const page = await kit.open(post(`Born ${DATE_BOXES}`));
    expect((await page.fill({ Born: value })).content).toContain('FAILED Born');
  });

  it('names the box that refused its part', async () => {
    const page = await kit.open(post(`Month ${select('a', upTo(12))}${select('b', upTo(2031, 2030))}`));
    const { success, content } = await page.fill({ Month: '2040-03' });
    expect([success, content]).toEqual([
      false,
      expect.stringMatching(/FAILED Month: in its box e\d+, no option "2040"/),
    ]);
  });
});
