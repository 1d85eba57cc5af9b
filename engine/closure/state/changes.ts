// Finds the lines of the user's code that could change the state of a module. They are only suspects: they decide
// whose state is worth comparing with the executors', and which lines a refusal names.

import type { AnyNode, CallExpression } from "acorn";
import { specifierOf } from "../imports.js";
import { isTarget, type Parents, standardGlobals } from "../syntax.js";

/** Stands for JavaScript's own classes where a specifier is expected. */
export const BUILT_INS = "built-ins";

/** Among a variable's specifiers, says that its value came out of a call: it is likelier a result than a part. */
export const DERIVED = "derived value";

/** For each variable, the specifiers of the modules that its value may come from. */
export type Origins = Map<string, Set<string>>;

export interface Change {
  readonly node: AnyNode;
  /** The variables through which it acts. */
  readonly variables: readonly string[];
  readonly specifiers: ReadonlySet<string>;
  /** The function that it calls, or the member that it assigns. */
  readonly names: readonly string[];
  /**
   * `"sure"` for an assignment, and for a call with a setter's name whose result is dropped. `"likely"` for one whose
   * result is used, and `"possible"` for any other call whose result is dropped.
   */
  readonly odds: "sure" | "likely" | "possible";
}

const SETTER =
  /^(set|use|add|extend|mixin|register|unregister|config|configure|define|update|reset|init|load|install|enable|disable|seed|locale|lang|defaults?)(?![a-z])|Default/;
/** These change their first argument. */
const ASSIGNERS =
  /^(assign|merge|extend|defaults|mixin|set|define(Property|Properties)|deleteProperty|setPrototypeOf)$/;
/** Globals whose members belong to the process, and not to the language. */
const OF_THE_PROCESS = new Set(["globalThis", "global", "process", "console", "Error"]);

export function isSetterName(name: string): boolean {
  return SETTER.test(name);
}

export function changesFirstArgument(name: string): boolean {
  return ASSIGNERS.test(name);
}

/** The last name in `f` or `a.b.f`. */
export function lastName(node: AnyNode): string {
  const name = node.type === "MemberExpression" ? node.property : node;
  if (name.type === "Literal") return String(name.value);
  return name.type === "Identifier" ? name.name : "";
}

/** What an expression starts from: `a` in `a.b().c` and in `Object.getPrototypeOf(a)`, or an import. */
function rootsOf(node: AnyNode | null | undefined): AnyNode[] {
  if (!node) return [];
  if (node.type === "Identifier" || specifierOf(node) !== null) return [node];
  switch (node.type) {
    case "MemberExpression":
      return rootsOf(node.object);
    case "ChainExpression":
      return rootsOf(node.expression);
    case "AwaitExpression":
      return rootsOf(node.argument);
    case "SequenceExpression":
      return rootsOf(node.expressions.at(-1));
    case "ObjectExpression":
      return node.properties.flatMap((member) => rootsOf(member.type === "Property" ? member.value : member.argument));
    case "ArrayExpression":
      return node.elements.flatMap(rootsOf);
    case "CallExpression":
    case "NewExpression":
      return /^(getPrototypeOf|__\w+)$/.test(lastName(node.callee)) ? rootsOf(node.arguments[0]) : rootsOf(node.callee);
    default:
      return [];
  }
}

/** Whether the expression is like `a.b.c` or `require("a").b`, with no other call in it. */
function isPath(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return isPath(node.object);
  if (node.type === "AwaitExpression") return isPath(node.argument);
  // Compilers wrap `require` in helpers such as `__toESM`.
  if (node.type === "CallExpression" && lastName(node.callee).startsWith("__")) return node.arguments.some(isPath);
  if (node.type === "SequenceExpression") return isPath(node.expressions[node.expressions.length - 1]);
  return node.type === "Identifier" || specifierOf(node) !== null;
}

export class ChangeFinder {
  /** The exported names of imports that were renamed. */
  private readonly importedNames = new Map<string, string>();

  /** Scopes are not told apart: a name that is used twice only adds suspects. */
  constructor(
    private readonly parents: Parents,
    private readonly origins: Origins,
  ) {}

  find(): Change[] {
    const nodes = [...this.parents.keys()].sort((a, b) => a.start - b.start);
    for (const node of nodes) this.declare(node);
    return nodes.flatMap((node) => this.changeAt(node) ?? []);
  }

