// Recognises a function that only folds a group's values, and words the call that would do so before the shuffle.

import type { AnyNode, Identifier } from "acorn";
import { type Parents, parentsOf, parse } from "../../closure/syntax.js";

const OTHER_FOLD = "aggregateByKey(zero, addValue, mergeTotals)";
const COUNT = "mapValues(() => 1).reduceByKey((a, b) => a + b)";

function isName(node: AnyNode | null | undefined, name?: string): node is Identifier {
  return node?.type === "Identifier" && (name === undefined || node.name === name);
}

/** The `reduceByKey` for a reducer such as `(a, b) => a + b`, whose order and grouping do not matter. */
function plainReducer([reducer, zero]: readonly AnyNode[]): string | null {
  if (reducer?.type !== "ArrowFunctionExpression" || reducer.body.type !== "BinaryExpression") return null;
  const { operator, left, right } = reducer.body;
  const [a, b] = reducer.params;
  if (!isName(a) || !isName(b) || !isName(left, a.name) || !isName(right, b.name)) return null;
  const identity = operator === "+" ? 0 : operator === "*" ? 1 : null;
  const neutral = !zero || (zero.type === "Literal" && zero.value === identity);
  return identity !== null && neutral ? `reduceByKey((a, b) => a ${operator} b)` : null;
}

/** Whether a loop's body does nothing but update totals, as in `total += value`. */
function onlyAccumulates(body: AnyNode): boolean {
  if (body.type === "BlockStatement") return body.body.every(onlyAccumulates);
  return body.type === "ExpressionStatement" && /^(Assignment|Update)Expression$/.test(body.expression.type);
}

/** What replaces one use of the values, or null if that use may need them all at once. */
function replacement(node: AnyNode, parents: Parents): string | null {
  const use = parents.get(node);
  const call = use && parents.get(use);
  if (use?.type === "ForOfStatement") return onlyAccumulates(use.body) ? OTHER_FOLD : null;
  if (use?.type === "MemberExpression" && use.object === node && !use.computed) {
    if (isName(use.property, "length")) return COUNT;
    if (isName(use.property, "reduce") && call?.type === "CallExpression") {
      return plainReducer(call.arguments) ?? OTHER_FOLD;
    }
  }
  if (use?.type === "SpreadElement" && call?.type === "CallExpression" && call.callee.type === "MemberExpression") {
    const { object, property } = call.callee;
    const extreme = isName(object, "Math") && isName(property) && /^(max|min)$/.test(property.name);
    if (extreme) return `reduceByKey((a, b) => Math.${property.name}(a, b))`;
  }
  return null;
}

/** No nodes for the text of a method or a native function, which is no expression. */
function parseFunction(code: string): Parents {
  try {
    return parentsOf(parse(`(${code})`));
  } catch {
    return new Map();
  }
}

/**
 * The call that does the work of `groupByKey().operator(code)`, or null if the function does more than fold.
 * None of the user's code is in it.
 */
export function reductionFor(operator: string, code: string): string | null {
  const parents = parseFunction(code);
  const nodes = [...parents.keys()];
  const fn = nodes.find(({ type }) => /FunctionExpression$/.test(type));
  const parameter = fn && "params" in fn ? fn.params[0] : null;
  const pairValue = parameter?.type === "ArrayPattern" ? parameter.elements[1] : null;
  const values = operator === "mapValues" ? parameter : pairValue;
  if (!isName(values)) return null;
  const uses = nodes
    .filter((node) => node !== values && isName(node, values.name))
    .map((node) => replacement(node, parents));
  if (uses.length === 0 || uses.includes(null)) return null;
  return new Set(uses).size === 1 ? uses[0] : OTHER_FOLD;
}
