// Reads a function's effects from its text. Each answer errs on the side that costs a copy. The functions that it
// captures are read in the same way, and a task joins the answers.

import type { AnyNode, Program } from "acorn";
import type { Variable } from "eslint-scope";
import type { Effects } from "./effects.js";
import { isFunction, memberName, Origins } from "./origins.js";
import { isCallee, isTarget, type Parents } from "./syntax.js";

/** The standard methods that change an object. */
const MUTATORS =
  /^(add|append|assign|clear|copy|define|delete|encodeInto|fill|getOrInsert|getRandomValues|pop|push|resize|reverse|set|shift|sort|splice|swap|transfer|unshift|write)(?![a-z])/;
/** Those of them that change nothing but the object that they are called on. */
const CHANGE_RECEIVER = /^(add|clear|copyWithin|delete|fill|pop|push|reverse|set\w*|shift|sort|splice|unshift)$/;
/** The means of calling a method without naming it. */
const INDIRECT = /^(apply|bind|call|Atomics|Function|Reflect|require)$/;

/** These lead from a typed array to the memory around it, which a task may have lent it from the cache. */
const AROUND_VIEW = /^(buffer|byteOffset)$/;

/** One place at which the code may change an object. */
interface Change {
  readonly at: AnyNode;
  /** Null if it could be any object. */
  readonly target: AnyNode | null;
  /** What it may put in the target. */
  readonly stored: readonly AnyNode[];
}

export function effectsOf(program: Program, parents: Parents): Effects {
  const origins = new Origins(program, parents);
  const nodes = [...parents.keys()];
  const changes = nodes.flatMap((node) => changeAt(node, origins) ?? []);
  const results = nodes.flatMap((node) => resultAt(node) ?? []);
  const uses = nodes.filter((node) => origins.isCaptured(node)).map((node) => useOf(node, origins));
  const keepsTo = (owned: OwnedValues): boolean =>
    results.every((result) => owned.has(result)) &&
    changes.every(({ target, stored }) => target && [target, ...stored].every((part) => owned.has(part)));
  const mutates = changes.some((change) => !isToNewObject(change, origins));
  return {
    mutates,
    usesCaptured: uses.includes("escapes"),
    givesNew: !mutates && keepsTo(new OwnedValues(origins, false)),
    // A captured function may change its own first argument, whatever it is handed.
    absorbs: uses.every((use) => use === "read") && keepsTo(new OwnedValues(origins, true)),
  };
}

function changeAt(node: AnyNode, origins: Origins): Change | null {
  const { parents } = origins;
  const parent = parents.get(node);
  const toAnything = { at: node, target: null, stored: [] };
  if (node.type === "ImportExpression" || INDIRECT.test(origins.globalName(node))) return toAnything;
  if (node.type === "Literal" && AROUND_VIEW.test(String(node.value))) return toAnything;
  if (node.type === "Property" && parent?.type === "ObjectPattern" && node.key.type === "Identifier") {
    return MUTATORS.test(node.key.name) || AROUND_VIEW.test(node.key.name) ? toAnything : null;
  }
  if (origins.isCaptured(node)) return isTarget(node, parents) ? toAnything : null;
  if (node.type !== "MemberExpression") return null;

  if (isTarget(node, parents)) {
    const isArithmetic = parent && origins.isPrimitive(parent);
    const assigned = parent?.type === "AssignmentExpression" ? parent.right : (parent as AnyNode);
    return { at: node, target: node.object, stored: isArithmetic ? [] : [assigned] };
  }
  if (node.computed) return isCallee(node, parents) ? toAnything : null;
  const name = memberName(node) ?? "";
  if (AROUND_VIEW.test(name) && !origins.isCapturedVariable(node)) return toAnything;
  if (origins.isCapturedVariable(node) || !(MUTATORS.test(name) || INDIRECT.test(name))) return null;
  if (parent?.type !== "CallExpression" || parent.callee !== node) return toAnything;
  const given = parent.arguments.filter((argument) => !isFunction(argument));
  if (origins.globalName(node.object) === "Object") return { at: node, target: given[0], stored: given.slice(1) };
  return CHANGE_RECEIVER.test(name) ? { at: node, target: node.object, stored: given } : toAnything;
}

/** What `node` gives to the caller of the function that it is in. */
function resultAt(node: AnyNode): AnyNode | null | undefined {
  if (node.type === "ReturnStatement" || node.type === "YieldExpression") return node.argument;
  if (node.type === "PropertyDefinition") return node.value;
  return node.type === "ArrowFunctionExpression" && node.expression ? node.body : null;
}

