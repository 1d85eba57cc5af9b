// Stand-ins for `Number` and `parseFloat` in a task's code. V8 leaves optimised code to convert each string, which
// is half the cost of parsing a file of numbers. These read plain decimals in place, and pass on all else.

import type { AnyNode } from "acorn";
import { MOST_DIGITS, plainDecimal } from "../../values/decimal-text.js";
import { isTarget, type Parents } from "../syntax.js";
import { isPlainConstruction, POOLED_VECTORS } from "./vector-pool.js";

/** With a point. A longer text is seldom short enough, and looking at it would be wasted. */
const LONGEST = MOST_DIGITS + 1;

/** The length is tested here too, so that a double at full precision costs no further call. */
const CONVERSIONS: Readonly<Record<string, (given: string) => number>> = {
  Number(given) {
    const value =
      typeof given === "string" && given.length <= LONGEST ? plainDecimal(given, 0, given.length, true) : Number.NaN;
    return Number.isNaN(value) ? Number(given) : value;
  },
  parseFloat(given) {
    const value =
      typeof given === "string" && given.length <= LONGEST ? plainDecimal(given, 0, given.length, true) : Number.NaN;
    return Number.isNaN(value) ? Number.parseFloat(given) : value;
  },
};

// The stand-in inherits Number's members, so that code may also use those of `NUMBER_MEMBER`.
Object.setPrototypeOf(CONVERSIONS.Number, Number);

/** By the name of the global that each stands in for. */
export const STAND_INS: Readonly<Record<string, (given: never) => unknown>> = { ...CONVERSIONS, ...POOLED_VECTORS };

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

/** The names that the code converts or constructs with, and uses in no way that could tell a stand-in from the original. */
export function standInsFor(parents: Parents): string[] {
  return Object.keys(STAND_INS).filter((name) => {
    const uses = [...parents.keys()].filter((node) => node.type === "Identifier" && node.name === name);
    const isQuicker = name in CONVERSIONS ? isConversion : isPlainConstruction;
    const others = uses.filter((use) => !isQuicker(use, parents));
    return others.length < uses.length && others.every((use) => readsMember(use, parents));
  });
}
