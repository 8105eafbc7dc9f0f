import { BODY_LIMIT, CASSETTE_LIMIT, NESTING_LIMIT, tooDeep, tooLarge } from '../support/limits.js';
import { lineAt, readText, refuseConflictMarkers } from '../support/read-text.js';
import { checkShape, describePath, type ShapeProblem } from '../support/shape.js';
import { LaterFormatError, messageOf, UserError } from '../support/user-error.js';
import { isObject } from '../support/values.js';
import { isTooDeep } from './bodies/json.js';
import { contentOf } from './bodies/stored-body.js';
import { CASSETTE_SHAPE } from './cassette-shape.js';
import { CASSETTE_FORMAT, type Call, type Cassette, type StoredBody } from './format.js';
import { HTTP_TOKEN } from './headers.js';
import { findSyntaxError, lineOfPath } from './json-places.js';

type Fault = Omit<ShapeProblem, 'keyword'>;

const REPAIR = 'Restore the file from git, or record it again.';
/** A JSON body starts this far down in the file: the cassette, its calls, a call, a message, its body. */
const LEVELS_ABOVE_BODY = 5;
const NOT_IN_A_HEADER = /[\0\r\n]/;
const BODY_FORMS = ['json', 'events', 'text', 'base64'];

export function emptyCassette(): Cassette {
  return { format: CASSETTE_FORMAT, calls: [] };
}

export function readCassette(file: string): Cassette {
  return parseCassette(readText(file, CASSETTE_LIMIT), file);
}

export function parseCassette(text: string, file: string): Cassette {
  if (text.length > CASSETTE_LIMIT.bytes) throw tooLarge(CASSETTE_LIMIT, { file });
  const data = parseJsonFile(text.startsWith('\uFEFF') ? text.slice(1) : text, file);
  if (!isObject(data) || !('format' in data)) {
    const fix = "If another tool recorded it, convert it with 'realm-replay import'.";
    throw new UserError("This is not a cassette: it has no 'format'.", { file, line: 1, fix });
  }
  if (typeof data.format === 'number' && data.format > CASSETTE_FORMAT) {
    throw new LaterFormatError(
      `This cassette has format ${data.format}, and this version reads format ${CASSETTE_FORMAT}.`,
      {
        file,
        line: lineOfPath(text, ['format']),
        fix: 'To read it, upgrade realm-replay.',
      },
    );
  }
  if (isTooDeep(data, NESTING_LIMIT + LEVELS_ABOVE_BODY)) throw tooDeep({ file });
  const cassette = data as unknown as Cassette;
  const fault = checkShape(CASSETTE_SHAPE, data)[0] ?? faultOfMeaning(cassette);
  if (!fault) return withinBodyLimit(cassette, text, file);
  const fix = [fault.fix, REPAIR].filter(Boolean).join(' Or: ');
  throw new UserError(fault.problem, { file, line: lineOfPath(text, fault.path), fix });
}

function withinBodyLimit(cassette: Cassette, text: string, file: string): Cassette {
  // No body is larger than its file, so in nearly every cassette none needs measuring.
  if (Buffer.byteLength(text) <= BODY_LIMIT.bytes) return cassette;
  for (const [index, call] of cassette.calls.entries()) {
    for (const side of ['request', 'response'] as const) {
      if (Buffer.byteLength(contentOf(call[side]?.body)) <= BODY_LIMIT.bytes) continue;
      throw tooLarge(BODY_LIMIT, { file, line: lineOfPath(text, ['calls', index, side, 'body']) });
    }
  }
  return cassette;
}

export function serializeCassette({ format, run, env, plainEnv, secrets, scopes, calls }: Cassette): string {
  let text: string;
  try {
    text = `${JSON.stringify({ format, run, env, plainEnv, secrets, scopes, calls }, null, 2)}\n`;
  } catch (error) {
    // The longest string that Node can make is about twice the limit.
    throw error instanceof RangeError ? tooLarge(CASSETTE_LIMIT) : error;
  }
  if (Buffer.byteLength(text) > CASSETTE_LIMIT.bytes) throw tooLarge(CASSETTE_LIMIT);
  return text;
}

export function parseJsonFile(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    refuseConflictMarkers(text, file);
    const offset = findSyntaxError(text).end;
    const problem =
      offset >= text.trimEnd().length
        ? `The cassette is ${text.trim() ? 'cut short' : 'empty'}.`
        : `The cassette is not valid JSON: ${messageOf(cause).replace(/(?: in JSON|, (?:\.\.\.)?").*/s, '')}.`;
    throw new UserError(problem, { file, line: lineAt(text, offset), fix: REPAIR, cause });
  }
}

/** What a well-shaped file can still get wrong. */
function faultOfMeaning({ calls, scopes = [] }: Cassette): Fault | undefined {
  const fault = (path: Fault['path'], demand: string): Fault => ({
    path,
    problem: `'${describePath(path)}' must ${demand}.`,
  });
  for (const [index, call] of calls.entries()) {
    const found = faultOfCall(call);
    if (found) return fault(['calls', index, ...found.path], found.demand);
  }
  const undated = scopes.findIndex(({ time }) => time !== undefined && Number.isNaN(Date.parse(time)));
  return undated === -1 ? undefined : fault(['scopes', undated, 'time'], 'be a date such as 2026-01-31T09:00:00.000Z');
}

function faultOfCall(call: Call): { path: string[]; demand: string } | undefined {
  if (!call.response && !call.failure && !call.abandoned) return { path: [], demand: "have a 'response'" };
  if (!URL.canParse(call.request.url)) return { path: ['request', 'url'], demand: 'be a whole URL' };
  for (const side of ['request', 'response'] as const) {
    const demand = demandOnBody(call[side]?.body);
    if (demand) return { path: [side, 'body'], demand };
  }
  for (const [name, value] of Object.entries(call.response?.headers ?? {})) {
    if (HTTP_TOKEN.test(name) && !NOT_IN_A_HEADER.test(String(value))) continue;
    return { path: ['response', 'headers', name], demand: 'be a valid header' };
  }
  return undefined;
}

function demandOnBody(body: StoredBody | undefined): string | undefined {
  if (body === undefined) return undefined;
  if (BODY_FORMS.filter((form) => form in body).length !== 1) return `have exactly one of ${BODY_FORMS.join(', ')}`;
  if ('json' in body) return undefined;
  if ('base64' in body) {
    return body.base64.length % 4 !== 0 || /[^A-Za-z0-9+/=]/.test(body.base64) ? 'hold valid base64' : undefined;
  }
  const pieces = 'events' in body ? body.events : body.text;
  return Array.isArray(pieces) && pieces.some((piece) => typeof piece !== 'string') ? 'list only text' : undefined;
}
