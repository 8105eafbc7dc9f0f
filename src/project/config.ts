import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CassetteSettings } from '../cassette/rules.js';
import { RULE_FORMS, ruleFault } from '../cassette/settings.js';
import { fields, listOf, NAME } from '../support/common-shapes.js';
import { refuseProblems, type Shape } from '../support/shape.js';
import { UserError } from '../support/user-error.js';
import { readSettings } from './settings-file.js';

export type Config = CassetteSettings & {
  provider?: 'openai' | 'anthropic' | undefined;
  model?: string | undefined;
  baseUrl?: string | undefined;
  /** Services and handlers whose results go in the fixture, and which do not run in replay. */
  mock: string[];
};

export const CONFIG_FILE = 'realm-replay.yaml';

const RULE: Shape = { anyOf: [fields({ path: NAME }, ['path']), fields({ pattern: NAME }, ['pattern'])] };
const HOST: Shape = {
  type: 'string',
  pattern: '^[^\\s/]+$',
  description: 'A host is written without a scheme or a path, such as api.example.com or localhost:3000.',
};

export const CONFIG_SCHEMA: Shape = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: CONFIG_FILE,
  type: 'object',
  additionalProperties: false,
  properties: {
    provider: { type: 'string', enum: ['openai', 'anthropic'], description: 'The model provider to record with.' },
    model: { ...NAME, description: 'The model to record with. Replay fails when a recording used another.' },
    base_url: { type: 'string', pattern: '^https?://\\S+$', description: "The URL of the provider's API." },
    mock: describedList(NAME, 'Services and handlers that use something other than HTTP. They do not run in replay.'),
    secrets: describedList(NAME, 'Names of more environment variables that hold secrets.'),
    volatile: describedList(RULE, 'Changing values, masked on both sides before matching and hashing.'),
    redact: describedList(RULE, 'Values, such as personal data, to treat as secrets.'),
    match_headers: describedList(NAME, 'More request headers to compare.'),
    ignore: describedList(HOST, 'Hosts that are live while recording, never stored, and get an empty 204 in replay.'),
    allow_hosts: describedList(HOST, 'Hosts that always pass through.'),
    allow_programs: describedList(NAME, 'Child processes and workers that may start in replay.'),
  },
};

/** The settings in the root's realm-replay.yaml, with keys in camel case. The file is optional. */
export function loadConfig(root: string): Config {
  const file = join(root, CONFIG_FILE);
  if (!existsSync(file)) {
    // Passing over it would record what its `redact` rules were written to keep out.
    const misnamed = file.replace(/yaml$/, 'yml');
    if (existsSync(misnamed))
      throw new UserError('This file is not read.', { file: misnamed, fix: `Rename it to ${CONFIG_FILE}.` });
    return { mock: [] };
  }
  const { settings, document } = readSettings<Pick<Config, 'volatile' | 'redact'>>(file, CONFIG_SCHEMA);
  const problems = (['volatile', 'redact'] as const).flatMap((key) =>
    (settings[key] ?? []).flatMap((rule, index) => {
      const fault = ruleFault(rule);
      return fault ? { path: [key, index], problem: `'${key}[${index}]' ${fault}.`, fix: RULE_FORMS } : [];
    }),
  );
  refuseProblems(problems, document, file);
  return { mock: [], ...Object.fromEntries(Object.entries(settings).map(([key, value]) => [camelCase(key), value])) };
}

function describedList(items: Shape, description: string): Shape {
  return { ...listOf(items), description };
}

function camelCase(key: string): string {
  return key.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
}
