// A scripted stand-in for a model. It replies in the shapes of OpenAI's chat completions and Anthropic's messages.
import { json } from 'node:stream/consumers';

const SUBMIT_TOOL = '__realm_submit__';

/**
 * A listener for `node:http`. Each request goes to `script({ system, prompt, tools, toolResults, model })`, where
 * `tools` are the names on offer and `toolResults` is `[{ name, args, result }]` for the conversation so far.
 * The script returns `{ answer }`, `{ toolCalls: [{ name, args }] }`, or `{ text }` to reply in prose.
 */
export function modelStandIn(script) {
  return async (request, response) => {
    const send = (status, body) => {
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    };
    const fail = (status, message) =>
      send(status, { type: 'error', error: { type: 'invalid_request_error', message } });

    const shape = SHAPES.find(({ path }) => request.url.endsWith(path));
    if (!shape) return fail(404, `The stand-in model has nothing at ${request.url}.`);
    try {
      // A server that logs its requests has read the body already.
      const body = request.body ? JSON.parse(request.body) : await json(request);
      const turn = await script({ ...shape.read(body), model: body.model });
      send(200, shape.write(turn, body));
    } catch (error) {
      fail(400, `The stand-in model's script threw: ${error.message}`);
    }
  };
}

const SHAPES = [
  { path: '/chat/completions', read: readOpenAi, write: writeOpenAi },
  { path: '/messages', read: readAnthropic, write: writeAnthropic },
];

function readOpenAi({ messages, tools = [] }) {
  const calls = new Map(messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => [call.id, call.function])));
  const toolResults = messages
    .filter(({ role }) => role === 'tool')
    .map(({ tool_call_id, content }) => {
      const call = calls.get(tool_call_id);
      return { name: call.name, args: JSON.parse(call.arguments), result: textOf(content) };
    });
  return {
    system: textOf(messages.find(({ role }) => role === 'system' || role === 'developer')?.content),
    prompt: textOf(messages.find(({ role }) => role === 'user').content),
    tools: tools.map((tool) => tool.function.name),
    toolResults,
  };
}

function writeOpenAi(turn, request) {
  const tool_calls = turn.toolCalls?.map(({ name, args = {} }, index) => ({
    id: `call_${request.messages.length}_${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  }));
  const content = tool_calls ? null : (turn.text ?? JSON.stringify(turn.answer));
  const [prompt_tokens, completion_tokens] = [tokensIn(request.messages), tokensIn(turn)];
  return {
    id: 'chatcmpl-stand-in',
    object: 'chat.completion',
    created: 0,
    model: request.model,
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content, refusal: null, tool_calls },
        logprobs: null,
        finish_reason: tool_calls ? 'tool_calls' : 'stop',
      },
    ],
    usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
  };
}

function readAnthropic({ system, messages, tools = [] }) {
  const blocks = messages.flatMap(({ content }) => content);
  const calls = new Map(blocks.filter(({ type }) => type === 'tool_use').map((call) => [call.id, call]));
  const toolResults = blocks
    .filter(({ type }) => type === 'tool_result')
    .map(({ tool_use_id, content }) => {
      const call = calls.get(tool_use_id);
      return { name: call.name, args: call.input, result: textOf(content) };
    });
  return {
    system: textOf(system),
    prompt: textOf(messages[0].content),
    tools: tools.map(({ name }) => name).filter((name) => name !== SUBMIT_TOOL),
    toolResults: toolResults.filter(({ name }) => name !== SUBMIT_TOOL),
  };
}

function writeAnthropic(turn, request) {
  const submits = turn.answer && request.tools?.some(({ name }) => name === SUBMIT_TOOL);
  const calls = submits ? [{ name: SUBMIT_TOOL, args: turn.answer }] : turn.toolCalls;
  const toolUses = calls?.map(({ name, args = {} }, index) => ({
    type: 'tool_use',
    id: `toolu_${request.messages.length}_${index}`,
    name,
    input: args,
  }));
  return {
    id: 'msg_stand_in',
    type: 'message',
    role: 'assistant',
    model: request.model,
    content: toolUses ?? [{ type: 'text', text: turn.text ?? JSON.stringify(turn.answer) }],
    stop_reason: toolUses ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: tokensIn([request.system, request.messages]), output_tokens: tokensIn(turn) },
  };
}

/** Both APIs take content as a string or as a list of parts. */
function textOf(content = '') {
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('');
}

function tokensIn(value) {
  return Math.ceil(JSON.stringify(value).length / 4);
}
