// A site whose server records what each form sent. Widgets are the real packages, bundled on first request.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { folderWith } from '../support/files.js';
import { openKit } from '../support/toolrig.js';
import { type Handler, type Received, startUpstream } from '../support/upstream.js';

async function bundle(name: string) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`fixtures/${name}`, import.meta.url))],
    bundle: true,
    write: false,
    jsx: 'automatic',
    loader: { '.css': 'text' },
    define: { 'process.env.NODE_ENV': '"production"' },
    logLevel: 'error',
  });
  return outputFiles[0]?.text;
}

export const post = (body: string, button = '<button>Send</button>') =>
  `<form method=post action=/submit enctype=multipart/form-data>${body}${button}</form>`;

export const widgets = (name: string, body = '<div id=root></div>') => `${body}<script src=/fixtures/${name}></script>`;

/** What a request held: a name sent more than once has a list, and a file is `NAME:CONTENT`. */
async function fieldsOf({ headers, bytes, body }: Received) {
  const type = headers['content-type'] ?? '';
  if (type.includes('json')) return JSON.parse(body);
  const data = await new Response(bytes, { headers: { 'content-type': type } }).formData();
  const textOf = async (value: string | File) =>
    typeof value === 'string' ? value : `${value.name}:${await value.text()}`;
  const entries = [...new Set(data.keys())].map(async (name) => {
    const values = await Promise.all(data.getAll(name).map(textOf));
    return [name, values.length === 1 ? values[0] : values];
  });
  return Object.fromEntries(await Promise.all(entries));
}

export const uploads = folderWith({ 'cv.txt': 'my cv' });

/** One browser for a file's tests. Each `open` serves a page on a new origin and navigates to it. */
export async function openBrowser(settings: object = {}, options: Parameters<typeof openKit>[1] = {}) {
  const kit = await openKit(
    { tools: ['browser'], network: { allow_private: true }, browser: { upload_dirs: [uploads] }, ...settings },
    options,
  );
  const open = async (html: string, routes: Record<string, Handler | string> = {}) => {
    const site = await startSite(html, routes);
    const opened = await kit.call('navigate', { url: site.origin });
    const fill = (values: object, more: object = {}) => kit.call('form_fill', { values, ...more });
    const submit = (args: object = {}) => kit.call('form_submit', args);
    return { ...site, opened, fill, submit };
  };
  return Object.assign(kit, { open });
}

export async function startSite(html: string, routes: Record<string, Handler | string> = {}) {
  const pages: typeof routes = { '/': html, '/submit': '<h1>Thank you</h1>', ...routes };
  const server = await startUpstream(async (request, response) => {
    if (request.path.startsWith('/fixtures/'))
      return response
        .setHeader('content-type', 'text/javascript')
        .end(await bundle(request.path.slice('/fixtures/'.length)));
    const page = pages[request.path] ?? '';
    return typeof page === 'string' ? `<!doctype html><title>Test</title>${page}` : page(request, response);
  });
  const posts = () => server.requests.filter(({ method }) => method === 'POST');
  return { ...server, posts, received: () => Promise.all(posts().map(fieldsOf)) };
}

export const refOf = (text: string, label: string) =>
  text.split('\n').flatMap((line) => (line.includes(label) ? (/\be\d+\b/.exec(line) ?? []) : []))[0];
