// Which variables a function takes from outside, and which of their members it touches.

import type { AnyNode, Program } from "acorn";
import { analyzeScopes, isCallee, isTarget, type Parents } from "./syntax.js";

/** How code uses a value: `a.b.c` uses only member `c` of member `b` of `a`. */
export interface Usage {
  /** The value itself escapes, or is changed. */
  whole: boolean;
  /** It is passed on, or indexed with a variable. */
  escapes: boolean;
  /** It is called as a method of its owner. */
  called: boolean;
  assigned: boolean;
  readonly members: Map<string, Usage>;
}

export interface FreeVariable extends Usage {
  readonly name: string;
  /** The code asks for its `typeof`, so it may well not exist. */
  probed: boolean;
  /** A computed key needs it while a class is being defined. */
  early: boolean;
}

export function unused(): Usage {
  return { whole: false, escapes: false, called: false, assigned: false, members: new Map() };
}

export function freeVariables(program: Program, parents: Parents, computedKeys: readonly AnyNode[]): FreeVariable[] {
  const variables = new Map<string, FreeVariable>();
  for (const reference of analyzeScopes(program).globalScope?.through ?? []) {
    const identifier = reference.identifier as AnyNode & { name: string };
    const { name, start } = identifier;
    if (name === "undefined") continue;
    const variable = variables.get(name) ?? { ...unused(), name, probed: false, early: false };
    variables.set(name, variable);
    const parent = parents.get(identifier);
    variable.probed ||= parent?.type === "UnaryExpression" && parent.operator === "typeof";
    variable.early ||= computedKeys.some((key) => key.start <= start && start < key.end);
    if (reference.isWrite()) variable.assigned = true;
    else record(variable, identifier, parents);
  }
  return [...variables.values()];
}

/** Follows the chain of members that starts at `node`, and notes what becomes of its end. */
function record(usage: Usage, node: AnyNode, parents: Parents): void {
  const access = parents.get(node);
  const key = access?.type === "MemberExpression" && access.object === node ? staticKey(access) : null;
  if (!access || key === null) {
    const taken = access?.type === "VariableDeclarator" && access.init === node ? keysTaken(access.id) : null;
    for (const name of taken ?? []) usage.members.set(name, { ...memberOf(usage, name), whole: true, escapes: true });
    if (taken) return;
    usage.whole = true;
    usage.escapes = true;
    usage.called ||= isCallee(node, parents);
    return;
  }
  const member = memberOf(usage, key);
  usage.members.set(key, member);
  if (isTarget(access, parents)) {
    usage.whole = true;
    member.assigned = true;
  } else record(member, access, parents);
}

function memberOf(usage: Usage, key: string): Usage {
  return usage.members.get(key) ?? unused();
}

/** The keys of a pattern such as `{ a, b: c }`, or null for any other. */
export function keysTaken(pattern: AnyNode): string[] | null {
  if (pattern.type !== "ObjectPattern") return null;
  const keys = pattern.properties.flatMap((property) =>
    property.type === "Property" && !property.computed && property.key.type === "Identifier" ? property.key.name : [],
  );
  return keys.length === pattern.properties.length ? keys : null;
}

export function staticKey({ computed, property }: AnyNode & { type: "MemberExpression" }): string | null {
  if (!computed) return property.type === "Identifier" ? property.name : null;
  return property.type === "Literal" && typeof property.value === "string" ? property.value : null;
}
