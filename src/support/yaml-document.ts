import {
  CORE_SCHEMA,
  constructFromEvents,
  EVENT_ID,
  type Event,
  mergeTag,
  parseEvents,
  type Schema,
  type TagDefinition,
  YAMLException,
} from 'js-yaml';
import { DOCUMENT_LIMIT, NESTING_LIMIT, tooDeep, tooLarge } from './limits.js';
import { lineAt, readText, refuseConflictMarkers, withLfEndings } from './read-text.js';
import { messageOf, UserError } from './user-error.js';
import { LineIndex, offsetOfCollectionKey, type ValuePath } from './yaml-lines.js';

export interface YamlDocument {
  /** `undefined` for a file with nothing in it. An alias shares its anchor's object. */
  value: unknown;
  /** The line of the value at `path`, or else of its nearest ancestor. */
  lineOf(path: ValuePath): number | undefined;
}

/** The core schema has no timestamps, so dates stay text. */
const SCHEMA = CORE_SCHEMA.withTags(mergeTag);
/** What a value costs when it is written out, apart from its text. */
const BYTES_PER_VALUE = 4;
/** The parser's own limit only protects the stack. It counts levels in its own way, so it gets some room. */
const PARSER_DEPTH = NESTING_LIMIT + 10;
const MERGED_KEYS_LIMIT = DOCUMENT_LIMIT.bytes / 16;

/** Mistakes that the parser's reason does not name, and how each looks in the text. */
const SLIPS: [text: RegExp, fix: string][] = [
  [/^```/m, 'Remove the ``` lines, which belong to Markdown.'],
  [/^[\w -]*:?\u00a0/m, 'A line has a no-break space, as text copied from a web page does. Type an ordinary space.'],
];
const FIXES: [reason: RegExp, fix: string][] = [
  [/duplicated mapping key/, 'This key appears twice in one map. Remove or rename one of them.'],
  [/\btab\b/, 'Indent with spaces.'],
  [/unidentified alias/, 'Define the anchor (&name) above its alias, or put quotes around text that starts with *.'],
  [/complex keys/, 'Put quotes around text that starts with {{ or [.'],
];
const USUAL_FIX = "Check the indentation, and put quotes around text that holds ': ' or starts with a symbol.";

export function readYaml(file: string): YamlDocument {
  return parseYaml(readText(file), file);
}

/** @internal Its types come from js-yaml, which is bundled, so users do not have them. */
export function parseYaml(text: string, file?: string, tags?: TagDefinition[]): YamlDocument {
  if (Buffer.byteLength(text) > DOCUMENT_LIMIT.bytes) throw tooLarge(DOCUMENT_LIMIT, { file });
  const source = withLfEndings(text);
  refuseConflictMarkers(source, file);
  const { value, hasAliases } = construct(source, file, tags ? SCHEMA.withTags(tags) : SCHEMA);
  checkExpansion(value, hasAliases, file);

  // Lines are wanted only when something is wrong, so the source is read again then.
  let lines: LineIndex | undefined;
  const lineOf = (path: ValuePath): number | undefined => {
    lines ??= new LineIndex(source, eventsOf(source));
    return lines.lineOf(path);
  };
  return { value, lineOf };
}

function eventsOf(source: string): Event[] {
  return parseEvents(source, { maxDepth: PARSER_DEPTH });
}

function construct(source: string, file: string | undefined, schema: Schema): { value: unknown; hasAliases: boolean } {
  try {
    const events = eventsOf(source);
    const [value, ...others] = constructFromEvents(events, {
      source,
      schema,
      maxTotalMergeKeys: MERGED_KEYS_LIMIT,
    });
    if (others.some((other) => other !== null)) {
      const line = lineAt(source, source.lastIndexOf('\n---') + 1);
      throw new UserError('The file holds more than one YAML document.', { file, line, fix: "Remove the '---' line." });
    }
    return { value, hasAliases: events.some((event) => event.type === EVENT_ID.ALIAS) };
  } catch (cause) {
    throw cause instanceof UserError ? cause : explain(cause, source, file);
  }
}

function explain(cause: unknown, source: string, file: string | undefined): UserError {
  const { reason, mark } = cause instanceof YAMLException ? cause : { reason: messageOf(cause), mark: undefined };
  // The library places this one error at the start of the file.
  const isUnplaced = reason.includes('complex keys') && mark?.position === 0;
  const line = isUnplaced ? lineAt(source, offsetOfCollectionKey(eventsOf(source))) : mark && mark.line + 1;
  if (reason.includes('maxDepth')) return tooDeep({ file, line });
  if (reason.includes('maxTotalMergeKeys')) return tooLarge(DOCUMENT_LIMIT, { file, line });
  const where = file === undefined && line !== undefined ? ` (line ${line})` : '';
  const [, fix = USUAL_FIX] =
    FIXES.find(([known]) => known.test(reason)) ?? SLIPS.find(([slip]) => slip.test(source)) ?? [];
  return new UserError(`This is not valid YAML: ${reason}${where}.`, { file, line, fix, cause });
}

/** Holds the value to the limits as if its aliases were written out. It stops at the limit, however large the rest. */
function checkExpansion(root: unknown, hasAliases: boolean, file: string | undefined): void {
  const ancestors: object[] = [];
  let bytes = 0;
  const visit = (value: unknown): void => {
    bytes += BYTES_PER_VALUE + (typeof value === 'string' || Buffer.isBuffer(value) ? value.length : 0);
    if (hasAliases && bytes > DOCUMENT_LIMIT.bytes) throw tooLarge(DOCUMENT_LIMIT, { file });
    if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return;
    if (ancestors.push(value) > NESTING_LIMIT) {
      if (new Set(ancestors).size === ancestors.length) throw tooDeep({ file });
      throw new UserError('An alias refers to a value that contains it.', { file, fix: 'Remove the circular alias.' });
    }
    if (Array.isArray(value)) {
      for (const item of value) visit(item);
    } else {
      for (const key of Object.keys(value)) {
        bytes += key.length;
        visit((value as Record<string, unknown>)[key]);
      }
    }
    ancestors.pop();
  };
  visit(root);
}
