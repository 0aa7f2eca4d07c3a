import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { explain, ToolError } from '../core/errors.js';
import { parseExactJson, stringifyJson } from '../core/json.js';
import { packagePath } from '../engines/package.js';
import type { Authenticator } from '../mcp/http/access.js';
import { HttpRefusal, readBody } from '../mcp/http/reply.js';
import type { Route } from '../mcp/http/server.js';
import type { Toolkit } from '../toolkit/toolkit.js';
import { API } from './api.js';
import type { StreamLine } from './protocol.js';

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#3b5bdb"/>
<path d="M7 8h10M12 8v9" stroke="#fff" stroke-width="3" stroke-linecap="round"/></svg>`;

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Toolrig</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<link rel="stylesheet" href="console.css">
<script defer src="console.js"></script>
<body><div id="root"></div></body>
</html>
`;

/** Only our script runs. Images and sound may come from anywhere, since a map's tiles do. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "connect-src 'self'",
  'img-src * data:',
  'media-src * data:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const HEADERS = {
  'content-security-policy': POLICY,
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/** The page and its script hold no data, so they need no token. */
async function serveFile(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
  if (request.method !== 'GET' && request.method !== 'HEAD')
    throw new HttpRefusal(405, 'This is the console. MCP is served at /mcp.', { allow: 'GET, HEAD' });
  const type = path === '/' ? 'html' : path.endsWith('.js') ? 'javascript' : 'css';
  const body = path === '/' ? PAGE : await readFile(packagePath('dist/assets', path));
  response.writeHead(200, { ...HEADERS, 'content-type': `text/${type}; charset=utf-8` }).end(body);
}

async function jsonBodyOf(request: IncomingMessage): Promise<unknown> {
  if (request.method !== 'POST') return undefined;
  if (!request.headers['content-type']?.startsWith('application/json'))
    throw new HttpRefusal(415, 'The Content-Type must be application/json.');
  const text = await readBody(request);
  try {
    return parseExactJson(text);
  } catch (error) {
    throw new HttpRefusal(400, `The request is not valid JSON: ${explain(error)}`);
  }
}

export function consoleServer(kit: Toolkit, authenticate: Authenticator): Route {
  async function serveApi(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    const principal = await authenticate(request);
    const handler = API[`${request.method} ${path}`];
    if (!handler) throw new HttpRefusal(404, 'The console has no such request.');
    const left = new AbortController();
    response.once('close', () => response.writableEnded || left.abort());
    const write = (line: StreamLine): void => {
      if (response.writableEnded) return;
      // The last header keeps nginx from holding events back.
      if (!response.headersSent)
        response.writeHead(200, { ...HEADERS, 'content-type': 'application/x-ndjson', 'x-accel-buffering': 'no' });
      response.write(`${stringifyJson(line)}\n`);
    };
    try {
      const body = await jsonBodyOf(request);
      const done = await handler({ kit, principal, body, signal: left.signal, emit: (event) => write({ event }) });
      write({ done: done ?? null });
    } catch (error) {
      if (!(error instanceof ToolError || error instanceof HttpRefusal)) throw error;
      const message = kit.runtime.secrets.redact(explain(error));
      if (!response.headersSent) throw error instanceof HttpRefusal ? error : new HttpRefusal(400, message);
      write({ error: { message } });
    }
    response.end();
  }

  return async (request, response, path) => {
    await (path.startsWith('/api/') ? serveApi : serveFile)(request, response, path);
    return true;
  };
}
