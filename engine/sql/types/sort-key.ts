import { bind, lambda } from "./bind.js";
import type { DataType } from "./data-type.js";
import { duckField } from "./duck.js";

/** A value that DuckDB orders as Spark orders `sql`. Inside an array or a struct, Spark puts NULL first and DuckDB last. */
export function duckSortKey(sql: string, type: DataType): string {
  if (type.kind === "array") return `list_transform(${sql}, ${lambda(1, ([item]) => innerKey(item, type.element))})`;
  if (type.kind !== "struct") return sql;
  return bind([sql], ([struct]) => {
    const keys = type.fields.map(
      (field, index) => `k${index} := ${innerKey(duckField(struct, type, index), field.type)}`,
    );
    return `CASE WHEN ${struct} IS NOT NULL THEN struct_pack(${keys.join(", ")}) END`;
  });
}

function innerKey(sql: string, type: DataType): string {
  return bind([sql], ([value]) => `struct_pack(present := ${value} IS NOT NULL, key := ${duckSortKey(value, type)})`);
}
