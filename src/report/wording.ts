// The words that every reporter shares.
import type { Coverage, Difference, DifferenceKind, FixtureReport, Report } from './model.js';

export const KIND_LABELS: Record<DifferenceKind, string> = {
  error: 'Error',
  ending: 'Ending',
  path: 'Path',
  write: 'Write',
  prompt: 'Prompt',
  request: 'Request',
  answer: 'Answer',
  gate: 'Gate',
  tool_call: 'Tool call',
  output: 'Output',
  params: 'Params',
};

export function count(amount: number, noun: string): string {
  return `${formatNumber(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Whether there is more to say of a fixture than its name. */
export function isNotable({ status }: FixtureReport): boolean {
  return status !== 'passed' && status !== 'unchanged';
}

/** The result of the command in one line. */
export function headline({ command, fixtures, ref }: Report): string {
  const having = (status: FixtureReport['status']) => fixtures.filter((fixture) => fixture.status === status).length;
  if (command === 'replay') return `${fixtures.length - having('failed')}/${fixtures.length} passed`;
  const since = ref === undefined ? '' : ` since ${shortRef(ref)}`;
  const statuses = ['recorded', 'updated', 'changed', 'added', 'removed', 'renamed', 'failed'] as const;
  const failed = command === 'diff' ? 'unreadable' : 'not saved';
  const parts = statuses
    .filter((status) => having(status) > 0)
    .map((status, index) => {
      const amount = index === 0 ? count(having(status), 'fixture') : formatNumber(having(status));
      return `${amount} ${status === 'failed' ? failed : status}`;
    });
  return `${parts.join(', ') || 'No change in behaviour'}${since}`;
}

/** The fixture's error, unless one of its differences says the same. */
export function ownError({ error, differences }: FixtureReport): string | undefined {
  return error === undefined || differences.some((difference) => says(difference, error)) ? undefined : error;
}

/** The path, where it says more than the label of its kind does. */
export function pathBesideKind({ kind, path }: Difference): string | undefined {
  return path === kind ? undefined : path;
}

export function coverageSummary({ steps, missedSteps, missedChoices }: Coverage): string {
  const choices = missedChoices.length === 0 ? '' : `, ${count(missedChoices.length, 'gate choice')} never taken`;
  return `${steps - missedSteps.length}/${steps} steps reached${choices}`;
}

/** The first few of `names`, and how many more there are. */
export function listSome(names: string[], most: number): string {
  if (names.length <= most) return names.join(', ');
  return `${names.slice(0, most).join(', ')} and ${formatNumber(names.length - most)} more`;
}

/** The start of a long text, and how much was left out. */
export function shorten(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, wholeCharacter(text, most))}… (${count(text.length - most, 'more character')})`;
}

/** `offset`, moved back if it would split a surrogate pair. */
export function wholeCharacter(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

function says({ message, step }: Difference, error: string): boolean {
  return message.includes(error) || error === `${step}: ${message}` || error === `Step '${step}': ${message}`;
}

/** A whole number with separators. `toLocaleString` would load locale data on every run. */
function formatNumber(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

function shortRef(ref: string): string {
  return /^[0-9a-f]{40,64}$/.test(ref) ? ref.slice(0, 7) : ref;
}
