// Records the example with the real filesystem server and a scripted stand-in for the model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { modelStandIn } from '../../flow/stand-ins/model.js';

const BIN = fileURLToPath(new URL('../../bin/realm-replay.cjs', import.meta.url));

/** Lists the handbook, reads the page on returns, and quotes its last line. */
function librarian({ toolResults }) {
  const [listing, page] = toolResults.map(({ result }) => JSON.parse(result).content[0].text);
  if (listing === undefined) return { toolCalls: [{ name: 'list_directory', args: { path: '.' } }] };
  if (page === undefined) return { toolCalls: [{ name: 'read_text_file', args: { path: 'returns.md' } }] };
  return { answer: { quote: page.trim().split('\n').at(-1), page: 'returns.md' } };
}

const server = createServer(modelStandIn(librarian));
await once(server.listen(0, '127.0.0.1'), 'listening');

const args = [
  ...['record', 'flow', '--params', '{"question":"How long do I have to return an item?"}'],
  ...['--gate', 'approve_reply=approve', '--provider', 'openai', '--model', 'stand-in'],
  ...['--base-url', `http://127.0.0.1:${server.address().port}/v1`],
];
const env = { ...process.env, OPENAI_API_KEY: 'the-stand-in-takes-any-key' };
[process.exitCode] = await once(spawn(process.execPath, [BIN, ...args], { env, stdio: 'inherit' }), 'close');
server.close();
