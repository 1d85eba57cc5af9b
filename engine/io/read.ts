import type { Batch } from "../values/batch.js";
import { reading } from "./bytes.js";
import { FileFormatError } from "./errors.js";
import type { FileSystem, InputFile } from "./file-system.js";
import { batchesOf, readObjects } from "./object/frames.js";
import { built } from "./rows.js";
import type { Chunks, LineRange, ObjectSplit, Projection, ReadChunks, Split } from "./source.js";
import { readLines, readWholeFiles } from "./text/reader.js";

type Reader<Range> = (input: InputFile, range: Range, projection?: Projection) => ReadChunks;

/** Reads a range of lines. On a fault it reads the file from its top, so every task blames the same first bad line. */
function* blamingFirstFault<Range extends LineRange>(input: InputFile, range: Range, read: Reader<Range>): ReadChunks {
  try {
    yield* read(input, range);
  } catch (error) {
    const isSurvey = "startsQuoted" in range && range.startsQuoted === null;
    if (error instanceof FileFormatError && (range.start > 0 || isSurvey)) {
      for (const _ of read(input, { ...range, start: 0, startsQuoted: false }));
    }
    throw error;
  }
}

/** Gives the records of a split, in chunks. The file is opened when the first chunk is asked for. */
export type SplitReader = (projection?: Projection) => ReadChunks;

/** It waits only for a parser to load, which keeps executors that never need it quick to start. */
export async function readerOf(fs: FileSystem, split: Split): Promise<SplitReader> {
  if (split.format === "wholeText") return () => readWholeFiles(fs, split.files);
  const byLines =
    <Range extends LineRange>(range: Range, read: Reader<Range>): SplitReader =>
    (projection) =>
      reading(fs, range, (input) => blamingFirstFault(input, range, (_, part) => read(input, part, projection)));
  switch (split.format) {
    case "text":
      return byLines(split, readLines);
    case "object":
      return () => reading(fs, split, (input) => readObjects(input, split));
    case "csv":
      return byLines(split, (await import("./csv/reader.js")).readCsv);
    case "json":
      return byLines(split, (await import("./json/reader.js")).readJson);
    case "parquet": {
      const { readParquet } = await import("./parquet/reader.js");
      return (projection) => reading(fs, split, (input) => readParquet(input, split, projection));
    }
  }
}

/** The whole records of a split. */
export async function readSplit(fs: FileSystem, split: Split): Promise<Chunks> {
  return built((await readerOf(fs, split))());
}

/** The records of an object file as they are stored. */
export function readObjectBatches(fs: FileSystem, split: ObjectSplit): Iterable<Batch> {
  return reading(fs, split, (input) => batchesOf(input, split));
}
