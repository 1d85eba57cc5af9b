import { castValue } from "../types/cast-value.js";
import { type CastOptions, type DataType, duckCast, duckLiteral, isNested, typeDdl, typeSql } from "../types/index.js";
import { scalar } from "./definition.js";
import type { ResolvedCall, ValueArgument } from "./resolve.js";

const CAST = scalar("cast", "Converts a value to a type.", {}, { syntax: true });

/** `CAST(argument AS type)`, or `TRY_CAST` with `orNull`. */
export function resolveCast(argument: ValueArgument, type: DataType, options: CastOptions): ResolvedCall {
  const keyword = options.orNull ? "TRY_CAST" : "CAST";
  const print = (text: string): string => duckCast(text, argument.type, type, options);
  // Printing rejects a cast that Spark does not allow.
  print("NULL");
  const constant =
    argument.constant === undefined ? undefined : castValue(argument.constant, argument.type, type, options);
  return {
    definition: CAST,
    type,
    constant,
    duck: ([text]) => (constant === undefined ? print(text as string) : duckLiteral({ type, value: constant })),
    spark: ([text]) => `${keyword}(${text} AS ${typeDdl(type)})`,
    columnName: ([name]) => (isNested(type) ? name : `${keyword}(${name} AS ${typeSql(type)})`),
  };
}
