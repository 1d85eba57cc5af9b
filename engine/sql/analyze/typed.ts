/** Makes typed expressions from typed parts. */
import { randomInt } from "node:crypto";
import { type Argument, type Modifiers, type ResolvedCall, resolveCall, resolveCast } from "../functions/index.js";
import { constantOf, type Typed, type TypedCall } from "../tree/index.js";
import {
  AnalysisException,
  commonType,
  type DataType,
  innerTypes,
  isNested,
  type SqlSettings,
  STRING,
  sameType,
  typeSql,
} from "../types/index.js";

/** The name that the expression has by itself, as a column, a field or an alias does. */
export function ownName(node: Typed): string | undefined {
  return node.name ?? (node.kind === "reference" ? node.attribute.name : undefined);
}

export function asArgument(node: Typed): Argument & { type: DataType } {
  return { type: node.type, constant: constantOf(node), name: ownName(node), literal: node.kind === "literal" };
}

export function typedCall(
  name: string,
  args: readonly Typed[],
  { timeZone }: SqlSettings,
  modifiers: Modifiers = {},
): TypedCall {
  return callOf(resolveCall(name, args.map(asArgument), { timeZone, ...modifiers }), name, args, timeZone, modifiers);
}

export function callOf(
  resolved: ResolvedCall,
  name: string,
  args: readonly Typed[],
  timeZone: string,
  { distinct, ignoreNulls, withinGroup }: Modifiers,
): TypedCall {
  // Two calls of `rand()` are never the same expression.
  const seed = resolved.definition.varies === "by row" ? randomInt(2 ** 47) : undefined;
  const identity = JSON.stringify([name.toLowerCase(), timeZone, distinct || false, ignoreNulls, withinGroup, seed]);
  return { kind: "call", type: resolved.type, resolved, identity, seed, args };
}

/** A cast that the user wrote. */
export function typedCast(child: Typed, type: DataType, { timeZone }: SqlSettings, orNull = false): TypedCall {
  const resolved = resolveCast(asArgument(child), type, { timeZone, orNull });
  return callOf(resolved, orNull ? "try_cast" : "cast", [child], timeZone, {});
}

/** The expression with the given type, cast only if it has another. */
export function coerce(child: Typed, type: DataType, settings: SqlSettings): Typed {
  return sameType(child.type, type) ? child : typedCast(child, type, settings);
}

export function stringConstant(value: string): Typed {
  return { kind: "literal", type: STRING, value };
}

export function fieldOf(value: Typed, name: string, settings: SqlSettings): Typed {
  if (!isNested(value.type)) {
    const detail = `A value of the type ${typeSql(value.type)} has no field \`${name}\`.`;
    throw new AnalysisException("INVALID_EXTRACT_BASE_FIELD_TYPE", detail);
  }
  return { ...typedCall(".", [value, stringConstant(name)], settings), name };
}

export function namedStruct(fields: readonly (readonly [string, Typed])[], settings: SqlSettings): Typed {
  const args = fields.flatMap(([name, value]) => [stringConstant(name), value]);
  return typedCall("named_struct", args, settings);
}

/** The operands joined by AND or OR, in a balanced tree. There must be at least one. */
export function joined(operator: "and" | "or", operands: readonly Typed[], settings: SqlSettings): Typed {
  if (operands.length === 1) return operands[0];
  const half = Math.ceil(operands.length / 2);
  const halves = [operands.slice(0, half), operands.slice(half)].map((part) => joined(operator, part, settings));
  return typedCall(operator, halves, settings);
}

/** The common type, where Spark does not let a string become a value of another type to find one. */
export function commonTypeKeepingStrings(types: readonly DataType[]): DataType | undefined {
  const common = commonType(types);
  const keepsStrings = (from: DataType, to: DataType): boolean =>
    (from.kind === "void" || (from.kind === "string") === (to.kind === "string")) &&
    innerTypes(from).every((inner, index) => keepsStrings(inner, innerTypes(to)[index]));
  return common && types.every((type) => keepsStrings(type, common)) ? common : undefined;
}
