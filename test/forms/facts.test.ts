import { describe, expect, it } from 'vitest';
import { lacks } from '../support/programs.js';
import { connectStdio } from '../support/toolrig.js';
import { openBrowser, post, startSite, widgets } from './site.js';

const kit = await openBrowser({ memory: 'ephemeral' });
const STORY = `I was born in London and have written at length about the engine.\n${'It weaves algebraic patterns. '.repeat(20)}`;
const FACTS = {
  email: 'ada@example.test',
  first_name: 'Ada',
  last_name: 'Lovelace',
  phone: '5550100199',
  country: 'GB',
  story: STORY,
  handle: 'countess',
};
for (const [key, value] of Object.entries(FACTS)) await kit.call('memory_remember', { key, value });

const COUNTRY = '<label>Country <select name=country required><option><option value=GB>United Kingdom</select></label>';

describe.skipIf(lacks('chromium'))('forms with memory', () => {
  it('sends a fact to the server and shows it nowhere', async () => {
    const form = post(`<label>Name <input name=name></label><label>Email <input name=email></label>${COUNTRY}
      <label>Phone <input id=phone data-mask="(000) 000-0000"></label><label>Story <textarea name=story></textarea></label>`);
    const page = await kit.open(widgets('classic.js', form), {
      '/submit': '<p>Thanks, Ada! We wrote to ada@example.test from Adamstown.',
    });
    const values = {
      Name: '{{fact:first_name}}',
      Email: '{{fact:EMAIL}}',
      Country: '{{fact:country}}',
      Phone: '{{fact:phone}}',
      Story: '{{fact:story}}',
    };
    const results = [
      await page.fill(values),
      await kit.call('form_inspect'),
      await kit.call('snapshot'),
      await page.submit(),
    ];
    expect(results.filter(({ success }) => !success)).toEqual([]);
    const seen = JSON.stringify([results, await kit.runtime.store.calls.list()]);
    expect(seen).not.toMatch(/\bAda\b|ada@|555\D*010|born in London|algebraic/);
    expect(seen).toContain('Adamstown');
    expect(await page.received()).toMatchObject([
      { name: 'Ada', email: FACTS.email, country: 'GB', phone: FACTS.phone },
    ]);
  });

  it('does not show which option a fact chose, until the field is given a plain value', async () => {
    await kit.call('memory_remember', { key: 'diet', value: 'vegan' });
    const radios = ['Meat', 'Vegan'].map((text) => `<label><input type=radio name=diet value=${text}>${text}</label>`);
    const page = await kit.open(
      post(`<fieldset><legend>Diet</legend>${radios.join('')}</fieldset>
        <label>Country <select name=country><option value=PE>Peru<option value=GB>United Kingdom</select></label>`),
    );
    await page.fill({ Diet: '{{fact:diet}}', Country: '{{fact:country}}' });
    for (const tool of ['snapshot', 'form_inspect', 'look'])
      expect((await kit.call(tool)).content).not.toMatch(/checked|redacted|Meat|Vegan|Peru|United/);
    await page.fill({ Diet: 'Meat' });
    expect((await kit.call('snapshot')).content).toContain('"Meat" checked');
    await page.submit();
    expect(await page.received()).toEqual([{ diet: 'Meat', country: 'GB' }]);
  });

  it('auto fills a select that only shows its first option and a number in three boxes, but types no object', async () => {
    await kit.call('memory_remember', { key: 'address', value: { street: 'High Street' } });
    const page = await kit.open(
      post(`<label>Country <select name=country><option value=PE>Peru<option value=GB>United Kingdom</select></label>
        <p>Phone <input name=a maxlength=3> <input name=b maxlength=3> <input name=c maxlength=4></p><label>Address <input name=d></label>`),
    );
    expect((await page.fill({}, { auto: 'all' })).success).toBe(true);
    await page.submit();
    expect(await page.received()).toEqual([{ country: 'GB', a: '555', b: '010', c: '0199', d: '' }]);
  });

  it('auto fills a date of birth in three boxes, and the first line of an address', async () => {
    await kit.call('memory_remember', { key: 'dob', value: '1815-12-10' });
    await kit.call('memory_remember', { key: 'street', value: '12 High Street' });
    const date = (title: string, prefix: string) =>
      `<fieldset><legend>${title}</legend>${['Day', 'Month', 'Year'].map((unit) => `<label>${unit} <input name=${prefix}${unit}></label>`).join('')}</fieldset>`;
    const page = await kit.open(
      post(
        `${date('Date of birth', 'b')}${date("Child's date of birth", 'c')}<label>Address line 1 <input name=a></label>`,
      ),
    );
    await page.fill({}, { auto: 'all' });
    await page.submit();
    expect(await page.received()).toEqual([
      { bDay: '10', bMonth: '12', bYear: '1815', cDay: '', cMonth: '', cYear: '', a: '12 High Street' },
    ]);
  });

  it('shows the value of an input again once a wizard has given it another question', async () => {
    const page = await kit.open(
      `<form onsubmit="event.preventDefault(); ask.textContent = 'Guests'; box.value = '2'">
        <label for=box id=ask>Email</label><input id=box><button>Next</button></form>`,
    );
    await page.fill({ Email: '{{fact:email}}' });
    expect((await page.submit()).content).toContain('"Guests" = "2"');
  });

  it('fills nothing when a key is unknown, or a placeholder is only part of a value', async () => {
    const page = await kit.open(post('<label>A <input name=a></label><label>B <input name=b></label>'));
    expect((await page.fill({ A: 'x', B: '{{fact:emial}}' })).error).toMatchObject({
      code: 'unknown_fact',
      hint: 'Did you mean "email"?',
    });
    expect((await page.fill({ A: 'x', B: 'Dr {{fact:last_name}}' })).error?.code).toBe('invalid_arguments');
    await page.submit();
    expect(await page.received()).toEqual([{ a: '', b: '' }]);
  });

  it('auto fills what it is sure of, and leaves the rest empty', async () => {
    const page = await kit.open(
      post(`<label>Given name <input name=a required></label><label>Surname <input name=b required></label>${COUNTRY}
        <label>E-mail address <input name=c></label><label>Friend's email <input name=d></label>
        <label>Password <input type=password name=e autocomplete=email></label>
        <fieldset><legend>Emergency contact</legend><label>Phone <input name=f></label></fieldset>`),
    );
    const required = await kit.call('form_fill', {});
    expect(required.content).toMatch(/Given name.*first_name.*Surname.*Country/);
    expect(required.content).not.toContain('E-mail');
    await page.fill({ Surname: 'King' }, { auto: 'all' });
    await page.submit();
    expect(await page.received()).toEqual([
      { a: 'Ada', b: 'King', country: 'GB', c: FACTS.email, d: '', e: '', f: '' },
    ]);
  });

  it('auto passes over a select that has no option for the fact', async () => {
    await kit.open(
      post('<label>Country <select name=country required><option><option>Peru<option>Chile</select></label>'),
    );
    expect(await kit.call('form_fill', {})).toMatchObject({
      success: true,
      content: expect.stringContaining('Still empty and required: Country'),
    });
  });

  it("learns a form's playbook and its errors, and forgets with the fact", async () => {
    const form = post('<label>Known as <input name=k required></label>');
    const page = await kit.open(form, {
      '/submit': ({ body }) => (body.includes('bob') ? `<p class=error>bob is in use</p>${form}` : 'Done'),
    });
    for (const value of ['bob', '{{fact:handle}}']) {
      await page.fill({ 'Known as': value });
      await page.submit();
    }
    await kit.call('navigate', { url: page.origin });
    expect((await kit.call('form_inspect')).content).toMatch(/"Known as".*\{\{fact:handle\}\}[\s\S]*… is in use/);
    expect((await kit.call('form_fill', {})).content).toContain('OK');
    await kit.call('memory_forget', { key: 'handle' });
    await kit.call('memory_remember', { key: 'handle', value: 'another' });
    expect((await kit.call('form_inspect')).content).not.toContain('fact:');
  });

  it('is listed once a page shows form fields, and needs --memory', async () => {
    const site = await startSite('<p>No form', {
      '/form': post('<label>Email <input name=email required></label><label>Name <input name=n></label>'),
    });
    const client = await connectStdio(['--allow-private']);
    const names = async () => (await client.listTools()).tools.map(({ name }) => name);
    await client.call('navigate', { url: site.origin });
    expect(await names()).not.toContain('form_fill');
    expect((await client.call('navigate', { url: `${site.origin}/form` })).text).toContain('form_fill');
    expect(await names()).toEqual(
      expect.arrayContaining([
        'form_inspect',
        'form_fill',
        'form_submit',
        'fill_field',
        'memory_remember',
        'memory_recall',
      ]),
    );
    expect((await client.call('form_fill', { auto: 'all' })).text).toContain('--memory');
  });
});
