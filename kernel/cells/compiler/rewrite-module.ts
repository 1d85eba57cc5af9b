// Prepares a local file to run from a copy in another folder.

import type { AnyNode } from "acorn";
import { childrenOf, importMeta } from "./edits.js";
import { parseModule, transpile } from "./transpile.js";

/** JavaScript, cut at each specifier that must be pointed at its module's new place. */
export type ModuleParts = (string | { readonly specifier: string; readonly dynamic: boolean })[];

export function rewriteModule(filename: string, source: string): ModuleParts {
  const code = transpile(source, false);
  const parts: ModuleParts = [];
  let position = 0;
  const cut = (start: number, end: number, part: ModuleParts[number]): void => {
    parts.push(code.slice(position, start), part, code.slice(start, end).replace(/[^\n]/g, ""));
    position = end;
  };
  const visit = (node: AnyNode): void => {
    if (node.type === "MetaProperty" && node.meta.name === "import") cut(node.start, node.end, importMeta(filename));
    else if ("source" in node && node.source?.type === "Literal") {
      // Import attributes go too: JSON is copied as a module.
      const dynamic = node.type === "ImportExpression";
      const end = dynamic ? (node.options ?? node.source).end : node.end - 1;
      cut(node.source.start, end, { specifier: String(node.source.value), dynamic });
    } else childrenOf(node).forEach(visit);
  };
  visit(parseModule(code));
  return [...parts, code.slice(position)];
}
