// What `npm start` shows: the example is recorded, replayed and broken, all in a scratch copy.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startStandIns, USUAL_PORT } from '../flow/stand-ins/server.js';

const BIN = join(import.meta.dirname, '../bin/realm-replay.cjs');
const project = mkdtempSync(join(tmpdir(), 'realm-replay-demo-'));
process.on('exit', () => rmSync(project, { recursive: true, force: true }));
cpSync(join(import.meta.dirname, '../flow'), join(project, 'flow'), { recursive: true });
writeFileSync(join(project, 'package.json'), '{ "type": "module" }\n');

heading('1. Record the refund workflow against a stand-in shop and a stand-in model.');
const standIns = await startStandIns(0);
edit('flow/realm.yaml', String(USUAL_PORT), String(standIns.port));
const inputs = ['--params', '{"order":"A-17","reason":"The kettle leaks."}', '--gate', 'decide=approve'];
const model = ['--model', 'stand-in', '--base-url', `http://127.0.0.1:${standIns.port}/v1`];
await realmReplay(['record', 'flow/', ...inputs, ...model], 0, { OPENAI_API_KEY: 'unused' });

heading('2. Stop the stand-ins, and replay with no network and no secrets.');
await standIns.stop();
rmSync(join(project, 'flow/stand-ins'), { recursive: true });
await realmReplay(['replay'], 0);

heading("3. Change one word of the prompt, 'short' to 'detailed', and replay again. This one is meant to fail.");
edit('flow/workflow.yaml', 'a short reason', 'a detailed reason');
await realmReplay(['replay'], 1);

heading('That is the whole loop. The committed example is in flow/, fixtures/ and recordings/.');

function heading(text) {
  console.log(`\n${text}\n`);
}

function edit(name, from, to) {
  const file = join(project, name);
  writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
}

async function realmReplay(args, expectedCode, env = {}) {
  console.log(`$ realm-replay ${args.map((word) => (word.includes(' ') ? `'${word}'` : word)).join(' ')}`);
  // The failure in step 3 is no reason to annotate a CI run.
  const { GITHUB_ACTIONS, ORDERS_TOKEN, ...inherited } = process.env;
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd: project,
    env: { ...inherited, ...env },
    stdio: 'inherit',
  });
  const [code] = await once(child, 'close');
  if (code === expectedCode) return;
  console.error(`The command exited with ${code}, and ${expectedCode} was expected.`);
  process.exit(1);
}
