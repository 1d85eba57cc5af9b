// The task's side of a save. An attempt writes a file of its own, and only the driver gives one a part's name.

import { reading } from "./bytes.js";
import { cellsOf, csvBytes } from "./csv/writer.js";
import type { FileSystem } from "./file-system.js";
import { toJson } from "./json/stringify.js";
import { objectFileBytes, readObjects } from "./object-file.js";
import type { CsvWriteOptions, ParquetWriteOptions } from "./options.js";
import { absorbRecord, newShape, type Shape } from "./parquet/shape.js";
import { lineBytes, textLine } from "./text-writer.js";

/**
 * All parts of a table need the same columns, which are known only once every record has been seen. So a first job
 * stages the records as object files and reports their columns, and a second turns those files into the format.
 */
export type Step =
  | { readonly kind: "text" | "object" | "jsonLines" }
  | { readonly kind: "stageCsv"; readonly options: CsvWriteOptions }
  | { readonly kind: "stageParquet"; readonly options: ParquetWriteOptions }
  | { readonly kind: "csv"; readonly options: CsvWriteOptions; readonly names: string[]; readonly staged: string[] }
  | { readonly kind: "parquet"; readonly options: ParquetWriteOptions; readonly row: Shape; readonly staged: string[] };

export interface IoRequest {
  /** The save's own folder for files that are not committed. */
  readonly staging: string;
  readonly step: Step;
}

export interface WrittenFile {
  /** The file's name in the staging folder. */
  readonly name: string;
  readonly size: number;
  /** What a staging step learnt: the number of records, and their CSV columns or their Parquet shape. */
  readonly records: number;
  readonly names: Set<string>;
  readonly row: Shape;
}

type Chunks = Iterable<unknown[]>;

function stagedChunks(fs: FileSystem, path: string): Chunks {
  const file = fs.status(path);
  if (!file) throw new Error(`${path} was removed during the save`);
  return reading(fs, file, (input) => readObjects(input, { ...file, format: "object", start: 0, end: file.size }));
}

/** Writes one partition, and gives a `WrittenFile`. */
export async function runIoAction(
  fs: FileSystem,
  request: unknown,
  chunks: Chunks,
  task: { partition: number; attempt: number },
): Promise<unknown[]> {
  const { staging, step } = request as IoRequest;
  const name = `${step.kind}-${task.partition}-${task.attempt}`;
  const written = { name, size: 0, records: 0, names: new Set<string>(), row: newShape("struct") };

  function* staged(prepare: (record: unknown) => unknown): Chunks {
    for (const chunk of chunks) {
      written.records += chunk.length;
      yield chunk.map(prepare);
    }
  }

  async function contents(): Promise<Iterable<Uint8Array>> {
    switch (step.kind) {
      case "text":
        return lineBytes(chunks, textLine);
      case "jsonLines":
        return lineBytes(chunks, toJson);
      case "object":
        return objectFileBytes(chunks);
      case "stageCsv":
        return objectFileBytes(staged((record) => cellsOf(record, written.names, step.options)));
      case "stageParquet": {
        const stated = new Map(Object.entries(step.options.types ?? {}));
        return objectFileBytes(staged((record) => absorbRecord(written.row, record, stated)));
      }
      case "csv":
        return csvBytes(stagedChunks(fs, `${staging}/${step.staged[task.partition]}`), step.names, step.options);
      case "parquet": {
        const { parquetBytes } = await import("./parquet/writer.js");
        return parquetBytes(stagedChunks(fs, `${staging}/${step.staged[task.partition]}`), step.row, step.options);
      }
    }
  }

  const pieces = await contents();
  // Creating the file would bring back the folder of a save that has failed, or make one that the driver cannot see.
  if (!fs.status(staging)) {
    throw new Error(`${staging} is missing. The save has ended, or this executor does not share the driver's files.`);
  }
  const output = fs.create(`${staging}/${name}`);
  try {
    for (const piece of pieces) {
      output.write(piece);
      written.size += piece.length;
    }
  } finally {
    output.close();
  }
  return [written];
}
