// Stand-ins for `Number` and `parseFloat` in a task's code. V8 leaves optimised code to convert each string, which
// is half the cost of parsing a file of numbers. These read plain decimals in place, and pass on all else.

import type { AnyNode } from "acorn";
import { isTarget, type Parents } from "../syntax.js";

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

// The stand-in inherits Number's members, so that code may also use those of `NUMBER_MEMBER`.
Object.setPrototypeOf(STAND_INS.Number, Number);

/** Number's constants, and its functions, none of which reads `this`. */
const NUMBER_MEMBER =
  /^(is(NaN|Finite|Integer|SafeInteger)|parse(Int|Float)|NaN|EPSILON|(MIN|MAX)_(VALUE|SAFE_INTEGER)|\w+_INFINITY)$/;

/** The method's name and its receiver, if `node` is a call such as `receiver.name(…)`. */
function methodCall(node: AnyNode): { name: string; receiver: AnyNode } | null {
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return null;
  const { computed, property, object } = node.callee;
  return !computed && property.type === "Identifier" ? { name: property.name, receiver: object } : null;
}

/** Whether `node` is the array that `split` gives, or a part of it. */
function isSplitText(node: AnyNode): boolean {
  const call = methodCall(node);
  if (call?.name === "slice" || call?.name === "filter") return isSplitText(call.receiver);
  return call?.name === "split";
}

/** Whether `name` is only called here, with one value: directly, or by the `map` of a split text. */
function isConversion(name: AnyNode, parents: Parents): boolean {
  const call = parents.get(name);
  if (call?.type !== "CallExpression" || call.arguments.length !== 1) return false;
  if (call.callee === name) return call.arguments[0].type !== "SpreadElement";
  const method = methodCall(call);
  return method?.name === "map" && isSplitText(method.receiver);
}

/** Whether `name` is the `Number` of something like `Number.isNaN`. */
function readsMember(name: AnyNode, parents: Parents): boolean {
  const member = parents.get(name);
  if (member?.type !== "MemberExpression" || member.computed || isTarget(member, parents)) return false;
  const { object, property } = member;
  const isOfNumber = object === name && name.type === "Identifier" && name.name === "Number";
  return isOfNumber && property.type === "Identifier" && NUMBER_MEMBER.test(property.name);
}

/** The names that the code converts with, and uses in no way that could tell a stand-in from the original. */
export function standInsFor(parents: Parents): string[] {
  return Object.keys(STAND_INS).filter((name) => {
    const uses = [...parents.keys()].filter((node) => node.type === "Identifier" && node.name === name);
    const others = uses.filter((use) => !isConversion(use, parents));
    return others.length < uses.length && others.every((use) => readsMember(use, parents));
  });
}
