import { resolve } from 'node:path';
import type { LlmProvider } from '../../agents/llm-provider.js';
import { apiKey, type ModelChoice, type ProviderName, resolveProvider } from '../../agents/model-choice.js';
import { standInsIn } from '../../cassette/secrets/stand-ins.js';
import { importProjectModule } from '../../project/project.js';
import { portableRelative } from '../../support/paths.js';
import { UserError } from '../../support/user-error.js';
import type { Flow } from '../flow.js';
import type { Earlier } from './earlier.js';
import type { RecordOptions } from './options.js';

const MODULE = 'module';

/** The model to record with: from the flags, else the config, else an earlier recording. */
export async function chooseModel(
  flow: Flow,
  options: RecordOptions,
  earlier: readonly Earlier[],
): Promise<ModelChoice | undefined> {
  const { config } = flow;
  refuseClashes(flow, options);
  if (options.providerModule !== undefined) return loadProvider(flow, resolve(options.providerModule));

  const used = earlier
    .map((recording) => ({ label: modelOf(recording), notes: recording.notes, hasLostNotes: recording.hasLostNotes }))
    .find(({ label }) => label);
  const [usedProvider, ...usedName] = used?.label?.split('/') ?? [];
  const named = options.model ?? config.model;
  const provider = options.provider ?? config.provider;
  if (provider !== undefined) resolveProvider(provider, process.env);
  if (usedProvider === MODULE && named === undefined && provider === undefined)
    return loadProvider(flow, resolve(flow.root, ...usedName));

  const sameProvider = usedProvider !== MODULE && (provider === undefined || provider === usedProvider);
  const model = named ?? (sameProvider && used ? usedName.join('/') : undefined);
  if (model === undefined) return undefined;
  const baseUrl = options.baseUrl ?? config.baseUrl;
  if (used?.hasLostNotes && named === undefined && baseUrl === undefined) {
    throw new UserError(`The cassette is lost, and with it the address at which ${used.label} was asked.`, {
      fix: `Give --model ${model} for the provider's own address, or --base-url.`,
    });
  }
  // Another model's name alone does not send the prompts to another company, unless only that one has a key.
  const staysWithProvider =
    sameProvider &&
    usedProvider !== undefined &&
    (model === usedName.join('/') || (baseUrl === undefined && apiKey(usedProvider as ProviderName, process.env)));
  const chosen = resolveProvider(provider ?? (staysWithProvider ? usedProvider : undefined), process.env, baseUrl);
  return {
    provider: chosen,
    model,
    baseUrl: baseUrl ?? (chosen === usedProvider ? usableUrl(used?.notes.base_url) : undefined),
  };
}

function modelOf({ model, steps }: Earlier): string | undefined {
  return model ?? [...steps.values()].flatMap(({ entries }) => entries).find(({ model }) => model)?.model;
}

/** Without the address that it was recorded at, a model's key and prompts would go to another service. */
function usableUrl(recorded: string | undefined): string | undefined {
  if (recorded === undefined || standInsIn(recorded).length === 0) return recorded;
  throw new UserError("The model's address held a secret, so it was not stored.", {
    fix: 'Give it again with --base-url.',
  });
}

function refuseClashes({ config }: Flow, options: RecordOptions): void {
  for (const key of ['model', 'provider'] as const) {
    const flag = options.providerModule === undefined ? options[key] : MODULE;
    if (config[key] === undefined || flag === undefined || flag === config[key]) continue;
    const given = options.providerModule === undefined ? `--${key} ${flag}` : '--provider-module';
    throw new UserError(
      `${given} differs from '${key}: ${config[key]}' in realm-replay.yaml, so the recording would not replay.`,
      {
        fix: 'Change the file, or leave the flag out.',
      },
    );
  }
  if (options.providerModule !== undefined && (options.provider ?? options.model ?? options.baseUrl) !== undefined) {
    throw new UserError('--provider-module takes the place of --provider, --model and --base-url.', {
      fix: 'Leave those out.',
    });
  }
}

async function loadProvider({ root }: Flow, file: string): Promise<ModelChoice> {
  const provider = (await importProjectModule(file)).default as LlmProvider | undefined;
  if (typeof provider?.callStep !== 'function') {
    throw new UserError('The default export is not a model provider.', {
      file,
      fix: 'Export an instance of LlmProvider, with a callStep method.',
    });
  }
  return { module: provider, label: `${MODULE}/${portableRelative(root, file)}` };
}
