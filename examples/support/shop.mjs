// A stand-in for your shop's API, with made-up orders. It prints its address.
import { createServer } from 'node:http';

const orders = new Map([
  ['1001', { item: 'Kettle', total: '40.00', status: 'delivered', days_since_delivery: 12 }],
  ['1002', { item: 'Teapot', total: '25.00', status: 'delivered', days_since_delivery: 140 }],
]);

const server = createServer((request, response) => {
  const reply = (status, body) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  const [, id, refund] = /^\/orders\/(\d+)(\/refund)?$/.exec(request.url) ?? [];
  const order = orders.get(id);
  if (!order) return reply(404, { error: 'There is no such order.' });
  if (refund && request.method === 'POST') {
    if (order.status === 'refunded') return reply(409, { error: 'It has been refunded already.' });
    order.status = 'refunded';
  }
  return reply(200, order);
});
server.listen(Number(process.argv[2] ?? 8760), '127.0.0.1', () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
