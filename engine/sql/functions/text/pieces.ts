/** Pieces of DuckDB text that the functions on strings, dates and collections share. */
import { duckNull, duckString, lambda, unsupported } from "../../types/index.js";
import type { Call, DuckCall, DuckText } from "../definition.js";

export const INT_MAX = 2 ** 31 - 1;

/** DuckDB counts in BIGINT, where Spark counts in INT. */
export function asInt(sql: string): string {
  return `CAST(${sql} AS INTEGER)`;
}

/** DuckDB's `greatest` would turn NULL into the bound. */
export function atLeast(bound: number, sql: string): string {
  return `CASE WHEN ${sql} < ${bound} THEN ${bound} ELSE ${sql} END`;
}

/** `result`, or NULL if one of `args` is NULL. */
export function unlessNull(args: readonly string[], result: string): string {
  return `CASE WHEN ${args.map((arg) => `${arg} IS NOT NULL`).join(" AND ")} THEN ${result} END`;
}

/** The first of `branches` whose condition holds, or else `otherwise`. */
export function cases(branches: readonly (readonly [condition: string, result: string])[], otherwise = "NULL"): string {
  const whens = branches.map(([condition, result]) => `WHEN ${condition} THEN ${result}`);
  return `CASE ${whens.join(" ")} ELSE ${otherwise} END`;
}

/**
 * `attempt`, or `failure` where that is NULL. For constant arguments it is written as a CASE, which DuckDB computes
 * while it plans the query, so that a filter on the result is pushed down.
 */
export function orFail(attempt: string, failure: string, { constants }: Call): string {
  if (constants.includes(undefined)) return `coalesce(${attempt}, ${failure})`;
  return cases([[`${attempt} IS NULL`, failure]], attempt);
}

/** A variable or one of its fields. */
const NAME = /^(struct_extract\()*\w+(, '[^']*'\))*$/;

/**
 * Computes `values` once for each row, and gives `body` their names. `bind` would repeat a short text, even one that is
 * costly or that stands in a lambda over a list.
 *
 * DuckDB plans the body of a lambda twice. So chain long work through `values`, and do not nest it in `body`.
 */
export function usingAll(values: readonly string[], body: (values: string[]) => string): string {
  if (values.every((value) => NAME.test(value))) return body([...values]);
  return `invoke(${lambda(values.length, body)}, ${values.join(", ")})`;
}

export function using(value: string, body: (value: string) => string): string {
  return usingAll([value], ([name]) => body(name));
}

/** For a function that reads its constants: a constant NULL gives NULL, and `print` never sees one. */
export function withConstants(print: (args: string[], call: DuckCall) => string): DuckText {
  return (args, call) => (call.constants.includes(null) ? duckNull(call.type) : print(args, call));
}

/** An overload that Spark has and Kindling refuses. It is marked, so that the manual leaves it out. */
export function refused(what: string, remedy?: string): DuckText {
  const refuse: DuckText = (_, { name }) => {
    throw unsupported(`\`${name}\` ${what}`, remedy);
  };
  return Object.assign(refuse, { refuses: true });
}

/** Applies `body` to each element. If it takes a second parameter, that is the position, counted from 1. */
export function mapList(list: string, body: (item: string, position: string) => string): string {
  return `list_transform(${list}, ${overItems(body)})`;
}

export function filterList(list: string, test: (item: string, position: string) => string): string {
  return `list_filter(${list}, ${overItems(test)})`;
}

function overItems(body: (item: string, position: string) => string): string {
  return lambda(Math.max(body.length, 1), ([item, position]) => body(item, position));
}

export function foldList(list: string, start: string, step: (state: string, item: string) => string): string {
  return `list_reduce(${list}, ${lambda(2, ([state, item]) => step(state, item))}, ${start})`;
}

/** The strings of a list that are not NULL, in one string. A list that is NULL gives the empty string. */
export function joinList(list: string, separator = "''"): string {
  return `concat_ws(${separator}, ${list})`;
}

/** The code points of a string. The empty string gives one empty string. */
export function characters(text: string): string {
  return `string_split(${text}, '')`;
}

export function isAscii(text: string): string {
  return `strlen(${text}) = length(${text})`;
}

/** Whether an RE2 pattern matches some part of the text. */
export function hasMatch(text: string, pattern: string): string {
  return `regexp_matches(${text}, ${duckString(pattern)})`;
}

export function replaceMatches(text: string, pattern: string, replacement: string): string {
  return `regexp_replace(${text}, ${duckString(pattern)}, ${duckString(replacement)}, 'g')`;
}
