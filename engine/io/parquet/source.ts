import { isDeepStrictEqual } from "node:util";
import { checkOptions, NAMES, oneOf } from "../check-options.js";
import { locateColumns, matchesOf } from "../column-names.js";
import { FileFormatError, quoted } from "../errors.js";
import type { FileStatus, FileSystem } from "../file-system.js";
import { Listing, type Paths } from "../listing.js";
import type { ParquetOptions } from "../options.js";
import { Manifests } from "../output/manifest.js";
import { type FolderValues, folderValues } from "../partitions/values.js";
import { runsOf, splitSize, versionOf } from "../ranges.js";
import type { ParquetColumn, ParquetSplit, Source } from "../source.js";
import { mergedParquetSchema, type ParquetFile } from "./schema.js";
import { placesOf, type StoredField } from "./types.js";
import { integer, timestampOf, type ValueStyle } from "./values.js";

/** What all splits of a source agree on. */
interface Table {
  /** The fields of a row, in order. */
  readonly names: readonly string[];
  readonly stored: readonly StoredField[];
  /** For the fields that are partition columns, the name that the folders use. */
  readonly folderOf: ReadonlyMap<string, string>;
  readonly manifests: Manifests;
  readonly style: ValueStyle;
}

/** A folder's value is read as it would have been from the file. */
function constantOf(
  { path }: FileStatus,
  column: string,
  value: unknown,
  isTimestamp: boolean,
  style: ValueStyle,
): unknown {
  if (value instanceof Date && isTimestamp) return timestampOf(value, style);
  if (typeof value !== "bigint") return value;
  try {
    return integer(value, style);
  } catch (error) {
    throw new FileFormatError(path, null, `in the folder for ${quoted(column)}, ${(error as Error).message}.`);
  }
}

function columnsOfFile(file: ParquetFile, folders: FolderValues, table: Table): ParquetColumn[] {
  const own = new Map<string, ParquetColumn>();
  placesOf(file.columns, table.stored).forEach((place, index) => {
    const { stored, type } = file.columns[index];
    const { name, type: merged } = table.stored[place];
    own.set(
      name,
      isDeepStrictEqual(type, merged) ? { name, stored } : { name, stored, conform: { own: type, merged } },
    );
  });
  const saved = (folders.size > 0 && table.manifests.ofPart(file.status)?.partitionColumns) || [];
  return table.names.map((name) => {
    const folder = table.folderOf.get(name) ?? name;
    const isTimestamp = saved.some((column) => column.name === folder && column.type === "timestamp");
    const value = folders.get(folder) ?? null;
    return own.get(name) ?? { name, constant: constantOf(file.status, name, value, isTimestamp, table.style) };
  });
}

/** Throws the error that lists the columns there are, which takes another look at a footer. */
function refuseUnknown(fs: FileSystem, file: ParquetFile, name: string, folders: readonly string[]): void {
  const stored = mergedParquetSchema(fs, [file.status]).columns.map((column) => column.name);
  locateColumns(file.status.path, [name], [...stored, ...folders]);
}

export function parquetSource(paths: Paths, options: ParquetOptions = {}): Source {
  checkOptions("parquet", options, {
    columns: NAMES,
    int64: oneOf("number", "bigint"),
    timestamps: oneOf("date", "micros", "nanos"),
    decimals: oneOf("number", "string"),
  });
  const { columns: wanted, int64 = "number", timestamps = "date", decimals } = structuredClone(options);
  const style = { int64, timestamps, decimals };
  const listing = new Listing(paths, true);
  return listing.source({
    plan(fs, statuses, minPartitions) {
      const { columns: stored, files } = mergedParquetSchema(fs, statuses, wanted);
      const firstWithRows = files.find((file) => !file.isEmpty);
      if (!firstWithRows) return [];
      const manifests = new Manifests(fs);
      const folders = folderValues(listing, manifests, statuses);
      const folderNames = [...folders[0].keys()];
      const storedNames = new Set(stored.map((column) => column.name));
      const names = wanted ?? [...new Set([...storedNames, ...folderNames])];
      const folderOf = new Map<string, string>();
      for (const name of names.filter((name) => !storedNames.has(name))) {
        const matches = matchesOf(name, folderNames);
        if (matches.length !== 1) refuseUnknown(fs, firstWithRows, name, folderNames);
        folderOf.set(name, folderNames[matches[0]]);
      }

      const step = splitSize(statuses, minPartitions);
      return files.flatMap((file, index) => {
        if (file.isEmpty) return [];
        const columns = columnsOfFile(file, folders[index], { names, stored, folderOf, manifests, style });
        // The footer is part of the file's size, and of no row group's.
        const goal = (step * file.groupSizes.reduce((a, b) => a + b)) / file.status.size;
        return runsOf(file.groupSizes, goal).map(
          (groups): ParquetSplit => ({ format: "parquet", ...versionOf(file.status), ...groups, columns, style }),
        );
      });
    },
  });
}
