// A stand-in for a shop's order service. Payments for order B-52 always fail, which takes the recovery branch.
import { json } from 'node:stream/consumers';

const TOKEN = 'made-up-7Hq2xVb9Lr4TmK6w';
const ORDERS = [
  {
    id: 'A-17',
    items: [
      { name: 'a kettle', price: 30, opened: true },
      { name: 'two mugs', price: 13, opened: false },
    ],
  },
  { id: 'B-52', items: [{ name: 'a desk lamp', price: 60, opened: true }] },
];

export async function shopStandIn(request, response) {
  const [status, body] = await answer(request).catch((error) => [400, { error: error.message }]);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

async function answer(request) {
  if (request.headers.authorization !== `Bearer ${TOKEN}`) return [401, { error: 'wrong token' }];
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  switch (`${request.method} ${pathname}`) {
    case 'GET /shop/order': {
      const order = ORDERS.find(({ id }) => id === searchParams.get('id'));
      return order ? [200, order] : [404, { error: 'no such order' }];
    }
    case 'POST /shop/refunds': {
      const { order, amount } = await json(request);
      return order === 'B-52' ? [503, { error: 'payments are down' }] : [201, { refund: `R-${order}`, paid: amount }];
    }
    case 'POST /shop/tickets':
      return [201, { ticket: `T-${(await json(request)).order}` }];
    default:
      return [404, { error: 'no such route' }];
  }
}
