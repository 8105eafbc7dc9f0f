import { spawnSync } from 'node:child_process';
import { UserError } from '../support/user-error.js';

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

/** Runs git, with no shell. A failure of the command itself is the caller's to judge. */
export function tryGit(cwd: string, args: string[], input?: string): GitResult {
  // Messages are read in English, and a command that only reads must not hold the index lock.
  const env = { ...process.env, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0' };
  const { status, stdout, stderr, error } = spawnSync('git', args, { cwd, env, input, maxBuffer: Infinity });
  if (error && status === null) {
    throw new UserError(`git could not be run: ${error.message}`, {
      fix: 'Install git, and put it on the PATH.',
      cause: error,
    });
  }
  return { ok: status === 0, stdout, stderr: stderr.toString().trim() };
}

export function git(cwd: string, args: string[], input?: string): Buffer {
  const { ok, stdout, stderr } = tryGit(cwd, args, input);
  if (!ok) throw new UserError(`git ${args[0]} failed: ${stderr}`);
  return stdout;
}

/** The fields of output that git wrote with `-z`. */
export function fieldsOf(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}

/** The id of the commit that `ref` names. Before the first commit, `HEAD` is the empty tree. */
export function resolveRef(ref: string, cwd: string): string {
  // No branch or tag starts with a dash, and `^x` would resolve, to an exclusion.
  const result = /^[^-^]/.test(ref) && !ref.includes('\0') ? verify(ref, cwd) : undefined;
  if (result !== undefined) return result;

  const probe = tryGit(cwd, ['rev-parse', '--is-inside-work-tree', '--is-shallow-repository']);
  const [inside, shallow] = probe.stdout.toString().split('\n');
  if (!probe.ok && !probe.stderr.includes('not a git repository')) throw new UserError(`git failed: ${probe.stderr}`);
  if (inside !== 'true') {
    throw new UserError('This folder is not in a git repository, so there is nothing to compare with.', {
      fix: "Run this in a checkout of the project, or run 'git init' and commit the recordings first.",
    });
  }
  if (ref === 'HEAD') return git(cwd, ['hash-object', '-t', 'tree', '--stdin'], '').toString().trim();
  throw new UserError(`git knows no commit named '${ref}'.`, { fix: adviceOn(ref, shallow === 'true') });
}

/** The contents of blobs by id, read by one git process. */
export function readBlobs(cwd: string, ids: string[]): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  const wanted = [...new Set(ids)];
  if (wanted.length === 0) return blobs;
  const output = git(cwd, ['cat-file', '--batch'], `${wanted.join('\n')}\n`);
  let offset = 0;
  for (const id of wanted) {
    const start = output.indexOf('\n', offset) + 1;
    const [, , size] = output.toString('latin1', offset, start).split(' ');
    if (size === undefined) throw new UserError(`git cannot find the object ${id}.`, { fix: "Run 'git fetch'." });
    blobs.set(id, output.subarray(start, start + Number(size)));
    offset = start + Number(size) + 1;
  }
  return blobs;
}

/** A ref such as `:/subject` takes two steps, because a suffix would become part of its text. */
function verify(ref: string, cwd: string): string | undefined {
  const parse = (name: string) => {
    const { ok, stdout } = tryGit(cwd, ['rev-parse', '--verify', '--quiet', name]);
    return ok ? stdout.toString().trim() : undefined;
  };
  const name = ref.startsWith(':/') ? parse(ref) : ref;
  return name && parse(`${name}^{commit}`);
}

function adviceOn(ref: string, isShallow: boolean): string {
  if (ref.includes('..')) {
    return 'Name one commit, not a range. For what a branch changed: realm-replay diff "$(git merge-base main HEAD)"';
  }
  if (isShallow) {
    return "This clone is shallow. Fetch the commit first: 'git fetch --unshallow', or 'fetch-depth: 0' in GitHub Actions.";
  }
  return "Name a branch, a tag or a commit, such as origin/main. If it is on a remote, run 'git fetch' first.";
}