  private declare(node: AnyNode): void {
    if (node.type === "ImportDeclaration") {
      for (const specifier of node.specifiers) {
        this.origins.set(specifier.local.name, new Set([String(node.source.value)]));
        if ("imported" in specifier) this.importedNames.set(specifier.local.name, lastName(specifier.imported));
      }
    } else if (node.type === "VariableDeclarator" && node.init) this.bind(node.id, node.init);
    else if (node.type === "AssignmentExpression") this.bind(node.left, node.right);
  }

  private bind(pattern: AnyNode, value: AnyNode): void {
    const specifiers = this.specifiersOf(rootsOf(value), isPath(value) && lastName(value) === "prototype");
    if (specifiers.size === 0) return;
    if (!isPath(value)) specifiers.add(DERIVED);
    for (const name of boundNames(pattern)) {
      this.origins.set(name, new Set([...(this.origins.get(name) ?? []), ...specifiers]));
    }
  }

  private specifiersOf(roots: readonly AnyNode[], withBuiltIns: boolean): Set<string> {
    return new Set(
      roots.flatMap((root) => {
        if (root.type !== "Identifier") return specifierOf(root) ?? [];
        const isBuiltIn = withBuiltIns && standardGlobals().has(root.name) && !OF_THE_PROCESS.has(root.name);
        return [...(this.origins.get(root.name) ?? (isBuiltIn ? [BUILT_INS] : []))];
      }),
    );
  }

  private changeAt(node: AnyNode): Change | null {
    const parent = this.parents.get(node);
    if (node.type === "MemberExpression" && parent && isTarget(node, this.parents)) {
      return this.change(parent, rootsOf(node), lastName(node), "sure", true);
    }
    return node.type === "CallExpression" && specifierOf(node) === null ? this.call(node) : null;
  }

  private call(node: CallExpression): Change | null {
    const callee = node.callee.type === "SequenceExpression" ? node.callee.expressions[1] : node.callee;
    const name = lastName(callee);
    const roots = isPath(callee) ? rootsOf(callee) : [];
    const isDropped = this.isDropped(node);
    if (changesFirstArgument(name) && node.arguments.length > 1) {
      const targets = [...roots.filter((root) => !isGlobal(root)), ...rootsOf(node.arguments[0])];
      return this.change(node, targets, name, isDropped ? "sure" : "likely", true);
    }
    const isQuery = node.arguments.length === 0 && /^(locale|lang|config|default)/.test(name);
    const isSetter = !isQuery && isSetterName(this.importedNames.get(name) ?? name);
    if (!isSetter && !isDropped) return null;
    const odds = isSetter ? (isDropped ? "sure" : "likely") : "possible";
    // A plugin is often installed as `plugin(library)`.
    const given = callee.type === "Identifier" && name !== "display" ? node.arguments.filter(isPath) : [];
    return this.change(node, [...roots, ...given.flatMap(rootsOf)], name, odds, false);
  }

  private isDropped(node: AnyNode): boolean {
    const parent = this.parents.get(node);
    if (parent?.type === "ArrowFunctionExpression") return this.isArgumentOf(parent, /^for[eE]ach/);
    const passesOn = /^(Await|Chain|Sequence|Logical|Unary)Expression$/.test(parent?.type ?? "");
    return passesOn ? this.isDropped(parent as AnyNode) : parent?.type === "ExpressionStatement";
  }

  private isArgumentOf(node: AnyNode, method: RegExp): boolean {
    const call = this.parents.get(node);
    return call?.type === "CallExpression" && method.test(lastName(call.callee));
  }

  private change(node: AnyNode, roots: AnyNode[], name: string, odds: Change["odds"], assigns: boolean): Change | null {
    if (roots.length === 0) return null;
    const names = [name, this.importedNames.get(name) ?? []].flat();
    return { node, variables: roots.map(lastName), specifiers: this.specifiersOf(roots, assigns), names, odds };
  }
}

function isGlobal(node: AnyNode): boolean {
  return node.type === "Identifier" && standardGlobals().has(node.name);
}

function boundNames(pattern: AnyNode): string[] {
  if (pattern.type === "Identifier") return [pattern.name];
  if (pattern.type !== "ObjectPattern") return [];
  return pattern.properties.flatMap((property) => (property.type === "Property" ? boundNames(property.value) : []));
}
