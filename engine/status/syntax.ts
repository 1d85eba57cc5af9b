// Reads the user's code, to name RDDs and to word advice.

import { parse } from "@babel/parser";
import type { Node } from "@babel/types";

/** A node and the way to it. */
export interface NodePath {
  readonly node: Node;
  readonly parent: NodePath | null;
}

/** The syntax tree of some TypeScript, or null if it does not parse. */
export function parseCode(code: string): Node | null {
  try {
    return parse(code, { sourceType: "module", plugins: ["typescript"], errorRecovery: true, attachComment: false })
      .program;
  } catch {
    return null;
  }
}

/** `root` and every node under it. */
export function descendants(root: Node | null): NodePath[] {
  const paths: NodePath[] = root ? [{ node: root, parent: null }] : [];
  for (const parent of paths) {
    for (const node of Object.values(parent.node).flat()) {
      if (typeof node?.type === "string") paths.push({ node, parent });
    }
  }
  return paths;
}
