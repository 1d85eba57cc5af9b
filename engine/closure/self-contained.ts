// A loop makes a new lambda from the same text in each round. One that takes nothing from outside is the same
// function each time, so what was worked out for the first serves for all.

import { isNative } from "./built-ins.js";
import { userSites } from "./call-site.js";
import { sourceOf } from "./source.js";

/** Null if `fn` is more than its text. The stack tells apart equal texts on different lines. */
export function selfContainedKey(fn: object): string | null {
  const keys = Reflect.ownKeys(fn);
  if (keys.length !== 2 || keys[0] !== "length" || keys[1] !== "name" || isNative(fn)) return null;
  const { variables, expression, obstacle } = sourceOf(fn);
  // Through `import`, or an obstacle such as `this`, its meaning depends on where it was written.
  if (variables.length > 0 || obstacle || /\bimport\b/.test(expression)) return null;
  let key = expression;
  for (const { file, line, column } of userSites()) key += `\n${file}:${line}:${column}`;
  return key;
}
