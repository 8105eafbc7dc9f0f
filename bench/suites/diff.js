// `diff` against git's own, and each reporter against ten times the work.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BARE_NODE, BIN, race, ratioRow, scalingRow, scratchFolder } from '../measure.js';

const REPORTERS = ['terminal', 'markdown', 'html', 'junit', 'json'];
const WORKFLOW = `id: review
name: Review
version: 1
steps:
  decide: { description: Decide., execution: agent, prompt: Decide. }
`;

export default async function* suite() {
  const cwd = repository(1000, (index) => [prose(500, index), prose(500, index === 500 ? -1 : index)]);
  const results = await race({
    'node -e 0': BARE_NODE,
    'git diff --stat': { command: 'git', args: ['diff', '--stat'], cwd },
    diff: { args: [BIN, 'diff'], cwd },
  });
  const extra = (results.diff.ms - results['git diff --stat'].ms) / results['node -e 0'].ms;
  yield ratioRow('`diff`, 1 of 1,000 fixtures changed: time over git’s, in `node -e 0`', extra, { atMost: 4 }, results);

  const workloads = {
    '100 KB to 1 MB, edited': (scale) => repository(1, () => edited(prose(100_000 * scale, 1))),
    '100 KB to 1 MB, rewritten': (scale) => repository(1, () => [1, 2].map((seed) => prose(100_000 * scale, seed))),
    '100 to 1,000 changed fixtures': (scale) => repository(100 * scale, (index) => edited(prose(2000, index))),
  };
  for (const [name, create] of Object.entries(workloads)) {
    const folders = [create(1), create(10)];
    for (const reporter of REPORTERS) {
      const [small, large] = folders.map((folder) => ({ args: [BIN, 'diff', '--reporter', reporter], cwd: folder }));
      yield await scalingRow(`\`diff --reporter ${reporter}\`, ${name}`, { small, large });
    }
  }
}

/** A repository of recordings. `promptsOf` gives each one's committed prompt, and the one in the working tree. */
function repository(size, promptsOf) {
  const prompts = Array.from({ length: size }, (_, index) => promptsOf(index));
  const files = (end) => Object.fromEntries(prompts.flatMap((pair, index) => recording(`case-${index}`, pair[end])));
  const committed = files(0);
  const cwd = scratchFolder({ 'package.json': '{}', 'flow/workflow.yaml': WORKFLOW, ...committed });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args], { cwd });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'Record');
  for (const [name, text] of Object.entries(files(1)))
    if (text !== committed[name]) writeFileSync(join(cwd, name), text);
  return cwd;
}

function recording(name, prompt) {
  const message = (json) => ({ headers: { 'content-type': 'application/json' }, body: { json } });
  const call = {
    step: 'decide',
    transcript: true,
    request: {
      method: 'POST',
      url: 'https://model.test/',
      ...message({ messages: [{ role: 'user', content: prompt }] }),
    },
    response: { status: 200, ...message({ role: 'assistant', content: '{"ok":true}' }) },
  };
  const fixture = `format: 1
name: ${name}
workflow: ../../flow/workflow.yaml
cassette: { file: ../../recordings/review/${name}.json }
agent_responses: { decide: { ok: true } }
expected:
  final_state: completed
  evidence:
    - step_id: decide
      evidence_hash: ${'a'.repeat(64)}
      prompt: |
${prompt.replace(/^/gm, '        ')}
`;
  return [
    [`fixtures/review/${name}.yaml`, fixture],
    [`recordings/review/${name}.json`, JSON.stringify({ format: 1, calls: [call] }, null, 2)],
  ];
}

/** Lines of words from a small vocabulary, so that two texts share many words and no order. */
function prose(length, seed) {
  let [text, state] = ['', seed + 2];
  while (text.length < length) {
    state = (state * 48_271) % 2_147_483_647;
    text += `word${state % 500}${state % 11 === 0 ? '\n' : ' '}`;
  }
  return text.trim();
}

/** The text, and the same with about one word in fifty changed. */
function edited(text) {
  return [text, text.replace(/word(\d)\b/g, 'term$1')];
}
