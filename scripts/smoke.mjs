// Installs the package outside the checkout, from `npm pack` and from a git URL, and runs its main job there:
// a stock MCP client calls a YAML-declared tool. The installed package runs under the Node that runs this script.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const scratch = mkdtempSync(join(tmpdir(), 'toolrig-smoke-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const run = (command, args, cwd) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();

const upstream = createServer((request, response) => response.end(JSON.stringify({ asked: request.url })));
await once(upstream.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${upstream.address().port}/items/{{ id + 1 }}`;

const sources = {
  tarball: join(scratch, run('npm', ['pack', '--silent', '--pack-destination', scratch]).split('\n').at(-1)),
  git: `git+${pathToFileURL(process.cwd())}#${run('git', ['rev-parse', 'HEAD'])}`,
};

for (const [name, source] of Object.entries(sources)) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  run('npm', ['install', '--silent', '--prefer-offline', source], folder);
  const command = join(folder, 'node_modules/.bin/toolrig');
  run(process.execPath, [command, 'init'], folder);
  writeFileSync(join(folder, 'tools/item.yaml'), `{kind: rest_tool, name: item, fetch: {url: "${url}"}}`);

  const client = new Client({ name: 'smoke', version: '1' });
  const env = { TOOLRIG_HOME: join(folder, 'home') };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [command, 'serve', '-c', folder], env }),
  );
  const call = async (tool, args) => (await client.callTool({ name: tool, arguments: args })).content[0].text;
  assert.match(await call('item', { id: 6 }), /"asked":"\/items\/7"/);
  assert.match(await call('add_note', { value: 'kept' }), /"size":1/);
  await client.close();
  assert.equal(
    run(
      process.execPath,
      ['--input-type=module', '-e', 'console.log(typeof (await import("toolrig")).loadToolkit)'],
      folder,
    ),
    'function',
  );
  console.log(`Installed from ${name}, it works on Node ${process.version}.`);
}
upstream.close();
