import { startServer } from '../helpers/server.js';

const usage = { input_tokens: 1, output_tokens: 1, prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
const WORDS = ['It is ', 'sunny ☀️'];

/** A stand-in for both model APIs. Given tools, it calls `weather` once; then it answers "It is sunny ☀️". */
export function startModelStandIn() {
  return startServer(({ url, body }, response) => {
    const { stream, tools, messages } = JSON.parse(body);
    const callsTool = Boolean(tools?.length) && messages.length === 1;
    const { whole, events } = url.endsWith('/messages') ? anthropicReply(callsTool) : openAiReply(callsTool);
    if (!stream) return whole;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events) response.write(event);
    return response.end();
  });
}

function openAiReply(callsTool) {
  const call = {
    index: 0,
    id: 'call_1',
    type: 'function',
    function: { name: 'weather', arguments: '{"city":"Oslo"}' },
  };
  const finish_reason = callsTool ? 'tool_calls' : 'stop';
  const envelope = (choice) => ({
    id: 'chat_1',
    created: 1,
    model: 'stand-in',
    choices: [{ index: 0, ...choice }],
    usage,
  });
  const deltas = callsTool ? [{ tool_calls: [call] }] : WORDS.map((content) => ({ content }));
  const chunks = [
    ...deltas.map((delta) => envelope({ delta: { role: 'assistant', ...delta } })),
    envelope({ delta: {}, finish_reason }),
  ];
  const message = {
    role: 'assistant',
    ...(callsTool ? { content: null, tool_calls: [call] } : { content: WORDS.join('') }),
  };
  return {
    whole: envelope({ message, finish_reason }),
    events: [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`),
  };
}

function anthropicReply(callsTool) {
  const use = { type: 'tool_use', id: 'toolu_1', name: 'weather', input: { city: 'Oslo' } };
  const stop_reason = callsTool ? 'tool_use' : 'end_turn';
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model: 'stand-in', content: [], usage };
  const deltas = callsTool
    ? [{ type: 'input_json_delta', partial_json: JSON.stringify(use.input) }]
    : WORDS.map((text) => ({ type: 'text_delta', text }));
  const events = [
    { type: 'message_start', message },
    {
      type: 'content_block_start',
      index: 0,
      content_block: callsTool ? { ...use, input: {} } : { type: 'text', text: '' },
    },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
  return {
    whole: { ...message, content: [callsTool ? use : { type: 'text', text: WORDS.join('') }], stop_reason },
    events: events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`),
  };
}
