// The pages of the browser benchmark, on loopback.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { load } from 'cheerio';
import { dataPath } from '../support/options.mjs';

const SETS = ['extraction', 'extraction-multitype'];
const PAGES_A_SET = 10;

const doc = (title, body) => `<!doctype html><meta charset=utf-8><title>${title}</title><h1>${title}</h1>${body}`;

const row = (_, index) =>
  `<tr><td>${index + 1}<td>Customer ${(index * 37) % 991}<td>${(index * 79.19).toFixed(2)}<td><a href=/order/${index + 1}>View</a>`;

const MADE_UP = {
  '/small': doc('Small', '<label>Name <input></label><button>Send</button>'),
  '/table': doc(
    'Orders',
    `<table><tr><th>Id<th>Customer<th>Total<th>Link${Array.from({ length: 5000 }, row).join('')}</table>`,
  ),
  '/tasks': doc(
    'Tasks',
    `<button id=add>Add task</button><ul id=list></ul><script>
      add.onclick = () => list.insertAdjacentHTML('beforeend',
        '<li><label><input type=checkbox> Task ' + (list.children.length + 1) + '</label> <button>Delete</button>');
      for (let count = 0; count < 10; count++) add.onclick();</script>`,
  ),
};

/** Evenly spaced through each set, so that no page is picked by hand. */
function savedPages() {
  return SETS.flatMap((set) => {
    const folder = dataPath(set, 'pages');
    const files = readdirSync(folder).sort();
    return Array.from(
      { length: PAGES_A_SET },
      (_, index) => files[Math.floor((index * files.length) / PAGES_A_SET)],
    ).map((file) => gunzipSync(readFileSync(join(folder, file))).toString());
  });
}

/** Plain, unique link names, from the middle of the page outwards. */
function linkNames(html) {
  const $ = load(html);
  const links = $('a[href]')
    .toArray()
    .map((link) => ({ link, name: $(link).text().trim() }));
  const isPlain = ({ link, name }) =>
    /^[A-Za-z][\w ]{8,50}$/.test(name) &&
    !/^(?:#|javascript|mailto|tel)/.test(link.attribs.href) &&
    !link.attribs.target &&
    links.filter((other) => other.name.toLowerCase().includes(name.toLowerCase())).length === 1;
  const names = links.filter(isPlain).map(({ name }) => name);
  return [...names.slice(names.length >> 1), ...names.slice(0, names.length >> 1).reverse()];
}

export async function startSite() {
  const saved = savedPages();
  const pages = new Map([...Object.entries(MADE_UP), ...saved.map((html, index) => [`/page/${index}`, html])]);
  const site = { arrivals: 0 };
  const server = createServer(({ url }, response) => {
    if (url === '/arrived') site.arrivals++;
    const html = url === '/arrived' ? doc('Arrived', '') : pages.get(url);
    response
      .writeHead(html ? 200 : 404, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' })
      .end(html);
  }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  /** Serves a copy of a page in which the named link leads to this server, where its arrival can be counted. */
  const withLink = (index, name) => {
    const $ = load(saved[index]);
    $('a[href]')
      .filter((_, link) => $(link).text().trim() === name)
      .attr('href', `http://${host}/arrived`);
    pages.set(`/linked/${index}`, $.html());
    return `/linked/${index}`;
  };
  return Object.assign(site, {
    host,
    origin: `http://${host}`,
    count: saved.length,
    linkNames: (index) => linkNames(saved[index]),
    withLink,
  });
}
