import type { Node } from "@babel/types";
import { descendants, parseCode } from "../syntax.js";

/** Methods that return the RDD that they were called on. */
const MARKERS = new Set(["cache", "persist", "setName", "localCheckpoint"]);

/** A method call whose result goes to a variable. */
interface Assignment {
  readonly variable: string;
  readonly method: string;
  readonly line: number;
  readonly column: number;
}

function assignedParts(node: Node): [target: Node, value: Node] | null {
  if (node.type === "VariableDeclarator" && node.init) return [node.id, node.init];
  if (node.type === "AssignmentExpression") return [node.left, node.right];
  return null;
}

function assignment(variable: string, value: Node): Assignment | null {
  if (value.type === "TSAsExpression") return assignment(variable, value.expression);
  if (value.type !== "CallExpression" || value.callee.type !== "MemberExpression") return null;
  const { object, property } = value.callee;
  if (property.type !== "Identifier" || !property.loc) return null;
  if (MARKERS.has(property.name)) return assignment(variable, object);
  return { variable, method: property.name, line: property.loc.start.line, column: property.loc.start.column + 1 };
}

function assignments(code: string): Assignment[] {
  const withoutMagics = code.replace(/^%time /gm, "      ").replace(/^%.*/gm, "");
  return descendants(parseCode(withoutMagics)).flatMap(({ node }) => {
    const [target, value] = assignedParts(node) ?? [];
    return (target?.type === "Identifier" && value && assignment(target.name, value)) || [];
  });
}

/** A cell's code, which may hold secrets. Only the names of variables ever leave it. */
export class CellSource {
  readonly #code: string;
  #assignments: Assignment[] | undefined;

  constructor(code: string) {
    this.#code = code;
  }

  /** The variable that takes the result of the call to `method` at this place. The code is parsed on first use. */
  variableAt(method: string, line: number, column: number): string | null {
    this.#assignments ??= assignments(this.#code);
    const found = this.#assignments.find((call) => call.line === line && call.column === column);
    return found?.method === method ? found.variable : null;
  }
}
