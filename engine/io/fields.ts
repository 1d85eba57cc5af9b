import { types } from "node:util";

export const DAY_MILLIS = 86_400_000;

export type Field = [name: string, value: unknown];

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

/** A record as a row. As in Spark, a tuple's columns are _1, _2 and so on, and a lone value's is "value". */
export function fieldsOf(record: unknown, names?: readonly string[]): Field[] {
  if (isStruct(record)) return Object.entries(record);
  if (!isSequence(record)) return [[names?.[0] ?? "value", record]];
  const values = [...record];
  if (names && values.length > names.length) {
    throw new RangeError(`A record has ${values.length} elements, and the columns option names only ${names.length}`);
  }
  return values.map((value, index) => [names?.[index] ?? `_${index + 1}`, value]);
}
