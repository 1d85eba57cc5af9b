// Which cell the running code belongs to, followed across timers and promises. AsyncLocalStorage cannot do this
// here: it aborts the process when an interrupt terminates code that runs under it.

import { promiseHooks } from "node:v8";
import { JobCancelled } from "../../engine/index.js";
import type { CellOutput } from "../protocol/language.js";

/**
 * One run of a cell, with whatever it leaves running in the background. Every timer and promise holds one of these,
 * so it must hold none of the cell's values.
 */
export class Owner {
  /** "interrupted" if it was stopped before its cell ended. */
  state: "running" | "interrupted" | "ended" = "running";
  /** The same as `signal.aborted`, which is too slow to read for every promise. */
  isStopped = false;
  readonly #controller = new AbortController();

  constructor(readonly output: CellOutput) {}

  /** Once this is aborted, the run's jobs are cancelled and it may start no more. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  stop(): void {
    if (this.state === "running") this.state = "interrupted";
    this.isStopped = true;
    this.#controller.abort();
  }

  end(): void {
    if (this.state === "running") this.state = "ended";
  }
}

/** A class that extends this adds its private fields to the given object. */
class Extension {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: this is what puts the fields on `target`
    return target;
  }
}

/** A promise's owner. It is a private field, since a property would be printed and a WeakMap is far slower. */
class OwnedPromise extends Extension {
  readonly #owner = currentOwner();

  static ownerOf(promise: object): Owner | undefined {
    return #owner in promise ? promise.#owner : undefined;
  }
}

let latest: Owner | undefined;
let entered: Owner | undefined;

export function currentOwner(): Owner | undefined {
  return entered ?? latestOwner();
}

/** Code that cannot be traced to a cell, such as a server's handler, belongs to the latest. */
export function latestOwner(): Owner | undefined {
  // Stopping that cell must not keep such code from starting jobs.
  if (latest?.isStopped) {
    latest = new Owner(latest.output);
    latest.end();
  }
  return latest;
}

export function startOwner(owner: Owner): void {
  latest = owner;
  entered = undefined;
}

/** Makes `owner` current until the microtasks that follow have run. */
function enter(owner: Owner | undefined): void {
  if (owner === currentOwner()) return;
  queueMicrotask(() => process.nextTick(leave));
  entered = owner;
}

function leave(): void {
  entered = undefined;
}

/** Makes current the cell that made `promise`. */
export function enterOwnerOf(promise: object): void {
  enter(OwnedPromise.ownerOf(promise));
}

/** From now on, timers and promises take their cell with them. */
export function traceOwners(): void {
  promiseHooks.createHook({ init: (promise) => void new OwnedPromise(promise), before: enterOwnerOf });
  for (const name of ["setTimeout", "setInterval", "setImmediate"] as const) traceTimer(name);
}

function traceTimer(name: "setTimeout" | "setInterval" | "setImmediate"): void {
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

/**
 * What a cell awaits in place of `value`. If the cell is interrupted meanwhile it never settles, since a rejection
 * would not stop a loop that catches it. Background work is rejected once, since a later cell may be waiting for it.
 */
export function guard(value: unknown): Promise<unknown> {
  const owner = currentOwner();
  const wasStopped = owner?.isStopped;
  return Promise.resolve(value).then(
    (result) => (owner?.isStopped && !wasStopped ? halt(owner) : result),
    (error) => {
      if (owner?.isStopped && !wasStopped) return halt(owner);
      // A loop that tries again would be refused its job for ever.
      if (wasStopped && error instanceof JobCancelled) return never();
      throw error;
    },
  );
}

function halt({ state }: Owner): Promise<never> {
  return state === "ended" ? Promise.reject(new JobCancelled("The cell's background work was stopped")) : never();
}

function never(): Promise<never> {
  return new Promise(() => {});
}
