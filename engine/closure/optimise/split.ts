// V8 leaves optimised code for each `split`, which on a short line costs more than the splitting. So in a task,
// `line.split(",")` is given a separator that does the work itself, as a regular expression does.

import type { AnyNode } from "acorn";
import type { Insertion } from "../syntax.js";

/** The name under which a task's code finds `separatorFor`. */
export const SEPARATOR_FOR = "$separatorFor";

/** The call keeps its form, so that errors read the same, and still works where the name is missing. */
export function splitInsertions(node: AnyNode): Insertion[] {
  if (node.type !== "CallExpression" || node.arguments.length !== 1) return [];
  const { callee } = node;
  const [separator] = node.arguments;
  if (callee.type !== "MemberExpression" || callee.computed || callee.object.type !== "Identifier") return [];
  if (callee.property.type !== "Identifier" || callee.property.name !== "split") return [];
  if (separator.type !== "Literal" || typeof separator.value !== "string" || !/^[\t -~]+$/.test(separator.value))
    return [];
  const call = `${SEPARATOR_FOR}(${callee.object.name}, ${JSON.stringify(separator.value)})`;
  return [{ at: separator.start, text: `typeof ${SEPARATOR_FOR} === "function" ? ${call} : ` }];
}

/** One serves every call, since nothing runs between setting its separator and using it. */
const splitter = {
  separator: "",
  [Symbol.split](text: string): string[] {
    const { separator } = splitter;
    const parts: string[] = [];
    let start = 0;
    for (let end = text.indexOf(separator); end >= 0; end = text.indexOf(separator, start)) {
      parts.push(text.slice(start, end));
      start = end + separator.length;
    }
    parts.push(text.slice(start));
    return parts;
  },
};

export function separatorFor(receiver: unknown, separator: string): unknown {
  if (typeof receiver !== "string") return separator;
  splitter.separator = separator;
  return splitter;
}
