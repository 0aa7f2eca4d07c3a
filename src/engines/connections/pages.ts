import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import { explain, ToolError } from '../../core/errors.js';
import { escapeMarkup } from '../markup.js';
import { clientOf, clientVariables } from './oauth.js';
import type { Service } from './services.js';

type Given = Record<string, string>;

/** The steps of connecting, behind the pages. */
interface Steps {
  open(ticket: string): Promise<{ user: string; service: Service; origin: string }>;
  takeKey(ticket: string, key: string, given: Given): Promise<void>;
  beginConsent(ticket: string, given: Given): Promise<string>;
  endConsent(query: URLSearchParams): Promise<Service>;
}

type Page = { status: number; title: string; html: string } | { redirect: string };

const MAX_FORM_BYTES = 32 * 1024;
const HEADERS = {
  'cache-control': 'no-store',
  // The address holds the ticket. With `no-referrer`, browsers would also blank the form's Origin.
  'referrer-policy': 'same-origin',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
};
const STYLE = `
  :root { color-scheme: light dark }
  body { font: 16px/1.5 system-ui; max-width: 30rem; margin: 4rem auto; padding: 0 1rem }
  h1 { font-size: 1.4rem }
  label, input { display: block; width: 100%; margin: .5rem 0 }
  input, button { font: inherit; padding: .4rem .8rem; box-sizing: border-box; border: 1px solid #8888; border-radius: 6px }
  button { margin-top: .5rem; border: 0; background: #3b5bdb; color: #fff; font-weight: 600; cursor: pointer }`;

const connected = ({ title }: Service): Page => ({
  status: 200,
  title: `${title} is connected`,
  html: '<p>You can close this page.</p>',
});

function formPage(user: string, service: Service, problem?: string): Page {
  const input = (name: string, label: string, type: string): string =>
    `<label>Enter ${escapeMarkup(label)}<input name="${escapeMarkup(name)}" type="${type}" autocomplete="off" required></label>`;
  const inputs = Object.entries(service.fields ?? {}).map(([name, field]) => input(name, field.description, 'text'));
  if (!clientOf(service)) inputs.push(input('key', service.key_help ?? 'your API key', 'password'));
  const browserWay =
    service.oauth2 &&
    !clientOf(service) &&
    `<p><small>To sign in instead, the operator registers an application and sets ${escapeMarkup(clientVariables(service).join(' and '))}.</small></p>`;
  const html = [
    problem && `<p role="alert"><strong>${escapeMarkup(problem)}</strong></p>`,
    `<p>Tools called by the Toolrig user <strong>${escapeMarkup(user)}</strong> will act on this account.`,
    'Go on only if that is you, and you asked for this link yourself.</p>',
    `<form method="post">${inputs.join('')}<button>Connect</button></form>`,
    browserWay,
  ];
  return { status: problem ? 400 : 200, title: `Connect ${service.title}`, html: html.filter(Boolean).join(' ') };
}

async function readForm(request: IncomingMessage): Promise<Given> {
  let text = '';
  for await (const chunk of request) {
    text += chunk;
    if (text.length > MAX_FORM_BYTES) throw new ToolError('too_large', 'The form is too large.', '');
  }
  return Object.fromEntries(new URLSearchParams(text));
}

/** The pages under `/connect/`. They need no token: the ticket or the state in the address stands for the user. */
export class ConnectPages {
  private readonly serving = new Set<Promise<void>>();

  constructor(private readonly steps: Steps) {}

  /** Resolves to whether the path was one of these pages. */
  async serve(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const [, name, query] = /^\/connect\/([\w-]+)(?:\?(.*))?$/.exec(request.url ?? '') ?? [];
    if (name === undefined) return false;
    const sent = this.pageFor(name, new URLSearchParams(query), request)
      .catch((error): Page => ({ status: 400, title: 'Not connected', html: `<p>${escapeMarkup(explain(error))}</p>` }))
      .then((page) => this.send(page, response));
    this.serving.add(sent);
    await sent;
    this.serving.delete(sent);
    return true;
  }

  /** Resolves once the pages under way have been sent. */
  async settled(): Promise<void> {
    await Promise.all(this.serving);
  }

  private async pageFor(name: string, query: URLSearchParams, request: IncomingMessage): Promise<Page> {
    if (name === 'callback') return connected(await this.steps.endConsent(query));
    const { user, service, origin } = await this.steps.open(name);
    if (request.method !== 'POST') {
      // A link to a shared server can be sent to someone else, who must see whose it is.
      const hasNothingToAsk = clientOf(service) && !service.fields && new URL(origin).hostname === '127.0.0.1';
      return hasNothingToAsk ? { redirect: await this.steps.beginConsent(name, {}) } : formPage(user, service);
    }
    const { key, ...given } = await readForm(request);
    try {
      if (key === undefined) return { redirect: await this.steps.beginConsent(name, given) };
      await this.steps.takeKey(name, key, given);
      return connected(service);
    } catch (error) {
      return formPage(user, service, explain(error));
    }
  }

  private async send(page: Page, response: ServerResponse): Promise<void> {
    if ('redirect' in page) response.writeHead(303, { ...HEADERS, location: page.redirect }).end();
    else {
      const title = escapeMarkup(page.title);
      const head = `<meta name="viewport" content="width=device-width"><title>${title}</title><style>${STYLE}</style>`;
      response.writeHead(page.status, { ...HEADERS, 'content-type': 'text/html; charset=utf-8' });
      response.end(`<!doctype html><html lang="en">${head}<h1>${title}</h1>${page.html}</html>`);
    }
    await finished(response).catch(() => undefined);
  }
}
