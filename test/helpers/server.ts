import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * A loopback server for one test. `answer(request, response)` gets `request.body` as a Buffer, and either returns a
 * value to send as JSON or writes the response itself and returns nothing.
 */
export async function startServer(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    request.body = await buffer(request).catch(() => Buffer.alloc(0));
    requests.push({ method: request.method, url: request.url, headers: request.headers, body: request.body });
    const reply = await answer(request, response);
    if (reply === undefined || reply === response) return;
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, stop };
}
