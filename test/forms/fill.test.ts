import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { openBrowser, post, refOf, startSite, uploads } from './site.js';

const kit = await openBrowser();

describe.skipIf(lacks('chromium'))('form_fill', () => {
  it('does not call a field OK that its form will not send', async () => {
    const page = await kit.open(
      post(`<input type=hidden name=csrf value=7><label>Name <input name=name></label>
        <label>Size <select><option>S<option>M</select></label>`),
    );
    expect((await page.fill({ Name: 'Ada', Size: 'M' })).content).toMatch(
      /^OK: Name\n[\s\S]*UNVERIFIED Size: .*no name/,
    );
    await page.submit();
    expect(await page.received()).toEqual([{ csrf: '7', name: 'Ada' }]);
  });

  it('counts a long list of verified fields, and still names the others', async () => {
    const names = Array.from({ length: 20 }, (_, index) => `f${index}`);
    const page = await kit.open(post(names.map((name) => `<input name=${name}>`).join('')));
    const values = Object.fromEntries(names.map((name) => [name, 'x']));
    expect((await page.fill(values)).content).toBe('OK: all 20 fields');
    expect((await page.fill({ ...values, Age: 3 })).content).toMatch(/^OK: the other 20 fields\nUNMATCHED: Age/);
  });

  it('sets every native kind of field, by label, name or ref', async () => {
    const page = await kit.open(
      post(`<label>First name * <input name=first value=old></label> <input name=mail type=email placeholder="E-mail">
        <label for=n>Notes</label><textarea id=n name=notes></textarea> <label>Age <input name=age type=number></label>
        <label>Surname <input name=last></label> <label>Nickname <input name=nick value=Countess></label>
        <label>Country <select name=country><option value="">Choose<option value=fr>France<option value=gb>United Kingdom</select></label>
        <label>Days <select name=days multiple><option selected>Mon<option>Tue<option>Wed</select></label>
        <fieldset><legend>Plan</legend><label><input type=radio name=plan value=f checked>Free</label>
        <label><input type=radio name=plan value=p>Pro</label></fieldset>
        <div><p>Size</p><label><input type=radio name=size value=s>Small</label><label><input type=radio name=size value=l>Large</label></div>
        <fieldset><legend>Topics</legend><label><input type=checkbox name=t value=a checked>Art</label>
          <label><input type=checkbox name=t value=b>Books</label><label><input type=checkbox name=t value=c>Code</label></fieldset>
        <label><input type=checkbox name=terms style="display:none"><span>I accept the <a href=/terms>terms</a></span></label>
        <label>Born <input type=date name=born></label> <label>At <input type=time name=at></label> <label>Level <input type=range name=level></label>
        <label>Due <input name=due placeholder="DD/MM/YYYY"></label> <label>CV <input type=file name=cv></label>`),
    );
    const filled = await page.fill({
      'first name': 'Ada',
      mail: 'ada@example.test',
      [refOf(page.opened.content, 'Notes') as string]: 'One\nTwo 🙂',
      Age: 36,
      'Last name': 'Lovelace',
      Nickname: '',
      Country: 'GB',
      Days: ['Tue', 'Wed'],
      Plan: 'Pro',
      Large: true,
      Topics: ['Books', 'Code'],
      terms: true,
      Born: '10 December 1815',
      At: '09:30',
      Level: 70,
      Due: '2030-01-02',
      CV: join(uploads, 'cv.txt'),
    });
    expect(filled.error, filled.content).toBeUndefined();
    expect((await page.submit()).content).toMatch(/^Submitted/);
    expect(await page.received()).toEqual([
      {
        ...{
          first: 'Ada',
          mail: 'ada@example.test',
          notes: 'One\r\nTwo 🙂',
          age: '36',
          last: 'Lovelace',
          nick: '',
          country: 'gb',
        },
        ...{
          days: ['Tue', 'Wed'],
          plan: 'p',
          size: 'l',
          t: ['b', 'c'],
          terms: 'on',
          born: '1815-12-10',
          at: '09:30',
          level: '70',
        },
        ...{ due: '02/01/2030', cv: 'cv.txt:my cv' },
      },
    ]);
  });

  it('names each field that is not right, and why', async () => {
    const page = await kit.open(
      post(`<label>Code <input name=code maxlength=3></label> <label>Id <input name=id readonly value=7></label>
        <label>Email <input type=email name=email></label> <label>Born <input type=date name=born></label>
        <label>Phone <input name=home></label> <label>Phone <input name=work></label> <label>Company name <input name=org></label>
        <label>Colour <select name=c><option>Red<option>Dark blue<option disabled>Gold</select></label> <label>CV <input type=file name=cv></label>
        <label>City <input name=city required></label> <input name=website style="position:absolute;left:-9999px">
        <label>Note <input name=note></label>`),
    );
    const outside = join(folderWith({ 'secret.txt': 'x' }), 'secret.txt');
    const values = {
      Code: 'ABCDE',
      Id: '8',
      Email: 'nope',
      Born: '03/04/2020',
      Phone: '1',
      Name: 'Ada',
      Colour: 'Blue',
      CV: outside,
      website: 'x',
      Note: 'hi',
    };
    const { content, success } = await page.fill(values);
    expect(success).toBe(false);
    for (const line of [
      /^OK: Note$/m,
      /FAILED Code: read-back mismatch: it holds "ABC"/,
      /FAILED Id: it is read-only/,
      /REJECTED Email: .*@/,
      /FAILED Born: day and month could be swapped/,
      /ambiguous Phone: use a ref: e\d+ "Phone", e\d+ "Phone"/,
      /UNMATCHED: Name, website/,
      /FAILED Colour: no option "Blue" among: Red \| Dark blue$/m,
      /FAILED CV: .*--upload-dir/,
      /required.*City/,
    ])
      expect(content).toMatch(line);
  });

  it('waits for dependent options and fields, in any order of keys', async () => {
    const page = await kit.open(
      post(`<label>Country <select name=country id=country><option><option>Japan</select></label>
        <label>Region <select name=region id=region disabled></select></label> <label>City <select name=city id=city><option>Nara<option>Old</select></label>
        <label>Ward <select name=ward id=ward><option value="">Loading</select></label>
        <label><input type=checkbox name=firm onchange="more.hidden = false">I buy for a company</label>
        <label id=more hidden>Company <input name=company></label>
        <script>
          const load = async (select) => { select.innerHTML = await (await fetch('/' + select.id)).text(); select.disabled = false; };
          country.onchange = () => load(region);
          region.onchange = () => { load(city); setTimeout(() => ward.add(new Option('North')), 1300); };
        </script>`),
      { '/region': () => sleep(200, '<option><option>Kansai'), '/city': () => sleep(200, '<option>Osaka<option>Nara') },
    );
    const filled = await page.fill({
      Ward: 'North',
      City: 'Nara',
      Region: 'Kansai',
      Company: 'Acme',
      Country: 'Japan',
      firm: true,
    });
    expect(filled.content).toBe('OK: Ward, City, Region, Company, Country, firm');
    await page.submit();
    expect(await page.received()).toEqual([
      { country: 'Japan', region: 'Kansai', city: 'Nara', ward: 'North', firm: 'on', company: 'Acme' },
    ]);
  });

  it('goes on when a choice reloads the page', async () => {
    const form = (cities: string) =>
      `<form action=/next><label>Country <select name=country onchange="form.submit()"><option><option ${cities && 'selected'}>Peru</select></label>
        <label>City <select name=city><option>${cities}</select></label> <label>Street <input name=street></label>
        <button formmethod=post formaction=/submit>Send</button></form>`;
    const page = await kit.open(form(''), { '/next': form('<option>Lima') });
    expect((await page.fill({ Country: 'Peru', City: 'Lima', Street: 'Sol 1' })).content).toContain(
      'OK: Country, City, Street',
    );
    await page.submit();
    expect(await page.received()).toEqual([{ country: 'Peru', city: 'Lima', street: 'Sol 1' }]);
  });

  it('reaches fields in closed shadow roots and in frames of another origin', async () => {
    const inner = await startSite(
      post('<label>Holder <input name=holder></label><label><input type=checkbox name=keep>Keep</label>'),
    );
    const page =
      await kit.open(`<div id=host></div><iframe src="${inner.origin.replace('127.0.0.1', 'localhost')}"></iframe><script>
      const root = host.attachShadow({ mode: 'closed' });
      root.innerHTML = '<label>Title <input></label><button>Save</button>';
      root.querySelector('button').onclick = () =>
        fetch('/submit', { method: 'POST', body: new URLSearchParams({ title: root.querySelector('input').value }) });
    </script>`);
    expect((await page.fill({ Title: 'Notes' })).content).toBe('OK: Title');
    expect((await page.submit()).content).toMatch(/^Submitted/);
    expect((await page.fill({ Holder: 'Ada', Keep: true })).content).toBe('OK: Holder, Keep');
    expect((await page.submit()).content).toMatch(/^Submitted/);
    expect([await page.received(), await inner.received()]).toEqual([
      [{ title: 'Notes' }],
      [{ holder: 'Ada', keep: 'on' }],
    ]);
  });

  it('fills the form that fits best, and names one that fits as well', async () => {
    const page = await kit.open(
      post('<label>Email <input name=news></label>') +
        post('<label>Email <input name=login></label><label>Name <input name=n></label>'),
    );
    const { content } = await page.fill({ Email: 'a@example.test' });
    const other = /also fits?.*?(e\d+)/i.exec(content)?.[1];
    expect((await page.fill({ Email: 'b@example.test' }, { form: other })).content).toBe('OK: Email');
    expect((await page.fill({ Email: 'c@example.test', Name: 'Ada' })).content).toBe('OK: Email, Name');
    await page.submit();
    expect(await page.received()).toEqual([{ login: 'c@example.test', n: 'Ada' }]);
  });

  it('takes a suggestion where only that sets the value, and fails without one', async () => {
    const html =
      post(`<div><label>Station <input id=station autocomplete=off></label><ul id=list></ul><input type=hidden name=station id=code></div>
      <script>station.onkeyup = () => {
        list.innerHTML = 'Bath Spa'.startsWith(station.value) ? '<li onmousedown="station.value = innerText; code.value = 42; remove()">Bath Spa' : '';
      };</script>`);
    expect((await (await kit.open(html)).fill({ Station: 'Leeds' })).content).toContain('FAILED Station');
    const page = await kit.open(html);
    expect((await page.fill({ Station: 'Bath Spa' })).content).toBe('OK: Station');
    await page.submit();
    expect(await page.received()).toEqual([{ station: '42' }]);
  });

  it('chooses in selects that a page has made by hand, with ARIA and without', async () => {
    const page = await kit.open(
      post(`<div><span id=title>Fruit</span><button type=button id=fruit aria-haspopup=listbox aria-labelledby="title fruit"
        onclick="fruits.hidden = false">Choose</button>
      <ul role=listbox id=fruits hidden onclick="fruit.textContent = document.forms[0].f.value = event.target.textContent; hidden = true">
        <li role=option>Apple<li role=option>Pear</ul><input type=hidden name=f></div>
      <div><div id=size style="cursor:pointer" onclick="sizes.hidden = false">Pick a size</div>
      <div id=sizes hidden onclick="size.textContent = document.forms[0].s.value = event.target.textContent; hidden = true">
        <div class=option>Small</div><div class=option>Large</div></div></div>
      <input type=hidden name=s><label>Code <input name=code autocomplete=off></label><input type=hidden name=token>`),
    );
    expect((await page.fill({ Fruit: 'Pear', Code: 'x1' })).content).toBe('OK: Fruit, Code');
    expect(
      (await kit.call('fill_field', { ref: refOf(page.opened.content, 'Pick a size'), value: 'Large' })).content,
    ).toMatch(/^OK/);
    expect((await kit.call('fill_field', { ref: refOf(page.opened.content, 'Send'), value: 'x' })).error?.code).toBe(
      'not_actionable',
    );
    await page.submit();
    expect(await page.received()).toEqual([{ f: 'Pear', s: 'Large', code: 'x1', token: '' }]);
  });

  it('reaches pages that listen only for keys, for trusted input or for a change', async () => {
    const listeners = {
      a: 'onkeyup="kept.a = value"',
      b: 'oninput="if (event.isTrusted) kept.b = value"',
      c: 'onchange="kept.c = value"',
    };
    const inputs = Object.entries(listeners).map(([name, listener]) => `<label>${name} <input ${listener}></label>`);
    const send = "fetch('/submit', { method: 'POST', body: new URLSearchParams(kept) })";
    const page = await kit.open(`<script>kept = {}</script>${inputs.join('')}<button onclick="${send}">Send</button>`);
    await page.fill({ a: 'one', b: 'two', c: 'three' });
    await page.submit();
    expect(await page.received()).toEqual([{ a: 'one', b: 'two', c: 'three' }]);
  });

  it('finds a field among thousands', async () => {
    const rows = Array.from(
      { length: 2000 },
      (_, row) => `<tr><td><input aria-label="Amount ${row}"><td><button>Save</button>`,
    );
    const page = await kit.open(`<table>${rows.join('')}</table>`);
    expect((await page.fill({ 'Amount 1500': '7' })).content).toBe('OK: Amount 1500');
  });

  it('does not fill under a banner, and names it', async () => {
    const page =
      await kit.open(`${post('<label>Name <input name=n></label><label><input type=checkbox name=c>Agree</label>')}
      <div style="position:fixed;inset:0;background:#fff8"><button>Accept cookies</button></div>`);
    const { content } = await page.fill({ Name: 'Ada', Agree: true });
    expect(content).not.toContain('OK');
    expect(content).toContain('Accept cookies');
  });

  it('keeps a password out of every report', async () => {
    const page = await kit.open(post('<label>Password <input type=password name=p maxlength=6></label>'));
    const reports = [
      await page.fill({ Password: 'hunter2345' }),
      await kit.call('form_inspect'),
      await kit.call('snapshot'),
    ];
    expect(reports[0]?.content).toContain('FAILED Password');
    expect(JSON.stringify(reports)).not.toContain('hunter');
  });
});