/** Whether the object was made by the same call that changes it, and so cannot have been given yet. */
function isToNewObject({ at, target }: Change, origins: Origins): boolean {
  if (!target) return false;
  if (origins.allocates(target)) return true;
  let caller = origins.functionAround(at);
  if (target.type === "ThisExpression") {
    const member = caller && origins.parents.get(caller);
    return member?.type === "MethodDefinition" && member.kind === "constructor";
  }
  const variable = origins.variableOf(target);
  if (!variable || !isDeclaredVariable(variable)) return false;
  const home = variable.scope.variableScope.block as AnyNode;
  while (caller && caller !== home && isForEachCallback(caller, origins)) caller = origins.functionAround(caller);
  // A generator goes on after it has given a record.
  if (caller !== home || ("generator" in home && home.generator)) return false;
  return origins.assignments(variable).every(({ value, partial }) => !partial && origins.allocates(value));
}

const isDeclaredVariable = ({ defs }: Variable): boolean =>
  defs.length > 0 && defs.every(({ type }) => type === "Variable");

function isForEachCallback(fn: AnyNode, { parents }: Origins): boolean {
  const call = parents.get(fn);
  return call?.type === "CallExpression" && memberName(call.callee) === "forEach";
}

/** What becomes of a captured value: only a primitive is made from it, it is called, or anything else. */
function useOf(node: AnyNode, origins: Origins): "read" | "called" | "escapes" {
  const parent = origins.parents.get(node) as AnyNode;
  if (isTarget(node, origins.parents)) return "escapes";
  switch (parent.type) {
    case "MemberExpression":
      return parent.object === node ? useOf(parent, origins) : "read";
    case "ChainExpression":
    case "SequenceExpression":
      return useOf(parent, origins);
    case "ClassExpression":
      return "called";
    case "CallExpression":
    case "NewExpression":
      if (parent.callee === node) return origins.isCapturedVariable(node) ? "called" : "escapes";
      break;
    case "TemplateLiteral":
      if (origins.parents.get(parent)?.type === "TaggedTemplateExpression") return "escapes";
  }
  return origins.isPrimitive(parent) ? "read" : "escapes";
}

/**
 * The values that a call has to itself, through and through. It takes for granted that only such values are returned
 * or stored anywhere in the code, which is what its user checks.
 */
class OwnedValues {
  /** A variable that is assigned from itself is judged by its other assignments. */
  private readonly visiting = new Set<Variable>();

  constructor(
    private readonly origins: Origins,
    private readonly ownsFirstArgument: boolean,
  ) {}

  has(node: AnyNode | null): boolean {
    if (node === null || this.origins.isPrimitive(node)) return true;
    switch (node.type) {
      case "ArrayExpression":
        return node.elements.every((element) => this.has(element));
      case "ObjectExpression":
        return node.properties.every((member) => this.has(member.type === "Property" ? member.value : member));
      case "SpreadElement":
        return this.has(node.argument);
      case "ConditionalExpression":
        return this.has(node.consequent) && this.has(node.alternate);
      case "LogicalExpression":
        return this.has(node.left) && this.has(node.right);
      case "SequenceExpression":
        return this.has(node.expressions.at(-1) as AnyNode);
      case "MemberExpression":
        return this.has(node.object);
      case "Identifier":
        return this.hasVariable(this.origins.variableOf(node));
      case "NewExpression":
      case "CallExpression":
        return this.hasResultOf(node);
      default:
        return false;
    }
  }

  private hasResultOf(call: AnyNode & { type: "CallExpression" | "NewExpression" }): boolean {
    const { callee, arguments: given } = call;
    // The captured function is held to the same standard.
    if (this.origins.isCapturedVariable(callee)) return true;
    if (call.type === "NewExpression") return this.origins.allocates(call) && given.every((item) => this.has(item));
    if (callee.type !== "MemberExpression") return false;
    if (memberName(callee) === "map") return given.length > 0 && isFunction(given[0]);
    return this.has(callee.object) && given.every((item) => this.has(item));
  }

  private hasVariable(variable: Variable | null): boolean {
    if (!variable || !(isDeclaredVariable(variable) || this.isOwnedArgument(variable))) return false;
    if (this.visiting.has(variable)) return true;
    this.visiting.add(variable);
    const isOwned = this.origins.assignments(variable).every(({ value }) => this.has(value));
    this.visiting.delete(variable);
    return isOwned;
  }

  private isOwnedArgument({ defs }: Variable): boolean {
    if (!this.ownsFirstArgument || defs.length !== 1) return false;
    const [{ type, node, index, rest }] = defs as unknown as [
      { type: string; node: AnyNode; index: number; rest: boolean },
    ];
    const isOutermost =
      this.origins.parents.get(node)?.type === "ExpressionStatement" && !this.origins.functionAround(node);
    return type === "Parameter" && index === 0 && !rest && isOutermost;
  }
}
