import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { run, scratchFolder } from '../measure.js';
import { replyTo } from './work.js';

const CONTENDER = fileURLToPath(new URL('contender.js', import.meta.url));

export function contender(tool, mode, folder, url, shape) {
  return { args: [CONTENDER, tool, mode, folder, url, JSON.stringify(shape)] };
}

/** Runs `fn` with the URL of a stand-in service that gives replies of this shape. */
export async function withService(shape, fn) {
  const server = createServer(async (request, response) => {
    const { index } = await json(request);
    response.setHeader('content-type', shape.stream ? 'text/event-stream' : 'application/json');
    response.end(replyTo(index, shape));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await fn(`http://127.0.0.1:${server.address().port}/v1/chat`);
  } finally {
    server.close().closeAllConnections();
  }
}

/** Has each tool record the shape, stops the service, and gives the contenders that replay it. */
export function recordedBy(tools, shape) {
  return withService(shape, async (url) => {
    const contenders = {};
    for (const tool of tools) {
      const folder = scratchFolder();
      await run(contender(tool, 'record', folder, url, shape));
      contenders[tool] = contender(tool, 'replay', folder, url, shape);
    }
    return contenders;
  });
}
