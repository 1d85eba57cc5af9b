// The names of partition folders, such as `year=2024`, as Hive, Spark, DuckDB and Arrow spell them.

import { isUtf8 } from "node:buffer";
import { quoted } from "../errors.js";

const NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";
/** The longest name that common file systems take. */
const MAX_NAME_BYTES = 255;

/** What Spark escapes, and what Windows forbids. Other letters stay, since Spark would read their escapes as Latin-1. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a name must not hold them.
const UNSAFE = /[\x00-\x1f\x7f"#%'*/:=?\\{}[\]^<>|]|[. ]$/g;

function escaped(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

function unescaped(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    const bytes = Buffer.from(escapes.replaceAll("%", ""), "hex");
    return isUtf8(bytes) ? bytes.toString() : escapes;
  });
}

/** `text` is null for a missing value. */
export function folderName(column: string, text: string | null): string {
  // A leading dot would hide the folder.
  const key = column.replace(UNSAFE, escaped).replace(/^\./, escaped);
  let value = text?.replace(UNSAFE, escaped) ?? NULL_VALUE;
  // Text that other readers would take for null.
  if (text === NULL_VALUE || text?.toUpperCase() === "NULL") value = value.replace(/^./, escaped);
  const name = `${key}=${value}`;
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES) return name;
  throw new RangeError(
    `The value ${quoted(text ?? "")} of ${quoted(column)} is too long to name a folder, whose limit is ` +
      `${MAX_NAME_BYTES} bytes. Partition by a shorter field.`,
  );
}

export function parseFolderName(name: string): [column: string, text: string | null] {
  const equals = name.indexOf("=");
  const value = name.slice(equals + 1);
  return [unescaped(name.slice(0, equals)), value === NULL_VALUE ? null : unescaped(value)];
}
