import { reading } from "./bytes.js";
import type { FileSystem, InputFile } from "./file-system.js";
import { readObjects } from "./object-file.js";
import type { Split } from "./source.js";
import { readLines, readWholeFiles } from "./text-reader.js";

type Chunks = Iterable<unknown[]>;

/**
 * The records of a split, in chunks. The file is opened when the first chunk is asked for. A promise only waits for
 * a parser to load, which keeps executors that never need it quick to start.
 */
export function readSplit(fs: FileSystem, split: Split): Chunks | Promise<Chunks> {
  if (split.format === "wholeText") return readWholeFiles(fs, split.files);
  const through = (read: (input: InputFile) => Chunks): Chunks => reading(fs, split, read);
  switch (split.format) {
    case "text":
      return through((input) => readLines(input, split));
    case "object":
      return through((input) => readObjects(input, split));
    case "csv":
      return import("./csv/reader.js").then(({ readCsv }) => through((input) => readCsv(input, split)));
    case "json":
      return import("./json/reader.js").then(({ readJson }) => through((input) => readJson(input, split)));
    case "parquet":
      return import("./parquet/reader.js").then(({ readParquet }) => through((input) => readParquet(input, split)));
  }
}
