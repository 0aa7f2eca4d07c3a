// Five kinds of form on loopback. The server keeps what it accepted, and the benchmark compares that with what was meant.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const OPTIONS_DELAY_MS = 300;

const ROLES = { select: 'combobox', radio: 'radio', checkbox: 'checkbox' };

const field = (label, value, type = 'text', options = []) => ({
  label,
  value,
  type,
  options,
  name: label.toLowerCase().replaceAll(' ', '_'),
  role: ROLES[type] ?? 'textbox',
});

const CONTACT = [
  field('First name', 'Ada'),
  field('Last name', 'Lovelace'),
  field('Email', 'ada@example.test', 'email'),
  field('Phone', '5550100', 'tel'),
  field('Company', 'Analytical Engines'),
];
const ADDRESS = [
  field('Street', '12 St James Square'),
  field('City', 'London'),
  field('Postcode', 'SW1Y 4JH'),
  field('Country', 'United Kingdom', 'select', ['France', 'Japan', 'United Kingdom']),
];
const CLOSING = [
  field('Notes', 'Leave it with the porter.', 'textarea'),
  field('Pro plan', true, 'radio'),
  field('Accept terms', true, 'checkbox'),
];
const WORK = [
  field('Job title', 'Analyst'),
  field('Department', 'Research', 'select', ['Sales', 'Research', 'Support']),
  field('Website', 'https://example.test', 'url'),
  field('Tax number', 'GB123456789'),
  field('Language', 'English', 'select', ['German', 'English', 'Spanish']),
  field('Referral code', 'ENGINE42'),
  field('Monthly news', true, 'checkbox'),
  field('Invoice by post', true, 'checkbox'),
];
const PLACE = [
  field('Country', 'Japan', 'select', ['Choose', 'France', 'Japan']),
  { ...field('Region', 'Kansai', 'select'), lateOptions: ['Choose', 'Kanto', 'Kansai'] },
  { ...field('City', 'Nara', 'select'), lateOptions: ['Choose', 'Osaka', 'Nara'] },
];
const ACCOUNT = [
  field('Username', 'ada'),
  field('Email', 'ada@example.test', 'email'),
  field('Accept terms', true, 'checkbox'),
];

export const ACCEPTED = 'Received, thank you';
const TAKEN = 'That username is already taken';

/** Each step: the fields to fill, the button to press, and the text that the answer must show. */
const last = (fields) => ({ fields, button: 'Submit', shows: ACCEPTED });
export const FORMS = {
  basic: [last([...CONTACT, ...ADDRESS, ...CLOSING])],
  validation: [
    { fields: ACCOUNT, button: 'Submit', shows: TAKEN, isRefused: true },
    last([field('Username', 'ada1815')]),
  ],
  'dependent selects': [last([CONTACT[0], ...PLACE])],
  wizard: [
    { fields: CONTACT, button: 'Next', shows: 'Street' },
    { fields: ADDRESS, button: 'Next', shows: 'Notes' },
    last(CLOSING),
  ],
  '20 fields': [last([...CONTACT, ...ADDRESS, ...WORK, ...CLOSING])],
};

const optionTags = (options) => options.map((option) => `<option>${option}`).join('');

function control({ label, name, type, options }, sent) {
  if (type === 'select') return `<label>${label} <select name=${name}>${optionTags(options)}</select></label>`;
  if (type === 'textarea') return `<label>${label} <textarea name=${name}></textarea></label>`;
  if (type === 'checkbox')
    return `<label><input type=checkbox name=${name} value=true ${sent.has(name) ? 'checked' : ''}>${label}</label>`;
  if (type === 'radio')
    return `<label><input type=radio name=${name} value=false checked>Free plan</label> <label><input type=radio name=${name} value=true>${label}</label>`;
  return `<label>${label} <input type=${type} name=${name} value="${sent.get(name) ?? ''}"></label>`;
}

const LOAD_OPTIONS = `<script>for (const [first, second] of [['country', 'region'], ['region', 'city']])
  document.forms[0][first].onchange = async () => { document.forms[0][second].innerHTML = await (await fetch('/options/' + second)).text(); };</script>`;

const doc = (title, body) => `<!doctype html><meta charset=utf-8><title>${title}</title><h1>${title}</h1>${body}`;

function formPage({ fields, button }, action, sent, error = '') {
  const carried = [...sent].filter(([name]) => !fields.some((each) => each.name === name));
  const hidden = carried.map(([name, value]) => `<input type=hidden name=${name} value="${value}">`).join('');
  const controls = fields.map((each) => `<p>${control(each, sent)}</p>`).join('');
  const script = fields.some(({ lateOptions }) => lateOptions) ? LOAD_OPTIONS : '';
  return doc(
    'Sign up',
    `${error}<form method=post action=${action}>${hidden}${controls}<button>${button}</button></form>${script}`,
  );
}

export async function startSite() {
  const site = { accepted: undefined };
  const answer = async (request) => {
    const [, kind, step = 0] = request.url.split('/');
    if (kind === 'options')
      return sleep(OPTIONS_DELAY_MS, optionTags(PLACE.find(({ name }) => name === step).lateOptions));
    const steps = FORMS[decodeURIComponent(kind)];
    if (!steps) return '';
    const sent = new URLSearchParams(await text(request));
    if (sent.get('username') === 'ada')
      return formPage(steps[0], `/${kind}/${steps.length}`, sent, `<p role=alert>${TAKEN}</p>`);
    if (steps[step]) return formPage(steps[step], `/${kind}/${Number(step) + 1}`, sent);
    site.accepted = Object.fromEntries(sent);
    return doc(ACCEPTED, '<a href=/>Home</a>');
  };
  const server = createServer(async (request, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' })
      .end(await answer(request)),
  ).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  return Object.assign(site, { host, urlOf: (kind) => `http://${host}/${encodeURIComponent(kind)}` });
}
