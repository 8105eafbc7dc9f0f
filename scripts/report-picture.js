// Makes docs/report.png: records the example in a scratch repository, edits its prompt, records it again, and takes a
// picture of the HTML diff. Run it with `npm run picture`. CHROMIUM names the browser, if it is not Debian's.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { startStandIns, USUAL_PORT } from '../flow/stand-ins/server.js';

const CHECKOUT = join(import.meta.dirname, '..');
const project = mkdtempSync(join(tmpdir(), 'realm-replay-picture-'));
process.on('exit', () => rmSync(project, { recursive: true, force: true }));

const env = { PATH: process.env.PATH, OPENAI_API_KEY: 'unused' };
const run = (program, ...args) => promisify(execFile)(program, args, { cwd: project, env });
const realmReplay = (...args) => run(process.execPath, join(CHECKOUT, 'bin/realm-replay.cjs'), ...args);
const edit = (name, from, to) =>
  writeFileSync(join(project, name), readFileSync(join(project, name), 'utf8').replace(from, to));

cpSync(join(CHECKOUT, 'flow'), join(project, 'flow'), { recursive: true });
writeFileSync(join(project, 'package.json'), '{ "type": "module" }\n');
const standIns = await startStandIns(0);
edit('flow/realm.yaml', String(USUAL_PORT), String(standIns.port));
const model = ['--model', 'stand-in', '--base-url', `http://127.0.0.1:${standIns.port}/v1`];
for (const [name, reason] of Object.entries({ dented: 'The kettle came dented.', leaking: 'The kettle leaks.' })) {
  const params = JSON.stringify({ order: 'A-17', reason });
  await realmReplay(
    'record',
    'flow',
    '--name',
    `${name} kettle`,
    '--params',
    params,
    '--gate',
    'decide=approve',
    ...model,
  );
}
await run('git', 'init', '--initial-branch', 'main');
await run('git', 'add', '--all');
await run('git', '-c', 'user.name=Example', '-c', 'user.email=example@example.com', 'commit', '--message', 'Record');

edit('flow/workflow.yaml', 'a short reason.', 'a clear reason. Dented counts as broken.');
await realmReplay('record', 'flow', '--all', '--changed', '--reuse-writes', ...model);
await standIns.stop();
await realmReplay('diff', 'main', '--reporter', 'html=report.html');

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
const page = await browser.newPage({ viewport: { width: 1320, height: 600 }, deviceScaleFactor: 1.5 });
await page.goto(pathToFileURL(join(project, 'report.html')).href);
await page.screenshot({ path: join(CHECKOUT, 'docs/report.png'), fullPage: true });
await browser.close();
