// The task's side of a save. An attempt writes files of its own, and only the driver gives one a part's name.

import type { Batch } from "../values/batch.js";
import { inBatches, isFull } from "../values/batcher.js";
import { BatchWriter, decodeBatch } from "../values/codec.js";
import { reading } from "./bytes.js";
import { explainFullDisk } from "./errors.js";
import type { FileSystem } from "./file-system.js";
import { writeJson } from "./json/writer.js";
import { batchesOf, inFrames } from "./object/frames.js";
import { Stager } from "./output/stager.js";
import { encoderOf, type Findings, type Table, type TableFormat } from "./output/table.js";
import { groupByFolder } from "./partitions/grouping.js";
import type { Chunks } from "./source.js";
import { lineBytes, writeText } from "./text/writer.js";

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
  throw new Error(
    `${scratch} is missing. The save has ended, or this executor does not share the driver's files. Use a file system that all hosts share.`,
  );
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

/** The staged rows of some partitions, from `firstPartition` on, with the table's order of columns. */
function* stagedRows(
  fs: FileSystem,
  scratch: string,
  table: Table,
  names: readonly string[],
  firstPartition: number,
): Generator<Batch> {
  const folders = table.partitionColumns.length;
  for (const [index, name] of names.entries()) {
    const file = fs.status(`${scratch}/${name}`);
    if (!file) throw new Error(`${scratch}/${name} was removed during the save`);
    const places = table.reordered.get(firstPartition + index)?.map((at) => (at < 0 ? -1 : folders + at));
    const inOrder = (row: unknown[]): unknown[] => [
      ...row.slice(0, folders),
      ...(places ?? []).map((at) => row[at] ?? null),
    ];
    const split = { ...file, format: "object", start: 0, end: file.size } as const;
    for (const batch of reading(fs, file, (input) => batchesOf(input, split))) {
      if (places) yield* inBatches([(decodeBatch(batch) as unknown[][]).map(inOrder)]);
      else yield batch;
    }
  }
}

/** Each row is encoded at once, since it is a copy of its record and a chunk of records may be large. */
function* stagedBatches(chunks: Chunks, stager: Stager): Generator<Batch> {
  const writer = new BatchWriter();
  for (const chunk of chunks) {
    for (let i = 0; i < chunk.length; i++) {
      writer.add(stager.stage(chunk[i]));
      if (isFull(writer)) yield writer.finish();
    }
  }
  if (writer.count > 0) yield writer.finish();
}

async function writeTable(
  fs: FileSystem,
  request: IoRequest,
  name: string,
  table: Table,
  rows: Iterable<Batch>,
): Promise<WrittenFile[]> {
  const encode = await encoderOf(table);
  if (table.partitionColumns.length === 0) return [writeFile(fs, request, name, encode(rows))];
  const files: WrittenFile[] = [];
  try {
    for (const [folder, group] of groupByFolder(fs, `${request.scratch}/${name}-spill`, rows, table.partitionColumns)) {
      files.push({ ...writeFile(fs, request, `${name}-${files.length}`, encode(group)), folder });
    }
  } catch (error) {
    throw explainFullDisk(error, request.destination);
  }
  return files;
}

/** Writes one partition, and gives a `WrittenFile` for each file. It reads either `chunks` or `batches`. */
export async function runIoAction(
  fs: FileSystem,
  untyped: unknown,
  chunks: Chunks,
  task: { partition: number; attempt: number },
  batches: Iterable<Batch> = inBatches(chunks),
): Promise<WrittenFile[]> {
  const request = untyped as IoRequest;
  const { step } = request;
  const name = `${step.kind}-${task.partition}-${task.attempt}`;
  switch (step.kind) {
    case "text":
      return [writeFile(fs, request, name, lineBytes(chunks, writeText))];
    case "jsonLines":
      return [writeFile(fs, request, name, lineBytes(chunks, writeJson))];
    case "object":
      return [writeFile(fs, request, name, inFrames(batches))];
    case "stage": {
      const stager = new Stager(step.format);
      const file = writeFile(fs, request, name, inFrames(stagedBatches(chunks, stager)));
      return [{ ...file, findings: stager.findings }];
    }
    case "table": {
      const rows = stagedRows(fs, request.scratch, step.table, step.staged[task.partition], task.partition);
      return writeTable(fs, request, name, step.table, rows);
    }
  }
}
