import { EventEmitter, once } from 'node:events';
import { vi } from 'vitest';
import type { ToolResult } from '../../src/index.js';
import { openKit } from '../support/toolrig.js';
import { type Handler, startUpstream } from '../support/upstream.js';

export const doc = (body: string, title = 'Test') =>
  `<!doctype html><meta charset=utf-8><title>${title}</title><script>hit = (name) => fetch('/hit?' + name)</script>${body}`;

/** Serves `routes`, and pages added later. A page calls `hit(name)` to prove that something really happened. */
export async function startSite(routes: Record<string, string | Handler> = {}) {
  const site = await startUpstream((request, response) => {
    if (request.path === '/hit') return 'ok';
    const route = routes[request.path];
    if (route === undefined) return response.writeHead(404, { 'content-type': 'text/html' }).end('No such page');
    return typeof route === 'string' ? doc(route) : route(request, response);
  });
  let pages = 0;
  const add = (route: string | Handler, path = `/page${++pages}`) => {
    routes[path] = route;
    return site.origin + path;
  };
  const hits = () => site.requests.filter(({ path }) => path === '/hit').map(({ url }) => url.slice('/hit?'.length));
  /** A page runs `waits(script)`, and the script runs at `release`, between calls. An image request is never waited for. */
  const gate = () => {
    const [opened, done] = [new EventEmitter(), `gate${++pages}`];
    const isOpen = once(opened, 'open');
    const url = add(() => isOpen.then(() => 'no image'));
    const release = async () => {
      opened.emit('open');
      await vi.waitUntil(() => hits().includes(done), 10_000);
    };
    const waits = (script: string) =>
      `Object.assign(new Image(), { src: '${url}', onerror() { ${script}; hit('${done}') } })`;
    return { release, waits };
  };
  return { ...site, add, hits, gate, otherOrigin: `http://localhost:${site.port}` };
}

/** The ref on the first line that holds `text`. */
export function refOf({ content }: Pick<ToolResult, 'content'>, text: string) {
  const line = content.split('\n').find((each) => each.includes(text) && /^(?:[+~] )?e\d+ /.test(each));
  if (!line) throw new Error(`No ref for ${text} in:\n${content}`);
  return /e\d+/.exec(line)?.[0] as string;
}

/** One browser and one site. Each `open` is a new page in the same tab. */
export async function startBrowser(config: Record<string, unknown> = {}) {
  const site = await startSite();
  const network = { allow_hosts: [site.host, `localhost:${site.port}`] };
  const kit = await openKit({ tools: ['browser'], network, ...config });
  const open = (body: string, session?: string) => kit.call('navigate', { url: site.add(body) }, { session });
  const click = (page: ToolResult, text: string, session?: string) =>
    kit.call('click', { ref: refOf(page, text) }, { session });
  return { site, kit, open, click };
}
