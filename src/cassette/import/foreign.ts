import type { Shape } from '../../support/shape.js';
import type { HeaderPairs } from '../exchange.js';
import { pairsOfRaw } from '../headers.js';

/** Text, or bytes that may still be compressed. `undefined` when the file does not hold the body. */
export type ForeignBody = string | Buffer | undefined;

export interface ForeignMessage {
  headers: HeaderPairs;
  body: ForeignBody;
  /** Whether bytes are as they travelled, under the `content-encoding`. Text never is. */
  isRaw?: boolean;
}

/** One call as another tool stored it. */
export interface ForeignCall {
  /** Where it is in the file. */
  path: (string | number)[];
  request: ForeignMessage & { method: string; url: string };
  response?: ForeignMessage & { status: number; statusText?: string | null | undefined };
  /** Why there was no response. */
  failure?: string;
}

export interface ForeignFormat {
  recognises(data: unknown): boolean;
  shape: Shape;
  /** `data` has the `shape`. */
  read(data: never, file: string): ForeignCall[];
}

type HeaderValue = string | number | boolean | Buffer | null;
export type HeaderMap = Record<string, HeaderValue | HeaderValue[]>;

export const TEXT: Shape = { type: 'string' };
export const OPTIONAL_TEXT: Shape = { type: ['string', 'null'] };
export const STATUS: Shape = { type: 'integer', minimum: 100, maximum: 999 };
export const HEADER_MAP: Shape = { type: ['object', 'null'] };

/** A map with these keys among others. */
export function having(required: Record<string, Shape>, optional: Record<string, Shape> = {}): Shape {
  return { type: 'object', required: Object.keys(required), properties: { ...required, ...optional } };
}

/** From a map of values or of lists of values, or from a list in which names and values alternate. */
export function headersOf(headers: HeaderMap | HeaderValue[] | null | undefined): HeaderPairs {
  if (Array.isArray(headers)) return pairsOfRaw(headers.slice(0, headers.length - (headers.length % 2)).map(textOf));
  return Object.entries(headers ?? {}).flatMap(([name, values]) =>
    [values].flat().flatMap((value): HeaderPairs => (value === null ? [] : [[name.toLowerCase(), textOf(value)]])),
  );
}

function textOf(value: unknown): string {
  if (Buffer.isBuffer(value)) return value.toString('latin1');
  return typeof value === 'string' ? value : JSON.stringify(value);
}
