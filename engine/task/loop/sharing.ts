// A record is what it was when its operator gave it. Copying each record at each step would make that so; to copy
// fewer, a flow knows who else may hold its records' objects.

import type { Effects } from "../../closure/effects.js";
import type { Step } from "../../plan/operators.js";

/**
 * - `own`: nothing else holds any part of a record.
 * - `shared`: other records or a function's variables may, but will leave it as it is. Whoever would change a record,
 *   or make one out of several, copies it first.
 * - `volatile`: a function may change it once the next record is asked for. Whoever holds a record copies it too.
 */
export type Sharing = "own" | "shared" | "volatile";

const ORDER: readonly Sharing[] = ["own", "shared", "volatile"];

export const worstOf = (all: readonly Sharing[]): Sharing => ORDER.findLast((one) => all.includes(one)) ?? "own";

/** That of a step's output. The input of a function that mutates is its own. */
export function sharingAfter(kind: Step["kind"], effects: Effects, input: Sharing): Sharing {
  // Such a function may give one object many times, and if it is a generator change it in between.
  const givesMany = kind === "flatMap" || kind === "flatMapValues";
  if (effects.mutates && (effects.usesCaptured || givesMany)) return "volatile";
  if (givesMany) return worstOf([input, "shared"]);
  // A filter's result goes nowhere, and the key of keyBy is copied.
  if (kind === "filter" || kind === "keyBy") return input;
  if (effects.givesNew) return kind === "map" ? "own" : input;
  return effects.usesCaptured ? worstOf([input, "shared"]) : input;
}

/** Whether a function that merges values into a total neither changes them nor keeps any part of them. */
export const onlyReadsValues = (effects: Effects): boolean => effects.givesNew || effects.absorbs;
