// Checks of arguments, so that a mistake is refused at the call and not in a task.

import { inspect, types } from "node:util";
import { capture } from "../closure/capture.js";
import type { Captured } from "../closure/closure.js";
import { MAX_PARTITIONS } from "../plan/plan.js";

export function checkPartitions(count: number): number {
  if (Number.isInteger(count) && count >= 1 && count <= MAX_PARTITIONS) return count;
  throw new RangeError(
    `The number of partitions must be a whole number from 1 to ${MAX_PARTITIONS}, not ${inspect(count)}`,
  );
}

export function checkCount(name: string, count: number, least = 0): number {
  if (Number.isInteger(count) && count >= least) return count;
  throw new RangeError(`${name} must be a whole number, ${least} or more, not ${inspect(count)}`);
}

export function checkFraction(fraction: number, withReplacement: boolean): number {
  if (Number.isFinite(fraction) && fraction >= 0 && (withReplacement || fraction <= 1)) return fraction;
  throw new RangeError(
    `A sampling fraction must be ${withReplacement ? "0 or more" : "from 0 to 1"}, not ${inspect(fraction)}`,
  );
}

function checkFunction(fn: unknown, operator: string, mayBeAsync: boolean): void {
  if (typeof fn !== "function")
    throw new TypeError(`${operator} needs a function, and was given ${inspect(fn, { depth: 0 })}`);
  if (!mayBeAsync && types.isAsyncFunction(fn)) {
    throw new TypeError(
      `${operator} does not wait for promises. Use mapPartitions or foreachPartition, whose function may be async.`,
    );
  }
}

export function captureFunction(fn: unknown, operator: string, mayBeAsync = false): Captured {
  checkFunction(fn, operator, mayBeAsync);
  return capture(fn, operator);
}

/** Captures functions together, so that a variable that they share is still one variable in a task. */
export function captureFunctions(functions: Record<string, unknown>, operator: string): Captured {
  for (const fn of Object.values(functions)) checkFunction(fn, operator, false);
  return capture(functions, operator);
}
