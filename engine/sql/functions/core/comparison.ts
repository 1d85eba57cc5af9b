/** Comparisons and logic. DuckDB, like Spark, takes NaN as equal to itself and greatest, and -0.0 as equal to 0.0. */
import {
  AnalysisException,
  commonType,
  type DataType,
  duckSortKey,
  innerTypes,
  isNested,
  isOrderable,
  sameType,
  typeSql,
  widerType,
} from "../../types/index.js";
import {
  type Call,
  type FunctionDefinition,
  type FunctionOptions,
  type Implementation,
  infix,
  type Overloads,
  scalar,
} from "../definition.js";
import { delegate } from "../resolve.js";
import { promoteToDecimal } from "./operands.js";

export function requireOrderable(type: DataType, { name }: Call): DataType {
  if (isOrderable(type)) return type;
  const detail = `\`${name}\` cannot compare values of the type ${typeSql(type)}.`;
  throw new AnalysisException("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", detail);
}

/** Whether finding the common type of `a` and `b` would parse a string. */
export function parsesString(a: DataType, b: DataType): boolean {
  if (a.kind === "void" || b.kind === "void") return false;
  const [left, right] = [innerTypes(a), innerTypes(b)];
  return (
    (a.kind === "string") !== (b.kind === "string") || left.some((type, index) => parsesString(type, right[index]))
  );
}

/** Whether two types differ only in the names of fields. */
function sameShape(a: DataType, b: DataType): boolean {
  if (!isNested(a) || a.kind !== b.kind) return sameType(a, b);
  const [left, right] = [innerTypes(a), innerTypes(b)];
  return left.length === right.length && left.every((type, index) => sameShape(type, right[index]));
}

function comparedTypes(call: Call): DataType[] | undefined {
  const [a, b] = promoteToDecimal(call);
  const common = sameShape(a, b) ? a : widerType(a, b);
  if (common === undefined || (isNested(common) && parsesString(a, b))) return undefined;
  return [requireOrderable(common, call), common];
}

function comparison(operator: string): Overloads {
  const isOrdering = /^[<>]=?$/.test(operator);
  const implementation: Implementation = {
    coerce: comparedTypes,
    duck: (args, { types }) =>
      `(${args.map((arg) => (isOrdering ? duckSortKey(arg, types[0]) : arg)).join(` ${operator} `)})`,
  };
  return { "T, T -> boolean": implementation, "struct, struct -> boolean": implementation };
}

/** The options of syntax that Spark's column names show as it is written. */
export function written(print: (args: string[]) => string): FunctionOptions {
  return { columnName: print, spark: print, syntax: true };
}

export const EQUAL = scalar("= or ==", "Whether two values are equal.", comparison("="), infix("="));
const AT_LEAST = scalar(">=", "Whether the first value is at least the second.", comparison(">="), infix(">="));
const AT_MOST = scalar("<=", "Whether the first value is at most the second.", comparison("<="), infix("<="));
const NULL_SAFE = "Whether two values are equal, or both NULL.";

const IN: Implementation = {
  coerce({ givenTypes, ...call }) {
    const [first] = givenTypes;
    const common = givenTypes.every((type) => sameShape(first, type)) ? first : commonType(givenTypes);
    return common && givenTypes.map(() => requireOrderable(common, { ...call, givenTypes }));
  },
  duck: ([value, ...list]) => (list.length === 0 ? "FALSE" : `(${value} IN (${list.join(", ")}))`),
};

export const COMPARISON_FUNCTIONS: readonly FunctionDefinition[] = [
  EQUAL,
  scalar(
    "!= or <>",
    "Whether two values differ.",
    comparison("<>"),
    written(([a, b]) => `(NOT (${a} = ${b}))`),
  ),
  scalar("<", "Whether the first value is less than the second.", comparison("<"), infix("<")),
  scalar(">", "Whether the first value is greater than the second.", comparison(">"), infix(">")),
  AT_LEAST,
  AT_MOST,
  scalar("<=>", NULL_SAFE, comparison("IS NOT DISTINCT FROM"), infix("<=>")),
  scalar("equal_null", NULL_SAFE, comparison("IS NOT DISTINCT FROM")),
  scalar(
    "between",
    "Whether a value is within two bounds, which are included.",
    {
      "any, any, any -> boolean": ([value, low, high], call) =>
        `(${delegate(AT_LEAST, call, [0, 1]).duck([value, low])} AND ${delegate(AT_MOST, call, [0, 2]).duck([value, high])})`,
    },
    { syntax: true, spark: ([value, low, high]) => `(${value} BETWEEN ${low} AND ${high})` },
  ),
  scalar(
    "in",
    "Whether a value equals any in a list.",
    { "T, T... -> boolean": IN, "struct, struct... -> boolean": IN },
    {
      ...written(([value, ...list]) => `(${value} IN (${list.join(", ")}))`),
      spark: ([value, ...list]) => (list.length === 0 ? "FALSE" : `(${value} IN (${list.join(", ")}))`),
    },
  ),
  scalar("and", "Whether both are true.", { "boolean, boolean -> boolean": "($0 AND $1)" }, infix("AND")),
  scalar("or", "Whether either is true.", { "boolean, boolean -> boolean": "($0 OR $1)" }, infix("OR")),
  scalar(
    "not",
    "Whether a condition is false.",
    { "boolean -> boolean": "(NOT $0)" },
    { ...written(([condition]) => `(NOT ${condition})`), syntax: false },
  ),
  scalar(
    "isnull",
    "Whether a value is NULL.",
    { "any -> boolean": "($0 IS NULL)" },
    { columnName: ([value]) => `(${value} IS NULL)` },
  ),
  scalar(
    "isnotnull",
    "Whether a value is not NULL.",
    { "any -> boolean": "($0 IS NOT NULL)" },
    { columnName: ([value]) => `(${value} IS NOT NULL)` },
  ),
];
