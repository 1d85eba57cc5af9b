// Checks on what the user's functions give.

import { preview } from "./pairs.js";

export function checkIterable(given: unknown, operator: string): asserts given is Iterable<unknown> {
  if (typeof Object(given)[Symbol.iterator] === "function") return;
  refusePromise(given, operator);
  throw new TypeError(`The function of ${operator} must give an array or another iterable, and gave ${preview(given)}`);
}

/** Gives back what the function of `operator` gave. A promise would pass for true, or for a total. */
export function refusePromise<T>(given: T, operator: string): T {
  if (typeof given !== "object" || typeof (given as PromiseLike<unknown> | null)?.then !== "function") return given;
  // The job fails with the error below, and a rejection that nothing handled would end the executor.
  if (given instanceof Promise) given.catch(() => {});
  throw new TypeError(
    `The function of ${operator} gave a promise, and ${operator} does not wait. ` +
      "Await it in mapPartitions, whose function may be async.",
  );
}
