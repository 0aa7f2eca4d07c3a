// The REST job of the benchmarks: its upstream, and its tools as each server declares them.
import { createServer } from 'node:net';
import { dial, freePort, launch, scratchFile } from './processes.mjs';

export const EXPECT = 'Widget 42';
export const CALL = { name: 'tool_0', arguments: { id: 42 } };
export const TOKEN = 'a-token-for-the-benchmark';

/** Starts this file as the upstream, and returns its origin. */
export async function startItemService() {
  const port = await freePort();
  launch([process.execPath, import.meta.filename, port]);
  (await dial(port)).destroy();
  return `http://127.0.0.1:${port}`;
}

const documents = (count, tool) => Array.from({ length: count }, (_, index) => tool(`tool_${index}`)).join('---\n');

export function toolrigConfig(upstream, count) {
  const tool = (name) => `kind: rest_tool
name: ${name}
description: Get one item by id (${name}).
parameters:
  type: object
  properties:
    id: { type: integer, description: Item id }
  required: [id]
fetch:
  url: "${upstream}/items/{{ id }}"
  headers: { X-Api-Key: "{{ env_var('API_KEY') }}" }
`;
  return scratchFile(`toolrig-${count}.yaml`, documents(count, tool));
}

export function toolboxConfig(upstream, count) {
  const source = `kind: source\nname: items\ntype: http\nbaseUrl: ${upstream}\nallowedIpRanges: [127.0.0.1]\nheaders: { X-Api-Key: key }\n---\n`;
  const tool = (name) => `kind: tool
name: ${name}
type: http
source: items
description: Get one item by id (${name}).
method: GET
path: /items/{{.id}}
pathParams:
  - { name: id, type: integer, description: Item id }
`;
  return scratchFile(`toolbox-${count}.yaml`, source + documents(count, tool));
}

// It answers each packet without parsing it, so that it takes as little of the machine as it can.
if (process.argv[1] === import.meta.filename) {
  const item = JSON.stringify({
    id: 42,
    name: EXPECT,
    price: 19.5,
    tags: ['a', 'b', 'c'],
    description: 'x'.repeat(200),
  });
  const reply = `HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: ${item.length}\r\n\r\n${item}`;
  const answer = (socket) => socket.on('data', () => socket.write(reply)).on('error', () => {});
  createServer({ noDelay: true }, answer).listen(Number(process.argv[2]), '127.0.0.1');
}
