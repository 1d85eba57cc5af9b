import { inspect } from "node:util";

export type Pair = [key: unknown, value: unknown];

/** A record on one short line. */
export function preview(record: unknown): string {
  const options = { depth: 2, maxArrayLength: 12, maxStringLength: 160, breakLength: Infinity, compact: true };
  const text = inspect(record, options).replace(/\s*\n\s*/g, " ");
  return text.length > 240 ? `${text.slice(0, 239)}…` : text;
}

/** Without this check, the first two letters of a string would pass for a key and a value. */
export function asPair(record: unknown): Pair {
  if (Array.isArray(record) && record.length === 2) return record as Pair;
  return notAPair(record);
}

export function notAPair(record: unknown): never {
  throw new TypeError(`This operator needs [key, value] pairs, and was given ${preview(record)}`);
}
