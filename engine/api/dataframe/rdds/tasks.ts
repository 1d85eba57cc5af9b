// What executors do with chunks. They load this file, so it imports none of the analyzer.

import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { inspect } from "node:util";
import { type Chunk, makeChunk, openChunk } from "../../../backends/rows/chunk.js";
import {
  ChunkFiles,
  ChunkFileWriter,
  type ChunkRange,
  joinRanges,
  type RowSlice,
  readChunks,
  readSlices,
} from "../../../backends/rows/chunk-file.js";
import { decodeRows, decodeVector } from "../../../backends/rows/decode.js";
import { encodeRows, encodeVector, inChunkLengths } from "../../../backends/rows/encode.js";
import { inferFields } from "../../../backends/rows/infer.js";
import { type DataType, type StructField, sameType, structType } from "../../../sql/types/data-type.js";
import { NO_RECORD, runningTask } from "../../../task/task-context.js";

/** Chunks in a file, with the schema that they were written in. */
export interface WrittenRows {
  readonly fields: readonly StructField[];
  readonly ranges: readonly ChunkRange[];
}

/** One call of a user's function. `args` are positions among the columns. */
export interface FunctionCall {
  readonly name: string;
  readonly type: DataType;
  readonly args: readonly { readonly position: number; readonly type: DataType }[];
  readonly timeZone: string;
}

/** A chunk, with the calls that are yet to add a column to it. */
export interface FunctionWork {
  readonly chunk: Chunk;
  readonly calls: readonly FunctionCall[];
}

export function sameFields(a: readonly StructField[], b: readonly StructField[]): boolean {
  return sameType(structType(a), structType(b));
}

function taskFiles(): ChunkFiles {
  const task = runningTask();
  const files = new ChunkFiles(task.environment.fileSystem);
  task.onClose(() => files.closeAll());
  return files;
}

export function chunksOf(slices: Iterable<RowSlice>): Iterable<Chunk> {
  return readSlices(taskFiles(), slices);
}

/** Each attempt at a task has a file of its own. */
function newFile(directory: string): ChunkFileWriter {
  // Creating the file would make the exchange folder on this host's own disk, where no other could read it.
  const exchange = dirname(directory);
  if (!runningTask().environment.fileSystem.status(exchange)) {
    throw new Error(
      `An executor cannot find ${exchange}, through which rows pass between SQL and Node. ` +
        "On a cluster, set spark.sql.warehouse.dir to a place that all hosts share.",
    );
  }
  return new ChunkFileWriter(taskFiles(), `${directory}/${randomUUID()}`);
}

export function writeChunks(chunks: Iterable<Chunk>, directory: string): ChunkRange[] {
  const file = newFile(directory);
  for (const chunk of chunks) file.append(chunk);
  file.close();
  return joinRanges(file.chunks);
}

export function* encodeRecords(
  records: Iterable<unknown>,
  fields: readonly StructField[],
  timeZone: string,
): Generator<Chunk> {
  for (const list of inChunkLengths(records)) yield encodeRows(list, fields, timeZone);
}

/** Writes records whose schema is not known yet, each chunk in the schema of all the records up to its own. */
export function writeInferring(records: Iterable<unknown>, directory: string): WrittenRows[] {
  const file = newFile(directory);
  const runs: { fields: readonly StructField[]; ranges: ChunkRange[] }[] = [];
  for (const list of inChunkLengths(records)) {
    const known = runs.at(-1)?.fields;
    const fields = inferFields(list, known);
    if (!known || !sameFields(known, fields)) runs.push({ fields, ranges: [] });
    file.append(encodeRows(list, fields, "UTC"));
    runs[runs.length - 1].ranges.push(file.chunks[file.chunks.length - 1]);
  }
  file.close();
  return runs.map(({ fields, ranges }) => ({ fields, ranges: joinRanges(ranges) }));
}

/** The same rows in a schema that holds theirs. */
export function widenRows(
  written: WrittenRows,
  fields: readonly StructField[],
  directory: string,
): readonly ChunkRange[] {
  if (sameFields(written.fields, fields)) return written.ranges;
  function* widened(): Generator<Chunk> {
    for (const chunk of readChunks(taskFiles(), written.ranges)) {
      yield encodeRows(decodeRows(chunk, written.fields), fields, "UTC");
    }
  }
  return writeChunks(widened(), directory);
}

/** Makes the first call of each work. The other columns stay encoded, and so keep every digit. */
export function* callFunction(
  works: Iterable<FunctionWork>,
  fn: (...values: unknown[]) => unknown,
): Generator<FunctionWork> {
  for (const { chunk, calls } of works) {
    const [call, ...later] = calls;
    const { length, children } = openChunk(chunk);
    const columns = call.args.map(({ position, type }) => decodeVector(children[position], type));
    const results = new Array<unknown>(length);
    const args = new Array<unknown>(columns.length);
    try {
      for (let row = 0; row < length; row++) {
        for (let i = 0; i < args.length; i++) args[i] = columns[i][row];
        results[row] = fn(...args);
      }
    } catch (error) {
      const shown = args.map((arg) => inspect(arg, { depth: 1, maxStringLength: 60, breakLength: Infinity }));
      if (error instanceof Error) error.message += `, in ${call.name}(${shown.join(", ")})`;
      // The task's own record is a chunk, which means nothing to the user.
      runningTask().blame(error, NO_RECORD);
      throw error;
    }
    try {
      const added = encodeVector(results, { name: `${call.name}(...)`, type: call.type }, call.timeZone);
      yield { chunk: makeChunk(length, [...children, added]), calls: later };
    } catch (error) {
      if (error instanceof TypeError) error.message += ' The second argument of F.udf is its type, such as "double".';
      throw error;
    }
  }
}
