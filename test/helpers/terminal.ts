import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { BIN } from './project.js';

/** util-linux's `script` gives a command a real pseudo-terminal. */
export const hasTerminal = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');

/** Runs the command in a pseudo-terminal, typing each reply once its question has appeared. */
export async function inTerminal(project, args, dialogue) {
  const command = `stty cols 160 rows 50; exec "$NODE" "$BIN" ${args.join(' ')}`;
  const env = { PATH: process.env.PATH, TERM: 'xterm', NODE: process.execPath, BIN };
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], { cwd: project.root, env });
  const pending = [...dialogue];
  let output = '';
  let answeredUpTo = 0;
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    output += stripVTControlCharacters(chunk);
    if (!pending[0]?.[0].test(output.slice(answeredUpTo))) return;
    answeredUpTo = output.length;
    child.stdin.write(pending.shift()[1]);
  });
  const [code] = await once(child, 'close');
  if (pending.length > 0) throw new Error(`Never asked: ${pending[0][0]}\n${output}`);
  return { code, output };
}
