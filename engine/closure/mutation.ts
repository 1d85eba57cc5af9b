// Whether some code could change an object that it is given.

import { isCallee, isTarget, type Parents } from "./syntax.js";

/** The standard methods that change an object, and the means of calling one without naming it. */
const MUTATORS =
  /^(add|apply|assign|bind|call|clear|copy|define|delete|encodeInto|fill|Function|getOrInsert|getRandomValues|pop|push|Reflect|require|resize|reverse|set|shift|sort|splice|swap|transfer|unshift|write)(?![a-z])/;

/** False only if the code has no way to change an object, other than through the functions that it captures. */
export function mayMutate(parents: Parents): boolean {
  return [...parents.keys()].some((node) => {
    if (node.type === "Identifier") return MUTATORS.test(node.name);
    if (node.type === "MemberExpression") return isTarget(node, parents) || (node.computed && isCallee(node, parents));
    return node.type === "ImportExpression";
  });
}
