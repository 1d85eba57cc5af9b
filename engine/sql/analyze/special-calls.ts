/** The few calls that are not in the table of functions, because they are spelled out in terms of others. */
import { attributesOf, type Call, type ColumnName, constantOf, expressionKey, type Typed } from "../tree/index.js";
import { AnalysisException, BIGINT, TINYINT } from "../types/index.js";
import { resolveAll } from "./expressions.js";
import { expressionName } from "./names.js";
import { type Scope, sameName } from "./scope.js";
import { coerce, joined, namedStruct, ownName, typedCall } from "./typed.js";

const LIKE_MANY = /^(not)?like(any|all)$/;

export function resolveSpecialCall(expression: Call | ColumnName, scope: Scope): Typed | undefined {
  if (expression.kind === "column") {
    const isGroupingId = scope.groupingKeys !== undefined && sameName(expression.parts.join("."), "grouping__id");
    return isGroupingId ? { ...groupingId([], scope), name: "grouping__id" } : undefined;
  }
  const name = expression.name.toLowerCase();
  const args = (): Typed[] => resolveAll(expression.args, scope);
  if (name === "-" && expression.args.length === 1) return minus(args()[0], scope);
  if (name === "row") return row(args(), scope);
  if (name === "grouping") return grouping(args(), scope);
  if (name === "grouping_id") return groupingId(args(), scope);
  return LIKE_MANY.test(name) ? likeMany(name, args(), scope) : undefined;
}

/** `-x` is `negative(x)` in all but its name. */
function minus(value: Typed, { context: { catalog } }: Scope): Typed {
  return { ...typedCall("negative", [value], catalog), label: `(- ${expressionName(value, catalog)})` };
}

/** `(a, b + 1)`. */
function row(values: readonly Typed[], { context }: Scope): Typed {
  const fields = values.map((value, index) => [ownName(value) ?? `col${index + 1}`, value] as const);
  return namedStruct(fields, context.catalog);
}

/** `x LIKE ANY (a, b)` and its kin. */
function likeMany(name: string, [value, ...patterns]: readonly Typed[], { context: { catalog } }: Scope): Typed {
  const tests = patterns.map((pattern) => {
    const test = typedCall("like", [value, pattern], catalog);
    return name.startsWith("not") ? typedCall("not", [test], catalog) : test;
  });
  const areConstants = attributesOf(patterns).length === 0 && patterns.every((pattern) => constantOf(pattern) !== null);
  const label = areConstants ? `${name}(${expressionName(value, catalog)})` : undefined;
  return { ...joined(name.endsWith("any") ? "or" : "and", tests, catalog), label };
}

function keysOf({ groupingKeys }: Scope, asWritten: readonly Typed[]): readonly Typed[] {
  if (groupingKeys !== undefined) return groupingKeys === "not yet known" ? asWritten : groupingKeys;
  const detail = "`grouping` and `grouping_id` need GROUPING SETS, CUBE or ROLLUP.";
  throw new AnalysisException("UNSUPPORTED_GROUPING_EXPRESSION", detail);
}

function grouping(args: readonly Typed[], scope: Scope): Typed {
  if (args.length !== 1) throw new AnalysisException("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`grouping` takes one key.");
  const [key] = args;
  if (keysOf(scope, args).some((other) => expressionKey(other) === expressionKey(key))) {
    return { kind: "grouping", type: TINYINT, key };
  }
  const name = expressionName(key, scope.context.catalog);
  throw new AnalysisException("GROUPING_COLUMN_MISMATCH", `${name} is not one of the keys of the grouping.`);
}

/** One bit for each key, with the first key as the highest. */
function groupingId(args: readonly Typed[], scope: Scope): Typed {
  const { catalog } = scope.context;
  const keys = keysOf(scope, args);
  if (args.length > 0 && args.map(expressionKey).join() !== keys.map(expressionKey).join()) {
    const detail = "`grouping_id` takes no arguments, or all the keys of the grouping in their order.";
    throw new AnalysisException("GROUPING_ID_COLUMN_MISMATCH", detail);
  }
  const constant = (value: bigint): Typed => ({ kind: "literal", type: BIGINT, value });
  const id = keys.reduce((higher, key) => {
    const bit = coerce(grouping([key], scope), BIGINT, catalog);
    return typedCall("+", [typedCall("*", [higher, constant(2n)], catalog), bit], catalog);
  }, constant(0n));
  return { ...id, label: `grouping_id(${args.map((key) => expressionName(key, catalog)).join(", ")})` };
}
