import { type Markup, markup } from '../markup.js';
import type { FixtureReport } from '../model.js';
import { count } from '../wording.js';
import { changeInBrief, changeInFull, type NumberedChange } from './change.js';
import type { DrawGraph } from './graph.js';
import { transcript } from './transcript.js';

const MOST_OPEN = 20;

/** A fixture's graph beside its changes. It starts closed when it has nothing that another does not show. */
export function fixtureCard(
  fixture: FixtureReport,
  changes: NumberedChange[],
  index: number,
  drawGraph: DrawGraph,
): Markup {
  const showsDiff = (change: NumberedChange) => change.fixtures[0] === fixture;
  const open = index === 0 || (index < MOST_OPEN && changes.some(showsDiff));
  return markup`<details class="card fixture" data-fixture${open && ' open'}>
<summary>${statusBadge(fixture)}<b>${fixture.name}</b><code class="muted grow">${fixture.file}</code>
${ending(fixture)}${changes.length > 0 && markup`<span class="muted">${count(changes.length, 'change')}</span>`}</summary>
<div class="body">
${drawGraph(fixture, changes)}
<div class="changes">
${fixture.renamedFrom !== undefined && markup`<p>Renamed from <code>${fixture.renamedFrom}</code>.</p>`}
${changes.map((change) => (showsDiff(change) ? changeInFull(change) : changeInBrief(change)))}
${fixture.next !== undefined && markup`<p class="next"><b>Next</b> <code>${fixture.next}</code></p>`}
${transcript(fixture.transcript ?? [])}
</div>
</div>
</details>\n`;
}

export function statusBadge({ status }: FixtureReport): Markup {
  return markup`<span class="badge status ${status}">${status}</span>`;
}

function ending({ before, after }: FixtureReport): Markup | undefined {
  if (before && after && before.ending !== after.ending) {
    return markup`<span class="glimpse"><del>${before.ending}</del> → <ins>${after.ending}</ins></span>`;
  }
  const path = after ?? before;
  return path && markup`<span class="muted">run ${path.ending}</span>`;
}
