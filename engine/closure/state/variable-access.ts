// How one function reads and writes the variables around it. That tells a setting from a cache: a function that both
// reads and writes a variable is filling a cache, or counting.

import type { AnyNode } from "acorn";
import { CELL_SCOPE } from "../format.js";
import { parseLoosely, type Source, sourceOf } from "../source.js";
import { analyzeScopes, isCallee, isTarget, type Parents, parentsOf } from "../syntax.js";
import { changesFirstArgument, lastName } from "./changes.js";

/** The use of a variable, or of one member of it. */
export interface Access {
  readonly variable: string;
  readonly member: string | null;
  reads: boolean;
  writes: boolean;
  /** The variable or member itself is called. */
  calls: boolean;
}

const CHANGING_METHODS = /^(add|set|delete|clear|push|pop|shift|unshift|splice|sort|reverse|fill)$/;

const accesses = new WeakMap<Source, readonly Access[]>();

export function accessesOf(fn: object): readonly Access[] {
  const source = sourceOf(fn);
  let found = accesses.get(source);
  if (!found) {
    found = source.variables.length > 0 ? analyze(source.expression) : [];
    accesses.set(source, found);
  }
  return found;
}

function analyze(expression: string): Access[] {
  const program = parseLoosely(expression);
  const parents = parentsOf(program);
  const found = new Map<string, Access>();
  for (const reference of analyzeScopes(program).globalScope?.through ?? []) {
    const identifier = reference.identifier as AnyNode & { name: string };
    const chain = chainFrom(identifier, parents);
    const end = chain[chain.length - 1];
    const isMethodCall = chain.length > 1 && isCallee(end, parents);
    const path = isMethodCall && identifier.name !== CELL_SCOPE ? chain.slice(0, -1) : chain;
    const member = path[1]?.type === "MemberExpression" && !path[1].computed ? lastName(path[1]) : null;

    const key = `${identifier.name}.${member}`;
    const access = found.get(key) ?? { variable: identifier.name, member, reads: false, writes: false, calls: false };
    found.set(key, access);
    const writes =
      isTarget(end, parents) || (isMethodCall && CHANGING_METHODS.test(lastName(end))) || isAssignedInto(end, parents);
    access.writes ||= writes;
    access.reads ||= !writes || isUpdate(end, parents);
    access.calls ||= !isMethodCall && (isCallee(end, parents) || parents.get(end)?.type === "SequenceExpression");
  }
  return [...found.values()];
}

/** The nodes `a`, `a.b` and `a.b.c`. */
function chainFrom(node: AnyNode, parents: Parents): AnyNode[] {
  const parent = parents.get(node);
  return parent?.type === "MemberExpression" && parent.object === node ? [node, ...chainFrom(parent, parents)] : [node];
}

function isUpdate(target: AnyNode, parents: Parents): boolean {
  const parent = parents.get(target);
  return parent?.type === "UpdateExpression" || (parent?.type === "AssignmentExpression" && parent.operator !== "=");
}

/** As in `Object.assign(node, …)`. */
function isAssignedInto(node: AnyNode, parents: Parents): boolean {
  const call = parents.get(node);
  if (call?.type !== "CallExpression" || call.arguments[0] !== node || call.arguments.length < 2) return false;
  const name = lastName(call.callee);
  return name !== "set" && changesFirstArgument(name);
}
