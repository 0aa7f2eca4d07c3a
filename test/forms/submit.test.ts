import { describe, expect, it } from 'vitest';
import { lacks } from '../support/programs.js';
import type { Handler } from '../support/upstream.js';
import { openBrowser, post, refOf } from './site.js';

const kit = await openBrowser();

const NAME = '<label>Name <input name=name id=who></label>';
const SEND = "fetch('/submit', { method: 'POST', body: new URLSearchParams({ name: who.value }) })";
const scripted = (onSubmit: string) =>
  `<form onsubmit="event.preventDefault(); ${onSubmit}">${NAME}<button>Send</button></form><p id=out></p>`;
const answer =
  (status: number, html: string): Handler =>
  (_request, response) => {
    response.statusCode = status;
    return html;
  };

async function submitted(html: string, reply: Handler | string = 'Done') {
  const page = await kit.open(html, { '/submit': reply, '/login': post('<input type=password name=p>') });
  await page.fill({ Name: 'Ada' });
  return { ...page, result: await page.submit() };
}

describe.skipIf(lacks('chromium'))('form_submit', () => {
  it.each<[string, string, Handler | string, RegExp]>([
    ['a new page', post(NAME), '<h1>Thank you</h1>', /^Submitted[\s\S]*Thank you/],
    [
      'a new page with a form of its own',
      post(NAME),
      `<h1>Account</h1>${post('<label>Status <input name=s></label>')}`,
      /^Submitted/,
    ],
    [
      'a message in place',
      scripted(`${SEND}.then(() => out.innerHTML = '<b role=alert>Saved</b>')`),
      'ok',
      /^Submitted[\s\S]*Saved/,
    ],
    ['a page that repeats what was sent', post(NAME), () => ({ ok: true, errors: [] }), /^Submitted/],
    [
      'JSON with no error',
      scripted(SEND),
      () => ({ error: null, errors: { name: [] }, sent: { ok: false } }),
      /^Submitted/,
    ],
    ['a new tab', post(NAME).replace('<form', '<form target=_blank'), 'Done', /^Submitted[\s\S]*New tab/],
    [
      'a slow form that locks its button',
      scripted(`event.submitter.disabled = true; setTimeout(() => ${SEND}, 1200)`),
      'ok',
      /^Submitted/,
    ],
    [
      'a last step that only asks to confirm',
      post(NAME, '<button>Next</button>'),
      `<p>Review your order${post('', '<button>Confirm</button>')}`,
      /^Advanced/,
    ],
    [
      'a next page in Chinese',
      post(NAME, '<button>下一步</button>'),
      post('<label>城市 <input name=city></label>'),
      /^Advanced/,
    ],
    ['Enter, for want of a button', post(NAME, ''), 'Done', /^Submitted/],
    [
      'the button that goes on',
      post(
        NAME,
        '<button formaction=/no>Cancel</button><button formaction=/no>Save draft</button><button>Send</button>',
      ),
      'Done',
      /^Submitted[\s\S]*Done/,
    ],
    [
      'a next page',
      post(NAME, '<button>Continue</button>'),
      post('<label>City <input name=city></label>'),
      /^Advanced[\s\S]*City/,
    ],
  ])('accepts %s', async (_name, html, reply, expected) => {
    const { result, received } = await submitted(html, reply);
    expect(result).toMatchObject({ success: true, content: expect.stringMatching(expected) });
    expect(await received()).toEqual([{ name: 'Ada' }]);
  });

  it.each<[string, string, Handler | string, RegExp]>([
    [
      "the browser's validation",
      post(`${NAME}<label>City <input name=city required></label>`),
      '',
      /^NOT ACCEPTED[\s\S]*City: Please fill/,
    ],
    [
      'the form again with an error',
      post(NAME),
      post(`${NAME}<span class=error>Pick another</span>`),
      /^NOT ACCEPTED[\s\S]*Pick another/,
    ],
    ['an error page sent as 200', post(NAME), '<p>That name is already taken.', /^NOT ACCEPTED[\s\S]*already taken/],
    [
      '"Saved" over a JSON error',
      scripted(`${SEND}.then(() => out.textContent = 'Saved!')`),
      () => ({ success: false, message: 'Out of stock' }),
      /^NOT ACCEPTED[\s\S]*Out of stock/,
    ],
    [
      'a JSON error that may not be cached',
      scripted(`${SEND}.then((reply) => reply.json()).then(() => out.textContent = 'Saved!')`),
      (_request, response) => response.setHeader('cache-control', 'no-store') && { errors: [{ message: 'Denied' }] },
      /^NOT ACCEPTED[\s\S]*Denied/,
    ],
    [
      'a JSON error that is never read and may not be cached',
      scripted(`${SEND}.then(() => out.textContent = 'Saved!')`),
      (_request, response) => response.setHeader('cache-control', 'no-store') && { error: 'Denied' },
      /^NOT ACCEPTED[\s\S]*Denied/,
    ],
    [
      'the form again, still filled, with a remark in an unknown language',
      post(NAME),
      `<p>Nimi on varattu</p>${post('<label>Name <input name=name value=Ada></label>')}`,
      /^NOT CONFIRMED[\s\S]*Nimi on varattu/,
    ],
    [
      'a sign-in page',
      post(NAME),
      (_request, response) => response.writeHead(303, { location: '/login' }).end(),
      /^NOT CONFIRMED.*sign-in page/,
    ],
    ['a script that breaks', scripted('hidden = true; nothing.here'), '', /^NOT CONFIRMED.*threw/],
    ['a 422', scripted(SEND), answer(422, '{}'), /^NOT ACCEPTED.*422/],
    ['an alert', scripted("alert('Name is too short')"), '', /^NOT ACCEPTED[\s\S]*too short/],
    ['a disabled button', post(NAME, '<button disabled>Send</button>'), '', /NOT ACCEPTED/],
    ['a form that stays put', scripted(''), '', /^Nothing changed/],
    ['a 500', post(NAME), answer(500, 'Oops'), /^Server error.*500/],
    [
      '"Saved" over a 500',
      scripted(`${SEND}.then(() => out.textContent = 'Saved!')`),
      answer(500, ''),
      /^Server error.*500/,
    ],
    ['a dropped connection', scripted(SEND), (_request, response) => response.destroy(), /^Server error/],
    [
      'a change with nothing sent',
      scripted("out.textContent = 'Are you sure?'"),
      '',
      /^NOT CONFIRMED[\s\S]*Are you sure/,
    ],
  ])('is no success with %s', async (_name, html, reply, expected) => {
    expect((await submitted(html, reply)).result).toMatchObject({
      success: false,
      content: expect.stringMatching(expected),
    });
  });

  it('does not take the results of a search for complaints', async () => {
    const form = `<form action=/submit>${NAME}<button>Search</button></form>`;
    const { result } = await submitted(form, `${form}<p>Error handling in Ada<p>Invalid ranges`);
    expect(result.content).toMatch(/^Submitted/);
  });

  it('sees the refusal of a form without text, though another write follows', async () => {
    const send = "fetch('/submit', { method: 'POST' }).then(() => fetch('/track', { method: 'POST' }))";
    const page = await kit.open(
      `<form onsubmit="event.preventDefault(); ${send}"><label>Agree <input type=checkbox></label><button>Send</button></form>`,
      { '/submit': () => ({ success: false }), '/track': 'ok' },
    );
    await page.fill({ Agree: true });
    expect((await page.submit()).content).toMatch(/^NOT ACCEPTED.*"success":false/s);
  });

  it.each([
    ['JSON.stringify({ qty: n.value })', 500, /^Server error/],
    ['JSON.stringify({ qty: n.value })', 200, /^Submitted\n/],
    ['n.value', 500, /^NOT CONFIRMED/],
  ])('judges a form without text that sends %s to another site, which answers %i', async (body, status, expected) => {
    const send = `fetch('//localhost:' + location.port + '/submit', { method: 'POST', body: ${body} })`;
    const page = await kit.open(
      `<form onsubmit="event.preventDefault(); ${send}; this.append('Saved')"><label>Qty <input id=n type=number></label><button>Send</button></form>`,
      { '/submit': (_request, response) => response.writeHead(status, { 'access-control-allow-origin': '*' }).end() },
    );
    await page.fill({ Qty: 3 });
    expect((await page.submit()).content).toMatch(expected);
  });

  it('refuses a double submit unless it is meant', async () => {
    const page = await submitted(scripted(SEND));
    await page.fill({ Name: 'Ada' });
    expect((await page.submit()).error?.code).toBe('duplicate_submit');
    expect(page.posts()).toHaveLength(1);
    expect((await page.submit({ again: true })).success).toBe(true);
    await page.fill({ Name: 'Grace' });
    expect((await page.submit()).success).toBe(true);
    expect(page.posts()).toHaveLength(3);
  });

  it('does not submit the empty form that follows a success', async () => {
    const page = await submitted(scripted(`${SEND}.then(() => reset())`));
    expect((await page.submit()).error?.code).toBe('duplicate_submit');
    expect(page.posts()).toHaveLength(1);
  });

  it('stops when the page has cleared a verified field, but not when the model has retyped one', async () => {
    const page = await kit.open(
      post(`${NAME}<label>City <input name=city></label><button type=button onclick="who.value = ''">Tidy</button>`),
    );
    await page.fill({ Name: 'Ada', City: 'Lima' });
    await kit.call('type', { ref: refOf(page.opened.content, 'City'), text: 'Oslo' });
    await kit.call('click', { ref: refOf(page.opened.content, 'Tidy') });
    const { content } = await page.submit();
    expect(content).toMatch(/CHANGED BEFORE SUBMIT[\s\S]*Name was cleared/);
    expect(content).not.toContain('City');
    expect(page.posts()).toEqual([]);
    await page.fill({ Name: 'Ada' });
    await page.submit();
    expect(await page.received()).toEqual([{ name: 'Ada', city: 'Oslo' }]);
  });

  it('says when a filled value was not in the request', async () => {
    const page = await kit.open(
      `<label>Note <input></label>${scripted(SEND)}`.replace(/^(.*?<\/label>)(<form.*?>)/, '$2$1'),
    );
    await page.fill({ Name: 'Ada', Note: 'Ring twice' });
    expect((await page.submit()).content).toMatch(/not in the request.*Note/i);
  });

  it('says so too when the page emptied a field as it sent it, though its text is part of another', async () => {
    const form = post(`${NAME}<label>Email <input name=email></label>`);
    const page = await kit.open(form.replace('<form', `<form onsubmit="who.value = ''"`));
    await page.fill({ Name: 'Ada', Email: 'ada@example.test' });
    expect((await page.submit()).content).toContain('not in the request: Name\n');
  });

  it('asks which button where two could be meant', async () => {
    const page = await submitted(
      post(NAME, '<button name=v value=yes>Approve</button><button name=v value=no>Reject</button>'),
    );
    expect(page.result.error?.code).toBe('ambiguous');
    await page.submit({ control: refOf(page.result.content, 'Reject') });
    expect(await page.received()).toEqual([{ name: 'Ada', v: 'no' }]);
  });
});
