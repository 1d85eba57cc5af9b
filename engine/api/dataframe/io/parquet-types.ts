// The SQL types of what Parquet stores.

import { probe } from "../../../io/bytes.js";
import type { FileSystem } from "../../../io/file-system.js";
import { readFooter } from "../../../io/parquet/footer.js";
import { keyValuesOf } from "../../../io/parquet/leaves.js";
import type { MergedSchema } from "../../../io/parquet/schema.js";
import { isAllNull, type StoredType } from "../../../io/parquet/types.js";
import * as sql from "../../../sql/types/index.js";
import { StructType } from "../schema.js";

/** Where Spark keeps its schema, which has what Parquet has no type for. */
const SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

/** A type in Spark's JSON. */
type NotedType =
  | string
  | {
      elementType?: NotedType;
      keyType?: NotedType;
      valueType?: NotedType;
      fields?: { name: string; type: NotedType }[];
    };

export function footerMetadata(fields: readonly sql.StructField[]): Record<string, string> {
  // Readers take a file with Spark's schema and no version for Spark 2's, and would shift its early dates.
  return { [SPARK_SCHEMA]: new StructType(fields).json(), "org.apache.spark.version": "3.5.0" };
}

/** Without `strict`, a column that no SQL type holds is left out and not refused. */
export function parquetFields(fs: FileSystem, { columns, files }: MergedSchema, strict: boolean): sql.StructField[] {
  const status = files[0]?.status;
  const text = status && keyValuesOf(probe(fs, status, (input) => readFooter(input, status))).get(SPARK_SCHEMA);
  const noted: NotedType | undefined = text ? JSON.parse(text) : undefined;
  return columns.flatMap(({ name, type }) => {
    const found = sqlTypeOf(type, notedField(noted, name));
    if (found) return [{ name, type: found }];
    if (!strict) return [];
    throw sql.unsupported(`The type of column \`${name}\``, "Give a schema that leaves it out, or use sc.parquet.");
  });
}

function notedField(struct: NotedType | undefined, name: string): NotedType | undefined {
  return typeof struct === "object" ? struct.fields?.find((field) => field.name === name)?.type : undefined;
}

function sqlTypeOf(stored: StoredType, noted?: NotedType): sql.DataType | undefined {
  const inner = typeof noted === "object" ? noted : {};
  switch (stored.kind) {
    case "int32":
    case "int64": {
      if (typeof noted === "string" && /^(interval \w|void)/.test(noted)) {
        if (noted !== "void" || isAllNull(stored)) return sql.parseType(noted);
      }
      const { bits = stored.kind === "int32" ? 32 : 64, unsigned } = stored;
      const needed = unsigned ? 2 * bits : bits;
      return { 8: sql.TINYINT, 16: sql.SMALLINT, 32: sql.INT, 64: sql.BIGINT }[needed] ?? sql.decimalType(20, 0);
    }
    case "null":
      return sql.VOID;
    case "decimal":
      return stored.precision <= sql.MAX_PRECISION ? sql.decimalType(stored.precision, stored.scale) : undefined;
    case "timestamp":
      return stored.local ? sql.TIMESTAMP_NTZ : sql.TIMESTAMP;
    case "duration":
      return sql.BIGINT;
    case "json":
    case "variant":
    case "time":
      return sql.STRING;
    case "geometry":
      return undefined;
    case "list": {
      const element = sqlTypeOf(stored.element, inner.elementType);
      return element && sql.arrayType(element);
    }
    case "map": {
      const [key, value] = [sqlTypeOf(stored.key, inner.keyType), sqlTypeOf(stored.value, inner.valueType)];
      return key && value && sql.mapType(key, value);
    }
    case "struct": {
      const fields = stored.fields.map(({ name, type }) => ({ name, type: sqlTypeOf(type, notedField(noted, name)) }));
      return fields.every((field): field is sql.StructField => field.type !== undefined)
        ? sql.structType(fields)
        : undefined;
    }
    default:
      return { kind: stored.kind };
  }
}

/** Whether reading a column as `wanted` keeps its values. One that is too large for `wanted` fails the query. */
export function canRead(stored: StoredType, wanted: sql.DataType): boolean {
  if (isAllNull(stored)) return true;
  if (stored.kind === "list") return wanted.kind === "array" && canRead(stored.element, wanted.element);
  if (stored.kind === "map")
    return wanted.kind === "map" && canRead(stored.key, wanted.key) && canRead(stored.value, wanted.value);
  if (stored.kind === "struct") {
    const own = (name: string): StoredType | undefined =>
      stored.fields.find((field) => field.name.toLowerCase() === name.toLowerCase())?.type;
    return (
      wanted.kind === "struct" && wanted.fields.every(({ name, type }) => canRead(own(name) ?? { kind: "null" }, type))
    );
  }
  const type = sqlTypeOf(stored);
  if (!type) return false;
  if (sql.isIntegral(type)) return sql.isNumeric(wanted) ? wanted.kind !== "float" : sql.isAnsiInterval(wanted);
  if (type.kind === "decimal") return wanted.kind === "decimal" ? wanted.scale >= type.scale : wanted.kind === "double";
  if (sql.isDatetime(type) && wanted.kind.startsWith("timestamp")) return true;
  return type.kind === wanted.kind || (type.kind === "float" && wanted.kind === "double");
}
