// Stand-ins for `Number` and `parseFloat` in a task's code. V8 leaves optimised code to convert each string, which
// is half the cost of parsing a file of numbers. These read plain decimals in place, and pass on all else.

import type { AnyNode } from "acorn";
import type { Parents } from "../syntax.js";

/** A double holds this many digits exactly, so one division gives the correctly rounded value. */
const MOST_DIGITS = 15;
/** With a point. A longer text is seldom short enough, and looking at it would be wasted. */
const LONGEST = MOST_DIGITS + 1;
const POWERS = Array.from({ length: MOST_DIGITS + 1 }, (_, exponent) => Number(`1e${exponent}`));
const [MINUS, POINT, ZERO] = [45, 46, 48];

/** The value of a text such as "-12.5", or NaN for any other form. */
function plainDecimal(text: string): number {
  const { length } = text;
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  let whole = 0;
  let point = -1;
  for (let i = start; i < length; i++) {
    const unit = text.charCodeAt(i);
    if (unit >= ZERO && unit <= ZERO + 9) whole = whole * 10 + (unit - ZERO);
    else if (unit === POINT && point < 0) point = i;
    else return Number.NaN;
  }
  const digits = length - start - (point < 0 ? 0 : 1);
  if (digits === 0 || digits > MOST_DIGITS) return Number.NaN;
  const value = point < 0 ? whole : whole / POWERS[length - 1 - point];
  return start === 0 ? value : -value;
}

/** The length is tested here too, so that a double at full precision costs no further call. */
export const STAND_INS: Readonly<Record<string, (given: string) => number>> = {
  Number(given) {
    const value = typeof given === "string" && given.length <= LONGEST ? plainDecimal(given) : Number.NaN;
    return Number.isNaN(value) ? Number(given) : value;
  },
  parseFloat(given) {
    const value = typeof given === "string" && given.length <= LONGEST ? plainDecimal(given) : Number.NaN;
    return Number.isNaN(value) ? Number.parseFloat(given) : value;
  },
};

/** The names that the code uses only in direct calls with one argument, where a stand-in cannot be told apart. */
export function standInsFor(parents: Parents): string[] {
  const isDirectCall = (name: AnyNode): boolean => {
    const call = parents.get(name);
    if (call?.type !== "CallExpression" || call.callee !== name) return false;
    return call.arguments.length === 1 && call.arguments[0].type !== "SpreadElement";
  };
  return Object.keys(STAND_INS).filter((name) => {
    const uses = [...parents.keys()].filter((node) => node.type === "Identifier" && node.name === name);
    return uses.length > 0 && uses.every(isDirectCall);
  });
}
