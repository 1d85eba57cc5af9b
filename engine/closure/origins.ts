// Where the value of an expression may come from, as far as the text of one function shows.

import type { AnyNode, CallExpression, NewExpression, Program } from "acorn";
import type { Reference, Scope, Variable } from "eslint-scope";
import { CELL_SCOPE } from "./format.js";
import { analyzeScopes, type Parents } from "./syntax.js";

const TYPED_ARRAY = /^(Big)?(Int|Uint|Float)\d+(Clamped)?Array$/;
const CONVERTERS = /^(Math|Number|String|Boolean|BigInt|parseInt|parseFloat|isNaN|isFinite)$/;
/** With the two above, the globals that hold no object of the user's. */
const STATELESS = /^(undefined|NaN|Infinity|Array|Object|Map|Set|Date|JSON|RegExp|Symbol|console|\w*Error)$/;
/** The methods that always give a new array. `slice` is not one, since a Buffer's gives a view. */
const ARRAY_MAKERS = /^(map|filter|flatMap|flat|concat|split|toSorted|toReversed|toSpliced)$/;

export const isFunction = (node: AnyNode): boolean => node.type.includes("Function");

/** The name of the member that `node` reads, if the text gives it. */
export function memberName(node: AnyNode): string | null {
  return node.type === "MemberExpression" && !node.computed && node.property.type === "Identifier"
    ? node.property.name
    : null;
}

export class Origins {
  private readonly references = new Map<AnyNode, Reference>();

  constructor(
    program: Program,
    readonly parents: Parents,
  ) {
    for (const scope of analyzeScopes(program).scopes) {
      for (const reference of scope.references) this.references.set(reference.identifier as AnyNode, reference);
    }
  }

  /** The variable that `node` names, if the code declares it. */
  variableOf(node: AnyNode): Variable | null {
    return this.references.get(node)?.resolved ?? null;
  }

  /** Whether `node` names something that outlives a call: a captured variable, or the function itself. */
  isCaptured(node: AnyNode): boolean {
    if (node.type !== "Identifier" || !this.references.has(node)) return false;
    const variable = this.variableOf(node);
    if (variable) return isOutermost(variable.scope);
    return ![TYPED_ARRAY, CONVERTERS, STATELESS].some((names) => names.test(node.name));
  }

  /** Whether `node` is a captured variable's whole value, which in a cell is a member of the cells' scope. */
  isCapturedVariable(node: AnyNode): boolean {
    if (node.type === "SequenceExpression") return this.isCapturedVariable(node.expressions.at(-1) as AnyNode);
    if (node.type !== "MemberExpression") return this.isCaptured(node);
    return !node.computed && this.globalName(node.object) === CELL_SCOPE;
  }

  /** The name that `node` reads from outside the code, or "". */
  globalName(node: AnyNode): string {
    return node.type === "Identifier" && !this.variableOf(node) ? node.name : "";
  }

  isPrimitive(node: AnyNode): boolean {
    switch (node.type) {
      case "Literal":
      case "TemplateLiteral":
      case "BinaryExpression":
      case "UnaryExpression":
      case "UpdateExpression":
        return true;
      case "AssignmentExpression":
        return isArithmetic(node.operator);
      case "CallExpression":
        return CONVERTERS.test(
          this.globalName(node.callee.type === "MemberExpression" ? node.callee.object : node.callee),
        );
      default:
        return memberName(node) === "length" || /^(undefined|NaN|Infinity)$/.test(this.globalName(node));
    }
  }

  /** Whether `node` makes an object, whatever that object holds. */
  allocates(node: AnyNode): boolean {
    if (node.type === "ArrayExpression" || node.type === "ObjectExpression") return true;
    if (node.type === "NewExpression") return this.makesContainer(node);
    if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return false;
    const method = memberName(node.callee) ?? "";
    const owner = this.globalName(node.callee.object);
    if (method === "fill") return this.allocates(node.callee.object);
    if (owner === "Array") return method === "from";
    return owner === "Object" ? /^(keys|values|entries|fromEntries)$/.test(method) : ARRAY_MAKERS.test(method);
  }

  /** What is assigned to a variable, other than by arithmetic. A pattern takes a part of it, and is `partial`. */
  assignments(variable: Variable): { value: AnyNode; partial: boolean }[] {
    return variable.references.flatMap((reference) => {
      const parent = this.parents.get(reference.identifier as AnyNode);
      if (!reference.writeExpr || (parent?.type === "AssignmentExpression" && isArithmetic(parent.operator))) return [];
      const whole = parent?.type === "VariableDeclarator" ? parent.init : parent?.type === "AssignmentExpression";
      return { value: reference.writeExpr as AnyNode, partial: !whole };
    });
  }

  /** The nearest function around `node`. */
  functionAround(node: AnyNode): AnyNode | null {
    let outer = this.parents.get(node);
    while (outer && !isFunction(outer)) outer = this.parents.get(outer);
    return outer ?? null;
  }

  private makesContainer({ callee, arguments: given }: NewExpression | CallExpression): boolean {
    const name = this.globalName(callee);
    // A typed array that is given a buffer is a view of it.
    if (TYPED_ARRAY.test(name)) return given.every((argument) => this.isPrimitive(argument));
    return /^(Array|Map|Set|Date)$/.test(name);
  }
}

const isArithmetic = (operator: string): boolean => !["=", "||=", "&&=", "??="].includes(operator);

/** Whether a scope holds only the name of the function or class that is being read. */
function isOutermost(scope: Scope): boolean {
  return (scope.type === "function-expression-name" || scope.type === "class") && scope.upper?.type === "module";
}
