import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type FixtureFile, fixtureFilesIn, readFixture } from '../../fixture/read-fixture.js';
import { findProjectRoot } from '../../project/root.js';
import { isFolder } from '../../support/paths.js';
import { readText } from '../../support/read-text.js';
import { UserError } from '../../support/user-error.js';
import { openFlow, type ProjectFlow } from '../flow.js';
import { fixtureFoldersOf } from '../locations.js';
import { workflowFileOf } from '../read-recording.js';
import { finishInterruptedSaves } from '../save-together.js';
import { scanProject } from './scan-project.js';

/** A fixture file with a flow to run it on, or with the reason why it cannot run. */
export type SuiteItem = { source: FixtureFile; flow: ProjectFlow } | { file: string; error: UserError };

/** The flows that a command covers, and their fixture files. */
export class Suite {
  /** The flows that may claim each file, by the folder in which it lies. */
  readonly #claims = new Map<string, ProjectFlow[]>();
  readonly #flows = new Map<string, ProjectFlow>();
  readonly #isWholeProject: boolean;
  readonly #isFolderGiven: boolean;

  /** With no paths, it covers the whole project around the working folder. */
  constructor(paths: readonly string[], fixturesFolder?: string) {
    this.#isWholeProject = paths.length === 0;
    this.#isFolderGiven = fixturesFolder !== undefined;
    const root = findProjectRoot(process.cwd());
    const contents = this.#isWholeProject ? scanProject(root) : undefined;
    const flows = (contents?.workflows ?? paths).map((path) => this.#open(path));
    for (const project of new Set([root, ...flows.map((flow) => flow.root)])) finishInterruptedSaves(project);

    if (fixturesFolder !== undefined) {
      if (!isFolder(fixturesFolder))
        throw new UserError(`The fixtures directory does not exist: ${fixturesFolder}`, {
          fix: 'Check the path after -f.',
        });
      this.#claim(resolve(fixturesFolder), flows);
      return;
    }
    for (const flow of new Set(flows)) for (const folder of fixtureFoldersOf(flow)) this.#claim(folder, [flow]);
    const shared = contents?.folders.filter((folder) => dirname(folder) === join(root, 'fixtures')) ?? [];
    for (const folder of [...(contents?.fixtureFolders ?? []), ...shared]) this.#claim(folder, []);
  }

  /** Grows as fixtures name other workflow files. */
  get flows(): ProjectFlow[] {
    return [...this.#flows.values()];
  }

  /** In an order that is the same on every machine. */
  get files(): string[] {
    return [...this.#claims.keys()].sort();
  }

  /** Reads one of `files`. It gives nothing for a file that belongs to a flow outside this suite. */
  itemsOf(file: string): SuiteItem[] {
    let source: FixtureFile;
    try {
      source = readFixture(file);
    } catch (error) {
      if (error instanceof UserError) return [{ file, error }];
      throw error;
    }
    const flows = this.#claimantsOf(source);
    if (flows.length > 0 || !this.#isWholeProject) return flows.map((flow) => ({ source, flow }));
    const fix =
      "If its workflow has moved, correct 'workflow:' in the fixture. If it is gone, delete the fixture and its cassette.";
    return [{ file, error: new UserError('No flow claims this fixture.', { file, fix }) }];
  }

  #claimantsOf(source: FixtureFile): ProjectFlow[] {
    const byFolder = this.#claims.get(source.file) ?? [];
    const named = workflowFileOf(source);
    if (named === undefined || !(this.#flows.has(named) || existsSync(named))) return byFolder;
    if (this.#isWholeProject) return [this.#open(named)];
    // With -f, the user has said which flow the fixtures are for.
    const flow = this.#flows.get(named);
    return flow ? [flow] : this.#isFolderGiven ? byFolder : [];
  }

  #open(path: string): ProjectFlow {
    const known = this.#flows.get(path);
    if (known) return known;
    const flow = openFlow(path);
    if (!this.#flows.has(flow.file)) this.#flows.set(flow.file, flow);
    return this.#flows.get(flow.file) as ProjectFlow;
  }

  #claim(folder: string, flows: ProjectFlow[]): void {
    for (const file of fixtureFilesIn(folder)) {
      const known = this.#claims.get(file);
      if (known || flows.length > 0 || looksLikeFixture(file)) this.#claims.set(file, [...(known ?? []), ...flows]);
    }
  }
}

/** Other tools keep YAML in folders named `fixtures` too. */
function looksLikeFixture(file: string): boolean {
  try {
    return /\bfinal_state["']?\s*:/.test(readText(file));
  } catch {
    return false;
  }
}
