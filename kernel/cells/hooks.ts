// What compiled code calls from inside the user's functions. These travel to executors as ordinary closures,
// so each reads nothing but globals, and falls back to plain JavaScript where there is no kernel.

interface KernelHooks {
  guard(value: unknown): Promise<unknown>;
  import(specifier: string): Promise<unknown>;
  resolve(specifier: string, parentUrl: string): string;
}

export type Hooked = typeof globalThis & Record<symbol, KernelHooks | undefined>;

export function installHooks(hooks: KernelHooks): void {
  (globalThis as Hooked)[Symbol.for("kindling.kernel")] = hooks;
}

export const HOOKS = {
  $await: (value: unknown): unknown => (globalThis as Hooked)[Symbol.for("kindling.kernel")]?.guard(value) ?? value,

  $import: (specifier: string): Promise<unknown> =>
    (globalThis as Hooked)[Symbol.for("kindling.kernel")]?.import(String(specifier)) ?? import(specifier),

  /** Waits for a DataFrame's columns, or its command. The array keeps a promise of the user's from being awaited. */
  $withColumns: async (made: unknown): Promise<[unknown]> => {
    const value = Object(made);
    if (Symbol.for("kindling.driverOnly") in value) await value.ready?.();
    return [made];
  },

  /** Guards each step of a `for await`. */
  $each: (items: AsyncIterable<unknown>): unknown => {
    const kernel = (globalThis as Hooked)[Symbol.for("kindling.kernel")];
    if (!kernel) return items;
    const steps = (async function* () {
      yield* items;
    })();
    const iterator = { next: () => kernel.guard(steps.next()), return: () => kernel.guard(steps.return()) };
    return { [Symbol.asyncIterator]: () => iterator };
  },
};
