import { groupBy } from '../../support/group-by.js';
import { type Markup, markup } from '../markup.js';
import type { FixtureReport } from '../model.js';
import { count, wholeCharacter } from '../wording.js';
import type { NumberedChange } from './change.js';
import { type Layout, layOut, NODE, type Point } from './layout.js';
import { type StepState, statesOf, stepsOf, type Taken, takenBy } from './step-states.js';

export type DrawGraph = (fixture: FixtureReport, changes: NumberedChange[]) => Markup | undefined;

const WIDEST_BESIDE_CHANGES = 420;
const LARGEST_IN_VIEW = { width: 1220, height: 610 };
const LEGEND: [Taken, string][] = [
  ['both', 'ran'],
  ['before', 'ran before only'],
  ['after', 'runs now only'],
  ['neither', 'not run'],
];

/**
 * Draws the workflow with the path that a fixture took before and after. Many fixtures share a picture, so a repeat
 * only names the first, and the page copies it in when the fixture is opened.
 */
export function graphDrawer(): DrawGraph {
  const layouts = new Map<string, Layout>();
  const pictures = new Map<string, string>();
  return (fixture, changes) => {
    const steps = stepsOf(fixture);
    if (steps.length === 0) return undefined;
    const shape = JSON.stringify(steps);
    const layout = layouts.get(shape) ?? layOut(steps);
    layouts.set(shape, layout);
    const states = statesOf(fixture, steps);
    const links = linksByStep(changes);
    const style = layout.width > WIDEST_BESIDE_CHANGES ? 'graph wide' : 'graph';

    const key = shape + JSON.stringify([[...states.values()], [...links]]);
    const drawn = pictures.get(key);
    if (drawn !== undefined) return markup`<figure class="${style}" data-copy-of="${drawn}"></figure>`;
    const id = `graph-${pictures.size + 1}`;
    pictures.set(key, id);
    return markup`<figure class="${style}" id="${id}">${picture(layout, states, links)}</figure>`;
  };
}

function linksByStep(changes: NumberedChange[]): Map<string | undefined, string[]> {
  const byStep = groupBy(changes, ({ difference }) => difference.step);
  return new Map([...byStep].map(([step, own]) => [step, own.map(({ id }) => id)]));
}

function picture(layout: Layout, states: Map<string, StepState>, links: Map<string | undefined, string[]>): Markup {
  const { width, height, centres } = layout;
  const edges = layout.edges.map(({ from, to, points }) => edge(points, takenBy(states.get(from), states.get(to))));
  const nodes = [...states].map(([name, state], index) => node(name, state, centres[index] as Point, links.get(name)));
  const used = new Set([...states.values()].map((state) => takenBy(state)));
  const legend = LEGEND.map(
    ([taken, label]) => used.has(taken) && markup`<span><i class="${taken}"></i>${label}</span>`,
  );
  const isLarge = width > LARGEST_IN_VIEW.width || height > LARGEST_IN_VIEW.height;
  const changed = [...states.keys()].some((name) => links.has(name));
  return markup`<div class="canvas" tabindex="0" role="group" aria-label="The path through the workflow">
<svg width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${edges}\n${nodes}</svg></div>
<figcaption>${legend}${changed && markup`<span><i class="dot"></i>changes</span>`}
${isLarge && markup`<span>${count(states.size, 'step')} in all: scroll for the rest</span>`}</figcaption>`;
}

/** A curve through the points that leaves and arrives vertically, and its arrowhead. */
function edge(points: Point[], taken: Taken): Markup {
  const [first, last] = [points[0] as Point, points.at(-1) as Point];
  const curves = points.slice(1).map((to, index) => {
    const from = points[index] as Point;
    const middle = (from.y + to.y) / 2;
    return `C${at(from.x, middle)} ${at(to.x, middle)} ${at(to.x, to.y)}`;
  });
  return markup`<g class="edge ${taken}"><path d="M${at(first.x, first.y)}${curves}"/><path class="tip" d="M${at(last.x, last.y)}l-4,-6h8z"/></g>`;
}

function node(name: string, state: StepState, centre: Point, changes: string[] = []): Markup {
  const { width, height } = NODE;
  const style = ['node', takenBy(state), state.failed && 'fails', changes.length > 0 && 'marked'].filter(Boolean);
  const description = `${name}: ${state.note}${changes.length > 0 ? `, ${count(changes.length, 'change')}` : ''}`;
  const tally = markup`<circle cx="${width - 4}" cy="2" r="9"/><text class="tally" x="${width - 4}" y="6">${changes.length > 9 ? '9+' : changes.length}</text>`;
  const box = markup`<g class="${style.join(' ')}" transform="translate(${at(centre.x - width / 2, centre.y - height / 2)})">
<title>${description}</title><rect width="${width}" height="${height}" rx="8"/>
<text class="name" x="11" y="19">${fit(name, 20)}</text><text x="11" y="35">${fit(state.note, 27)}</text>${changes.length > 0 && tally}</g>`;
  return changes.length > 0 ? markup`<a href="#${changes[0]}">${box}</a>\n` : markup`${box}\n`;
}

/** Names that differ often differ at the end, so the middle is what goes. */
function fit(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, wholeCharacter(text, most - 8))}…${text.slice(wholeCharacter(text, text.length - 7))}`;
}

function at(x: number, y: number): string {
  return `${Math.round(x)},${Math.round(y)}`;
}
