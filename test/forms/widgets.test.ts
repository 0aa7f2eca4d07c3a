import { describe, expect, it } from 'vitest';
import { lacks } from '../support/programs.js';
import type { Handler } from '../support/upstream.js';
import { openBrowser, post, widgets } from './site.js';

const kit = await openBrowser();

const cities: Handler = ({ query }) =>
  ['Paris', 'Parma', 'Oslo'].filter((city) => city.startsWith(query.get('q') ?? ''));

/** Fills, expects every field to be verified, submits, and resolves to what the server received. */
async function roundTrip(page: Awaited<ReturnType<typeof kit.open>>, values: object) {
  const filled = await page.fill(values);
  expect(filled.error, filled.content).toBeUndefined();
  expect((await page.submit()).content).toMatch(/^Submitted/);
  return (await page.received()).at(-1);
}

describe.skipIf(lacks('chromium'))('real widgets', () => {
  it('React controlled inputs: what is OK is in the state, and what the state refused is not OK', async () => {
    const page = await kit.open(widgets('controlled.jsx'));
    const { content } = await page.fill({
      Name: 'Ada',
      Code: 'ab1',
      Digits: 'abc',
      Size: 'M',
      Day: '2030-01-02',
      News: false,
      Locked: true,
    });
    expect(content).toMatch(/^OK: Name, Size, Day, News$/m);
    expect(content).toContain('Code: reformatted to "AB1"');
    expect(content).toMatch(/FAILED Digits: .*empty[\s\S]*FAILED Locked: .*not checked/);
    await page.submit();
    expect(await page.received()).toEqual([
      { name: 'Ada', code: 'AB1', digits: '', size: 'M', day: '2030-01-02', news: false, locked: false },
    ]);
  });

  it('react-select: single, multiple, loaded on demand and without search', async () => {
    const page = await kit.open(widgets('react-select.jsx'), { '/cities': cities });
    expect((await page.fill({ Country: 'Atlantis' })).content).toMatch(
      /FAILED Country: no option "Atlantis" among: .*Japan/,
    );
    const values = { Country: 'Guinea', Toppings: ['Capers', 'Basil'], City: 'Parma', Size: 'Large' };
    expect(await roundTrip(page, values)).toEqual({
      country: 'guinea',
      toppings: ['capers', 'basil'],
      city: 'parma',
      size: 'large',
    });
  });

  it('MUI: text, selects, autocompletes, radios, switches and a slider', async () => {
    const page = await kit.open(widgets('mui.jsx'));
    const refused = (await page.fill({ Email: 'nope', Film: 'Casablanca' })).content;
    expect(refused).toMatch(/REJECTED Email: That is no address[\s\S]*FAILED Film/);
    const values = {
      Email: 'a@example.test',
      Bio: 'Hi',
      Age: 'Twenty',
      Days: ['Tue', 'Wed'],
      Film: 'Alien',
      Seen: ['Aliens', 'Brazil'],
    };
    expect(
      await roundTrip(page, { ...values, Plan: 'Professional', 'Accept terms': true, Alerts: true, Volume: 35 }),
    ).toEqual({
      ...{
        email: 'a@example.test',
        bio: 'Hi',
        age: 20,
        days: ['Tue', 'Wed'],
        film: 'Alien',
        seen: ['Aliens', 'Brazil'],
      },
      ...{ plan: 'pro', terms: true, alerts: true, volume: 35 },
    });
  });

  it('select2: single, multiple and loaded on demand', async () => {
    const form =
      post(`<label for=s>State</label><select id=s name=state data-select2><option value=AL>Alabama<option value=WY>Wyoming</select>
      <label>Tags <select name=tags multiple data-select2><option selected>red<option>green<option>blue</select></label>
      <label for=c>City</label><select id=c name=city data-select2=/cities></select>`);
    const page = await kit.open(widgets('classic.js', form), { '/cities': cities });
    expect(await roundTrip(page, { State: 'WY', Tags: ['green', 'blue'], City: 'Oslo' })).toEqual({
      state: 'WY',
      tags: ['green', 'blue'],
      city: 'oslo',
    });
  });

  it('flatpickr: far dates, other formats, times, and days that it rules out', async () => {
    const picker = (label: string, options: object) =>
      `<p><label for=${label}>${label}</label><input id=${label} name=${label} data-flatpickr='${JSON.stringify(options)}'>`;
    const form = post(
      picker('born', {}) +
        picker('leave', { altInput: true, altFormat: 'F j, Y', dateFormat: 'd.m.Y' }) +
        picker('typed', { allowInput: true, dateFormat: 'm/d/Y' }) +
        picker('meet', { enableTime: true }) +
        picker('closed', { disable: ['2030-05-06'] }),
    );
    const page = await kit.open(widgets('classic.js', form));
    expect((await page.fill({ closed: '2030-05-06' })).content).toContain('FAILED closed: its calendar does not offer');
    const values = { born: '1985-11-30', leave: '2031-02-03', typed: '2030-04-05', meet: '2030-07-08 15:45' };
    expect(await roundTrip(page, values)).toEqual({ ...values, leave: '03.02.2031', typed: '04/05/2030', closed: '' });
  });

  it('input masks and rich text', async () => {
    const form =
      post(`<label>Phone <input id=phone data-mask="+1 (000) 000-0000"></label> <label>Zip <input id=zip data-mask=00000-0000 data-eager></label>
      <label>Short <input id=short data-mask=000></label> <p>Story</p><div id=story data-quill><p>Old text</p></div>`);
    const page = await kit.open(widgets('classic.js', form));
    expect((await page.fill({ Short: '12345', Zip: '123' })).content).toMatch(/FAILED Short: .*"123"[\s\S]*FAILED Zip/);
    const values = { Phone: '5550100199', Zip: '123456789', Story: 'First line\nSecond line' };
    expect(await roundTrip(page, values)).toMatchObject({
      phone: '5550100199',
      zip: '123456789',
      story: 'First line\r\nSecond line',
    });
  });

  it('a wizard of three steps that reuses its inputs', async () => {
    const page = await kit.open(widgets('wizard.jsx'));
    await page.fill({ Name: 'Ada' });
    expect((await page.submit()).content).toMatch(/^NOT ACCEPTED[\s\S]*Tell us your Email/);
    await page.fill({ Email: 'ada@example.test' });
    expect((await page.submit()).content).toMatch(/^Advanced[\s\S]*Street[\s\S]*City/);
    await page.fill({ Street: 'Sol 1', City: 'Lima' });
    expect((await page.submit()).content).toMatch(/^Advanced[\s\S]*Comment/);
    await page.fill({ Comment: 'Thanks' });
    expect((await page.submit()).content).toMatch(/^Submitted[\s\S]*Order 7 is placed/);
    expect(await page.received()).toEqual([
      { Name: 'Ada', Email: 'ada@example.test', Street: 'Sol 1', City: 'Lima', Comment: 'Thanks' },
    ]);
  });
});
