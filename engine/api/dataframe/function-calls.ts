// How `F` passes its arguments to the functions of SQL.

import { FUNCTIONS, findFunction, resolveCall } from "../../sql/functions/index.js";
import { Column, callWith, columnOf, operandOf, sortKeyOf } from "./column.js";

/** The arguments, counted from 0, in which Spark's API takes a string for a constant and not for a column's name. */
const CONSTANT_STRINGS: readonly (readonly [names: string, isConstant: (position: number) => boolean])[] = [
  ["concat_ws format_string date_trunc locate raise_error schema_of_json date_part datepart extract", (at) => at === 0],
  ["timestampadd timestampdiff timestamp_add timestamp_diff", (at) => at === 0],
  ["date_format to_date to_timestamp to_timestamp_ntz to_timestamp_ltz try_to_date try_to_timestamp", (at) => at > 0],
  ["from_unixtime unix_timestamp to_unix_timestamp trunc next_day from_utc_timestamp to_utc_timestamp", (at) => at > 0],
  ["regexp_extract regexp_replace split lpad rpad instr substring_index translate encode decode", (at) => at > 0],
  ["to_char to_varchar to_number try_to_number format_number assert_true listagg string_agg", (at) => at > 0],
  ["array_contains array_join array_position array_remove array_append array_prepend", (at) => at > 0],
  ["element_at map_contains_key get_json_object json_tuple from_json window", (at) => at > 0],
  ["lag lead array_insert", (at) => at === 2],
  ["named_struct", (at) => at % 2 === 0],
];

const CONSTANTS_BY_NAME = new Map(
  CONSTANT_STRINGS.flatMap(([names, isConstant]) => names.split(" ").map((name) => [name, isConstant] as const)),
);

/** SQL takes the characters to trim first, and the API takes them last. */
const SWAPPED = new Set(["trim", "ltrim", "rtrim"]);
/** These also take their columns in one array. */
const OF_MANY_COLUMNS = new Set(["array", "struct", "coalesce", "concat", "greatest", "least", "map_concat"]);
/** SQL takes their column in WITHIN GROUP, and `F` takes it first. */
const ORDERED_BY_FIRST = new Set(["percentile_cont", "percentile_disc"]);
/** Where the API has a last argument that stands for IGNORE NULLS. */
const IGNORE_NULLS_AT: ReadonlyMap<string, number> = new Map([
  ["nth_value", 2],
  ["lag", 3],
  ["lead", 3],
]);

let lastParameter = 0;

export function functionNames(): string[] {
  return FUNCTIONS.filter(({ syntax }) => !syntax).flatMap(({ names }) => names);
}

export function functionNamed(name: string): (...args: unknown[]) => Column {
  return (...given) => {
    // The table words the refusal, with the nearest name.
    if (!findFunction(name)) resolveCall(name, [], { timeZone: "UTC" });
    const args = OF_MANY_COLUMNS.has(name) ? given.flat() : given;
    const ignoreNulls = args.length - 1 === IGNORE_NULLS_AT.get(name) ? Boolean(args.pop()) : undefined;
    const columns = args.map((arg, position) => argumentOf(arg, CONSTANTS_BY_NAME.get(name)?.(position) ?? false));
    if (ORDERED_BY_FIRST.has(name)) return withinGroup(name, columns);
    return callWith(name, SWAPPED.has(name) ? columns.reverse() : columns, { ignoreNulls });
  };
}

function withinGroup(name: string, [key, ...args]: readonly Column[]): Column {
  return new Column((settings) => ({
    kind: "call",
    name,
    args: args.map((arg) => arg.build(settings)),
    withinGroup: [sortKeyOf(key, settings)],
  }));
}

function argumentOf(argument: unknown, stringIsConstant: boolean): Column {
  if (typeof argument === "function") return lambdaOf(argument as (...parameters: Column[]) => unknown);
  return typeof argument === "string" && !stringIsConstant ? columnOf(argument) : operandOf(argument);
}

/** `(x) => x.plus(1)` is called once, with columns that stand for the elements. */
function lambdaOf(fn: (...parameters: Column[]) => unknown): Column {
  const parameters = Array.from({ length: fn.length }, () => `x_${++lastParameter}`);
  const body = operandOf(fn(...parameters.map((name) => new Column(() => ({ kind: "column", parts: [name] })))));
  return new Column((settings) => ({ kind: "lambda", parameters, body: body.build(settings) }));
}
