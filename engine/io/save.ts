// The driver's side of a save. Tasks write under `_temporary`; the driver then renames the one file of each partition
// that the job reported, and marks the directory with `_SUCCESS`. Readers refuse a directory caught in between.

import { randomUUID } from "node:crypto";
import { checkOptions, FLAG, NAMES, objectOf, oneOf, SEPARATOR } from "./check-options.js";
import { listed } from "./errors.js";
import { checkColumnCount } from "./fields.js";
import type { FileSystem } from "./file-system.js";
import { STAGING, SUCCESS } from "./listing.js";
import type { CsvWriteOptions, ParquetWriteOptions, SaveFormat } from "./options.js";
import { mergeShapes, newShape, PARQUET_TYPES } from "./parquet/shape.js";
import type { IoRequest, Step, WrittenFile } from "./write.js";

export type { CsvWriteOptions, ParquetWriteOptions, SaveFormat };

export interface SaveTarget {
  readonly fs: FileSystem;
  /** Runs one job over the RDD, and gives each partition's result of `runIoAction`. */
  run(request: unknown): Promise<unknown[][]>;
  /** The same over partitions that hold nothing, so that the RDD is not computed again. */
  runWithoutRecords(request: unknown, numPartitions: number): Promise<unknown[][]>;
}

const EXTENSIONS = { text: "", object: "", jsonLines: ".jsonl", csv: ".csv", parquet: ".parquet" };

function checkNamed(option: string, named: readonly string[], staged: readonly WrittenFile[], found: string[]): void {
  if (staged.every((file) => file.records === 0)) return;
  const missing = named.filter((name) => !found.includes(name));
  if (missing.length > 0) throw new Error(`The ${option} option names ${listed(missing)}, which no record has.`);
  if (found.length === 0) throw new Error("The records have no fields, so there are no columns to save.");
}

function csvStep(options: CsvWriteOptions, staged: readonly WrittenFile[]): Step {
  const found = [...new Set(staged.flatMap((file) => [...file.names]))];
  checkColumnCount(found.length);
  checkNamed("columns", options.columns ?? [], staged, found);
  return { kind: "csv", options, names: [...(options.columns ?? found)], staged: staged.map((file) => file.name) };
}

function parquetStep(options: ParquetWriteOptions, staged: readonly WrittenFile[]): Step {
  const row = staged.reduce((merged, file) => mergeShapes(merged, file.row), newShape("struct"));
  checkNamed("types", Object.keys(options.types ?? {}), staged, [...row.children.keys()]);
  for (const [name, type] of Object.entries(options.types ?? {})) row.children.set(name, newShape(type));
  // Other readers refuse a file with no columns, even if it has no rows.
  if (row.children.size === 0) row.children.set("value", newShape());
  return { kind: "parquet", options, row, staged: staged.map((file) => file.name) };
}

async function writeParts(target: SaveTarget, staging: string, format: SaveFormat): Promise<WrittenFile[]> {
  const request = (step: Step): IoRequest => ({ staging, step });
  const run = async (step: Step): Promise<WrittenFile[]> => (await target.run(request(step))).flat() as WrittenFile[];
  if (format.kind !== "csv" && format.kind !== "parquet") return run({ kind: format.kind });
  const options: CsvWriteOptions & ParquetWriteOptions = structuredClone(format.options ?? {});
  const staged = await run({ kind: format.kind === "csv" ? "stageCsv" : "stageParquet", options });
  if (staged.length === 0) return [];
  const step = format.kind === "csv" ? csvStep(options, staged) : parquetStep(options, staged);
  return (await target.runWithoutRecords(request(step), staged.length)).flat() as WrittenFile[];
}

function checkFormat(format: SaveFormat): void {
  if (format.kind === "csv") {
    const rules = { columns: NAMES, header: FLAG, separator: SEPARATOR, guardFormulas: FLAG };
    checkOptions<object>("saveAsCsv", format.options ?? {}, rules);
  } else if (format.kind === "parquet") {
    const rules = { types: objectOf(oneOf(...PARQUET_TYPES)), compression: oneOf("snappy", "gzip", "none") };
    checkOptions<object>("saveAsParquet", format.options ?? {}, rules);
  }
}

/** Writes a new directory with a part file for each partition. If anything fails, no directory is left. */
export async function save(target: SaveTarget, path: string, format: SaveFormat): Promise<void> {
  if (typeof path !== "string" || path === "") throw new TypeError("The path must name a directory to create");
  checkFormat(format);
  const { fs } = target;
  const directory = fs.resolve(path);
  if (fs.status(directory))
    throw new Error(`Output directory ${directory} already exists. Delete it or choose another.`);
  const staging = `${directory}/${STAGING}/${randomUUID()}`;
  fs.makeDirectories(staging);
  // Another process may have passed the same check, and then the directory is not this save's to fill or remove.
  if (fs.list(directory).length > 1 || fs.list(`${directory}/${STAGING}`).length > 1) {
    fs.remove(staging);
    throw new Error(`Another save is writing to ${directory}. Choose another directory.`);
  }
  try {
    for (const [partition, { name, size }] of (await writeParts(target, staging, format)).entries()) {
      const part = `${directory}/part-${String(partition).padStart(5, "0")}${EXTENSIONS[format.kind]}`;
      if (fs.status(`${staging}/${name}`)?.size !== size)
        throw new Error(`The data for ${part} was lost before the save ended`);
      fs.rename(`${staging}/${name}`, part);
    }
    fs.create(`${directory}/${SUCCESS}`).close();
    fs.remove(`${directory}/${STAGING}`);
  } catch (error) {
    try {
      fs.remove(directory);
    } catch {
      // The first error is the one to report, and what is left has no `_SUCCESS`.
    }
    throw error;
  }
}
