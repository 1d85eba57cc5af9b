// What the cell rewriter asks about a node.

import type * as Js from "acorn";
import { childrenOf } from "./edits.js";

export interface Context {
  readonly inFunction: boolean;
  /** Null where `this` is undefined. In a derived constructor it is not ready until `super()` has run. */
  readonly receiver: { ready: boolean } | null;
  /** The outermost arrow function that shares this `this`. */
  readonly arrow: { usesThis: boolean } | null;
}

export const TOP_LEVEL: Context = { inFunction: false, receiver: null, arrow: null };
const OWN_THIS: Context = { inFunction: true, receiver: { ready: true }, arrow: null };

/** The context inside `node`, given that inside its parent. */
export function contextOf(node: Js.AnyNode, parent: Js.AnyNode, around: Context): Context {
  const outer = parent.type === "PropertyDefinition" && parent.value === node ? OWN_THIS : around;
  if (node.type === "ArrowFunctionExpression") {
    return { ...outer, inFunction: true, arrow: outer.arrow ?? (outer.receiver?.ready ? { usesThis: false } : null) };
  }
  if (parent.type === "MethodDefinition" && parent.kind === "constructor" && parent.value === node) {
    return { ...OWN_THIS, receiver: { ready: !callsSuper(node) } };
  }
  const hasOwnThis = ["FunctionDeclaration", "FunctionExpression", "StaticBlock"].includes(node.type);
  return hasOwnThis ? OWN_THIS : outer;
}

function callsSuper(node: Js.AnyNode): boolean {
  return (node.type === "CallExpression" && node.callee.type === "Super") || childrenOf(node).some(callsSuper);
}

export function targetOf(pattern: Js.AnyNode): Js.AnyNode {
  return pattern.type === "AssignmentPattern" ? pattern.left : pattern;
}

/** The name that an anonymous function takes from `parent`. */
export function assignedName(parent: Js.AnyNode): Js.Identifier | undefined {
  let target: Js.AnyNode | undefined;
  if (parent.type === "VariableDeclarator") target = parent.id;
  else if (parent.type === "AssignmentExpression" || parent.type === "AssignmentPattern") target = parent.left;
  else if ((parent.type === "Property" || parent.type === "PropertyDefinition") && !parent.computed)
    target = parent.key;
  return target?.type === "Identifier" ? target : undefined;
}

export function importedName(specifier: Js.ImportDeclaration["specifiers"][number]): string | null {
  if (specifier.type === "ImportNamespaceSpecifier") return null;
  if (specifier.type === "ImportDefaultSpecifier") return "default";
  return specifier.imported.type === "Identifier" ? specifier.imported.name : String(specifier.imported.value);
}

/** The method that an expression calls last, not counting `then` and its kin. */
export function calledMethod(node: Js.AnyNode): string {
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return "";
  const { object, property } = node.callee;
  const name = property.type === "Identifier" ? property.name : "";
  return ["then", "catch", "finally"].includes(name) ? calledMethod(object) : name;
}
