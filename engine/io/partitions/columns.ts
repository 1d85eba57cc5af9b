// The columns that a save turns into folders: their types, and the text of their values.

import { inspect, types } from "node:util";
import { quoted } from "../errors.js";
import { DAY_MILLIS } from "../fields.js";
import { numberText } from "../json/stringify.js";
import { checkEncodable } from "../text/encodable.js";
import { folderName } from "./names.js";

export type PartitionValue = string | number | bigint | boolean | Date | null;

/** A "date" is a Date at midnight UTC. */
export type PartitionType = "string" | "number" | "bigint" | "boolean" | "date" | "timestamp";

export interface PartitionColumn {
  readonly name: string;
  readonly type: PartitionType;
  /** Whether the folder for missing values holds empty strings. Spark cannot read a folder named `column=`. */
  readonly missingIsEmpty?: boolean;
}

/** What a record says about a column: it holds a value of some type, an empty string or null, or lacks the field. */
export type ValueKind = PartitionType | "empty" | "null" | "absent";

export function kindOf(column: string, value: unknown): ValueKind {
  if (value === null || value === undefined) return "null";
  if (typeof value === "string") return checkEncodable(value) === "" ? "empty" : "string";
  if (types.isDate(value) && !Number.isNaN(value.getTime())) {
    return value.getTime() % DAY_MILLIS === 0 ? "date" : "timestamp";
  }
  const type = typeof value;
  if (type === "number" || type === "bigint" || type === "boolean") return type;
  throw new TypeError(
    `The partitionBy field ${quoted(column)} holds ${inspect(value, { depth: 0, maxStringLength: 60 })}. ` +
      "Only strings, numbers, bigints, booleans, dates and null can name a folder.",
  );
}

/** The column whose values are of these kinds. */
export function partitionColumn(name: string, kinds: ReadonlySet<ValueKind>): PartitionColumn {
  const mixed = (first: string, second: string): Error =>
    new TypeError(
      `The partitionBy field ${quoted(name)} holds both ${first} and ${second}, which the names of folders cannot ` +
        "tell apart. Map the records so that they agree.",
    );
  if (kinds.has("empty") && (kinds.has("null") || kinds.has("absent"))) throw mixed("empty strings", "null");
  const found = new Set<PartitionType>();
  for (const kind of kinds) {
    if (kind !== "null" && kind !== "absent") found.add(kind === "empty" ? "string" : kind);
  }
  if (found.has("timestamp")) found.delete("date");
  const [type = "string", rival] = found;
  if (rival) throw mixed(`${type} values`, `${rival} values`);
  return kinds.has("empty") ? { name, type, missingIsEmpty: true } : { name, type };
}

function textOf(value: PartitionValue, type: PartitionType): string | null {
  if (value === null || value === "") return null;
  if (typeof value === "number") return numberText(value);
  if (typeof value !== "object") return String(value);
  // A time keeps its "Z", or other readers would take it for local time.
  return type === "date" ? value.toISOString().replace(/T.*/, "") : value.toISOString();
}

/** The folders, one inside the other, for a record with these values. */
export function folderPath(columns: readonly PartitionColumn[], values: readonly PartitionValue[]): string {
  return columns.map(({ name, type }, index) => folderName(name, textOf(values[index], type))).join("/");
}

/** The value that a save wrote as `text`, or undefined if it would not have written that. */
export function savedValue({ type, missingIsEmpty }: PartitionColumn, text: string | null): PartitionValue | undefined {
  if (text === null) return missingIsEmpty ? "" : null;
  switch (type) {
    case "string":
      return text;
    case "number":
      return text === "NaN" || (text.trim() !== "" && !Number.isNaN(Number(text))) ? Number(text) : undefined;
    case "bigint":
      return /^-?\d+$/.test(text) ? BigInt(text) : undefined;
    case "boolean":
      return /^(true|false)$/.test(text) ? text === "true" : undefined;
    case "date":
    case "timestamp":
      return Number.isNaN(Date.parse(text)) ? undefined : new Date(text);
  }
}
