// Replies that OpenAI and Anthropic really sent, served locally. None holds JSON, so the stand-in gives the answer.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { CORPUS } from '../helpers/project.js';
import { inTurn, SCRIPTED, startStep } from './setup.js';

const read = (name) => readFileSync(join(CORPUS, 'cassettes', name), 'utf8');
const repliesOf = (name) => parse(read(name)).interactions.map(({ response }) => response.body.string);

function realThenStandIn(bodies) {
  const standIn = inTurn({ answer: { ok: true } });
  return (request, response) => {
    const body = bodies.shift();
    if (body === undefined) return standIn(request, response);
    return response.writeHead(200, typeof body === 'string' ? {} : { 'content-encoding': 'gzip' }).end(body);
  };
}

describe.skipIf(!CORPUS)('real replies (set REALM_REPLAY_CORPUS)', () => {
  test("OpenAI's two tool calls are run and answered by id", async () => {
    const model = realThenStandIn(repliesOf('vcrpy-openai-chat-tool-calls.yaml'));
    const step = await startStep(model, { servers: [SCRIPTED], step: { tools: ['scripted:get_current_weather'] } });
    await step.answer();

    expect(step.submitted[0].toolCalls.map(({ args }) => args.location)).toEqual(['Seattle, WA', 'San Francisco, CA']);
    const [, , asked, ...results] = step.bodies()[1].messages;
    expect(results.map((result) => result.tool_call_id)).toEqual(asked.tool_calls.map(({ id }) => id));
    expect(results[1].content).toContain('sunny in San Francisco, CA');
  });

  test("Anthropic's tool call and text are read, with their tokens", async () => {
    const replies = ['tool-use', 'plain'].flatMap((name) => repliesOf(`vcrpy-anthropic-messages-${name}.yaml`));
    const options = { provider: 'anthropic', servers: [SCRIPTED], step: { tools: ['scripted:get_weather'] } };
    const step = await startStep(realThenStandIn(replies), options);
    const usage = await step.answer();

    expect(step.submitted[0].toolCalls).toMatchObject([{ tool: 'get_weather', args: { city: 'San Francisco' } }]);
    expect(step.bodies()[2].messages.at(-2)).toEqual({
      role: 'assistant',
      content: [{ type: 'text', text: 'Hello!' }],
    });
    expect(usage.inputTokens).toBeGreaterThan(386 + 13);
  });

  test("OpenAI's gzip replies are read", async () => {
    const [nocked] = JSON.parse(read('nock-back-openai-chat-gzip-hex.json'));
    const replies = [Buffer.from(nocked.response.join(''), 'hex'), ...repliesOf('vcrpy-openai-chat-plain-gzip.yaml')];
    const step = await startStep(realThenStandIn(replies));

    await expect(step.answer()).rejects.toThrow(/gave no JSON object, though asked twice\. Its last reply: \w/);
    expect(step.bodies()[1].messages.at(-2).content).toMatch(/Atlantic/);
  });
});
