// The value of a partition folder is one more cell of every row: text, unless `columns` gives it a type.

import { matchesOf } from "../column-names.js";
import { FileFormatError, quoted } from "../errors.js";
import { jsonValueOf, numberText } from "../json/stringify.js";
import type { CsvOptions } from "../options.js";
import type { PartitionValue } from "../partitions/columns.js";
import type { FolderValues } from "../partitions/values.js";
import type { Constants } from "../source.js";
import { CellError } from "./cell-error.js";
import { type Column, converterOf } from "./cells.js";
import type { CsvLayout } from "./layout.js";

function convert(path: string, value: PartitionValue, column: Column, layout: CsvLayout): unknown {
  const cell = typeof value === "number" ? numberText(value) : String(jsonValueOf(value) ?? "");
  try {
    return converterOf(column, { ...layout, guardFormulas: false })(cell);
  } catch (error) {
    if (!(error instanceof CellError)) throw error;
    throw new FileFormatError(path, null, `${quoted(cell)} in the folder for ${quoted(column.name)} ${error.message}.`);
  }
}

/** The layout of a file, and the values that its folders add. A column that the file has itself is read from the file. */
export function layoutWithFolders(
  path: string,
  folders: FolderValues,
  options: CsvOptions,
  findLayout: (options: CsvOptions) => CsvLayout | null,
): { layout: CsvLayout; constants: Constants } | null {
  const wanted = Object.entries(options.columns ?? {});
  const layoutWithout = (names: readonly string[]): CsvLayout | null => {
    const own = wanted.filter(([name]) => matchesOf(name, names).length === 0);
    return findLayout({ ...options, columns: options.columns && Object.fromEntries(own) });
  };
  const first = layoutWithout([...folders.keys()]);
  if (!first) return null;
  const stored = first.columns.map((column) => column.name);
  const added = [...folders].filter(([name]) => !stored.includes(name));
  const layout = added.length === folders.size ? first : (layoutWithout(added.map(([name]) => name)) ?? first);
  const constants = added.map(([folder, value]) => {
    const [name, type] = wanted.find(([name]) => matchesOf(name, [folder]).length > 0) ?? [folder, "string"];
    const numbers = { decimal: options.decimal ?? ".", certain: options.decimal !== undefined };
    return [name, convert(path, value, { name, type, numbers, dateOrder: options.dateOrder }, layout)] as const;
  });
  return { layout, constants };
}
