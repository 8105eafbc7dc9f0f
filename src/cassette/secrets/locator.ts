import type { Rule } from '../rules.js';
import { findNested } from './encodings.js';
import { findHeaderPositions } from './header-positions.js';
import { fieldPosition, findPositions, type Position, wholePosition } from './positions.js';
import { RedactRules } from './redact-rules.js';
import { hasStandIn } from './stand-ins.js';

/** Finds credential positions, and the values that `redact` rules pick. */
export class Locator {
  readonly #rules: RedactRules;
  /** A body is searched to learn from it, and again to clean it. */
  readonly #inBodies = new WeakMap<Buffer, Position[]>();

  constructor(rules: readonly Rule[] | undefined) {
    this.#rules = new RedactRules(rules);
  }

  /** `header` is its name, when the text is a header's value. `body` is the bytes, when it is a whole body. */
  inText(text: string, header?: string, body?: Buffer): Position[] {
    if (body) {
      const positions = this.#inBodies.get(body) ?? this.inText(text);
      this.#inBodies.set(body, positions);
      return positions;
    }
    const byName = header === undefined ? [] : findHeaderPositions(header, text);
    if (header !== undefined && this.#rules.picks([header])) return [wholeValue(header, text)];
    const byContent = (): Position[] =>
      findNested(text, (layer) => findPositions(layer).concat(this.#rules.find(layer)));
    if (byName.length === 0) return byContent();
    const holdsCredential = byName.some((position) => position.isCredential || hasStandIn(position.value));
    return holdsCredential ? byName : byName.concat(byContent());
  }

  /** The position of a whole string or number in plain data, if its keys make it one. */
  ofField(leaf: string | number, keys: readonly string[]): Position | undefined {
    const name = keys.findLast((key) => key !== '') ?? '';
    const value = String(leaf);
    if (this.#rules.picks(keys)) return wholeValue(name, value);
    return typeof leaf === 'number' && !/^\d{3,}$/.test(value) ? undefined : fieldPosition(name, leaf);
  }
}

function wholeValue(name: string, value: string): Position {
  return { ...wholePosition(name, value), isCompound: true };
}
