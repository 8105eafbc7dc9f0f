import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type SizeLimit, tooLarge } from '../support/limits.js';
import { readText } from '../support/read-text.js';
import { fieldsOf, git, readBlobs, resolveRef, tryGit } from './git.js';

/** `before` is the commit, and `after` the working tree. */
export type End = 'before' | 'after';

const FIXTURES = ['fixtures/*.yaml', 'fixtures/*.yml', 'fixtures/*/*.yaml', 'fixtures/*/*.yml'].map(anywhere);
const CASSETTES = anywhere('recordings/*/*.json');
const NOT_INSTALLED = ':(glob,exclude)**/node_modules/**';

/** The files under a folder that may be fixtures or cassettes, at a commit and in the working tree. */
export class Checkout {
  readonly root: string;
  /** By absolute path, each file that differs, with its content at the commit if it was there. */
  readonly #changed = new Map<string, Buffer | undefined>();

  constructor(root: string, ref: string) {
    this.root = root;
    const commit = resolveRef(ref, root);
    const paths = ['--', ...FIXTURES, CASSETTES, NOT_INSTALLED];
    for (const name of fieldsOf(git(root, ['ls-files', '-z', '--others', '--exclude-standard', ...paths]))) {
      this.#changed.set(join(root, name), undefined);
    }
    // Each file is two fields: `:mode mode blob blob status`, then its name.
    const raw = ['diff', '-z', '--raw', '--no-abbrev', '--no-renames', '--no-color', '--relative', commit, ...paths];
    const fields = fieldsOf(git(root, raw));
    const files = fields.flatMap((field, index) => {
      if (index % 2 === 1) return [];
      const blob = field.split(' ')[2] as string;
      return { file: join(root, fields[index + 1] as string), blob: /^0+$/.test(blob) ? undefined : blob };
    });
    const blobs = readBlobs(
      root,
      files.flatMap(({ blob }) => blob ?? []),
    );
    for (const { file, blob } of files) this.#changed.set(file, blob === undefined ? undefined : blobs.get(blob));
  }

  changedFiles(): string[] {
    return [...this.#changed.keys()].sort();
  }

  isChanged(file: string): boolean {
    return this.#changed.has(file);
  }

  /** `undefined` where there is no such file. */
  read(file: string, end: End, limit: SizeLimit): string | undefined {
    if (end === 'after' || !this.isChanged(file)) return existsSync(file) ? readText(file, limit) : undefined;
    const bytes = this.#changed.get(file);
    if (bytes && bytes.length > limit.bytes) throw tooLarge(limit, { file });
    return bytes && new TextDecoder().decode(bytes);
  }

  /** The possible fixtures in the working tree that hold any of these texts. */
  fixturesMentioning(texts: string[]): string[] {
    if (texts.length === 0) return [];
    const search = ['grep', '-z', '-l', '-F', '--untracked', '--no-full-name', '--no-color', '-f', '-'];
    const { stdout } = tryGit(this.root, [...search, '--', ...FIXTURES, NOT_INSTALLED], texts.join('\n'));
    return fieldsOf(stdout).map((name) => join(this.root, name));
  }
}

function anywhere(pattern: string): string {
  return `:(glob)**/${pattern}`;
}
