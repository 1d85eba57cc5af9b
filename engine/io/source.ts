import type { CsvLayout } from "./csv/layout.js";
import type { FileStatus, FileSystem } from "./file-system.js";

/** A file as it was when it was listed. A reader refuses any other version of it. */
export interface FileVersion {
  readonly path: string;
  readonly size: number;
  readonly modifiedMs: number;
}

export interface TextFile extends FileVersion {
  /** The canonical name of an encoding. A byte-order mark overrides it. */
  readonly encoding: string;
}

/** The lines that start after byte `start` (or at 0) and no later than byte `end`. */
export interface LineRange extends TextFile {
  readonly start: number;
  readonly end: number;
}

export interface CsvSplit extends LineRange {
  readonly format: "csv";
  readonly layout: CsvLayout;
  /** Whether the first line continues a quoted value. Null asks for the survey that finds out, and not for rows. */
  readonly startsQuoted: boolean | null;
}

export interface JsonSplit extends LineRange {
  readonly format: "json";
  /** One value a line, the elements of one array, or values that span lines. */
  readonly layout: "lines" | "array" | "values";
}

export interface ParquetSplit extends FileVersion {
  readonly format: "parquet";
  /** The row groups from `start` up to `end`. */
  readonly start: number;
  readonly end: number;
  /** Pairs of a name in the file and the name that rows get. */
  readonly columns: readonly (readonly [string, string])[];
  /** Values that the file's folders give to each of its rows, as in `year=2024/`. */
  readonly constants: readonly (readonly [string, unknown])[];
  readonly int64: "number" | "bigint";
  readonly timestamps: "date" | "micros";
}

/** The frames that start from byte `start` up to byte `end`. */
export interface ObjectSplit extends FileVersion {
  readonly format: "object";
  readonly start: number;
  readonly end: number;
}

/** A piece of a file with all that a task needs to read it. Plain data. */
export type Split =
  | (LineRange & { readonly format: "text" })
  | { readonly format: "wholeText"; readonly path: string; readonly files: readonly TextFile[] }
  | CsvSplit
  | JsonSplit
  | ParquetSplit
  | ObjectSplit;

/** A job that must run before the splits can be read. */
export interface Survey {
  readonly splits: Split[];
  /** Takes the records of each of `splits`, and gives the source's splits, ready to read. */
  resolve(results: unknown[][]): Split[];
}

/** The driver's view of some files. */
export interface Source {
  readonly description: string;
  /** Lists the files now; throws for a missing path. */
  list(fs: FileSystem): FileStatus[];
  /** One partition per split. It reads no more than the head or the footer of a file. */
  plan(fs: FileSystem, files: FileStatus[], minPartitions: number): Split[];
  /** For a format whose split boundaries need a pass over the data; null when these splits need none. */
  survey?(splits: Split[]): Survey | null;
}
