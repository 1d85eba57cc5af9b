import { setImmediate as nextTurn } from "node:timers/promises";
import { DataFrame, RDD } from "../../engine/index.js";

/** Their class is not loaded until SQL is used. */
const WRITER_METHODS = ["save", "parquet", "csv", "json", "text", "saveAsTable", "insertInto"];

/** A top-level statement that ends in a call to one of these may be an action that lacks its `await`. */
export const ACTION_METHODS = [
  ...[RDD, DataFrame].flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype)),
  ...WRITER_METHODS,
];

/** Code waits at its end for the actions that it dropped, or a notebook could end halfway through a save. */
export class UnawaitedActions {
  readonly #running: Promise<void>[] = [];

  readonly add = (result: unknown): void => {
    if (!(result instanceof Promise)) return;
    // `finally` passes a failure on to a promise that nothing handles, so it is reported like any other.
    this.#running.push(new Promise((resolve) => void result.finally(resolve)));
  };

  async finished(): Promise<void> {
    if (this.#running.length === 0) return;
    await Promise.all(this.#running.splice(0));
    // Node reports an unhandled rejection only after the microtasks have run.
    await nextTurn();
  }
}
