import { defineMappingTag, defineScalarTag, defineSequenceTag } from 'js-yaml';
import { CASSETTE_LIMIT, tooDeep } from '../../support/limits.js';
import { readText } from '../../support/read-text.js';
import { checkShape, refuseProblems } from '../../support/shape.js';
import { UserError } from '../../support/user-error.js';
import { isObject } from '../../support/values.js';
import { parseYaml, type YamlDocument } from '../../support/yaml-document.js';
import { isTooDeep } from '../bodies/json.js';
import { parseJsonFile } from '../cassette-file.js';
import { lineOfPath } from '../json-places.js';
import type { ForeignCall } from './foreign.js';
import { har } from './har.js';
import { nock } from './nock.js';
import { rubyVcr, vcrpy } from './vcr.js';

const FORMATS = [har, vcrpy, rubyVcr, nock];

const PYTHON = 'tag:yaml.org,2002:python/';
const readOnly = { identify: () => false };
const binary = { ...readOnly, resolve: (source: string) => Buffer.from(source, 'base64') };
const byPrefix = { ...readOnly, matchByTagPrefix: true };
/** Python's objects are read as empty values, never built. */
const TAGS = [
  defineScalarTag('tag:yaml.org,2002:binary', binary),
  defineScalarTag('!binary', binary),
  defineScalarTag(PYTHON, { ...byPrefix, resolve: (source) => source }),
  defineSequenceTag(PYTHON, { ...byPrefix, create: () => [], addItem: () => {} }),
  defineMappingTag(PYTHON, {
    ...byPrefix,
    create: () => ({}),
    addPair: () => '',
    has: () => false,
    keys: () => [],
    get: () => null,
  }),
];

/** The calls in another tool's file, which is known by its content. */
export function readForeignFile(file: string): { calls: ForeignCall[]; lineOf: YamlDocument['lineOf'] } {
  if (file.endsWith('.zip'))
    throw new UserError('This is an archive.', { file, fix: 'Unpack it, and import the .har file.' });
  const document = parse(readText(file, CASSETTE_LIMIT), file);
  const { value } = document;
  if (isObject(value) && 'format' in value && 'calls' in value) {
    throw new UserError('This is already a realm-replay cassette.', { file, fix: 'Use it as it is.' });
  }
  const format = FORMATS.find((candidate) => candidate.recognises(value));
  if (!format) {
    const fix = 'Give a HAR file (from a browser, Playwright or Polly.js), or a cassette of vcrpy, Ruby VCR or nock.';
    throw new UserError('This is not a recording in a known format.', { file, line: 1, fix });
  }
  // Each line costs a reading of the file.
  const [problem] = checkShape(format.shape, value);
  // The file's secrets are not known yet, so none of its text is quoted.
  if (problem)
    refuseProblems([{ ...problem, problem: problem.problem.replace(/the text '.*/s, 'text.') }], document, file);
  return { calls: format.read(value as never, file), lineOf: document.lineOf };
}

function parse(text: string, file: string): YamlDocument {
  if (!/^\s*[[{]/.test(text)) return parseYaml(text, file, TAGS);
  const value = parseJsonFile(text, file);
  if (isTooDeep(value)) throw tooDeep({ file });
  return { value, lineOf: (path) => lineOfPath(text, path) };
}
