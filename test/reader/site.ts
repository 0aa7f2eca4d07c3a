import type { ServerResponse } from 'node:http';
import { openKit } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

export type Route = string | Uint8Array | ((response: ServerResponse) => unknown);

export const MENU = '<nav><a href="/">Home</a> <a href="/about">About us</a> <a href="/contact">Contact</a></nav>';

export const page = (main: string, head = '') =>
  `<!doctype html><html><head><title>Harbour notes</title>${head}</head><body>${MENU}<main>${main}</main>` +
  '<footer><p>Copyright Harbour Press. All rights reserved.</p></footer></body></html>';

export const reply =
  (status: number, body: string | Uint8Array = '', headers: Record<string, string> = {}): Route =>
  (response) =>
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);

export const typed = (type: string, body: string | Uint8Array) => reply(200, body, { 'content-type': type });

/** A server of `routes`, which a test may change while it runs. */
export async function startSite(routes: Record<string, Route>) {
  const site = await startUpstream(({ path }, response) => {
    const route = routes[path] ?? reply(404, 'No such page');
    return typeof route === 'function' ? route(response) : route;
  });
  return { ...site, routes, at: (path: string) => site.origin + path };
}

/** A site and a toolkit that may reach it. */
export async function openSite(
  routes: Record<string, Route>,
  tools: unknown[] = ['research', 'open_url', 'web_fetch'],
) {
  const site = await startSite(routes);
  const kit = await openKit({ tools, network: { allow_hosts: [site.host] } });
  return { ...site, kit, call: kit.call.bind(kit) };
}

/** A PDF with a line of text for each string of each page. `locked` adds a password that nobody knows. */
export function pdfOf(pages: string[][], { locked = false, font = '/Subtype /Type1 /BaseFont /Helvetica' } = {}) {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(' ')}] >>`,
    `<< /Type /Font ${font} >>`,
    ...pages.flatMap((lines, index) => {
      const stream = `BT /F1 10 Tf 12 TL 40 800 Td ${lines.map((line) => `(${line}) '`).join(' ')} ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F1 3 0 R >> >> /Contents ${5 + 2 * index} 0 R >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  const entries = objects.map((object, index) => {
    const entry = `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return entry;
  });
  const key = `<${'ab'.repeat(32)}>`;
  const lock = locked ? `/ID [${key} ${key}] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>` : '';
  const size = objects.length + 1;
  const table = `xref\n0 ${size}\n0000000000 65535 f \n${entries.join('')}`;
  return Buffer.from(
    `${file}${table}trailer\n<< /Size ${size} /Root 1 0 R ${lock} >>\nstartxref\n${file.length}\n%%EOF`,
  );
}

export const pdf = (...args: Parameters<typeof pdfOf>) => typed('application/pdf', pdfOf(...args));

export const LIGHTHOUSE = page(`<h1>The lighthouse</h1>
<h2>History</h2>
<p>The lighthouse was built in <b>1887</b> by <a href="/m">Marta Ilves</a>, and its lamp burned whale oil until the war. It cost 4,500 crowns.</p>
<p>The keeper’s house — a well-known landmark — was not damaged by the great storm of that autumn.</p>
<h2>Visits</h2>
<p>Tickets are sold at the harbour office, which opens at nine on weekdays.</p>
<p>Dogs are welcome on the pier, but must be kept on a lead.</p>`);
