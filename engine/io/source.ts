// What the driver plans and a task reads. Each format makes its `Source` in the source.ts of its own folder.

import type { CsvLayout } from "./csv/layout.js";
import type { FileStatus, FileSystem, FileVersion } from "./file-system.js";
import type { StoredType } from "./parquet/types.js";
import type { ValueStyle } from "./parquet/values.js";
import type { Rows } from "./rows.js";

/** Records, some at a time. */
export type Chunks = Iterable<unknown[]>;

/** What a reader gives. Rows must be built before the next chunk is asked for. */
export type ReadChunks = Iterable<unknown[] | Rows>;

/** How little of each row will do. */
export interface Projection {
  /** The only fields that are read. A reader may leave out the others. */
  readonly fields?: readonly string[];
  /** The only fields in which a date must be a Date. In the others, an `Instant` will do. */
  readonly dates?: readonly string[];
  /** Is told about how many bytes each row then lacks. */
  leftOut(bytes: number): void;
}

/** Values that every row of a file gets, as folders such as `year=2024` give them. */
export type Constants = readonly (readonly [name: string, value: unknown])[];

export type { FileVersion };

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
  readonly constants: Constants;
  /** Whether the first line continues a quoted value. Null asks for the survey that finds out, and not for rows. */
  readonly startsQuoted: boolean | null;
}

export interface JsonSplit extends LineRange {
  readonly format: "json";
  /** One value a line, the elements of one array, or values that span lines. */
  readonly layout: "lines" | "array" | "values";
  readonly constants: Constants;
}

/** A field of the rows of one file. */
export type ParquetColumn =
  | {
      readonly name: string;
      /** The column's name in the file. */
      readonly stored: string;
      /** Given if other files have the column in another type. */
      readonly conform?: { readonly own: StoredType; readonly merged: StoredType };
    }
  /** The value of a partition folder, or null for a column that only other files have. */
  | { readonly name: string; readonly constant: unknown };

export interface ParquetSplit extends FileVersion {
  readonly format: "parquet";
  /** The row groups from `start` up to `end`. */
  readonly start: number;
  readonly end: number;
  readonly columns: readonly ParquetColumn[];
  readonly style: ValueStyle;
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

/** Gives what `find` does, or did for equal inputs. They are plain data, and include the versions of its files. */
export type Recall = <T extends object>(inputs: () => unknown, find: () => T) => T;

export const findAnew: Recall = (_inputs, find) => find();

/** The driver's view of some files. */
export interface Source {
  readonly description: string;
  /** Lists the files now; throws for a missing path. */
  list(fs: FileSystem): FileStatus[];
  /** One partition per split. It reads no more than the head or the footer of a file. */
  plan(fs: FileSystem, files: FileStatus[], minPartitions: number, recall?: Recall): Split[];
  /** For a format whose split boundaries need a pass over the data; null when these splits need none. */
  survey?(splits: Split[]): Survey | null;
}
