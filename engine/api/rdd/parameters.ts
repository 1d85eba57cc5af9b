// Finds the parameters that an operator would leave undefined, such as the index that an array's `map` passes.

import { sep } from "node:path";
import type { AnyNode, Function as FunctionNode } from "acorn";
import { isNative } from "../../closure/built-ins.js";
import { examine } from "../../closure/code.js";
import { isNodeModule } from "../../closure/modules.js";
import { sourceOf } from "../../closure/source.js";
import { parentsOf, parse } from "../../closure/syntax.js";
import { Recent } from "../../values/recent.js";

/** A parameter with a default is optional, unless its name says that it waits for an index. */
const INDEX = /^(i|idx|index)$/;

/** For each function's text: the names of the parameters that it needs, with null for those that it does not. */
const neededByText = new Recent<string, (string | null)[]>(1000);

/** The first parameter beyond `arity` that the user's function reads, or null. A library's are its own affair. */
export function unfilledParameter(fn: object, arity: number): string | null {
  const needed = neededByText.obtain(Function.prototype.toString.call(fn), () => neededParameters(fn));
  const unfilled = needed.slice(arity).find((name) => name !== null);
  return unfilled && isUsers(fn) ? unfilled : null;
}

function isUsers(fn: object): boolean {
  const file = examine(fn).location?.script.file;
  return file !== undefined && !isNodeModule(file) && !file.includes(`${sep}node_modules${sep}`);
}

function neededParameters(fn: object): (string | null)[] {
  if (isNative(fn)) return [];
  const { kind, expression, obstacle } = sourceOf(fn);
  if (kind === "class" || obstacle) return [];
  const nodes = [...parentsOf(parse(expression)).keys()];
  const { params } = nodes.find((node) => "params" in node) as FunctionNode;
  const isRead = (name: string): boolean => nodes.filter((node) => nameOf(node) === name).length > 1;
  return params.map((parameter) => {
    const hasDefault = parameter.type === "AssignmentPattern";
    const name = nameOf(hasDefault ? parameter.left : parameter);
    return name !== null && isRead(name) && (!hasDefault || INDEX.test(name)) ? name : null;
  });
}

const nameOf = (node: AnyNode): string | null => (node.type === "Identifier" ? node.name : null);
