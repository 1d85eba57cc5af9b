// Which cell the running code belongs to, followed across timers and awaits. AsyncLocalStorage cannot do this
// here: it aborts the process when an interrupt terminates code that runs under it.

import type { CellOutput } from "../protocol/language.js";

/** Every timer holds one of these, so it must hold none of the cell's values. */
export interface Owner {
  readonly output: CellOutput;
  readonly signal: AbortSignal;
}

const RESOLVED = Promise.resolve();

let latest: Owner | undefined;
let entered: Owner | undefined;

/** Code that cannot be traced to a cell belongs to the latest. Before the first there is none. */
export function currentOwner(): Owner | undefined {
  return entered ?? latest;
}

export function startOwner(owner: Owner): void {
  latest = owner;
  entered = undefined;
}

/** Makes `owner` current until the microtasks that follow have run. */
function enter(owner: Owner | undefined): void {
  if (owner === currentOwner()) return;
  entered = owner;
  void RESOLVED.then(() => process.nextTick(leave));
}

function leave(): void {
  entered = undefined;
}

export function traceTimers(): void {
  for (const name of ["setTimeout", "setInterval", "setImmediate"] as const) {
    const apply = (start: (...args: unknown[]) => unknown, _: unknown, [callback, ...rest]: unknown[]): unknown => {
      if (typeof callback !== "function") return start(callback, ...rest);
      const owner = currentOwner();
      return start(
        function (this: unknown, ...args: unknown[]) {
          const run = (): void => {
            enter(owner);
            callback.apply(this, args);
          };
          // If an interrupt terminates an immediate, Node loses those queued behind it and polls for them
          // for ever. It survives the termination of a tick, and runs ticks between any two immediates.
          if (name === "setImmediate") process.nextTick(run);
          else run();
        },
        ...rest,
      );
    };
    Reflect.set(globalThis, name, new Proxy(globalThis[name] as (...args: unknown[]) => unknown, { apply }));
  }
}

/**
 * What a cell awaits in place of `value`. It never settles if the cell is interrupted meanwhile: a rejection
 * would not stop a loop that catches it.
 */
export function guard(value: unknown): Promise<unknown> {
  const owner = currentOwner();
  const wasRunning = !owner?.signal.aborted;
  const resume =
    (outcome: (result: unknown) => unknown) =>
    (result: unknown): unknown => {
      if (wasRunning && owner?.signal.aborted) return new Promise(() => {});
      // Queued just ahead of the code that awaits, with no other microtask between them.
      void RESOLVED.then(() => enter(owner));
      return outcome(result);
    };
  return Promise.resolve(value).then(
    resume((result) => result),
    resume((error) => {
      throw error;
    }),
  );
}
