// V8 clones `row` to start `{ ...row, km }`, and then makes a new hidden class for each clone that gains a field. That
// takes ten times as long as copying the fields into an empty object, which is what it does for any later spread.

import type { Insertion, Parents } from "../syntax.js";

/** Starts each such object with `...null`, which adds nothing to it. */
export function spreadIntoEmpty(parents: Parents): Insertion[] {
  return [...parents.keys()].flatMap((node) => {
    if (node.type !== "ObjectExpression" || node.properties.length < 2) return [];
    const [first] = node.properties;
    return first.type === "SpreadElement" ? { at: first.start, text: "...null, " } : [];
  });
}
