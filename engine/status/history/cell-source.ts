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

/** A statement at the top level of a cell. */
export interface Statement {
  readonly firstLine: number;
  readonly lastLine: number;
  /** It has no branch, loop or handler, so that nothing in it runs after a part of it has thrown. */
  readonly isStraight: boolean;
}

/** What is kept of a cell's syntax. */
interface Outline {
  readonly calls: MethodCall[];
  readonly statements: Statement[];
  /** The line on which each variable is first given a value. */
  readonly assignments: Map<string, number>;
}

function variableFor(node: AnyNode, parents: Parents): string | null {
  const use = parents.get(node);
  if (use?.type === "MemberExpression" && use.object === node && use.property.type === "Identifier") {
    const call = parents.get(use);
    return call && MARKERS.has(use.property.name) ? variableFor(call, parents) : null;
  }
  return use ? assignedBy(use) : null;
}

function assignedBy(node: AnyNode): string | null {
  const target = node.type === "VariableDeclarator" ? node.id : node.type === "AssignmentExpression" ? node.left : null;
  return target?.type === "Identifier" ? target.name : null;
}

function depthOf(node: AnyNode, parents: Parents): number {
  let depth = 0;
  for (let outer = parents.get(node); outer; outer = parents.get(outer)) if ("params" in outer) depth++;
  return depth;
}

function addToOutline({ calls, statements, assignments }: Outline, code: string, firstLine: number): void {
  const program = parse(code, { sourceType: "module", locations: true });
  const parents = parentsOf(program);
  for (const call of methodCalls(parents, firstLine)) calls.push(call);
  for (const { type, loc } of program.body) {
    const isStraight = type === "ExpressionStatement" || type === "VariableDeclaration";
    if (loc) statements.push({ firstLine: firstLine + loc.start.line, lastLine: firstLine + loc.end.line, isStraight });
  }
  for (const node of parents.keys()) {
    const name = assignedBy(node);
    if (name !== null && node.loc && !assignments.has(name)) assignments.set(name, firstLine + node.loc.start.line);
  }
}

function methodCalls(parents: Parents, firstLine: number): MethodCall[] {
  return [...parents.keys()].flatMap((node) => {
    const name =
      node.type === "CallExpression" && node.callee.type === "MemberExpression" ? node.callee.property : null;
    if (name?.type !== "Identifier" || !name.loc) return [];
    const { line, column } = name.loc.start;
    const variable = variableFor(node, parents);
    return { method: name.name, line: firstLine + line, column, depth: depthOf(node, parents), variable };
  });
}

/** A cell's code, which may hold secrets. Only the names of variables and the numbers of lines ever leave it. */
export class CellSource {
  readonly #unparsed: { readonly code: string; readonly firstLine: number }[] = [];
  readonly #parsed: Outline = { calls: [], statements: [], assignments: new Map() };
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
    return this.#callsTo(method, line).length === 0 && this.#outline.calls.some((call) => call.line === line);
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

  lineThatAssigns(variable: string): number | undefined {
    return this.#outline.assignments.get(variable);
  }

  /** The last of the statements that have a part on this line. */
  statementAt(line: number): Statement | undefined {
    return this.#outline.statements.findLast(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine);
  }

  #callsTo(method: string, line: number): MethodCall[] {
    return this.#outline.calls.filter((call) => call.line === line && call.method === method);
  }

  /** The code is parsed on first use. */
  get #outline(): Outline {
    for (const { code, firstLine } of this.#unparsed.splice(0)) addToOutline(this.#parsed, code, firstLine);
    return this.#parsed;
  }
}
