// Helpers for pairs. Code that every job shares reads arrays with `at`, not `[]`: once `[]` has seen both arrays of
// numbers and arrays of objects, V8 converts each array of numbers that it meets, at ten times the cost.

import { inspect } from "node:util";

export type Pair = [key: unknown, value: unknown];

/** How many records an operator hands on at a time. */
export const CHUNK_RECORDS = 1024;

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

export const keyOf = (record: unknown): unknown => asPair(record).at(0);

export function notAPair(record: unknown): never {
  throw new TypeError(`This operator needs [key, value] pairs, and was given ${preview(record)}`);
}
