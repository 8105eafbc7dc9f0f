import { entriesOf, fixtureOf } from '../../fixture/entries.js';
import type { Difference } from '../../report/model.js';
import type { StepDefinition } from '../../workflow/definition.js';
import { gateChoices } from '../../workflow/gate-choices.js';
import { withStepRenamed } from '../cassette-parts.js';
import type { Flow } from '../flow.js';
import { checkRecording, type Verdict } from '../replay/check-recording.js';
import type { Recording } from '../replay/replay-run.js';
import { notesOf } from '../run-notes.js';

export interface Renamed {
  recording: Recording;
  verdict: Verdict;
  renames: [from: string, to: string][];
}

/** Moves the recording of each step that the workflow has lost to a new step that is asked exactly the same. */
export async function followRenames(flow: Flow, recording: Recording, verdict: Verdict): Promise<Renamed> {
  let state: Renamed = { recording, verdict, renames: [] };
  for (let next = await followOne(flow, state); next; next = await followOne(flow, state)) state = next;
  return state;
}

/** Whether a fixture can take these differences without a new recording. */
export function isAcceptable(differences: readonly Difference[]): boolean {
  return !differences.some(({ stale, kind }) => stale || kind === 'error');
}

async function followOne(flow: Flow, { recording, verdict, renames }: Renamed): Promise<Renamed | undefined> {
  const recorded = new Set(recording.fixture.expected.evidence?.map(({ step_id }) => step_id));
  const lost = [...recorded].filter((step) => !Object.hasOwn(flow.definition.steps, step));
  // Only steps that lack a reply, an answer or a choice need one; the others are simply accepted as new.
  const wanting = [
    ...verdict.differences.filter(({ stale }) => stale).map(({ step }) => step),
    ...Object.keys(verdict.observed.gate_responses ?? {}),
  ];
  for (const to of new Set(wanting)) {
    if (to === undefined || recorded.has(to)) continue;
    for (const from of lost) {
      const hadGate = Object.hasOwn(recording.fixture.gate_responses ?? {}, from);
      if (hadGate !== (gateChoices(flow.definition.steps[to] as StepDefinition) !== undefined)) continue;
      const candidate = withRename(recording, from, to);
      const result = await checkRecording(flow, candidate);
      const fits = isAcceptable(result.differences.filter(({ step }) => step === to));
      if (fits) return { recording: candidate, verdict: result, renames: [...renames, [from, to]] };
    }
  }
  return undefined;
}

function withRename({ fixture, cassette, cassetteFile }: Recording, from: string, to: string): Recording {
  const rename = (step: string): string => (step === from ? to : step);
  const renameKeys = <T>(map: Record<string, T> | undefined): Record<string, T> | undefined =>
    map && Object.fromEntries(Object.entries(map).map(([step, value]) => [rename(step), value]));
  const entries = entriesOf(fixture).map((entry) => ({
    ...entry,
    step_id: rename(entry.step_id),
    ...(entry.output_of && { output_of: rename(entry.output_of) }),
  }));
  const notes = notesOf(cassette);
  const run = cassette?.run && { ...notes, agents: renameKeys(notes.agents), attempt_ms: renameKeys(notes.attempt_ms) };
  return {
    fixture: fixtureOf({ ...fixture, agent_errors: renameKeys(fixture.agent_errors) }, entries),
    cassette: cassette && { ...withStepRenamed(cassette, from, to), run },
    cassetteFile,
  };
}
