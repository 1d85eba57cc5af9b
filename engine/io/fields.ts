import { types } from "node:util";

export { DAY_MILLIS } from "../values/dates.js";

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

const { hasOwnProperty: hasOwn } = Object.prototype;

/** For a name from `for...in`, where V8 answers this without a search, and does not for `Object.hasOwn`. */
export const isOwnField = (object: object, name: string): boolean => hasOwn.call(object, name);

/** What `columnValuesOf` gives, if the record is an object with just these fields in this order. */
export function valuesIfNamed(record: unknown, names: readonly string[]): unknown[] | null {
  if (!isStruct(record)) return null;
  const values = names.slice() as unknown[];
  let count = 0;
  for (const name in record) {
    if (count === names.length || name !== names[count] || !isOwnField(record, name)) return null;
    values[count++] = record[name as keyof object];
  }
  return count === names.length ? values : null;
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
