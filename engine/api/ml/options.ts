// What the learners' options may be.

import type { Rule } from "../../io/check-options.js";
import { formatCount } from "../../util/format.js";

export const wholeNumber = (least: number): Rule => [
  (value) => Number.isInteger(value) && (value as number) >= least,
  `a whole number, ${least} or more`,
];

export const NOT_NEGATIVE: Rule = [(value) => typeof value === "number" && value >= 0, "a number, 0 or more"];
export const FINITE: Rule = [Number.isFinite, "a number"];
export const FUNCTION: Rule = [(value) => typeof value === "function", "a function"];

/** The notice for a model that ran out of iterations. */
export function notConverged(learner: string, maxIterations: number): string {
  return `${learner} has not converged after ${formatCount(maxIterations, "iteration")}. Raise maxIterations or tolerance.`;
}
