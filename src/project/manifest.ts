import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { BUILT_IN_ADAPTERS } from '../adapters/built-in.js';
import type { ExtensionKind } from '../engine/registry.js';
import { fields, MAP, mapOf, NAME } from '../support/common-shapes.js';
import { isInside } from '../support/paths.js';
import { describePath, refuseProblems, type ShapeProblem } from '../support/shape.js';
import { suggestName } from '../support/suggest.js';
import type { Place } from '../support/user-error.js';
import type { JsonObject } from '../support/values.js';
import { foldersUpFrom } from './root.js';
import { findSecretReferences } from './secret-references.js';
import { readSettings } from './settings-file.js';

type SecretSource = 'dotenv' | 'env';

export interface ManifestEntry {
  kind: ExtensionKind;
  name: string;
  use: string;
  config: JsonObject;
  /** For a `use` that names a module rather than a built-in adapter. */
  module?: { path: string; exportName: string } | undefined;
  place(): Place;
}

export interface Manifest {
  file: string;
  secrets: { sources?: SecretSource[]; dotenv?: string };
  entries: ManifestEntry[];
}

type Section = `${ExtensionKind}s`;
type Source = Partial<
  Pick<Manifest, 'secrets'> & Record<Section, Record<string, { use: string; config?: JsonObject }>>
>;
type Problem = Omit<ShapeProblem, 'keyword'>;

export const KINDS: ExtensionKind[] = ['adapter', 'handler', 'processor'];

const ENTRIES = mapOf(fields({ use: NAME, config: MAP }, ['use']));
const SLACK_KEYS = [
  'webhook_url',
  'bot_token',
  'channel_id',
  'app_token',
  'signing_secret',
  'events_port',
  'reminder_interval_ms',
  'escalation_threshold_ms',
];
const SLACK_GATE = fields(
  { type: { enum: ['slack'] }, config: fields(Object.fromEntries(SLACK_KEYS.map((key) => [key, {}]))) },
  ['type'],
);
const SHAPE = fields(
  {
    version: { enum: [1] },
    secrets: fields({ sources: { type: 'array', minItems: 1, items: { enum: ['dotenv', 'env'] } }, dotenv: NAME }),
    adapters: ENTRIES,
    handlers: ENTRIES,
    processors: ENTRIES,
    notifiers: fields({ slack_gate: SLACK_GATE }),
  },
  ['version'],
);

/** The nearest file of this name at or above the folder, up to the root. */
export function findNearest(name: string, folder: string, root: string): string | undefined {
  const candidates = foldersUpFrom(folder).filter((candidate) => isInside(root, candidate));
  return candidates.map((candidate) => join(candidate, name)).find((file) => existsSync(file));
}

export function readManifest(file: string): Manifest {
  const { settings, document } = readSettings<Source>(file, SHAPE);
  const entries = KINDS.flatMap((kind) =>
    Object.entries(settings[`${kind}s`] ?? {}).map(([name, { use, config = {} }]) => ({
      kind,
      name,
      use,
      config,
      module: moduleOf(use, dirname(file)),
      place: () => ({ file, line: document.lineOf([`${kind}s`, name]) }),
    })),
  );
  refuseProblems([...entries.flatMap(useProblems), ...referenceProblems(settings)], document, file);
  return { file, secrets: settings.secrets ?? {}, entries };
}

function moduleOf(use: string, folder: string): ManifestEntry['module'] {
  const [suffix = '', exportName = 'default'] = /#([\w$]+)$/.exec(use) ?? [];
  const path = use.slice(0, use.length - suffix.length);
  return /\/|\.[cm]?[jt]s$/.test(path) ? { path: resolve(folder, path), exportName } : undefined;
}

function useProblems({ kind, name, use, module }: ManifestEntry): Problem[] {
  if (module || (kind === 'adapter' && BUILT_IN_ADAPTERS.includes(use))) return [];
  const builtIn = kind === 'adapter' ? `${suggestName(use, BUILT_IN_ADAPTERS)} ` : '';
  const fix = `${builtIn}A module of your own is named by its path, such as ./${use}.js.`;
  return [{ path: [`${kind}s`, name, 'use'], problem: `There is no built-in ${kind} '${use}'.`, fix }];
}

function referenceProblems(settings: Source): Problem[] {
  return findSecretReferences(settings).flatMap(({ name, path }) => {
    if (path[2] !== 'config') {
      return {
        path,
        problem: `'${describePath(path)}' cannot hold a secret reference.`,
        fix: "Use them under a 'config' only.",
      };
    }
    const fix = 'Write ${secret:NAME}, with capitals, digits and underscores in the name. For a plain $, write $$.';
    return name ? [] : { path, problem: `'${describePath(path)}' has a malformed secret reference.`, fix };
  });
}
