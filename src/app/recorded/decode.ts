import { isObject, own } from '../../support/values.js';
import type { StoredError } from './encode.js';
import { restoreBytes, type StoredBytes } from './stored-bytes.js';
import { type Content, type Tag, textOf, unescapeKey } from './tags.js';

export type ErrorClass = abstract new (...args: never[]) => Error;

const BUILT_IN_ERRORS: ErrorClass[] = [
  Error,
  AggregateError,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
];

const READERS: Record<Tag, (content: never, errorClasses: readonly ErrorClass[]) => unknown> = {
  $undefined: () => undefined,
  $number: (text: string) => Number(text),
  $bigint: (digits: Content) => BigInt(textOf(digits)),
  $date: (iso: string | null) => new Date(iso ?? Number.NaN),
  $url: (href: string) => new URL(href),
  $bytes: (stored: StoredBytes) => restoreBytes(stored),
  $set: (items: unknown[], errorClasses) => new Set(decode(items, errorClasses) as unknown[]),
  $map: (entries: unknown[], errorClasses) =>
    new Map(
      (decode(entries, errorClasses) as [unknown, unknown][]).flatMap((each) =>
        Array.isArray(each) ? [each] : Object.entries(each),
      ),
    ),
  $error: decodeError,
};

/** The value that `encode` was given. An error is an instance of the class of its name in `errorClasses`, if any. */
export function decode(data: unknown, errorClasses: readonly ErrorClass[]): unknown {
  if (Array.isArray(data)) return data.map((item) => decode(item, errorClasses));
  if (!isObject(data)) return data;
  const entries = Object.entries(data);
  const [tag = '', content] = entries[0] ?? [];
  const read = entries.length === 1 ? own(READERS, tag) : undefined;
  if (read) return read(content as never, errorClasses);
  return Object.fromEntries(entries.map(([key, item]) => [unescapeKey(key), decode(item, errorClasses)]));
}

function decodeError(
  { classes, name, message, fields, ...hidden }: StoredError,
  errorClasses: readonly ErrorClass[],
): Error {
  if (classes[0] === 'DOMException') return new DOMException(message, name);
  // The class's own constructor is not run, since its arguments are not known.
  const error: Error = Reflect.construct(Error, [message], classFor(classes, [...errorClasses, ...BUILT_IN_ERRORS]));
  const define = (values: unknown, enumerable: boolean) => {
    for (const [key, value] of Object.entries(decode(values, errorClasses) ?? {})) {
      Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
    }
  };
  define({ name, ...hidden }, false);
  define(fields, true);
  return error;
}

/** Only names are looked up among known classes: a cassette never chooses code to run. */
function classFor([name, ...parents]: readonly string[], known: readonly ErrorClass[]): ErrorClass {
  if (name === undefined) return Error;
  const found = known.find((each) => each.name === name);
  return (
    found ?? Object.defineProperty(class extends (classFor(parents, known) as typeof Error) {}, 'name', { value: name })
  );
}
