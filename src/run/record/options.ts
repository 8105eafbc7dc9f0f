import { suggestName } from '../../support/suggest.js';
import { UserError } from '../../support/user-error.js';
import type { JsonObject } from '../../support/values.js';
import { parseJsonInput } from './json-input.js';

/** The flags of `realm-replay record`. Where a flag takes `JSON|@file` or `step=value`, the value itself does too. */
export interface RecordOptions {
  name?: string | undefined;
  params?: JsonObject | string | undefined;
  gate?: Record<string, string> | string[] | string | undefined;
  answer?: Record<string, JsonObject | string> | string[] | string | undefined;
  provider?: string | undefined;
  model?: string | undefined;
  baseUrl?: string | undefined;
  providerModule?: string | undefined;
  strictBaseUrl?: boolean | undefined;
  schemaRetries?: number | undefined;
  /** Seconds. */
  llmTimeout?: number | undefined;
  expect?: string | undefined;
  all?: boolean | undefined;
  changed?: boolean | undefined;
  from?: string | undefined;
  allowWrites?: boolean | undefined;
  reuseWrites?: boolean | undefined;
}

/** What the flags give, read and checked. */
export interface GivenInputs {
  params: JsonObject | undefined;
  choices: Map<string, string>;
  answers: Map<string, JsonObject>;
}

const PHASES = ['completed', 'failed', 'aborted'];

export function readOptions(options: RecordOptions): GivenInputs {
  const { name, from, all, expect, params } = options;
  if (all && (name !== undefined || from !== undefined)) {
    throw new UserError('--all records every fixture under its own name, so it cannot go with --name or --from.', {
      fix: 'Leave one of them out.',
    });
  }
  if (name?.trim() === '')
    throw new UserError('--name is empty.', { fix: "Give a name, such as --name 'approved refund'." });
  if (expect !== undefined && !PHASES.includes(expect)) {
    throw new UserError(`--expect ${expect} is not an ending.`, { fix: suggestName(expect, PHASES) });
  }
  return {
    params: params === undefined ? undefined : parseJsonInput(params, '--params'),
    choices: new Map(pairsOf(options.gate, '--gate', 'choice')),
    answers: new Map(
      pairsOf(options.answer, '--answer', 'JSON').map(([step, answer]) => [
        step,
        parseJsonInput(answer, `--answer ${step}`),
      ]),
    ),
  };
}

/** Whether steps that still match are taken from an earlier recording. */
export function reusesSteps({ changed, from }: RecordOptions): boolean {
  return changed === true || from !== undefined;
}

/** Recording again in bulk or in part must not post a second time unasked. */
export function asksBeforeWrites(options: RecordOptions): boolean {
  return !options.allowWrites && (reusesSteps(options) || options.all === true || options.reuseWrites === true);
}

function pairsOf<T>(
  given: Record<string, T> | string[] | string | undefined,
  flag: string,
  value: string,
): [string, T | string][] {
  if (typeof given === 'object' && !Array.isArray(given)) return Object.entries(given);
  return [given ?? []].flat().map((pair) => {
    const equals = pair.indexOf('=');
    if (equals < 1) throw new UserError(`${flag} needs a step's name.`, { fix: `Write ${flag} <step>=<${value}>.` });
    return [pair.slice(0, equals), pair.slice(equals + 1)];
  });
}

/** The flags that say who answers, as given. A recording that failed may have kept none of them for the next. */
export function modelFlags(options: RecordOptions): string[] {
  const { provider, model, baseUrl, providerModule, answer, strictBaseUrl } = options;
  const values = { provider, model, 'base-url': baseUrl, 'provider-module': providerModule };
  return [
    ...Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, value])),
    ...(strictBaseUrl ? ['--strict-base-url'] : []),
    ...[answer].flat().flatMap((each) => (typeof each === 'string' ? ['--answer', each] : [])),
  ];
}
