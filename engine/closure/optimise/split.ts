// V8 leaves optimised code for each `split`, which on a short line costs more than the splitting. So in a task,
// `line.split(",")` is given a separator that does the work itself, as a regular expression does.

import type { AnyNode, Literal } from "acorn";
import type { Insertion, Parents } from "../syntax.js";

/** The name under which a task's code finds `separatorFor`. */
export const SEPARATOR_FOR = "$separatorFor";

/** The call keeps its form, so that errors read the same, and still works where the name is missing. */
export function splitInPlace(parents: Parents): Insertion[] {
  return [...parents.keys()].flatMap((node) => {
    const found = plainSplit(node);
    if (!found) return [];
    const call = `${SEPARATOR_FOR}(${found.receiver}, ${JSON.stringify(found.separator.value)})`;
    return { at: found.separator.start, text: `typeof ${SEPARATOR_FOR} === "function" ? ${call} : ` };
  });
}

/** The parts of a call such as `line.split(",")`: on a variable, with one literal of plain characters. */
function plainSplit(node: AnyNode): { receiver: string; separator: Literal } | null {
  if (node.type !== "CallExpression" || node.arguments.length !== 1) return null;
  if (node.callee.type !== "MemberExpression" || node.callee.computed) return null;
  const { object, property } = node.callee;
  if (object.type !== "Identifier" || property.type !== "Identifier" || property.name !== "split") return null;
  const [separator] = node.arguments;
  if (separator.type !== "Literal" || typeof separator.value !== "string") return null;
  return /^[\t -~]+$/.test(separator.value) ? { receiver: object.name, separator } : null;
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
