import { groupBy } from '../../support/group-by.js';
import { isObject } from '../../support/values.js';
import { type Markup, markup } from '../markup.js';
import type { TranscriptTurn } from '../model.js';
import { count, shorten } from '../wording.js';

interface Message {
  role: string;
  text: string;
}

const LONGEST_MESSAGE = 20_000;

/** What was said to the model and by it, for each step. */
export function transcript(turns: TranscriptTurn[]): Markup[] {
  return [...groupBy(turns, ({ step }) => step)].map(([step, own]) => {
    const request = own[0]?.request;
    const model = isObject(request) && typeof request.model === 'string' ? `${request.model}, ` : '';
    const items = conversation(own).map(
      ({ role, text }) => markup`<dt>${role}</dt><dd>${shorten(text, LONGEST_MESSAGE)}</dd>`,
    );
    return markup`<details class="transcript"><summary>Model transcript of <b>${step}</b>
<span class="muted">${model}${count(own.length, 'call')}</span></summary><dl>${items}</dl></details>\n`;
  });
}

/** Each request of a tool loop repeats all that went before, which is shown once. */
function conversation(turns: TranscriptTurn[]): Message[] {
  let said: Message[] = [];
  let asked: Message[] = [];
  return turns.flatMap(({ request, response }) => {
    asked = messagesOf(request, asked);
    const reply = replyOf(response);
    const fresh = asked.findIndex(({ role, text }, index) => role !== said[index]?.role || text !== said[index]?.text);
    said = [...asked, reply];
    return [...(fresh === -1 ? [{ role: 'request', text: '(the same again)' }] : asked.slice(fresh)), reply];
  });
}

/** Reads the OpenAI and Anthropic formats. Any other request is shown whole. */
function messagesOf(request: unknown, askedBefore: Message[]): Message[] {
  if (!isObject(request) || !Array.isArray(request.messages)) return [{ role: 'request', text: show(request) }];
  if (request.earlier_messages) return [...askedBefore, ...request.messages.map(messageOf)];
  const system = request.system === undefined ? [] : [{ role: 'system', content: request.system }];
  return [...system, ...request.messages].map(messageOf);
}

function replyOf(response: unknown): Message {
  const [choice] = isObject(response) && Array.isArray(response.choices) ? response.choices : [];
  const message: unknown = isObject(choice) ? choice.message : response;
  return isObject(message) && 'role' in message ? messageOf(message) : { role: 'reply', text: show(response) };
}

function messageOf(message: unknown): Message {
  if (!isObject(message)) return { role: 'message', text: show(message) };
  const parts = [message.content ?? [], message.tool_calls ?? [], message.refusal ?? []].flat();
  return { role: show(message.role), text: parts.map(partOf).filter(Boolean).join('\n') };
}

function partOf(part: unknown): string {
  if (!isObject(part)) return show(part);
  if (typeof part.text === 'string') return part.text;
  if (isObject(part.function)) return `Calls ${show(part.function.name)} with ${show(part.function.arguments)}`;
  if (part.type === 'tool_use') return `Calls ${show(part.name)} with ${show(part.input)}`;
  if (part.type === 'tool_result') return `Tool result: ${[part.content].flat().map(partOf).join('\n')}`;
  return show(part);
}

function show(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '(none)');
}
