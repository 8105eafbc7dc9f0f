import type { GateQuestion } from '../../engine/driver.js';
import { hashOutput } from '../../engine/evidence.js';
import type { Entry } from '../../fixture/entries.js';
import { compareValues } from '../../support/compare-values.js';
import { UserError } from '../../support/user-error.js';
import { shownAtGate, storedDetails } from '../run-log.js';
import { lastEntriesOf } from './earlier.js';
import type { LivePass } from './live-pass.js';
import { missingChoice } from './plan.js';

/** The choice at a gate always comes from a person: by flag, at the terminal, or in an earlier recording. */
export async function chooseLive(question: GateQuestion, pass: LivePass): Promise<string> {
  const { plan, host, secrets } = pass;
  const { step, choices } = question;
  const given = plan.choices.get(step);
  if (given !== undefined) return given;

  const stored = lastEntriesOf(step, [...pass.reusable(step), ...plan.earlier]).find(
    ({ choice }) => choice !== undefined,
  );
  const noWriteGoesOutUnasked = plan.options.reuseWrites && !plan.options.allowWrites;
  if (
    stored?.choice !== undefined &&
    choices.includes(stored.choice) &&
    (noWriteGoesOutUnasked || showsTheSame(stored, question, pass))
  ) {
    return stored.choice;
  }

  const { message, prompt, preview } = secrets.cleanToShow(question);
  const shown = [message, prompt].filter(Boolean).join('\n') || JSON.stringify(preview, null, 2);
  if (host.operator) return host.operator.choose(`Your choice at the gate of '${step}'`, choices, shown);
  const why = stored ? `The choice '${stored.choice}' was made on something else than the gate shows now. ` : '';
  throw new UserError(`${why}${missingChoice(step, choices)}\nThe gate shows:\n${shown}`);
}

function showsTheSame(stored: Entry, question: GateQuestion, { plan, forms }: LivePass): boolean {
  const { gate } = storedDetails(shownAtGate(question, plan.flow), forms);
  return (
    compareValues(stored.gate, gate).length === 0 && stored.evidence_hash === hashOutput(forms.pinned(question.preview))
  );
}
