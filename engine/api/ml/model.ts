import { internals } from "./lazy.js";
import type { ModelSaveOptions } from "./types.js";

const VEGA_LITE = Symbol.for("kindling.vegaLite");

/** What every model can do. A model is plain numbers, so it works inside a task, and can be a record. */
export abstract class Model {
  /** Writes the model to one JSON file on the driver's machine, which its class's `load` reads. */
  async save(path: string | URL, options: ModelSaveOptions = {}): Promise<void> {
    internals().saveModel(this, path, options);
  }

  /** @internal */
  [VEGA_LITE](): object {
    return internals().chartOfModel(this);
  }
}

/**
 * Such as "converged in 7 iterations".
 * @internal
 */
export function describeEnding(converged: boolean, iterations: number): string {
  return `${converged ? "converged in" : "not converged after"} ${iterations} iteration${iterations === 1 ? "" : "s"}`;
}

/** @internal */
export const sixDigits = (value: number): number => Number(value.toPrecision(6));
