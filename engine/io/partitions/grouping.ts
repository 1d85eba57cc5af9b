// Brings together the rows of each partition folder, so that a task writes one file at a time however many it writes.

import type { Batch } from "../../values/batch.js";
import { isFull } from "../../values/batcher.js";
import { BatchWriter, decodeBatch } from "../../values/codec.js";
import type { Shape } from "../../values/shape.js";
import { readAt } from "../bytes.js";
import type { FileSystem, InputFile, OutputFile } from "../file-system.js";
import { MAX_PARTITION_FOLDERS } from "../limits.js";
import type { Chunks } from "../source.js";

/** Rows past this much memory go to the spill file. */
const BUFFER_BYTES = 16 * 1024 * 1024;
/** About what a writer takes before it holds a row. */
const WRITER_BYTES = 2048;

interface Group {
  /** Where each of the group's batches starts and ends in the spill file, in turn. */
  readonly spilled: number[];
  /** The rows that follow those: some batches, and then an unfinished one. */
  buffered: Batch[];
  writer: BatchWriter | null;
}

function takeBuffered(group: Group): Batch[] {
  const { buffered, writer } = group;
  [group.buffered, group.writer] = [[], null];
  return writer?.count ? [...buffered, writer.finish()] : buffered;
}

function* chunksOf(group: Group, spillFile: InputFile | undefined): Chunks {
  const { spilled } = group;
  for (let at = 0; spillFile && at < spilled.length; at += 2) {
    yield decodeBatch(readAt(spillFile, spilled[at], spilled[at + 1] - spilled[at]));
  }
  for (const batch of takeBuffered(group)) yield decodeBatch(batch);
}

function addGroup(groups: Map<string, Group>, folder: string): Group {
  const group = { spilled: [], buffered: [], writer: null };
  if (groups.set(folder, group).size <= MAX_PARTITION_FOLDERS) return group;
  throw new RangeError(
    `One partition would write more than ${MAX_PARTITION_FOLDERS} folders, which is the limit. ` +
      "Give partitionBy a field with fewer values.",
  );
}

function gather(fs: FileSystem, spillPath: string, rows: Iterable<[string, unknown]>): Map<string, Group> {
  const groups = new Map<string, Group>();
  let spillFile: OutputFile | undefined;
  let spilledBytes = 0;
  let buffering: Group[] = [];
  let bufferedBytes = 0;
  // The last writer's shape spares the next from finding it again.
  let shape: Shape | undefined;
  try {
    for (const [folder, row] of rows) {
      const group = groups.get(folder) ?? addGroup(groups, folder);
      if (!group.writer) {
        group.writer = new BatchWriter(false, shape);
        buffering.push(group);
        bufferedBytes += WRITER_BYTES;
      }
      const { writer } = group;
      bufferedBytes -= writer.bytes;
      writer.add(row);
      bufferedBytes += writer.bytes;
      shape = writer.shape;
      if (isFull(writer)) group.buffered.push(writer.finish());
      if (bufferedBytes < BUFFER_BYTES) continue;

      spillFile ??= fs.create(spillPath);
      for (const full of buffering) {
        for (const batch of takeBuffered(full)) {
          spillFile.write(batch);
          full.spilled.push(spilledBytes, spilledBytes + batch.length);
          spilledBytes += batch.length;
        }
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
