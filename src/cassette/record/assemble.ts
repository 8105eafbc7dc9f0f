import { CASSETTE_FORMAT, type Call, type Cassette, type ScopeLabel, type StoredScope, scopeKey } from '../format.js';
import { compareText } from '../messages.js';
import type { Secrets } from '../secrets/secrets.js';

type Names = Record<string, string>;

/** The parts of a cassette that a recording takes over from an older one, and then adds its own to. */
export class Assembly {
  readonly #calls = new Set<Call>();
  readonly #scopes = new Map<string, StoredScope>();
  readonly #sources = new Set<Cassette>();

  adopt(cassette: Cassette, { step, attempt }: ScopeLabel, secrets: Secrets): void {
    const belongs = (part: ScopeLabel & { transcript?: true }): boolean =>
      attempt === undefined ? part.step === step : !part.transcript && scopeKey(part) === scopeKey({ step, attempt });
    const calls = cassette.calls.filter(belongs);
    for (const call of calls) this.#calls.add(call);
    for (const scope of cassette.scopes?.filter(belongs) ?? []) this.#scopes.set(scopeKey(scope), scope);
    this.#sources.add(cassette);
    secrets.adopt(JSON.stringify(calls));
  }

  scopeFor(label: ScopeLabel): StoredScope | undefined {
    return this.#scopes.get(scopeKey(label));
  }

  /** Steps are in the order of their names, since the order in which they ran can depend on timing. */
  cassetteWith(fresh: Omit<Required<Cassette>, 'format' | 'run'>): Cassette {
    const scopes = new Map(this.#scopes);
    for (const scope of fresh.scopes) scopes.set(scopeKey(scope), { ...scopes.get(scopeKey(scope)), ...scope });
    const used = [...scopes.values()].filter(({ time, seed, waits }) => time ?? seed ?? waits).sort(compareLabels);
    const names = (['env', 'plainEnv', 'secrets'] as const).flatMap((key) => {
      const merged = mergeNames([...this.#sources, fresh].map((source) => source[key] ?? {}));
      return merged ? [[key, merged] as const] : [];
    });
    return {
      format: CASSETTE_FORMAT,
      ...Object.fromEntries(names),
      ...(used.length > 0 && { scopes: used }),
      calls: [...this.#calls, ...fresh.calls].sort(compareLabels),
    };
  }
}

export function compareLabels(a: ScopeLabel & { transcript?: true }, b: ScopeLabel & { transcript?: true }): number {
  return (
    compareText(a.step ?? '', b.step ?? '') ||
    (a.attempt ?? 1) - (b.attempt ?? 1) ||
    Number(a.transcript ?? false) - Number(b.transcript ?? false)
  );
}

function mergeNames(maps: Names[]): Names | undefined {
  const entries = maps.flatMap((map) => Object.entries(map)).sort(([a], [b]) => compareText(a, b));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
