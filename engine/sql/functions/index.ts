/** The one table of functions and operators. Nothing outside it knows any one function. */
import { closest } from "fastest-levenshtein";
import { AnalysisException, unsupported } from "../types/index.js";
import { COLLECTION_FUNCTIONS } from "./collection/index.js";
import { CORE_FUNCTIONS } from "./core/index.js";
import { DATETIME_FUNCTIONS } from "./datetime/index.js";
import type { FunctionDefinition } from "./definition.js";
import { type Argument, type CallOptions, type ResolvedCall, resolveDefinition } from "./resolve.js";
import { TEXT_FUNCTIONS } from "./text/index.js";

export { resolveCast } from "./casts.js";
export type { FunctionDefinition, FunctionKind, InnerCall, Modifiers } from "./definition.js";
export type {
  Argument,
  CallOptions,
  DuckArgument,
  LambdaArgument,
  Placement,
  ResolvedCall,
  ValueArgument,
} from "./resolve.js";

export const FUNCTIONS: readonly FunctionDefinition[] = [
  ...CORE_FUNCTIONS,
  ...TEXT_FUNCTIONS,
  ...DATETIME_FUNCTIONS,
  ...COLLECTION_FUNCTIONS,
];

const BY_NAME = new Map(FUNCTIONS.flatMap((definition) => definition.names.map((name) => [name, definition])));

/** Functions of Spark's that people look for, and that cannot give Spark's answer here. */
const REMEDIES = new Map([
  ["approx_count_distinct", "Use count(DISTINCT x), which is exact."],
  ["monotonically_increasing_id", "Its numbers depend on Spark's partitions. Use row_number() OVER (ORDER BY ...)."],
  ["spark_partition_id", "Use df.rdd.mapPartitionsWithIndex."],
]);

export function findFunction(name: string): FunctionDefinition | undefined {
  return BY_NAME.get(name.toLowerCase());
}

/** Checks a call by Spark's rules. It throws an AnalysisException for one that is wrong or not supported. */
export function resolveCall(name: string, args: readonly Argument[], options: CallOptions): ResolvedCall {
  const lowered = name.toLowerCase();
  const definition = BY_NAME.get(lowered);
  if (definition === undefined) {
    if (REMEDIES.has(lowered)) throw unsupported(`The function \`${lowered}\``, REMEDIES.get(lowered));
    const nearest = closest(lowered, [...BY_NAME.keys()]);
    const detail = `The function \`${name}\` does not exist, or is not supported. Did you mean \`${nearest}\`?`;
    throw new AnalysisException("UNRESOLVED_ROUTINE", detail);
  }
  return resolveDefinition(definition, lowered, args, options);
}
