import { hash } from 'node:crypto';
import { groupChanges } from '../changes.js';
import { Markup, markup } from '../markup.js';
import { type Coverage, DIFFERENCE_KINDS, type FixtureReport, type Report } from '../model.js';
import { count, coverageSummary, headline, isNotable, KIND_LABELS } from '../wording.js';
import { type NumberedChange, overviewItem } from './change.js';
import { fixtureCard, statusBadge } from './fixture.js';
import { graphDrawer } from './graph.js';
import { SCRIPT } from './script.js';
import { STYLE } from './style.js';

const OVERVIEW_LENGTH = 12;

/** The `html` reporter: one file that loads nothing else. */
export function renderHtml(report: Report): string {
  const notable = mostChangedFirst(report.fixtures.filter(isNotable));
  const quiet = report.fixtures.filter((fixture) => !isNotable(fixture));
  const changes = groupChanges(notable).map((change, index) => ({ ...change, id: `change-${index + 1}` }));
  const title = headline(report);
  const tone = report.passed ? (notable.length > 0 ? 'changed' : 'passed') : 'failed';
  // The policy lets the page run its own script and style, and fetch nothing.
  const policy = `default-src 'none'; style-src '${digest(STYLE)}'; script-src '${digest(SCRIPT)}'; img-src data:`;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="icon" href="data:,">
<title>${title} · realm-replay</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header class="top ${tone}">
<div><p class="brand">realm-replay <span>${report.command}</span></p><h1>${title}</h1></div>
${report.fixtures.length > 0 && filter(changes)}
</header>
<main>
<p id="matches" role="status"></p>
${changes.length > 0 && overview(changes)}
${notable.length > 0 && markup`<section data-group><h2>Fixtures</h2>${cards(notable, changes)}</section>`}
${quiet.length > 0 && quietList(quiet, report.command === 'replay' ? 'Passed' : 'Unchanged')}
${report.fixtures.length === 0 && markup`<p class="card empty">No fixture or cassette changed in a way that a run would show.</p>`}
${report.coverage && markup`<section><h2>Coverage</h2><ul class="card rows">${report.coverage.map(coverageItem)}</ul></section>`}
</main>
<script>${new Markup(SCRIPT)}</script>
</body>
</html>
`.text;
}

/** Hidden until the script shows it, since it does nothing without one. */
function filter(changes: NumberedChange[]): Markup {
  const buttons = DIFFERENCE_KINDS.map((kind) => {
    const amount = changes.filter(({ difference }) => difference.kind === kind).length;
    return (
      amount > 0 &&
      markup`<button type="button" value="${kind}" aria-pressed="false">${KIND_LABELS[kind]} <b>${amount}</b></button>`
    );
  });
  return markup`<div id="filter" role="search" hidden>
<input type="search" aria-label="Filter by fixture, step or text" placeholder="Filter by fixture, step or text ( / )">
<div role="group" aria-label="Kinds of change">${buttons}</div>
</div>`;
}

function overview(changes: NumberedChange[]): Markup {
  const rest = changes.slice(OVERVIEW_LENGTH);
  const more = markup`<details class="more" data-group><summary>${count(rest.length, 'more change')}</summary>
<ul class="rows">${rest.map(overviewItem)}</ul></details>`;
  return markup`<section data-group><h2>What changed</h2><div class="card overview">
<ul class="rows">${changes.slice(0, OVERVIEW_LENGTH).map(overviewItem)}</ul>${rest.length > 0 && more}</div></section>`;
}

/** The fixture with the most important change comes first, and so shows in full the changes that it shares. */
function mostChangedFirst(fixtures: FixtureReport[]): FixtureReport[] {
  return [...new Set([...groupChanges(fixtures).flatMap((change) => change.fixtures), ...fixtures])];
}

function cards(fixtures: FixtureReport[], changes: NumberedChange[]): Markup[] {
  const changesOf = new Map<FixtureReport, NumberedChange[]>(fixtures.map((fixture) => [fixture, []]));
  for (const change of changes) {
    for (const fixture of change.fixtures) changesOf.get(fixture)?.push(change);
  }
  const drawGraph = graphDrawer();
  return [...changesOf].map(([fixture, own], index) => fixtureCard(fixture, own, index, drawGraph));
}

function quietList(fixtures: FixtureReport[], title: string): Markup {
  const items = fixtures.map(
    (fixture) =>
      markup`<li data-fixture>${statusBadge(fixture)}<b>${fixture.name}</b><code class="muted">${fixture.file}</code></li>\n`,
  );
  return markup`<section data-group><h2>${title}</h2><ul class="card rows">${items}</ul></section>`;
}

function coverageItem(coverage: Coverage): Markup {
  const { workflow, steps, missedSteps, missedChoices } = coverage;
  const choices = missedChoices.map(({ step, choice }) => `${step}=${choice}`);
  const missed = (label: string, names: string[]) =>
    names.length > 0 && markup`<p class="missed">${label} ${names.map((name) => markup`<code>${name}</code> `)}</p>`;
  return markup`<li><b>${workflow}</b>
<meter aria-label="Steps reached" max="${steps}" value="${steps - missedSteps.length}"></meter>
<span>${coverageSummary(coverage)}</span>
${missed('No fixture reaches', missedSteps)}${missed('No fixture takes', choices)}</li>`;
}

function digest(text: string): string {
  return `sha256-${hash('sha256', text, 'base64')}`;
}
