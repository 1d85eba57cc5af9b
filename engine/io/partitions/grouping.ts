// Brings together the rows of each partition folder, so that a task writes one file at a time however many it writes.

import { inBatches } from "../../values/batcher.js";
import { decodeBatch } from "../../values/codec.js";
import { heapSize } from "../../values/size.js";
import { readAt } from "../bytes.js";
import type { FileSystem, InputFile, OutputFile } from "../file-system.js";
import { MAX_PARTITION_FOLDERS } from "../limits.js";
import type { Chunks } from "../source.js";

/** Rows past this much heap go to the spill file. */
const BUFFER_BYTES = 16 * 1024 * 1024;

interface Group {
  /** Where each of the group's batches starts and ends in the spill file, in turn. */
  readonly spilled: number[];
  buffered: unknown[];
}

function* chunksOf({ spilled, buffered }: Group, spillFile: InputFile | undefined): Chunks {
  for (let at = 0; spillFile && at < spilled.length; at += 2) {
    yield decodeBatch(readAt(spillFile, spilled[at], spilled[at + 1] - spilled[at]));
  }
  yield buffered;
}

function gather(fs: FileSystem, spillPath: string, rows: Iterable<[string, unknown]>): Map<string, Group> {
  const groups = new Map<string, Group>();
  let spillFile: OutputFile | undefined;
  let spilledBytes = 0;
  let buffering: Group[] = [];
  let bufferedBytes = 0;
  try {
    for (const [folder, row] of rows) {
      const group = groups.get(folder) ?? { spilled: [], buffered: [] };
      if (groups.set(folder, group).size > MAX_PARTITION_FOLDERS) {
        throw new RangeError(
          `One partition would write more than ${MAX_PARTITION_FOLDERS} folders, which is the limit. ` +
            "Give partitionBy a field with fewer values.",
        );
      }
      if (group.buffered.length === 0) buffering.push(group);
      group.buffered.push(row);
      bufferedBytes += heapSize(row);
      if (bufferedBytes < BUFFER_BYTES) continue;

      spillFile ??= fs.create(spillPath);
      for (const full of buffering) {
        for (const batch of inBatches([full.buffered])) {
          spillFile.write(batch);
          full.spilled.push(spilledBytes, spilledBytes + batch.length);
          spilledBytes += batch.length;
        }
        full.buffered = [];
      }
      buffering = [];
      bufferedBytes = 0;
    }
  } finally {
    spillFile?.close();
  }
  return groups;
}

/** Each folder with its rows, in their order. A folder's rows must be read before the next folder is asked for. */
export function* groupByFolder(
  fs: FileSystem,
  spillPath: string,
  rows: Iterable<[folder: string, row: unknown]>,
): Generator<[folder: string, rows: Chunks]> {
  const groups = gather(fs, spillPath, rows);
  const spillFile = fs.status(spillPath) ? fs.open(spillPath) : undefined;
  try {
    for (const [folder, group] of groups) yield [folder, chunksOf(group, spillFile)];
  } finally {
    spillFile?.close();
    if (spillFile) fs.remove(spillPath);
  }
}
