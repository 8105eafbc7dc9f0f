import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, type FSWatcher, watch as watchFolder } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { findProjectRoot } from '../project/root.js';
import type { ReporterChoice } from '../report/reporters.js';
import { scanProject } from '../run/replay/scan-project.js';
import { isFolder } from '../support/paths.js';

/** An editor's save is often several events. */
const SETTLE_MS = 100;

/** Replays now and after every change, until interrupted. Each replay is a new process, so nothing stale is kept. */
export async function watch(
  flows: readonly string[],
  fixtures: string | undefined,
  reporters: readonly ReporterChoice[],
): Promise<never> {
  const starts = flows.length > 0 ? flows.map((flow) => (isFolder(flow) ? flow : dirname(flow))) : ['.'];
  const roots = new Set([
    ...starts.map((start) => findProjectRoot(resolve(start))),
    ...(fixtures ? [resolve(fixtures)] : []),
  ]);
  const reports = new Set(reporters.flatMap(({ file }) => (file === undefined ? [] : resolve(file))));
  const args = process.argv.slice(1).filter((argument) => argument !== '--watch');
  for (;;) {
    const watchers: FSWatcher[] = [];
    const changed = new Promise<void>((notify) => {
      for (const folder of [...roots].filter(existsSync).flatMap((root) => scanProject(root).folders)) {
        const onChange = (_: string, name: string | null): void => {
          if (!name?.startsWith('.') && name !== 'node_modules' && !reports.has(join(folder, name ?? ''))) notify();
        };
        watchers.push(watchFolder(folder, onChange).on('error', () => notify()));
      }
    });
    const child = spawn(process.execPath, [...process.execArgv, ...args], { stdio: 'inherit' });
    await once(child, 'close');
    process.stderr.write('\nWatching for changes. Press Ctrl-C to stop.\n\n');
    await changed;
    await delay(SETTLE_MS);
    for (const watcher of watchers) watcher.close();
  }
}
