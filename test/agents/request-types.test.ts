import { spawn } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, createProject, finished } from '../helpers/project.js';
import { FILES, inTurn, startStep } from './setup.js';

const TYPES = { openai: 'ChatCompletionCreateParamsNonStreaming', anthropic: 'MessageCreateParamsNonStreaming' };

/** The bodies of a conversation with a profile, strict output, a tool call, a correction and a spent budget. */
async function bodiesSentTo(provider, name) {
  const toolCalls = [{ name: 'list_directory', args: { path: '.' } }];
  const model = inTurn({ toolCalls }, { text: 'Hm.' }, { answer: { ok: 1 } }, { answer: { ok: true } });
  const step = { tools: ['files:list_directory'], max_tool_calls: 2, structured_output: 'strict' };
  const started = await startStep(model, { provider, name, step, servers: [FILES], strictBaseUrl: true });
  await started.answer({ profile: 'Careful.' });
  expect(started.requests).toHaveLength(4);
  return started.bodies().map((body) => `(${JSON.stringify(body)}) satisfies ${TYPES[provider]};`);
}

test("our requests fit the types of the providers' own SDKs", async () => {
  const source = [
    `import type { ${TYPES.openai} } from 'openai/resources/chat/completions';`,
    `import type { ${TYPES.anthropic} } from '@anthropic-ai/sdk/resources/messages';`,
    ...(await bodiesSentTo('openai', 'gpt-4o')),
    ...(await bodiesSentTo('anthropic', 'claude-sonnet-4-5')),
    '// @ts-expect-error The check can fail.',
    `({ model: 'm', messages: [], unknown_key: 1 }) satisfies ${TYPES.openai};`,
  ];
  const project = createProject({ 'requests.ts': source.join('\n') });
  symlinkSync(join(CHECKOUT, 'node_modules'), project.path('node_modules'));

  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', 'requests.ts'];
  const result = await finished(spawn(project.path('node_modules/.bin/tsc'), flags, { cwd: project.root }));
  expect(result).toMatchObject({ code: 0, output: '' });
});
