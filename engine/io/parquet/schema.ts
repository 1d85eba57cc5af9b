// The columns of a table that is spread over Parquet files, which need not agree on them.

import { probe } from "../bytes.js";
import { locateColumns, matchesOf } from "../column-names.js";
import { FileFormatError, quoted } from "../errors.js";
import type { FileStatus, FileSystem } from "../file-system.js";
import { type Calendar, calendarOf } from "./calendar.js";
import { readFooter } from "./footer.js";
import { keyValuesOf } from "./leaves.js";
import { columnsOf, mergeFields, type StoredField, TypeConflict } from "./types.js";

/** What the footer of one file says. */
export interface ParquetFile {
  readonly status: FileStatus;
  /** `name` is the name that was asked for, and `stored` the file's own. */
  readonly columns: readonly (StoredField & { readonly stored: string })[];
  /** The compressed bytes of each row group. */
  readonly groupSizes: readonly number[];
  readonly isEmpty: boolean;
  readonly calendar: Calendar;
}

export interface MergedSchema {
  /** Every column that some file has, in a type that holds the values of all. */
  readonly columns: readonly StoredField[];
  readonly files: readonly ParquetFile[];
}

function describe(fs: FileSystem, status: FileStatus, wanted: readonly string[] | undefined): ParquetFile {
  const footer = probe(fs, status, (input) => readFooter(input, status));
  const all = columnsOf(footer);
  const names = all.map((column) => column.name);
  const present = wanted?.filter((name) => matchesOf(name, names).length > 0);
  const repeated = new Set(names).size < names.length ? names.filter((name, at) => names.indexOf(name) !== at) : [];
  const twice = repeated.find((name) => !present || matchesOf(name, present).length > 0);
  if (twice !== undefined) {
    const problem = `two columns are named ${quoted(twice)}. Leave them out with the columns option.`;
    throw new FileFormatError(status.path, null, problem);
  }
  const positions = present ? locateColumns(status.path, present, names) : [...names.keys()];
  return {
    status,
    columns: positions.map((at, order) => ({ ...all[at], name: present?.[order] ?? names[at], stored: names[at] })),
    groupSizes: footer.row_groups.map((group) =>
      group.columns.reduce((sum, chunk) => sum + Number(chunk.meta_data?.total_compressed_size ?? 0), 0),
    ),
    isEmpty: footer.row_groups.every((group) => Number(group.num_rows) === 0),
    calendar: calendarOf(keyValuesOf(footer)),
  };
}

/** Reads every footer. With `wanted`, only those columns are kept, under those names, and one may be in no file. */
export function mergedParquetSchema(
  fs: FileSystem,
  statuses: readonly FileStatus[],
  wanted?: readonly string[],
): MergedSchema {
  const files = statuses.map((status) => describe(fs, status, wanted));
  // A save of no records does not know its columns.
  const withRows = files.filter((file) => !file.isEmpty);
  let columns: StoredField[] = [];
  for (const file of withRows.length > 0 ? withRows : files) {
    try {
      columns = mergeFields(columns, file.columns);
    } catch (error) {
      if (!(error instanceof TypeConflict)) throw error;
      const problem =
        `column ${quoted(error.column)} is ${error.later} here, and ${error.earlier} in the files before this one, ` +
        `from ${withRows[0].status.path} on. Read them separately, or leave it out with the columns option.`;
      throw new FileFormatError(file.status.path, null, problem);
    }
  }
  return { columns: columns.map(({ name, type }) => ({ name, type })), files };
}
