import jsTokens from 'js-tokens';
import { lineAt } from '../../support/read-text.js';

/** A name, as `['notes', 'operations', 'create']`, and the module that its first part is imported from. */
export interface Reference {
  readonly path: readonly string[];
  readonly from?: string | undefined;
}

export interface SourceFacts {
  /** Each `feature('id', …)`, with the name it is given: a variable's, or `default`. */
  readonly features: { readonly id: string; readonly name: string | undefined }[];
  /** The operation of each marker. Its path is empty where the argument is no plain name. */
  readonly markers: (Reference & { readonly line: () => number })[];
}

interface Word {
  readonly kind: 'name' | 'string' | 'other';
  /** Without quotes. */
  readonly value: string;
  /** As written. */
  readonly text: string;
  readonly offset: number;
}

/** Finds feature definitions and test markers in JavaScript or TypeScript. Running a test file would run its tests. */
export function readSource(source: string, jsx: boolean): SourceFacts {
  const words = wordsOf(source, jsx);
  const bindings = bindingsIn(words);
  const facts: SourceFacts = { features: [], markers: [] };
  for (const [at, word] of words.entries()) {
    if (word.kind !== 'name' || words[at + 1]?.text !== '(') continue;
    const callee = resolve({ path: [word.value] }, bindings).path.at(-1);
    const argument = words[at + 2];
    if (callee === 'feature' && argument?.kind === 'string') {
      facts.features.push({ id: argument.value, name: nameGivenTo(words, at) });
    } else if (callee === 'associateOperationTest' || callee === 'defineOperationTest') {
      const start = callee === 'defineOperationTest' ? operationField(words, at + 2) : at + 2;
      facts.markers.push({
        ...resolve({ path: pathAt(words, start) }, bindings),
        line: () => lineAt(source, word.offset),
      });
    }
  }
  return facts;
}

function wordsOf(source: string, jsx: boolean): Word[] {
  const words: Word[] = [];
  let offset = 0;
  for (const { type, value: text } of jsx ? jsTokens(source, { jsx }) : jsTokens(source)) {
    if (type === 'StringLiteral' || type === 'NoSubstitutionTemplate') {
      words.push({ kind: 'string', value: text.slice(1, -1), text, offset });
    } else if (!/Comment|WhiteSpace|LineTerminator/.test(type)) {
      words.push({ kind: type === 'IdentifierName' ? 'name' : 'other', value: text, text, offset });
    }
    offset += text.length;
  }
  return words;
}

/** What each imported name, and each constant that only renames something, stands for. */
function bindingsIn(words: readonly Word[]): Map<string, Reference> {
  const bindings = new Map<string, Reference>();
  for (const [at, { text }] of words.entries()) {
    if (text !== 'import' && text !== 'const') continue;
    const isImport = text === 'import';
    const { names, end } = declaredNames(words, at + 1, isImport ? ['default'] : []);
    if (words[end]?.text !== (isImport ? 'from' : '=')) continue;
    const path = isImport ? [] : pathAt(words, end + 1);
    if (!isImport && path.length === 0) continue;
    const from = isImport ? words[end + 1]?.value : undefined;
    for (const [name, member] of names) bindings.set(name, { path: [...path, ...member], from });
  }
  return bindings;
}

/** Reads `a`, `* as a`, `{ a, b as c }` and `{ a, b: c }`: each new name, with the member that it takes. */
function declaredNames(words: readonly Word[], start: number, bare: string[]) {
  const names = new Map<string, string[]>();
  let inBraces = false;
  let end = start;
  for (let word = words[end]; word && word.text !== 'from'; word = words[++end]) {
    if (word.text === '{' || word.text === '}') inBraces = word.text === '{';
    else if (word.kind === 'name' || word.text === '*') {
      const renamed = words[end + 1]?.text === 'as' || (inBraces && words[end + 1]?.text === ':');
      if (renamed) end += 2;
      names.set(words[end]?.value ?? '', word.text === '*' ? [] : inBraces ? [word.value] : bare);
    } else if (word.text !== ',') break;
  }
  return { names, end };
}

function resolve(reference: Reference, bindings: ReadonlyMap<string, Reference>): Reference {
  const seen = new Set<string>();
  let current = reference;
  while (current.from === undefined) {
    const [name = '', ...rest] = current.path;
    const bound = bindings.get(name);
    if (!bound || seen.has(name)) break;
    seen.add(name);
    current = { path: [...bound.path, ...rest], from: bound.from };
  }
  return current;
}

/** Reads `a.b['c']`. Empty for anything else, such as a call or a computed key. */
function pathAt(words: readonly Word[], start: number): string[] {
  const first = words[start];
  if (first?.kind !== 'name') return [];
  const path = [first.value];
  for (let at = start + 1; ; ) {
    const [mark, key] = [words[at]?.text, words[at + 1]];
    if (mark === '.' && key?.kind === 'name') at += 2;
    else if (mark === '[' && key?.kind === 'string' && words[at + 2]?.text === ']') at += 3;
    else return mark === '(' || mark === '[' ? [] : path;
    path.push(key.value);
  }
}

/** Where the value of `operation` starts, in the object literal that opens at `start`; -1 if there is none. */
function operationField(words: readonly Word[], start: number): number {
  let depth = 0;
  for (let at = start; at < words.length; at += 1) {
    const { text, value } = words[at] as Word;
    if (['{', '(', '['].includes(text)) depth += 1;
    if (['}', ')', ']'].includes(text)) depth -= 1;
    if (depth <= 0) break;
    const isKey = depth === 1 && ['{', ','].includes(words[at - 1]?.text ?? '');
    if (isKey && value === 'operation') return words[at + 1]?.text === ':' ? at + 2 : at;
  }
  return -1;
}

function nameGivenTo(words: readonly Word[], callAt: number): string | undefined {
  // The call may be `core.feature(…)`.
  const before = words[callAt - 1]?.text === '.' ? callAt - 3 : callAt - 1;
  if (words[before]?.text === 'default') return 'default';
  return words[before]?.text === '=' ? words[before - 1]?.value : undefined;
}
