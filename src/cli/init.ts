import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProjectRoot, foldersUpFrom } from '../project/root.js';
import { fileNameFor } from '../support/file-name.js';
import { portableRelative } from '../support/paths.js';
import { readText } from '../support/read-text.js';
import { plainText } from '../support/terminal-text.js';
import { UserError } from '../support/user-error.js';
import { cannotWrite } from '../support/write-files.js';
import { findToolchain } from './init-toolchain.js';
import { ciWorkflow } from './init-workflow.js';

// Reviewers read fixtures, so GitHub is told to fold the cassettes away.
const ATTRIBUTES = ['**/fixtures/**/*.yaml text eol=lf', 'recordings/**/*.json text eol=lf linguist-generated'];
const IGNORED = ['.realm-replay/', '.env'];

/** Writes the CI workflow, and adds the lines that `.gitattributes` and `.gitignore` lack. It overwrites nothing. */
export async function init(cwd: string): Promise<void> {
  const root = findProjectRoot(cwd);
  const repository = foldersUpFrom(root).find((folder) => existsSync(join(folder, '.git')));
  const top = repository ?? root;
  const folder = portableRelative(top, root);
  if (folder.includes('${{')) {
    throw new UserError("GitHub Actions would read the '${{' in this folder's name as an expression.", {
      file: root,
      fix: 'Rename the folder.',
    });
  }
  // Each project in a repository gets a workflow, an artifact and a comment of its own.
  const id = folder === '' ? 'realm-replay' : `realm-replay-${fileNameFor(folder)}`;
  const toolchain = findToolchain(root, top);
  const say = (text: string) => process.stdout.write(`${plainText(text)}\n`);
  const change = (file: string, action: (file: string) => string) =>
    say(`${portableRelative(cwd, file)}: ${attempt(file, action)}`);

  change(join(top, '.github/workflows', `${id}.yml`), (file) => create(file, ciWorkflow(id, folder, toolchain)));
  change(join(root, '.gitattributes'), (file) => addLines(file, ATTRIBUTES));
  change(join(root, '.gitignore'), (file) => addLines(file, IGNORED));
  say('');
  if (!repository) say("This folder is not in a git repository yet. Run 'git init' here.");
  if (!toolchain.isInstalled)
    say(`CI runs the project's own copy of realm-replay. Add it: ${toolchain.add} realm-replay`);
  say("Next: record a workflow with 'realm-replay record <flow>', and commit what it writes along with these files.");
}

function attempt(file: string, action: (file: string) => string): string {
  try {
    return action(file);
  } catch (cause) {
    throw cause instanceof UserError ? cause : cannotWrite(file, cause);
  }
}

function create(file: string, text: string): string {
  if (existsSync(file)) return 'already there, left as it is';
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: 'wx' });
  return 'written';
}

/** A pattern that the file already has, even negated or with other attributes, is the user's choice and stays. */
function addLines(file: string, lines: string[]): string {
  const text = existsSync(file) ? readText(file) : '';
  const present = new Set(text.split('\n').map(patternOf));
  const missing = lines.filter((line) => !present.has(patternOf(line)));
  if (missing.length === 0) return 'already up to date';
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const start = text === '' || text.endsWith('\n') ? '' : newline;
  appendFileSync(file, start + missing.join(newline) + newline);
  return `added ${missing.map((line) => line.split(' ')[0]).join(' and ')}`;
}

function patternOf(line: string): string {
  return (line.trim().split(/\s/)[0] ?? '').replace(/^!?\/?|\/$/g, '');
}
