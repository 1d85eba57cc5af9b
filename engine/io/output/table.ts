// All parts of a table need the same columns, which are known only once every record has been seen. So a first job
// stages the records as rows and reports what it found, and a second writes those rows with the columns of all.

import type { Batch } from "../../values/batch.js";
import { rowColumnsOf } from "../../values/tuple-columns.js";
import type { Items } from "../../values/value-list.js";
import { cellOf, csvBytes, isGuarded } from "../csv/writer.js";
import { listed } from "../errors.js";
import type { SaveFormat } from "../options.js";
import { mergeShapes, newShape, type Shape } from "../parquet/shape.js";
import { type PartitionColumn, partitionColumn, type ValueKind } from "../partitions/columns.js";
import { lineBytes, writeText } from "../text/writer.js";
import type { Manifest } from "./manifest.js";

export type TableFormat = Extract<SaveFormat, { kind: "csv" | "jsonLines" | "parquet" }>;

/** What staging found in one partition. Plain data. */
export interface Findings {
  records: number;
  /** The columns that the files hold. Only Parquet gives them types. */
  readonly row: Shape;
  /** The kinds of value in each partitionBy field that some record has. */
  readonly partitionKinds: Map<string, Set<ValueKind>>;
  /** Whether a CSV cell may have been given an apostrophe. */
  guarded: boolean;
  /** Whether a line of JSON is an array. */
  hasArray?: boolean;
}

/** What all partitions agree on. Plain data. */
export interface Table {
  readonly format: TableFormat;
  readonly row: Shape;
  readonly partitionColumns: readonly PartitionColumn[];
  /** For each partition that met the columns in another order: where its rows have each of them, or -1. */
  readonly reordered: ReadonlyMap<number, readonly number[]>;
}

export function partitionNames({ options }: TableFormat): string[] {
  return [options?.partitionBy ?? []].flat();
}

function checkNamed(option: string, named: readonly string[], exists: (name: string) => boolean): void {
  const missing = named.filter((name) => !exists(name));
  if (missing.length > 0) throw new Error(`The ${option} option names ${listed(missing)}, which no record has.`);
}

function reorderings(row: Shape, findings: readonly Findings[]): Table["reordered"] {
  const names = [...row.children.keys()];
  const reordered = new Map<number, number[]>();
  for (const [partition, one] of findings.entries()) {
    const own = [...one.row.children.keys()];
    if (own.every((name, at) => name === names[at])) continue;
    const places = new Map(own.map((name, at) => [name, at]));
    reordered.set(
      partition,
      names.map((name) => places.get(name) ?? -1),
    );
  }
  return reordered;
}

/** Settles the columns, and refuses options that do not fit the records. */
export function tableOf(format: TableFormat, findings: readonly Findings[]): Table {
  const partitionBy = partitionNames(format);
  const kindsOf = (name: string): ValueKind[] => findings.flatMap((one) => [...(one.partitionKinds.get(name) ?? [])]);
  const row = findings.reduce((merged, one) => mergeShapes(merged, one.row), newShape("struct"));
  const inFiles = (name: string): boolean => !partitionBy.includes(name);
  const chosen = format.kind === "csv" ? format.options?.columns?.filter(inFiles) : undefined;
  const stated = format.kind === "parquet" ? (format.options?.types ?? {}) : {};
  const typed = Object.keys(stated).filter(inFiles);

  if (findings.some((one) => one.records > 0)) {
    checkNamed("partitionBy", partitionBy, (name) => kindsOf(name).some((kind) => kind !== "absent"));
    checkNamed("columns", chosen ?? [], (name) => row.children.has(name));
    checkNamed("types", typed, (name) => row.children.has(name));
    if (row.children.size === 0 && format.kind !== "jsonLines") {
      const which = partitionBy.length > 0 ? "fields but those of partitionBy" : "fields";
      throw new Error(`The records have no ${which}, so there are no columns to save.`);
    }
  }
  if (chosen) row.children.clear();
  for (const name of chosen ?? []) row.children.set(name, newShape());
  for (const name of typed) row.children.set(name, newShape(stated[name]));
  // Other readers refuse a Parquet file with no columns, even if it has no rows.
  if (format.kind === "parquet" && row.children.size === 0) row.children.set("value", newShape());
  const partitionColumns = partitionBy.map((name) => partitionColumn(name, new Set(kindsOf(name))));
  return { format, row, partitionColumns, reordered: reorderings(row, findings) };
}

/** A save gets a manifest only if it needs one, since other programs may trip over the extra file. */
export function manifestOf(table: Table, findings: readonly Findings[]): Manifest | undefined {
  const { format } = table;
  const partitionColumns = table.partitionColumns.map((column): PartitionColumn => {
    // Parquet stores a Date as a timestamp unless told otherwise, even if it is at midnight.
    const isTimestamp =
      format.kind === "parquet" && column.type === "date" && format.options?.types?.[column.name] !== "date";
    return isTimestamp ? { ...column, type: "timestamp" } : column;
  });
  const partitioned = partitionColumns.length > 0 ? { partitionColumns } : undefined;
  const records = findings.reduce((sum, one) => sum + one.records, 0);
  if (records === 1 && findings.some((one) => one.hasArray)) return { loneArray: true };
  if (format.kind !== "csv") return partitioned;
  const { separator = ",", header = true, guardFormulas = true, singleFile } = format.options ?? {};
  const names = [...table.row.children.keys()];
  const csv = { guardFormulas, separator, names: header ? undefined : names };
  if (singleFile) {
    const guarded = findings.some((one) => one.guarded) || names.some((name) => isGuarded(cellOf(name, {})));
    return guardFormulas && guarded ? { csv } : undefined;
  }
  return partitioned || separator !== "," || !header || !guardFormulas ? { ...partitioned, csv } : undefined;
}

/** Gives the function that turns staged rows into the bytes of one file. */
export async function encoderOf(table: Table): Promise<(rows: Iterable<Batch>) => Iterable<Uint8Array>> {
  const { format, row } = table;
  const folders = table.partitionColumns.length;
  /** The columns that the file holds, a batch at a time. */
  function* columnsOf(rows: Iterable<Batch>, width: number): Generator<Items[]> {
    for (const batch of rows) yield rowColumnsOf(batch, folders + width).slice(folders);
  }
  switch (format.kind) {
    case "jsonLines":
      return function* (rows) {
        for (const [lines] of columnsOf(rows, 1)) yield* lineBytes([lines as string[]], writeText);
      };
    case "csv":
      return (rows) => csvBytes(columnsOf(rows, row.children.size), [...row.children.keys()], format.options ?? {});
    case "parquet": {
      const { parquetBytes } = await import("../parquet/writer.js");
      return (rows) => parquetBytes(columnsOf(rows, row.children.size), row, format.options ?? {});
    }
  }
}