describe.skipIf(lacks('chromium'))('form_inspect and fill_field', () => {
  it('list typed fields, and set one by ref', async () => {
    const page = await kit.open(
      post(`<label>Email <input type=email name=email required aria-invalid=true aria-describedby=why></label><p id=why>Already taken</p>
        <label>Country <select name=c><option>France<option>Japan</select></label>
        <fieldset><legend>Plan</legend><label><input type=radio name=plan value=f>Free</label>
        <label><input type=radio name=plan value=p>Pro</label></fieldset>`),
    );
    const { content } = await kit.call('form_inspect');
    expect(content).toMatch(/e\d+ email "Email" required error: Already taken/);
    expect(content).toMatch(/e\d+ select "Country" = "France" options: France \| Japan/);
    expect(content).toMatch(/e\d+ radios "Plan" options: Free \| Pro/);
    expect(content).toMatch(/e\d+ submit "Send"/);
    await kit.call('fill_field', { ref: refOf(content, 'Email'), value: 'a@example.test' });
    expect((await kit.call('fill_field', { ref: refOf(content, 'Country'), value: 'Japan' })).content).toMatch(/^OK/);
    expect((await kit.call('fill_field', { ref: refOf(page.opened.content, '"Pro"'), value: true })).content).toMatch(
      /^OK/,
    );
    expect((await kit.call('fill_field', { ref: 'e99999', value: 'x' })).error?.code).toBe('stale_ref');
    await page.submit();
    expect(await page.received()).toEqual([{ email: 'a@example.test', c: 'Japan', plan: 'p' }]);
  });
});
