import { parquetSchema } from "hyparquet/src/metadata.js";
import { probe } from "../bytes.js";
import { checkOptions, NAMES, oneOf } from "../check-options.js";
import { locateColumns } from "../column-names.js";
import { Listing, type Paths } from "../listing.js";
import type { ParquetOptions } from "../options.js";
import { runsOf, splitSize, versionOf } from "../ranges.js";
import type { ParquetSplit, Source } from "../source.js";
import { readFooter } from "./footer.js";

const NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__";

function unescaped(text: string): string {
  return text.replace(/%([0-7][\da-f])/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** The values that folders such as `year=2024` give each file. A column is numbers if all of them survive that. */
function folderValues(folders: readonly (readonly string[])[]): Map<string, unknown>[] {
  const texts = folders.map((names) =>
    names.map((name) => [name.slice(0, name.indexOf("=")), name.slice(name.indexOf("=") + 1)].map(unescaped)),
  );
  const words = texts
    .flat()
    .filter(
      ([, text]) => text !== NULL_FOLDER && !(/\d/.test(text) && String(Number(text)) === text.replace(/\.0$/, "")),
    );
  const wordColumns = new Set(words.map(([column]) => column));
  const valueIn = (column: string, text: string): unknown =>
    text === NULL_FOLDER ? null : wordColumns.has(column) ? text : Number(text);
  return texts.map((pairs) => new Map(pairs.map(([column, text]) => [column, valueIn(column, text)])));
}

export function parquetSource(paths: Paths, options: ParquetOptions = {}): Source {
  checkOptions("parquet", options, {
    columns: NAMES,
    int64: oneOf("number", "bigint"),
    timestamps: oneOf("date", "micros"),
  });
  const { columns: wanted, int64 = "number", timestamps = "date" } = structuredClone(options);
  const listing = new Listing(paths, true);
  return listing.source({
    plan(fs, files, minPartitions) {
      const step = splitSize(files, minPartitions);
      const folders = folderValues(files.map((file) => listing.foldersOf(file)));
      return files.flatMap((file, index) => {
        const footer = probe(fs, file, (input) => readFooter(input, file));
        if (footer.row_groups.length === 0) return [];
        const stored = parquetSchema(footer).children.map((column) => column.element.name);
        const names = [...new Set([...stored, ...folders[index].keys()])];
        const positions = locateColumns(file.path, wanted ?? names, names);
        const chosen = positions.map((at, order) => [names[at], wanted?.[order] ?? names[at]] as const);
        const columns = chosen.filter((_, order) => positions[order] < stored.length);
        const constants = chosen
          .filter((_, order) => positions[order] >= stored.length)
          .map(([column, name]) => [name, folders[index].get(column)] as const);
        const sizes = footer.row_groups.map((group) =>
          group.columns.reduce((sum, chunk) => sum + Number(chunk.meta_data?.total_compressed_size ?? 0), 0),
        );
        // The footer is part of the file's size, and of no row group's.
        const goal = (step * sizes.reduce((a, b) => a + b)) / file.size;
        return runsOf(sizes, goal).map((groups): ParquetSplit => {
          return { format: "parquet", ...versionOf(file), ...groups, columns, constants, int64, timestamps };
        });
      });
    },
  });
}
