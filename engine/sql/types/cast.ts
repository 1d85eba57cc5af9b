/** Which casts Spark allows in ANSI mode, and their DuckDB text. */
import { bind, lambda } from "./bind.js";
import { castFromString } from "./cast-from-string.js";
import { castNumber, intervalToNumber, numberToInterval, numberToTimestamp, timestampToNumber } from "./cast-number.js";
import { type CastOptions, castError } from "./cast-options.js";
import { castToString } from "./cast-to-string.js";
import {
  type DataType,
  isAnsiInterval,
  isDatetime,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  sameType,
  typeSql,
} from "./data-type.js";
import { duckField, duckNull, duckStruct, duckType } from "./duck.js";
import { AnalysisException, unsupported } from "./errors.js";
import { fromWallClock, toWallClock } from "./time-zone.js";
import { intervalUnit } from "./value-text.js";

/** DuckDB text that casts `sql` as Spark does. It throws an AnalysisException if Spark does not allow the cast. */
export function duckCast(sql: string, from: DataType, to: DataType, options: CastOptions): string {
  if (sameType(from, to)) return sql;
  // The value is still computed, since `raise_error` has the type of NULL.
  if (from.kind === "void") return `CASE WHEN ${sql} IS NULL THEN ${duckNull(to)} END`;
  return bind([sql], ([value]) => {
    const text = isNested(to) ? castNested(value, from, to, options) : castAtom(value, from, to, options);
    if (text !== undefined) return text;
    const detail = `Cannot cast "${typeSql(from)}" to "${typeSql(to)}".`;
    throw new AnalysisException(`DATATYPE_MISMATCH.CAST_${suggestionFor(from, to)}_SUGGESTION`, detail);
  });
}

function suggestionFor(from: DataType, to: DataType): string {
  if ((from.kind === "date" && isNumeric(to)) || (isNumeric(from) && to.kind === "date")) return "WITH_FUNC";
  const allowedWithoutAnsi =
    (isIntegral(from) && to.kind === "binary") ||
    /^(date boolean|timestamp boolean|boolean timestamp)$/.test(`${from.kind} ${to.kind}`);
  return allowedWithoutAnsi ? "WITH_CONF" : "WITHOUT";
}

function castAtom(value: string, from: DataType, to: DataType, options: CastOptions): string | undefined {
  if (to.kind === "string") return castToString(value, from, options.timeZone);
  if (from.kind === "string") return castFromString(value, to, options);
  const cast = { from, to, options, fail: castError(value, from, to, options) };
  const isExact = (type: DataType): boolean => isNumeric(type) && !isFloating(type);
  if (isNumeric(from) && to.kind === "boolean") return `(${value} <> 0)`;
  if ((isNumeric(from) || from.kind === "boolean") && isNumeric(to)) return castNumber(value, cast);
  if (isNumeric(from) && to.kind === "timestamp") return numberToTimestamp(value, cast);
  if (from.kind === "timestamp" && isNumeric(to)) return timestampToNumber(value, cast);
  if (isDatetime(from) && isDatetime(to)) return castDatetime(value, from, to, options.timeZone);
  if (isAnsiInterval(from) && isExact(to)) return intervalToNumber(value, from, cast);
  if (isExact(from) && isAnsiInterval(to)) return numberToInterval(value, to, cast);
  if (isAnsiInterval(to) && from.kind === to.kind) {
    return intervalUnit(to) === 1n || to.end === "second" ? value : `(${value} - ${value} % ${intervalUnit(to)})`;
  }
  return undefined;
}

function castDatetime(value: string, from: DataType, to: DataType, zone: string): string {
  if (to.kind === "timestamp") return fromWallClock(`CAST(${value} AS TIMESTAMP)`, zone);
  return `CAST(${from.kind === "timestamp" ? toWallClock(value, zone) : value} AS ${duckType(to)})`;
}

function castNested(value: string, from: DataType, to: DataType, options: CastOptions): string | undefined {
  if (from.kind === "array" && to.kind === "array") {
    return `list_transform(${value}, ${lambda(1, ([item]) => duckCast(item, from.element, to.element, options))})`;
  }
  if (from.kind === "map" && to.kind === "map") {
    if (options.orNull && !sameType(from.key, to.key)) throw unsupported("TRY_CAST of the keys of a map");
    const castEntry = lambda(1, ([entry]) => {
      const part = (name: "key" | "value"): string =>
        `${name} := ${duckCast(`struct_extract(${entry}, '${name}')`, from[name], to[name], options)}`;
      return `struct_pack(${part("key")}, ${part("value")})`;
    });
    return `map_from_entries(list_transform(map_entries(${value}), ${castEntry}))`;
  }
  if (from.kind !== "struct" || to.kind !== "struct" || from.fields.length !== to.fields.length) return undefined;
  // Spark pairs fields by position, and DuckDB's own cast by name.
  const fields = from.fields.map((field, index) =>
    duckCast(duckField(value, from, index), field.type, to.fields[index].type, options),
  );
  return `CASE WHEN ${value} IS NOT NULL THEN ${duckStruct(to, fields)} END`;
}
