import type { AnyNode } from "acorn";
import type { CallSite } from "../../closure/closure.js";
import { type Parents, parentsOf, parse } from "../../closure/syntax.js";

/** Methods that return the RDD that they were called on. */
const MARKERS = new Set(["cache", "persist", "setName", "localCheckpoint"]);

interface MethodCall {
  readonly method: string;
  readonly line: number;
  readonly column: number;
  /** How many functions it is inside. */
  readonly depth: number;
  /** The variable that takes its result. */
  readonly variable: string | null;
}

function variableFor(node: AnyNode, parents: Parents): string | null {
  const use = parents.get(node);
  if (use?.type === "MemberExpression" && use.object === node && use.property.type === "Identifier") {
    const call = parents.get(use);
    return call && MARKERS.has(use.property.name) ? variableFor(call, parents) : null;
  }
  const target = use?.type === "VariableDeclarator" ? use.id : use?.type === "AssignmentExpression" ? use.left : null;
  return target?.type === "Identifier" ? target.name : null;
}

function depthOf(node: AnyNode, parents: Parents): number {
  let depth = 0;
  for (let outer = parents.get(node); outer; outer = parents.get(outer)) if ("params" in outer) depth++;
  return depth;
}

function methodCalls(code: string, firstLine: number): MethodCall[] {
  const parents = parentsOf(parse(code, { sourceType: "module", locations: true }));
  return [...parents.keys()].flatMap((node) => {
    const name =
      node.type === "CallExpression" && node.callee.type === "MemberExpression" ? node.callee.property : null;
    if (name?.type !== "Identifier" || !name.loc) return [];
    const { line, column } = name.loc.start;
    const variable = variableFor(node, parents);
    return { method: name.name, line: firstLine + line, column, depth: depthOf(node, parents), variable };
  });
}

/** A cell's code, which may hold secrets. Only the names of variables ever leave it. */
export class CellSource {
  readonly #unparsed: { readonly code: string; readonly firstLine: number }[] = [];
  #calls: MethodCall[] = [];
  /** The columns at which each method has made RDDs on each line. */
  readonly #columns = new Map<string, Set<number>>();

  add(code: string, firstLine: number): void {
    this.#unparsed.push({ code, firstLine });
  }

  noteCall(method: string, { line, column }: CallSite): void {
    const key = `${method} ${line}`;
    this.#columns.set(key, (this.#columns.get(key) ?? new Set<number>()).add(column));
  }

  /** Whether the line calls other methods but not this one, so that a library must have called it. */
  hides(method: string, { line }: CallSite): boolean {
    return this.#callsTo(method, line).length === 0 && this.#allCalls().some((call) => call.line === line);
  }

  /**
   * The variable that takes the result of a call. Compiling a cell keeps its lines and the order within each, but
   * not its columns, so calls are matched by their order.
   */
  variableAt(method: string, { line, column }: CallSite): string | null {
    const onLine = this.#callsTo(method, line);
    // A deeper call is in a function that was passed to an RDD, such as an array's `map`.
    const depth = Math.min(...onLine.map((call) => call.depth));
    const written = onLine.filter((call) => call.depth === depth).sort((a, b) => a.column - b.column);
    const seen = [...(this.#columns.get(`${method} ${line}`) ?? [])];
    return written.length === seen.length
      ? (written[seen.filter((other) => other < column).length]?.variable ?? null)
      : null;
  }

  #callsTo(method: string, line: number): MethodCall[] {
    return this.#allCalls().filter((call) => call.line === line && call.method === method);
  }

  /** The code is parsed on first use. */
  #allCalls(): MethodCall[] {
    for (const { code, firstLine } of this.#unparsed.splice(0))
      this.#calls = this.#calls.concat(methodCalls(code, firstLine));
    return this.#calls;
  }
}
