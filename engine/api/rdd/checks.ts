// Checks of arguments, so that a mistake is refused at the call and not in a task.

import { inspect, types } from "node:util";
import { capture, captureOrReuse } from "../../closure/capture.js";
import type { Captured } from "../../closure/closure.js";
import { Lineage } from "../../lineage/lineage.js";
import { formatCount } from "../../util/format.js";
import { unfilledParameter } from "./parameters.js";
import type { Comparator } from "./types.js";

export function checkCount(name: string, count: number, least = 0): number {
  if (Number.isInteger(count) && count >= least) return count;
  throw new RangeError(`${name} must be a whole number, ${least} or more, not ${inspect(count)}`);
}

export function checkFraction(fraction: number, withReplacement: boolean): number {
  checkFlag("withReplacement", withReplacement);
  if (Number.isFinite(fraction) && fraction >= 0 && (withReplacement || fraction <= 1)) return fraction;
  throw new RangeError(
    `A sampling fraction must be ${withReplacement ? "0 or more" : "from 0 to 1"}, not ${inspect(fraction)}`,
  );
}

export function checkFlag(name: string, flag: boolean): boolean {
  if (typeof flag === "boolean") return flag;
  throw new TypeError(`${name} must be true or false, not ${inspect(flag)}`);
}

/** The lineage of an operator's other input. */
export function lineageOf(rdd: { readonly lineage: Lineage }): Lineage {
  if (rdd?.lineage instanceof Lineage) return rdd.lineage;
  throw new TypeError(
    `This operator needs an RDD, and was given ${inspect(rdd, { depth: 0, maxArrayLength: 3 })}. sc.parallelize makes one from an array.`,
  );
}

/** How an operator calls its function. */
interface Calling {
  /** How many arguments the function is given. */
  readonly arity: number;
  readonly mayBeAsync?: boolean;
}

function checkFunction(fn: unknown, operator: string, { arity, mayBeAsync }: Calling): void {
  if (typeof fn !== "function") {
    throw new TypeError(`${operator} needs a function, and was given ${inspect(fn, { depth: 0 })}`);
  }
  if (!mayBeAsync && types.isAsyncFunction(fn)) {
    throw new TypeError(
      `${operator} does not wait for promises. Use mapPartitions or foreachPartition, whose function may be async.`,
    );
  }
  const extra = unfilledParameter(fn, arity);
  if (extra !== null) {
    const given = arity === 1 ? "x" : "a, b";
    throw new TypeError(
      `${operator} gives its function ${formatCount(arity, "argument")}, so its parameter ${extra} would never be ` +
        `set. For a record's position, call zipWithIndex() first. If ${extra} is optional, write (${given}) => ` +
        `${fn.name || "f"}(${given}).`,
    );
  }
}

export function captureFunction(fn: unknown, operator: string, calling: Calling): Captured {
  checkFunction(fn, operator, calling);
  return captureOrReuse(fn as object, operator);
}

export function captureMerge(fn: unknown, operator: string): Captured {
  return captureFunction(fn, operator, { arity: 2 });
}

/** PySpark takes a key function in this place. TypeScript accepts one too, and it would give an arbitrary order. */
export function captureComparator(compare: Comparator<never>, operator: string): Captured {
  if (compare.length === 1) {
    throw new TypeError(
      `${operator} needs a function that compares two records, such as (a, b) => a[1] - b[1], and was given a function of one.`,
    );
  }
  return captureMerge(compare, operator);
}

/** Captures functions together, so that a variable that they share is still one variable in a task. */
export function captureFunctions(functions: Record<string, unknown>, operator: string): Captured {
  for (const fn of Object.values(functions)) checkFunction(fn, operator, { arity: 2 });
  return capture(functions, operator);
}
