import { resolve } from 'node:path';
import { portableRelative } from '../support/paths.js';
import { plainFragment } from '../support/terminal-text.js';
import { differencesOf } from './changes.js';
import type { FixtureReport } from './model.js';
import { formatDifference } from './terminal.js';
import { shorten } from './wording.js';

/**
 * A GitHub Actions command for each failed fixture, which marks the line of its most important difference.
 * https://docs.github.com/actions/reference/workflows-and-actions/workflow-commands#setting-an-error-message
 */
export function renderAnnotations(failed: FixtureReport[], workspace: string): string {
  return failed.map((fixture) => annotate(fixture, workspace)).join('');
}

function annotate(fixture: FixtureReport, workspace: string): string {
  const differences = differencesOf(fixture);
  const properties = {
    // GitHub reads the path from the top of the repository, wherever the command ran.
    file: portableRelative(workspace, resolve(fixture.file)),
    line: String(differences.find(({ line }) => line !== undefined)?.line ?? 1),
    title: `Fixture failed: ${shorten(fixture.name, 200)}`,
  };
  const details = differences.slice(0, 3).map((difference) => formatDifference(difference, { color: false }));
  const message = [shorten(details.join('\n'), 3000), ...(fixture.next ? [`Next: ${fixture.next}`] : [])].join('\n');
  const list = Object.entries(properties).map(([name, value]) => `${name}=${encode(value, /[%\n:,]/g)}`);
  return `::error ${list.join(',')}::${encode(message, /[%\n]/g)}\n`;
}

function encode(text: string, special: RegExp): string {
  return plainFragment(text).replace(special, encodeURIComponent);
}
