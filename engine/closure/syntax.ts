// The parser and the scope analysis. Only the driver needs them, so they load on first use.

import { createRequire } from "node:module";
import type { AnyNode, Options, Program } from "acorn";
import type { ScopeManager } from "eslint-scope";

const require = createRequire(import.meta.url);

export function parse(text: string, options: Partial<Options> = {}): Program {
  const acorn: typeof import("acorn") = require("acorn");
  return acorn.parse(text, { ecmaVersion: "latest", ranges: true, ...options });
}

/** Parses a whole file, which may be an ES module or CommonJS. */
export function parseScript(text: string, options: Partial<Options> = {}): Program {
  try {
    return parse(text, { ...options, sourceType: "module" });
  } catch {
    return parse(text, { ...options, allowReturnOutsideFunction: true });
  }
}

export function analyzeScopes(program: Program): ScopeManager {
  const { analyze }: typeof import("eslint-scope") = require("eslint-scope");
  // Analysing as a module gives top-level declarations a scope of their own.
  return analyze(program as never, { ecmaVersion: 2026, sourceType: "module", optimistic: true });
}

/** The code of `node`, without its comments and line breaks. */
export function oneLine(node: AnyNode): string {
  const { generate }: typeof import("astring") = require("astring");
  return generate(node, { indent: "", lineEnd: "" });
}

export interface Insertion {
  readonly at: number;
  readonly text: string;
}

export function withInsertions(code: string, insertions: readonly Insertion[]): string {
  // From the end, so that none moves the place of another.
  const ordered = insertions.toSorted((a, b) => b.at - a.at);
  return ordered.reduce((edited, { at, text }) => edited.slice(0, at) + text + edited.slice(at), code);
}

export type Parents = ReadonlyMap<AnyNode, AnyNode | null>;

/** Every node under `root`, with its parent. */
export function parentsOf(root: AnyNode): Map<AnyNode, AnyNode | null> {
  const parents = new Map<AnyNode, AnyNode | null>([[root, null]]);
  for (const node of parents.keys()) {
    for (const child of Object.values(node).flat()) {
      if (typeof child?.type === "string") parents.set(child, node);
    }
  }
  return parents;
}

/** Whether `node` is the function of a call or of a tagged template. */
export function isCallee(node: AnyNode, parents: Parents): boolean {
  const parent = parents.get(node);
  if (parent?.type === "ChainExpression") return isCallee(parent, parents);
  if (parent?.type === "TaggedTemplateExpression") return parent.tag === node;
  return parent?.type === "CallExpression" && parent.callee === node;
}

/** Whether `node` is assigned to, or deleted. */
export function isTarget(node: AnyNode, parents: Parents): boolean {
  const parent = parents.get(node);
  switch (parent?.type) {
    case "AssignmentExpression":
    case "AssignmentPattern":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left === node;
    case "UpdateExpression":
    case "ArrayPattern":
    case "RestElement":
      return true;
    case "UnaryExpression":
      return parent.operator === "delete";
    case "ChainExpression":
      return isTarget(parent, parents);
    case "Property":
      return parent.value === node && parents.get(parent)?.type === "ObjectPattern";
    default:
      return false;
  }
}

let standardNames: ReadonlySet<string> | undefined;

/** The globals that every worker has. */
export function standardGlobals(): ReadonlySet<string> {
  if (!standardNames) {
    const { builtin, nodeBuiltin }: typeof import("globals") = require("globals");
    standardNames = new Set([...Object.keys(builtin), ...Object.keys(nodeBuiltin)]);
  }
  return standardNames;
}
