import { graphlib, layout } from '@dagrejs/dagre';
import type { GraphStep } from '../model.js';

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  /** The centre of each step, in the order given. */
  centres: Point[];
  edges: { from: string; to: string; points: Point[] }[];
}

export const NODE = { width: 172, height: 44 };
const GAP = 32;
const MARGIN = 12;
// Dagre's cost grows faster than the steps and the rows that edges cross. Past this many, steps are only listed.
const MOST_CROSSED = 1200;

/** Places steps from top to bottom, each below those that it depends on. */
export function layOut(steps: GraphStep[]): Layout {
  // Dagre keeps nodes in plain objects, so they go by number: a step may be named `constructor`.
  const numbers = new Map(steps.map(({ name }, index) => [name, index]));
  const parents = steps.map(({ dependsOn }) => [...new Set(dependsOn)].flatMap((name) => numbers.get(name) ?? []));
  const depths = steps.length > MOST_CROSSED / 2 ? undefined : depthsOf(parents);
  if (depths === undefined || steps.length + rowsCrossed(parents, depths) > MOST_CROSSED) return listed(steps);

  const graph = new graphlib.Graph();
  graph.setGraph({ nodesep: 16, edgesep: 12, ranksep: GAP, marginx: MARGIN, marginy: MARGIN });
  for (const index of steps.keys()) graph.setNode(`n${index}`, { ...NODE });
  const links = parents.flatMap((list, to) => list.map((from) => ({ from, to })));
  // Dagre fills a row from the right, so this puts steps in the order in which they are written.
  for (const { from, to } of links.toReversed()) graph.setEdge(`n${from}`, `n${to}`, {});
  // A finalizer depends on nothing and runs last. An edge that is not drawn keeps it at the bottom.
  const deepest = depths.indexOf(Math.max(...depths));
  for (const [index, { kind }] of steps.entries()) {
    if (kind === 'finalizer' && index !== deepest) graph.setEdge(`n${deepest}`, `n${index}`, {});
  }
  layout(graph);

  const nameOf = (index: number) => steps[index]?.name ?? '';
  const centres = steps.map((_, index) => graph.node(`n${index}`) as Point);
  const route = (from: number, to: number) =>
    fromBottomToTop(centres[from] as Point, graph.edge(`n${from}`, `n${to}`).points ?? [], centres[to] as Point);
  return {
    width: Math.ceil(graph.graph().width ?? 0),
    height: Math.ceil(graph.graph().height ?? 0),
    centres,
    edges: links.map(({ from, to }) => ({ from: nameOf(from), to: nameOf(to), points: route(from, to) })),
  };
}

/**
 * Dagre gives a point in each gap and in each row that an edge crosses, and ends it on any side of a box. This keeps
 * to the rows, which it passes straight down, and joins the bottom of one box to the top of the other.
 */
function fromBottomToTop(from: Point, points: Point[], to: Point): Point[] {
  const top = ({ x, y }: Point) => ({ x, y: y - NODE.height / 2 });
  const bottom = ({ x, y }: Point) => ({ x, y: y + NODE.height / 2 });
  const rows = points.slice(1, -1).filter((_, index) => index % 2 === 1);
  const end = top(to);
  return [bottom(from), ...rows.flatMap((point) => [top(point), bottom(point)]), { x: end.x, y: end.y - 6 }, end];
}

function depthsOf(parents: number[][]): number[] {
  const depths: number[] = [];
  const depthOf = (index: number): number => {
    if (depths[index] === undefined) {
      depths[index] = 0;
      depths[index] = Math.max(-1, ...(parents[index] ?? []).map(depthOf)) + 1;
    }
    return depths[index];
  };
  return parents.map((_, index) => depthOf(index));
}

function rowsCrossed(parents: number[][], depths: number[]): number {
  const spans = parents.flatMap((list, to) => list.map((from) => Math.abs((depths[to] ?? 0) - (depths[from] ?? 0))));
  return spans.reduce((sum, span) => sum + span, 0);
}

function listed(steps: GraphStep[]): Layout {
  const row = NODE.height + MARGIN;
  return {
    width: NODE.width + 2 * MARGIN,
    height: steps.length * row + MARGIN,
    centres: steps.map((_, index) => ({ x: MARGIN + NODE.width / 2, y: MARGIN + NODE.height / 2 + index * row })),
    edges: [],
  };
}
