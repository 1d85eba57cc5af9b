// Which fields of its record a function reads. A task need not build, or even decode, the others.

import type { AnyNode, ExpressionStatement, Pattern, Program } from "acorn";
import { INSTANT_METHODS } from "../../values/instant.js";
import { Recent } from "../../values/recent.js";
import { analyzeScopes, isCallee, isTarget, type Parents, parentsOf, parse } from "../syntax.js";
import { keysTaken, staticKey } from "../usage.js";

/** The ways to reach an argument without naming it. */
const BACK_DOORS = /\b(arguments|eval|with)\b/;

interface FieldsRead {
  /** Missing if it may do anything else with the record. */
  readonly reads?: readonly string[];
  /** Those on which it only calls the methods of an `Instant`. */
  readonly times?: readonly string[];
}

const known = new Recent<string, FieldsRead>(2000);

/** The fields that `fn` reads of its argument at `position`. */
export function fieldsRead(fn: unknown, position = 0): FieldsRead {
  const text = Function.prototype.toString.call(fn);
  return known.obtain(`${position} ${text}`, () => analyze(text, position));
}

function parseAlone(text: string): Program | null {
  try {
    return parse(`(${text})`);
  } catch {
    // A method, a native function, or one that is legal only where it was written.
    return null;
  }
}

function analyze(text: string, position: number): FieldsRead {
  const program = BACK_DOORS.test(text) ? null : parseAlone(text);
  const fn = program && (program.body[0] as ExpressionStatement).expression;
  if (!program || (fn?.type !== "ArrowFunctionExpression" && fn?.type !== "FunctionExpression")) return {};
  if (fn.params.some(({ type }) => type === "RestElement")) return {};
  const parameter: Pattern | undefined = fn.params[position];
  if (!parameter) return { reads: [] };
  if (parameter.type !== "Identifier") return { reads: keysTaken(parameter) ?? undefined };

  // Every use of the name counts, even in a scope that declares it anew. That can only add fields.
  const parents = parentsOf(program);
  const uses = analyzeScopes(program)
    .scopes.flatMap(({ references }) => references.map(({ identifier }) => identifier as AnyNode & { name: string }))
    .filter(({ name }) => name === parameter.name);
  const fields = uses.map((use) => fieldsAt(use, parents));
  if (!fields.every((some) => some !== null)) return {};
  const reads = [...new Set(fields.flat())];
  const untimed = fields.filter((_, i) => !asksForTime(uses[i], parents)).flat();
  return { reads, times: reads.filter((field) => !untimed.includes(field)) };
}

/** Whether this use of the record is like `record.date.getTime()`. */
function asksForTime(use: AnyNode, parents: Parents): boolean {
  const field = parents.get(use);
  const method = field?.type === "MemberExpression" ? parents.get(field) : undefined;
  if (method?.type !== "MemberExpression" || method.object !== field) return false;
  return INSTANT_METHODS.includes(staticKey(method) ?? "") && isCallee(method, parents);
}

/** The fields that one use of the record reads, or null if it is no mere read. */
function fieldsAt(use: AnyNode, parents: Parents): string[] | null {
  const parent = parents.get(use);
  if (parent?.type === "VariableDeclarator" && parent.init === use) return keysTaken(parent.id);
  if (parent?.type !== "MemberExpression" || parent.object !== use) return null;
  const key = staticKey(parent);
  // A method is handed the whole record.
  return key === null || isCallee(parent, parents) || isTarget(parent, parents) ? null : [key];
}
