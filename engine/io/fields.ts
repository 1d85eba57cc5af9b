import { types } from "node:util";

export const DAY_MILLIS = 86_400_000;

/** Objects used as dictionaries would otherwise make a column of every key. */
export const MAX_COLUMNS = 20_000;

export function checkColumnCount(count: number): void {
  if (count <= MAX_COLUMNS) return;
  throw new RangeError(
    `The records have more than ${MAX_COLUMNS} different fields, which is the limit on columns. ` +
      "Hold keys that vary in a Map, or use saveAsJsonLines.",
  );
}

export function isSequence(value: unknown): value is Iterable<unknown> {
  return Array.isArray(value) || types.isSet(value) || (types.isTypedArray(value) && !types.isUint8Array(value));
}

/** Whether a value's own fields are all that it holds. */
export function isStruct(value: unknown): value is object {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** The values of a record as a row, in a new array. */
export function columnValuesOf(record: unknown): unknown[] {
  if (isStruct(record)) return Object.values(record);
  return isSequence(record) ? [...record] : [record];
}

/** The names of those `count` values. As in Spark, a tuple's are _1, _2 and so on, and a lone value's is "value". */
export function columnNamesOf(record: unknown, count: number, given?: readonly string[]): readonly string[] {
  if (isStruct(record)) return Object.keys(record);
  if (!isSequence(record)) return [given?.[0] ?? "value"];
  if (given && count > given.length) {
    throw new RangeError(`A record has ${count} elements, and the columns option names only ${given.length}`);
  }
  if (given) return given.slice(0, count);
  if (tupleNames.length !== count) tupleNames = Array.from({ length: count }, (_, index) => `_${index + 1}`);
  return tupleNames;
}

/** Those of the last tuple, which the next is likely to share. */
let tupleNames: readonly string[] = [];
