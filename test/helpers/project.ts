import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(CHECKOUT, 'bin/realm-replay.cjs');
export const CORPUS = process.env.REALM_REPLAY_CORPUS;

/** A scratch project for one test, holding `files`, in which the built command runs with a bare environment. */
export function createProject(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'realm-replay-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const project = {
    root,
    path: (name) => join(root, name),
    read: (name) => readFileSync(join(root, name), 'utf8'),
    write(entries) {
      for (const [name, content] of Object.entries(entries)) {
        mkdirSync(dirname(join(root, name)), { recursive: true });
        writeFileSync(join(root, name), content);
      }
    },
    edit(name, from, to) {
      const before = project.read(name);
      const after = before.replace(from, to);
      if (after === before) throw new Error(`${name} has no ${from}`);
      project.write({ [name]: after });
    },
    /** The text of every file under these folders, by path. */
    files(...folders) {
      const found = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      const names = found.map((entry) => relative(root, join(entry.parentPath, entry.name)));
      const wanted = names.filter((name) => folders.some((folder) => name.startsWith(`${folder}/`)));
      return Object.fromEntries(wanted.sort().map((name) => [name, project.read(name)]));
    },
    start: (args, env = {}) =>
      spawn(process.execPath, [BIN, ...args], { cwd: root, env: { PATH: process.env.PATH, ...env } }),
    run: (args, env = {}) => finished(project.start(args, env)),
  };
  project.write({ 'package.json': '{ "type": "module" }\n', ...files });
  return project;
}

export async function finished(child) {
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr, output: stdout + stderr };
}
