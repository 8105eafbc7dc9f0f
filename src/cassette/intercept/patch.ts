// biome-ignore lint/suspicious/noExplicitAny: the only type that every function's parameters can be assigned to
type AnyFunction = (...args: any[]) => unknown;

/** Stands in for a function. `callReal` makes the call as it was asked, or with other arguments. */
export type Handler<Self = unknown> = (args: unknown[], callReal: (args?: unknown[]) => unknown, self: Self) => unknown;

/** A function that keeps the name and properties of `real`, such as its promisified form, but runs `handler`. */
export function wrap<Real extends AnyFunction, Self>(real: Real, handler: Handler<Self>): Real {
  return new Proxy(real, {
    apply: (target, self, args) => handler(args, (given = args) => Reflect.apply(target, self, given), self),
  });
}

/**
 * Patches are never taken off: outside a session they only call the real function. That keeps them safe whatever
 * order other tools patch and restore the same function in.
 */
export function patch<Self>(owner: object, name: string, handler: Handler<Self>): void {
  const functions = owner as Record<string, AnyFunction>;
  functions[name] = wrap(functions[name] as AnyFunction, handler);
}
