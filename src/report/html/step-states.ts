import type { FixtureReport, GraphStep, RunPath } from '../model.js';

/** Which of the two runs came this way. With only one run to show, what it took counts as `both`. */
export type Taken = 'both' | 'before' | 'after' | 'neither';

export interface StepState {
  before: boolean;
  after: boolean;
  failed: boolean;
  /** What to say under the step's name. */
  note: string;
}

type Visit = RunPath['steps'][number];

/** The workflow's steps, and any that only a path knows, such as one since removed, after the step that ran before it. */
export function stepsOf({ graph = [], before, after }: FixtureReport): GraphStep[] {
  const steps = new Map(graph.map((step) => [step.name, step]));
  for (const path of [after, before]) {
    let dependsOn: string[] = [];
    for (const { name, status, choice } of path?.steps ?? []) {
      if (!steps.has(name)) steps.set(name, { name, kind: 'auto', dependsOn, gate: choice !== undefined });
      if (status !== 'skipped') dependsOn = [name];
    }
  }
  return [...steps.values()];
}

export function statesOf(fixture: FixtureReport, steps: GraphStep[]): Map<string, StepState> {
  const before = visits(fixture.before ?? fixture.after);
  const after = visits(fixture.after ?? fixture.before);
  const known = new Set(fixture.graph?.map(({ name }) => name));
  return new Map(
    steps.map(({ name, kind, gate }) => {
      const [was, now] = [before.get(name), after.get(name)];
      const label = known.has(name) ? `${kind}${gate ? ' + gate' : ''}` : 'step';
      const note = describe(was, now, label);
      return [name, { before: was !== undefined, after: now !== undefined, failed: now?.status === 'error', note }];
    }),
  );
}

/** A step is taken by the runs that ran it; an edge, by those that ran both its ends. */
export function takenBy(...states: (StepState | undefined)[]): Taken {
  const [before, after] = [states.every((state) => state?.before), states.every((state) => state?.after)];
  if (before) return after ? 'both' : 'before';
  return after ? 'after' : 'neither';
}

/** The last attempt of each step that ran. */
function visits(path: RunPath | undefined): Map<string, Visit> {
  return new Map(path?.steps.filter(({ status }) => status !== 'skipped').map((visit) => [visit.name, visit]));
}

function describe(was: Visit | undefined, now: Visit | undefined, label: string): string {
  if (!now) return was ? 'no longer runs' : `${label} · not run`;
  if (!was) return now.status === 'error' ? 'now runs, and fails' : 'now runs';
  if (was.status !== now.status) return now.status === 'error' ? 'now fails' : 'no longer fails';
  if (was.choice !== now.choice) return `${was.choice ?? 'no choice'} → ${now.choice ?? 'no choice'}`;
  if (now.status === 'error') return `${label} · failed`;
  return now.choice === undefined ? label : `${label} · ${now.choice}`;
}
