import { basename } from 'node:path';
import { currentSession, outsideSession } from '../session.js';
import { patch } from './patch.js';

const SHELL = /^(?:sh|bash|dash|zsh|cmd)$/;

/** Asks the session about every child process and worker, since what they send cannot be seen from here. */
export function guardPrograms(): void {
  const childProcess = process.getBuiltinModule('node:child_process');
  // Every asynchronous way to start a process ends in this method.
  patch(childProcess.ChildProcess.prototype, 'spawn', (args, callReal) => {
    const { file, args: words = [] } = args[0] as { file: string; args?: string[] };
    checkProcess(file, words.slice(1));
    return callReal();
  });
  for (const method of ['spawnSync', 'execFileSync', 'execSync']) {
    patch(childProcess, method, (args, callReal) => {
      const usesShell = method === 'execSync' || args.some((arg) => Object(arg).shell);
      const words = Array.isArray(args[1]) ? args[1] : [];
      if (usesShell) checkProcess('sh', ['-c', [args[0], ...words].join(' ')]);
      else checkProcess(String(args[0]), words);
      return outsideSession(callReal);
    });
  }
  const threads: { Worker: new (...args: never[]) => object } = process.getBuiltinModule('node:worker_threads');
  threads.Worker = new Proxy(threads.Worker, {
    construct(target, args, subclass) {
      const script = args[1]?.eval || String(args[0]).startsWith('data:') ? undefined : basename(String(args[0]));
      check(script ? `the worker ${script}` : 'a worker', script ? [script, 'worker'] : ['worker']);
      return Reflect.construct(target, args, subclass);
    },
  });
}

/** A command given to a shell goes by its first word. Its other words may hold secrets, and are never shown. */
function checkProcess(file: string, words: string[]): void {
  const program = nameOf(file);
  const command = SHELL.test(program) && words.some((word) => /^[-/]c$/.test(word)) ? words.at(-1) : undefined;
  const [, quoted, bare] = /^\s*(?:\w+=\S*\s+)*(?:["']+([^"']+)|(\S+))/.exec(command ?? '') ?? [];
  const first = quoted ?? bare;
  const names = first ? [nameOf(first), first, program] : [program, file];
  check(`the program ${names[0]}`, names);
}

function nameOf(file: string): string {
  return basename(file).replace(/\.(?:exe|cmd|bat)$/i, '');
}

function check(what: string, names: string[]): void {
  const refusal = currentSession()?.refuse({ kind: 'program', what, names });
  if (refusal) throw refusal;
}
