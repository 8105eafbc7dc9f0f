import { MOCK_ONLY_ADAPTERS } from '../../adapters/built-in.js';
import { type ModelChoice, missingKey } from '../../agents/model-choice.js';
import { restoreRoot } from '../../support/portable-root.js';
import { UserError } from '../../support/user-error.js';
import type { JsonObject } from '../../support/values.js';
import { gateChoices } from '../../workflow/gate-choices.js';
import { adapterOf, type ProjectFlow, serviceOf } from '../flow.js';
import { answerProblems, checkGivenSteps, paramProblems } from './check-inputs.js';
import { chooseModel } from './choose-model.js';
import { type Earlier, earlierOf, lastEntriesOf } from './earlier.js';
import { recordingNamed, type Target } from './existing.js';
import { forecastSteps } from './forecast.js';
import type { Operator } from './host.js';
import { type Draft, readDraft } from './journal.js';
import { type GivenInputs, type RecordOptions, reusesSteps } from './options.js';
import { askForModel, askForParams } from './questions.js';

/** All that one recording needs, gathered before its first live call. */
export interface Plan {
  flow: ProjectFlow;
  target: Target;
  options: RecordOptions;
  params: JsonObject;
  /** From `--gate`. */
  choices: Map<string, string>;
  /** From `--answer`, now or in an earlier recording. */
  answers: Map<string, JsonObject>;
  /** Those of them that the fixture does not hold yet. */
  newAnswers: Record<string, JsonObject>;
  model: ModelChoice | undefined;
  /** The steps that will run unless one fails. */
  certainSteps: string[];
  /** The agent steps that may go to the model. */
  modelSteps: string[];
  secretValues: Record<string, string>;
  dotenv: Record<string, string>;
  /** What an unsaved recording left behind. */
  draft: Draft | undefined;
  /** The draft, where it is being continued, then this fixture, then that of `--from`. */
  earlier: Earlier[];
}

/** Gathers a recording's inputs, and reports all that are missing in one error. */
export async function planRecording(
  flow: ProjectFlow,
  target: Target,
  options: RecordOptions,
  given: GivenInputs,
  operator?: Operator,
): Promise<Plan> {
  const { definition } = flow;
  checkGivenSteps(definition, given);
  const draft = readDraft(flow, target, options.expect);
  const continued = reusesSteps(options) ? draft : undefined;
  const own = target.existing && earlierOf(target.existing);
  const from = options.from === undefined ? undefined : earlierOf(recordingNamed(flow, options.from));
  const earlier = [continued, own, from].filter((recording) => recording !== undefined);

  const isAgent = (step: string): boolean => definition.steps[step]?.execution === 'agent';
  let params = given.params ?? restoreRoot((continued ?? from ?? own)?.params ?? {}, flow.root);
  if (operator) params = await askForParams(definition, params, !given.params, operator);
  const unsaved = Object.entries(restoreRoot(continued?.answers ?? {}, flow.root)).filter(([step]) => isAgent(step));
  const newAnswers = [...unsaved, ...given.answers];
  const answers = new Map([...handGivenAnswers(flow, earlier), ...newAnswers]);
  const storedChoice = (step: string): string | undefined =>
    lastEntriesOf(step, earlier).find(({ choice }) => choice)?.choice;
  const gates = Object.entries(definition.steps).flatMap(([step, stepDefinition]) => {
    const choices = gateChoices(stepDefinition);
    return choices ? [{ step, choices, choice: given.choices.get(step) ?? storedChoice(step) }] : [];
  });
  const choices = new Map(gates.flatMap(({ step, choice }) => (choice === undefined ? [] : [[step, choice] as const])));

  const forecasts = forecastSteps(definition, { params, answers, choices });
  // A run that is meant to fail or abort may end before any step.
  const ending = options.expect ?? target.existing?.fixture.expected.final_state ?? 'completed';
  const willRun = (step: string): boolean => ending === 'completed' && forecasts.get(step) === 'runs';
  const mayRun = Object.keys(definition.steps).filter((step) => forecasts.get(step) !== 'skipped');
  const modelSteps = mayRun.filter((step) => isAgent(step) && !answers.has(step));
  let model = await chooseModel(flow, options, modelSteps.length > 0 ? earlier : []);
  if (!model && operator && modelSteps.some(willRun)) model = await askForModel(options, operator);
  // With --changed it is not yet known whether any prompt needs the model.
  const keyProblem =
    model && modelSteps.length > 0 && !(reusesSteps(options) && earlier.length > 0)
      ? missingKey(model, process.env)
      : undefined;

  const { values, missing, dotenv } = flow.project.readSecrets();
  const problems = [
    ...paramProblems(definition, params, !given.params),
    ...answerProblems(definition, answers),
    ...(model || operator ? [] : modelSteps.filter(willRun)).map(missingAnswer),
    ...(keyProblem ? [keyProblem] : []),
    ...gates
      .filter(({ step, choice }) => !operator && choice === undefined && willRun(step))
      .map(({ step, choices }) => missingChoice(step, choices)),
    ...missing.map(
      ({ name, place }) =>
        `The secret ${name} is not set (${place} → \${secret:${name}}). Put it in .env, or in a source that realm.yaml lists.`,
    ),
    ...mockOnlyProblems(flow, mayRun),
  ];
  if (problems.length > 0) {
    throw new UserError(
      `'${target.name}' cannot be recorded yet, and nothing was called:\n${problems.map((problem) => `  - ${problem}`).join('\n')}`,
      { file: flow.file },
    );
  }
  return {
    flow,
    target,
    options,
    params,
    choices: given.choices,
    answers,
    newAnswers: Object.fromEntries(newAnswers),
    model,
    certainSteps: mayRun.filter(willRun),
    modelSteps,
    secretValues: values,
    dotenv,
    draft,
    earlier,
  };
}

export function missingAnswer(step: string): string {
  return `The agent step '${step}' has no model and no answer. Give --model <name>, or --answer ${step}='<JSON>'.`;
}

export function missingChoice(step: string, choices: readonly string[]): string {
  return `The gate of '${step}' needs a choice. Give --gate ${step}=<${choices.join('|')}>.`;
}

/** Answers that a person gave stay until they give another, or delete them from the fixture. */
function handGivenAnswers({ definition, root }: ProjectFlow, earlier: readonly Earlier[]): [string, JsonObject][] {
  return Object.entries(definition.steps).flatMap(([step, { execution }]) => {
    const [entry] = lastEntriesOf(step, earlier);
    return execution === 'agent' && entry?.answer && entry.model === undefined
      ? [[step, restoreRoot(entry.answer, root)]]
      : [];
  });
}

function mockOnlyProblems(flow: ProjectFlow, steps: readonly string[]): string[] {
  const adapters = new Set(
    steps.flatMap((step) => serviceOf(flow, step) ?? []).map((service) => adapterOf(flow, service)),
  );
  return [...adapters].flatMap((adapter) => {
    const use = flow.project.adapterSource(adapter) ?? '';
    if (!MOCK_ONLY_ADAPTERS.includes(use)) return [];
    return `The built-in '${use}' adapter only replays from mocks. To record it, name your own module in realm.yaml: adapters: { ${adapter}: { use: ./adapters/${use}.js } }`;
  });
}
