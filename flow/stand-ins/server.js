import { once } from 'node:events';
import { createServer } from 'node:http';
import { modelStandIn } from './model.js';
import { shopStandIn } from './shop.js';

export const USUAL_PORT = 4817;

const model = modelStandIn(({ prompt }) => {
  const isFaulty = /broken|leaks|flickers/.test(prompt);
  return {
    answer: { refund: isFaulty, reason: isFaulty ? 'The goods are faulty.' : 'Nothing is wrong with the goods.' },
  };
});

/** Serves the stand-in shop under /shop and the stand-in model under /v1. `log` hears of each request. */
export async function startStandIns(port, log = () => {}) {
  const server = createServer((request, response) => {
    log(`${request.method} ${request.url}`);
    return request.url.startsWith('/v1/') ? model(request, response) : shopStandIn(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    port: server.address().port,
    stop: () => new Promise((stopped) => server.close(stopped).closeAllConnections()),
  };
}
