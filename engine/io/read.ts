import { reading } from "./bytes.js";
import { FileFormatError } from "./errors.js";
import type { FileSystem, InputFile } from "./file-system.js";
import { readObjects } from "./object/frames.js";
import type { Chunks, LineRange, Split } from "./source.js";
import { readLines, readWholeFiles } from "./text/reader.js";

type Reader<Range> = (input: InputFile, range: Range) => Chunks;

/** Reads a range of lines. On a fault it reads the file from its top, so every task blames the same first bad line. */
function* blamingFirstFault<Range extends LineRange>(input: InputFile, range: Range, read: Reader<Range>): Chunks {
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

/**
 * The records of a split, in chunks. The file is opened when the first chunk is asked for. A promise only waits for
 * a parser to load, which keeps executors that never need it quick to start.
 */
export function readSplit(fs: FileSystem, split: Split): Chunks | Promise<Chunks> {
  if (split.format === "wholeText") return readWholeFiles(fs, split.files);
  const through = (read: (input: InputFile) => Chunks): Chunks => reading(fs, split, read);
  const byLines = <Range extends LineRange>(range: Range, read: Reader<Range>): Chunks =>
    through((input) => blamingFirstFault(input, range, read));
  switch (split.format) {
    case "text":
      return byLines(split, readLines);
    case "object":
      return through((input) => readObjects(input, split));
    case "csv":
      return import("./csv/reader.js").then(({ readCsv }) => byLines(split, readCsv));
    case "json":
      return import("./json/reader.js").then(({ readJson }) => byLines(split, readJson));
    case "parquet":
      return import("./parquet/reader.js").then(({ readParquet }) => through((input) => readParquet(input, split)));
  }
}
