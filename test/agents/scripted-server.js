// An MCP server for what the real ones will not do on request. With --stubborn it outlives its input and SIGTERM,
// and with --mute it never answers.
import { appendFileSync } from 'node:fs';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const TOOLS = {
  echo: (args) => JSON.stringify(args),
  get_weather: () => 'sunny',
  get_current_weather: ({ location }) => `sunny in ${location}`,
  start_run: () => 'started',
  hang: () => new Promise(() => {}),
  die() {
    console.error(`out of memory ${process.env.SERVER_TOKEN ?? ''}`);
    process.exit(3);
  },
};

appendFileSync('server-pids', `${process.pid}\n`);
console.log('A log line on stdout, which is no MCP message.');
if (process.argv.includes('--stubborn')) {
  process.on('SIGTERM', () => {});
  setTimeout(() => {}, 60_000);
}

const server = new Server({ name: 'scripted', version: '1' }, { capabilities: { tools: {} } });
// One tool on each page, so that a client has to follow the cursor.
server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const names = Object.keys(TOOLS);
  const at = Number(params?.cursor ?? 0);
  const tools = [{ name: names[at], description: `The ${names[at]} tool`, inputSchema: { type: 'object' } }];
  return { tools, nextCursor: at + 1 < names.length ? String(at + 1) : undefined };
});
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => ({
  content: [{ type: 'text', text: await TOOLS[params.name](params.arguments) }],
}));
if (!process.argv.includes('--mute')) await server.connect(new StdioServerTransport());
