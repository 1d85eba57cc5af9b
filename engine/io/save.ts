// The driver's side of an RDD's save. Tasks write to the scratch folder; the driver then takes the files of the one
// attempt at each partition that the job reported, so a retry never writes a record twice.

import { basename } from "node:path";
import { checkOptions, FLAG, NAMES, objectOf, oneOf, type Rule, SEPARATOR } from "./check-options.js";
import type { FileSystem } from "./file-system.js";
import type { SaveFormat, TableWriteOptions } from "./options.js";
import { type CommitOptions, commitOutput, type Staging } from "./output/commit.js";
import type { Manifest } from "./output/manifest.js";
import { manifestOf, type TableFormat, tableOf } from "./output/table.js";
import { PARQUET_TYPES } from "./parquet/shape.js";
import type { IoRequest, Step, WrittenFile } from "./write.js";

export type { SaveFormat };

export interface SaveTarget extends Pick<CommitOptions, "throwIfCancelled"> {
  readonly fs: FileSystem;
  /** Runs one job over the RDD, and gives each partition's result of `runIoAction`. */
  run(request: unknown): Promise<unknown[][]>;
  /** The same over partitions that hold nothing, so that the RDD is not computed again. */
  runWithoutRecords(request: unknown, numPartitions: number): Promise<unknown[][]>;
}

interface Written {
  /** The files of each partition. */
  readonly parts: WrittenFile[][];
  readonly manifest?: Manifest;
}

const SAVE_RULES = { mode: oneOf("error", "overwrite") };
const TABLE_RULES: Record<keyof TableWriteOptions, Rule> = {
  ...SAVE_RULES,
  partitionBy: [
    (value) => NAMES[0]([value].flat()) && ![value].flat().includes(""),
    `the name of a field, or ${NAMES[1]}`,
  ],
  singleFile: FLAG,
};

const FORMATS: Record<SaveFormat["kind"], { method: string; extension: string; rules: Record<string, Rule> }> = {
  text: { method: "saveAsTextFile", extension: "", rules: SAVE_RULES },
  object: { method: "saveAsObjectFile", extension: "", rules: SAVE_RULES },
  jsonLines: { method: "saveAsJsonLines", extension: ".jsonl", rules: TABLE_RULES },
  csv: {
    method: "saveAsCsv",
    extension: ".csv",
    rules: { ...TABLE_RULES, columns: NAMES, header: FLAG, separator: SEPARATOR, guardFormulas: FLAG },
  },
  parquet: {
    method: "saveAsParquet",
    extension: ".parquet",
    rules: { ...TABLE_RULES, types: objectOf(oneOf(...PARQUET_TYPES)), compression: oneOf("snappy", "gzip", "none") },
  },
};

function checkFormat({ kind, options = {} }: SaveFormat): void {
  const { method, rules } = FORMATS[kind];
  checkOptions(method, options, rules);
  const { partitionBy, singleFile } = options as TableWriteOptions;
  if (partitionBy && singleFile) throw new TypeError(`${method} takes partitionBy or singleFile, but not both`);
}

/** JSON Lines needs no agreement between its parts, so it is staged only to be regrouped. */
function isStaged(format: SaveFormat): format is TableFormat {
  if (format.kind === "jsonLines") return Boolean(format.options?.partitionBy || format.options?.singleFile);
  return format.kind === "csv" || format.kind === "parquet";
}

async function runTasks(target: SaveTarget, { destination, scratch }: Staging, format: SaveFormat): Promise<Written> {
  const request = (step: Step): IoRequest => ({ destination, scratch, step });
  if (!isStaged(format)) return { parts: (await target.run(request({ kind: format.kind }))) as WrittenFile[][] };
  const files = (await target.run(request({ kind: "stage", format }))).flat() as WrittenFile[];
  const findings = files.flatMap((file) => file.findings ?? []);
  const table = tableOf(format, findings);
  const names = files.map((file) => file.name);
  const staged = format.options?.singleFile ? [names] : names.map((name) => [name]);
  const parts = await target.runWithoutRecords(request({ kind: "table", table, staged }), staged.length);
  return { parts: parts as WrittenFile[][], manifest: manifestOf(table, findings) };
}

/** One listing serves for all files, since an object store takes a request for each question. */
function checkWritten(fs: FileSystem, { scratch, destination }: Staging, files: readonly WrittenFile[]): void {
  const present = fs.status(scratch) ? fs.list(scratch) : [];
  const sizes = new Map(present.map(({ path, size }) => [basename(path), size]));
  if (files.every(({ name, size }) => sizes.get(name) === size)) return;
  throw new Error(`Some data for ${destination} was lost before the save ended`);
}

/** Makes the partition folders, to find any two that the disk takes for one. */
function checkFolders(fs: FileSystem, { output, destination }: Staging, files: readonly WrittenFile[]): void {
  const made = new Set<string>();
  for (const { folder } of files) {
    let path = output;
    for (const name of folder?.split("/") ?? []) {
      path += `/${name}`;
      if (made.has(path)) continue;
      if (fs.status(path)) {
        throw new Error(
          `The disk of ${destination} takes the folder ${name} for another, as it does when names differ only ` +
            "in case. Map the partitionBy field to one spelling.",
        );
      }
      fs.makeDirectories(path);
      made.add(path);
    }
  }
}

function addParts(fs: FileSystem, staging: Staging, parts: readonly WrittenFile[][], extension: string): void {
  // An object store has no folders to confuse.
  if (fs.renamesAtomically(staging.output)) checkFolders(fs, staging, parts.flat());
  for (const [partition, files] of parts.entries()) {
    const part = `part-${String(partition).padStart(5, "0")}${extension}`;
    for (const { name, folder } of files)
      staging.addPart(`${staging.scratch}/${name}`, folder ? `${folder}/${part}` : part);
  }
}

/** Writes a directory with a part file for each partition, or one file. If anything fails, the path is as it was. */
export async function save(target: SaveTarget, path: string, given: SaveFormat): Promise<void> {
  checkFormat(given);
  const format = structuredClone(given);
  const options: TableWriteOptions = format.options ?? {};
  const { fs, throwIfCancelled } = target;
  await commitOutput(fs, path, { ...options, throwIfCancelled }, async (staging) => {
    const { parts, manifest } = await runTasks(target, staging, format);
    checkWritten(fs, staging, parts.flat());
    if (options.singleFile) fs.rename(`${staging.scratch}/${parts[0][0].name}`, staging.output);
    else addParts(fs, staging, parts, FORMATS[format.kind].extension);
    return manifest;
  });
}
