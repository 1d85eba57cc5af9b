// Which fields of its record a function reads. A task need not build, or even decode, the others.

import type {
  AnyNode,
  ArrowFunctionExpression,
  ExpressionStatement,
  ObjectExpression,
  Pattern,
  Program,
  Property,
  SpreadElement,
} from "acorn";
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
  /** In place of those, if it gives an object that starts with a spread of the record: what else it reads. */
  readonly spread?: FieldsRead;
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
  const parents = parentsOf(program);
  const spread = position === 0 ? recordSpread(program, parents) : null;
  return spread ? { spread: spread.others } : readsAt(usesOf(parameter.name, program), parents);
}

/** Every use of the name counts, even in a scope that declares it anew. That can only add fields. */
function usesOf(name: string, program: Program): AnyNode[] {
  return analyzeScopes(program)
    .scopes.flatMap(({ references }) => references.map(({ identifier }) => identifier as AnyNode & { name: string }))
    .filter((identifier) => identifier.name === name);
}

function readsAt(uses: readonly AnyNode[], parents: Parents): FieldsRead {
  const fields = uses.map((use) => fieldsAt(use, parents));
  if (!fields.every((some) => some !== null)) return {};
  const reads = [...new Set(fields.flat())];
  const untimed = fields.filter((_, i) => !asksForTime(uses[i], parents)).flat();
  return { reads, times: reads.filter((field) => !untimed.includes(field)) };
}

/** In a function like `(row) => ({ ...row, km })`: that object, the keys that it adds, and the row's other uses. */
export function recordSpread(
  program: Program,
  parents: Parents,
): { literal: ObjectExpression; keys: string[]; others: FieldsRead } | null {
  const fn = (program.body[0] as ExpressionStatement).expression;
  if (fn.type !== "ArrowFunctionExpression" || fn.async || fn.params.length !== 1) return null;
  const [parameter] = fn.params;
  const literal = onlyResult(fn, parents);
  if (parameter.type !== "Identifier" || literal?.type !== "ObjectExpression") return null;
  const [first, ...added] = literal.properties;
  const spread = first?.type === "SpreadElement" ? first.argument : null;
  const keys = added.flatMap((property) => plainKey(property) ?? []);
  if (spread?.type !== "Identifier" || spread.name !== parameter.name) return null;
  if (keys.length === 0 || keys.length < added.length) return null;
  const isRedeclared = [...parents.keys()].some(
    (node) => node.type === "FunctionDeclaration" && node.id?.name === parameter.name,
  );
  const uses = usesOf(parameter.name, program).filter((use) => use !== spread);
  const others = readsAt(uses, parents);
  return others.reads && !isRedeclared ? { literal, keys, others } : null;
}

/** What a function gives, if there is one way out of it. */
function onlyResult({ body }: ArrowFunctionExpression, parents: Parents): AnyNode | null | undefined {
  if (body.type !== "BlockStatement") return body;
  const last = body.body.at(-1);
  const returns = [...parents.keys()].filter(({ type }) => type === "ReturnStatement");
  return last?.type === "ReturnStatement" && returns.length === 1 ? last.argument : null;
}

/** Null for a getter or a method, which could see the object's other fields, and for a key that is not spelt out. */
function plainKey(property: Property | SpreadElement): string | null {
  if (property.type !== "Property" || property.kind !== "init" || property.method || property.computed) return null;
  const { key } = property;
  const name = key.type === "Identifier" ? key.name : key.type === "Literal" ? key.value : null;
  return typeof name === "string" && name !== "__proto__" ? name : null;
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
