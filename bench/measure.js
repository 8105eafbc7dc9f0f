// Times whole processes. Contenders take turns, so that a busy moment on the machine slows all of them alike.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));
export const BIN = join(CHECKOUT, 'bin/realm-replay.cjs');
export const BARE_NODE = { args: ['-e', '0'] };
const PEAK_MEMORY = fileURLToPath(new URL('peak-memory.cjs', import.meta.url));

/** Runs one contender, `{ args, command?, cwd?, env?, exitCode?, before? }`, and fails if it ends in another way. */
export async function run({ command = process.execPath, args, cwd, env, exitCode = 0, before }, extraEnv) {
  await before?.();
  const started = performance.now();
  const child = spawn(command, args, { cwd, env: { PATH: process.env.PATH, ...env, ...extraEnv } });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  if (code !== exitCode) throw new Error(`${args.join(' ')} exited with ${code}\n${stdout}${stderr}`);
  return { ms: performance.now() - started, stdout, stderr };
}

/** The median time and the peak memory of each contender, as `{ name: { ms, mb } }`. */
export async function race(contenders, rounds = 5) {
  const results = {};
  // The first turn reads the peak memory and warms the caches, V8's as a project's own first run would. It is not timed.
  removeCodeCaches();
  for (const [name, contender] of Object.entries(contenders)) {
    const { stderr } = await run(contender, { NODE_OPTIONS: `--require ${JSON.stringify(PEAK_MEMORY)}` });
    const peaks = [...stderr.matchAll(/peak-kb (\d+)/g)].map(([, kb]) => kb / 1024);
    results[name] = { times: [], mb: Math.max(0, ...peaks) };
  }
  for (let round = 0; round < rounds; round += 1) {
    for (const [name, contender] of Object.entries(contenders)) results[name].times.push((await run(contender)).ms);
  }
  const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
  return Object.fromEntries(Object.entries(results).map(([name, { times, mb }]) => [name, { ms: median(times), mb }]));
}

export function removeCodeCaches() {
  const dist = join(CHECKOUT, 'dist');
  for (const name of readdirSync(dist)) if (name.endsWith('.cache')) rmSync(join(dist, name));
}

/** A row for a ratio with a goal, `{ atMost }` or `{ atLeast }`. */
export function ratioRow(name, ratio, goal, results) {
  const met = ratio <= (goal.atMost ?? Infinity) && ratio >= (goal.atLeast ?? -Infinity);
  const target = goal.atMost === undefined ? `≥ ${goal.atLeast}` : `≤ ${goal.atMost}`;
  const figures = Object.entries(results).map(
    ([who, { ms, mb }]) => `${who} ${Math.round(ms)} ms${mb ? `, ${Math.round(mb)} MB` : ''}`,
  );
  return { name, ratio: ratio.toFixed(2), goal: `${target}${met ? '' : ' (missed)'}`, figures: figures.join('; ') };
}

/** A row for "ten times the work takes at most ten times as long": start-up is subtracted, and noise allowed 30%. */
export async function scalingRow(name, { startUp = BARE_NODE, small, large }, rounds = 3) {
  const results = await race({ 'start-up': startUp, small, large }, rounds);
  const work = (size) => Math.max(results[size].ms - results['start-up'].ms, 1);
  return ratioRow(name, work('large') / work('small'), { atMost: 13 }, results);
}

/** A folder holding `files`, removed when the benchmark ends. */
export function scratchFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'realm-replay-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
