// What rewriting a cell and rewriting a local module have in common.

import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type { AnyNode } from "acorn";
import type MagicString from "magic-string";
import type { Hooked } from "../hooks.js";

export function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node)
    .flat()
    .filter((value): value is AnyNode => typeof value?.type === "string")
    .sort((a, b) => a.start - b.start);
}

/** Replaces a range and keeps its line breaks, so that later lines stay where they were. */
export function replace(code: MagicString, start: number, end: number, text: string): void {
  code.update(start, end, text + code.original.slice(start, end).replace(/[^\n]/g, ""));
}

/** What `import.meta` stands for in code that runs somewhere other than `filename`. */
export function importMeta(filename: string): string {
  const url = pathToFileURL(filename).href;
  const places = JSON.stringify({ url, filename, dirname: dirname(filename) });
  return `({ ...${places}, resolve: (specifier) => (${String(resolveFrom).replace(/\s+/g, " ")})(specifier, ${JSON.stringify(url)}) })`;
}

/** Its text is copied into the user's code, which may run on an executor, so it reads nothing but globals. */
function resolveFrom(specifier: string, parent: string): string {
  if (/^\.{0,2}\/|^\w+:/.test(specifier)) return new globalThis.URL(specifier, parent).href;
  const kernel = (globalThis as Hooked)[Symbol.for("kindling.kernel")];
  if (kernel) return kernel.resolve(specifier, parent);
  const path = globalThis.process.getBuiltinModule("module").createRequire(parent).resolve(specifier);
  return globalThis.process.getBuiltinModule("url").pathToFileURL(path).href;
}
