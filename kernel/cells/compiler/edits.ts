// What rewriting a cell and rewriting a local module have in common.

import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type { AnyNode } from "acorn";
import type MagicString from "magic-string";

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
  return `(${JSON.stringify({ url: pathToFileURL(filename).href, filename, dirname: dirname(filename) })})`;
}
