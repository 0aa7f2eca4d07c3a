// Saves V8's compiled code for dist/command.cjs, after a short session in which the code of start-up and of a first call has run.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import v8 from 'node:v8';

const usualConfig = (origin) => `tools: [browser]
---
kind: rest_tool
name: get
description: Get an item.
parameters:
  type: object
  properties:
    id: { type: integer }
    query: { type: string }
  required: [id]
fetch:
  url: "${origin}/{{ id }}"
  headers:
    Authorization: "Bearer {{ env_var('TOKEN') }}"
`;

async function serveAndSave() {
  const { CODE_CACHE, compileCommand, evaluateCommand } = await import('../dist/cached-script.js');
  // A cache that was made under other flags is refused, and the command sets its own only after it has loaded.
  v8.setFlagsFromString = () => {};
  const script = compileCommand();
  process.on('exit', () => writeFileSync(CODE_CACHE, script.createCachedData()));
  await evaluateCommand(script).main();
}

export async function saveCodeCache() {
  const upstream = createServer((_, response) => response.setHeader('content-type', 'application/json').end('{}'));
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  const home = mkdtempSync(join(tmpdir(), 'toolrig-build-'));
  writeFileSync(join(home, 'agent.yaml'), usualConfig(`http://127.0.0.1:${upstream.address().port}`));
  const requests = [
    ['initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'build', version: '1' } }],
    ['tools/list', {}],
    ['tools/call', { name: 'get', arguments: { id: 1 } }],
  ];
  const server = spawn(process.execPath, [import.meta.filename, 'serve', '-c', home], {
    env: { TOOLRIG_HOME: home, TOKEN: 'a-token' },
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  server.stdin.end(
    requests.map(([method, params], id) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`).join(''),
  );
  await once(server, 'exit');
  upstream.close();
  rmSync(home, { recursive: true });
}

if (process.argv[1] === import.meta.filename) await serveAndSave();
