import { basename, dirname } from 'node:path';
import { displayPath } from '../support/paths.js';
import type { Flow } from './flow.js';

export function recordCommand(flow: Flow, name: string, ...flags: string[]): string {
  return command('record', flowArgument(flow), ...(name === 'default' ? [] : ['--name', name]), ...flags);
}

export function recordAllCommand(flow: Flow): string {
  return command('record', flowArgument(flow), '--all', '--changed');
}

export function replayCommand(flow: Flow, name: string, ...flags: string[]): string {
  return command('replay', flowArgument(flow), '-t', name, ...flags);
}

function flowArgument({ file }: Flow): string {
  const path = displayPath(basename(file) === 'workflow.yaml' ? dirname(file) : file);
  return path.startsWith('-') ? `./${path}` : path;
}

function command(...words: string[]): string {
  return ['npx', 'realm-replay', ...words.map(shellWord)].join(' ');
}

/** A fixture's name is recorded text, and the command will be pasted into a shell. */
function shellWord(word: string): string {
  return /^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
