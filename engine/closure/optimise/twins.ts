// Each task has a closure of its own for a function. V8 compiles a call for the one closure that it has met there, and
// throws that code away at the next task. A call that has met two closures is compiled for all of them. So a loop
// changes to a twin of each function early on: a second closure over the very same variables.

/** Other functions can name themselves, and so could tell. */
export const mayHaveTwin = (expression: string): boolean => !/^\(*\s*(async\b|function\b)/.test(expression);

const makers = new WeakMap<object, () => object>();

/** Makes a function by `evaluate`, which is kept for making its twin. */
export function withTwin(evaluate: () => object): object {
  const fn = evaluate();
  makers.set(fn, evaluate);
  return fn;
}

/** The function itself, if it can have no twin. */
export function twinOf<F extends { readonly name: string }>(fn: F): F {
  const twin = makers.get(fn)?.();
  // A stack trace shows the name.
  return twin ? (Object.defineProperty(twin, "name", { value: fn.name }) as F) : fn;
}
