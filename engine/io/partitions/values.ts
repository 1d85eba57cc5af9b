// The values that partition folders give to the rows of the files inside them.

import { FileFormatError, quoted } from "../errors.js";
import type { FileStatus } from "../file-system.js";
import type { Listing } from "../listing.js";
import type { Manifests } from "../output/manifest.js";
import { type PartitionValue, savedValue } from "./columns.js";
import { parseFolderName } from "./names.js";

export type FolderValues = Map<string, PartitionValue>;

type Parse = (text: string) => PartitionValue;

function isInt64(text: string): boolean {
  return /^(0|-?[1-9]\d*)$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

function isNumber(text: string): boolean {
  return /\d/.test(text) && String(Number(text)) === text.replace(/\.0$/, "");
}

/** Another program's column is numbers only if that keeps the spelling of every value, so `00501` stays text. */
function inferredParser(texts: readonly string[]): Parse {
  if (texts.every(isInt64)) return texts.every((text) => Number.isSafeInteger(Number(text))) ? Number : BigInt;
  return texts.every(isNumber) ? Number : String;
}

/**
 * The values of each file, in the types that Kindling saved, or else as `foreign` says. Every file gets every column,
 * which is null if its folders lack it.
 */
export function folderValues(
  listing: Listing,
  manifests: Manifests,
  files: readonly FileStatus[],
  foreign: "inferred" | "text" = "inferred",
): FolderValues[] {
  const folders = files.map((file) => listing.foldersOf(file).map(parseFolderName));
  const texts = new Map<string, string[]>();
  for (const [column, text] of folders.flat()) {
    if (!texts.has(column)) texts.set(column, []);
    if (text !== null) texts.get(column)?.push(text);
  }
  const parsers = new Map<string, Parse>();
  for (const [column, all] of texts) parsers.set(column, foreign === "text" ? String : inferredParser(all));

  return files.map((file, index) => {
    const own = new Map(folders[index]);
    const savedColumns = own.size > 0 ? manifests.ofPart(file)?.partitionColumns : undefined;
    const values: FolderValues = new Map();
    for (const [column, parse] of parsers) {
      const text = own.get(column) ?? null;
      const saved = savedColumns?.find(({ name }) => name === column);
      const value = saved ? savedValue(saved, text) : text === null ? null : parse(text);
      if (value === undefined) {
        const problem = `its folder has ${quoted(text ?? "")} for ${quoted(column)}, which was saved as a ${saved?.type}.`;
        throw new FileFormatError(file.path, null, problem);
      }
      values.set(column, value);
    }
    return values;
  });
}
