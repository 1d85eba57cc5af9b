// The task's side of a save. An attempt writes files of its own, and only the driver gives one a part's name.

import { reading } from "./bytes.js";
import { explainFullDisk } from "./errors.js";
import type { FileSystem } from "./file-system.js";
import { toJson } from "./json/stringify.js";
import { objectFileBytes, readObjects } from "./object/frames.js";
import { encoderOf, type Findings, Stager, type Table, type TableFormat } from "./output/table.js";
import { folderPath, type PartitionValue } from "./partitions/columns.js";
import { groupByFolder } from "./partitions/grouping.js";
import type { Chunks } from "./source.js";
import { lineBytes, textLine } from "./text/writer.js";

export type Step =
  | { readonly kind: "text" | "object" | "jsonLines" }
  /** The two jobs of a table. `staged` names the files that each task of the second one reads. */
  | { readonly kind: "stage"; readonly format: TableFormat }
  | { readonly kind: "table"; readonly table: Table; readonly staged: readonly (readonly string[])[] };

export interface IoRequest {
  readonly destination: string;
  /** The save's own folder for files that are not committed. */
  readonly scratch: string;
  readonly step: Step;
}

export interface WrittenFile {
  /** The file's name in the scratch folder. */
  readonly name: string;
  readonly size: number;
  /** The partition folders that the file belongs in, such as `year=2024/month=1`. */
  readonly folder?: string;
  readonly findings?: Findings;
}

function checkStillSaving(fs: FileSystem, scratch: string): void {
  // Creating a file would bring back the folder of a save that has failed, or make one that the driver cannot see.
  if (fs.status(scratch)) return;
  throw new Error(`${scratch} is missing. The save has ended, or this executor does not share the driver's files.`);
}

function writeFile(fs: FileSystem, request: IoRequest, name: string, pieces: Iterable<Uint8Array>): WrittenFile {
  checkStillSaving(fs, request.scratch);
  const path = `${request.scratch}/${name}`;
  // The pieces come from the user's code, whose own errors say nothing about this disk.
  const onDisk = <T>(action: () => T): T => {
    try {
      return action();
    } catch (error) {
      throw explainFullDisk(error, request.destination);
    }
  };
  const output = onDisk(() => fs.create(path));
  let size = 0;
  try {
    for (const piece of pieces) {
      onDisk(() => output.write(piece));
      size += piece.length;
    }
  } finally {
    onDisk(() => output.close());
  }
  return { name, size };
}

function* stagedChunks(fs: FileSystem, scratch: string, names: readonly string[]): Chunks {
  for (const name of names) {
    const file = fs.status(`${scratch}/${name}`);
    if (!file) throw new Error(`${scratch}/${name} was removed during the save`);
    yield* reading(fs, file, (input) => readObjects(input, { ...file, format: "object", start: 0, end: file.size }));
  }
}

/** One at a time, since a row is a copy of its record and a chunk of records may be large. */
function* stagedRows(chunks: Chunks, stager: Stager): Generator<unknown> {
  for (const chunk of chunks) for (const record of chunk) yield stager.stage(record);
}

function* withFolders(chunks: Chunks, { partitionColumns }: Table): Generator<[string, unknown]> {
  for (const chunk of chunks) {
    for (const [values, row] of chunk as [PartitionValue[], unknown][]) {
      yield [folderPath(partitionColumns, values), row];
    }
  }
}

async function writeTable(
  fs: FileSystem,
  request: IoRequest,
  name: string,
  table: Table,
  rows: Chunks,
): Promise<WrittenFile[]> {
  const encode = await encoderOf(table);
  if (table.partitionColumns.length === 0) return [writeFile(fs, request, name, encode(rows))];
  const files: WrittenFile[] = [];
  try {
    for (const [folder, group] of groupByFolder(fs, `${request.scratch}/${name}-spill`, withFolders(rows, table))) {
      files.push({ ...writeFile(fs, request, `${name}-${files.length}`, encode(group)), folder });
    }
  } catch (error) {
    throw explainFullDisk(error, request.destination);
  }
  return files;
}

/** Writes one partition, and gives a `WrittenFile` for each file. */
export async function runIoAction(
  fs: FileSystem,
  untyped: unknown,
  chunks: Chunks,
  task: { partition: number; attempt: number },
): Promise<WrittenFile[]> {
  const request = untyped as IoRequest;
  const { step } = request;
  const name = `${step.kind}-${task.partition}-${task.attempt}`;
  switch (step.kind) {
    case "text":
      return [writeFile(fs, request, name, lineBytes(chunks, textLine))];
    case "jsonLines":
      return [writeFile(fs, request, name, lineBytes(chunks, toJson))];
    case "object":
      return [writeFile(fs, request, name, objectFileBytes(chunks))];
    case "stage": {
      const stager = new Stager(step.format);
      const file = writeFile(fs, request, name, objectFileBytes([stagedRows(chunks, stager)]));
      return [{ ...file, findings: stager.findings }];
    }
    case "table":
      return writeTable(fs, request, name, step.table, stagedChunks(fs, request.scratch, step.staged[task.partition]));
  }
}
