// The same ten tools as a person would write them on the official SDK, with `fetch`: sdk-server.mjs UPSTREAM [PORT]
// Over HTTP it keeps a session and answers in plain JSON, which is the fastest of the SDK's stock ways.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const [upstream, port] = process.argv.slice(2);

function itemServer() {
  const server = new McpServer({ name: 'by-hand', version: '1' });
  for (let index = 0; index < 10; index++) {
    server.registerTool(
      `tool_${index}`,
      { description: 'Get one item by id.', inputSchema: z.object({ id: z.int() }) },
      async ({ id }) => {
        const response = await fetch(`${upstream}/items/${id}`);
        return { content: [{ type: 'text', text: JSON.stringify(await response.json()) }] };
      },
    );
  }
  return server;
}

let transport;

async function handle(request, response) {
  const message = await json(request);
  if (message.method === 'initialize') {
    transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, enableJsonResponse: true });
    await itemServer().connect(transport);
  }
  await transport.handleRequest(request, response, message);
}

if (port) createServer(handle).listen(Number(port), '127.0.0.1');
else serveStdio(itemServer);
