import { type DataType, sameType } from "./data-type.js";
import { duckType } from "./duck.js";
import type { SqlSettings } from "./value.js";

export interface CastOptions extends SqlSettings {
  /** Gives NULL where the cast would fail, as `try_cast` does. */
  readonly orNull?: boolean;
}

/** DuckDB text that casts `sql` as Spark does. */
export function duckCast(sql: string, from: DataType, to: DataType, options: CastOptions): string {
  if (sameType(from, to)) return sql;
  return `${options.orNull ? "TRY_CAST" : "CAST"}(${sql} AS ${duckType(to)})`;
}
