// A Chat Completions server that asks for one order a step, checks each result, and then answers. It prints its port.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const steps = Number(process.argv[2]);

function deltaFor(results) {
  const id = results.length;
  if (id < steps - 1)
    return {
      tool_calls: [
        { index: 0, id: `call_${id}`, type: 'function', function: { name: 'order', arguments: `{"id":${id}}` } },
      ],
    };
  const right = results.filter(({ content }, index) => content.startsWith(`order ${index}:`));
  return { content: `All ${right.length} orders are right.` };
}

const server = createServer(async (request, response) => {
  const { messages } = await json(request);
  const delta = deltaFor(messages.filter(({ role }) => role === 'tool'));
  const events = [
    { choices: [{ index: 0, delta }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: delta.content ? 'stop' : 'tool_calls' }],
      usage: { prompt_tokens: 100, completion_tokens: 10 },
    },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`${events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')}data: [DONE]\n\n`);
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
