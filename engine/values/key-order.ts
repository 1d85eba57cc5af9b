// How keys compare. They are equal when their contents are, and are sorted by their contents too, unless they say
// otherwise through `valueOf`. So two keys may tie in a sort and yet be different keys.

import { isDate, timeOf } from "./dates.js";
import { literalLayoutOf } from "./literals.js";
import { isCopyable } from "./own-state.js";
import { isPackageFunction } from "./value-classes.js";

const RANKS = ["undefined", "null", "boolean", "number", "string", "date", "array", "object"] as const;
type Rank = (typeof RANKS)[number];
type Compare = (a: unknown, b: unknown) => number;

export function rankOf(key: unknown): Rank {
  const type = typeof key;
  if (type === "bigint") return "number";
  if (type === "function" || type === "symbol") throw new TypeError(`A ${type} cannot be a key`);
  if (type !== "object") return type;
  if (key === null) return "null";
  if (Array.isArray(key) || ArrayBuffer.isView(key)) return "array";
  return isDate(key) ? "date" : "object";
}

/** An object as a list that does not depend on the order in which it was filled. */
export function partsOf(key: object): unknown[] {
  const layout = literalLayoutOf(key);
  if (layout) {
    const parts: unknown[] = ["Object"];
    const values = layout.sortedValues(key);
    for (let i = 0; i < values.length; i++) parts.push(layout.sortedKeys[i], partOf(values.at(i)));
    return parts;
  }
  const className = Object.getPrototypeOf(key)?.constructor?.name ?? "Object";
  if (!isCopyable(key)) {
    throw new TypeError(`A ${className} cannot be a key, since its state is hidden. Use a string or an array for it`);
  }
  const parts = [className, ...builtInParts(key)];
  const fields = key as Record<string | symbol, unknown>;
  for (const name of Object.keys(key).sort()) parts.push(name, partOf(fields[name]));
  const symbols = Object.getOwnPropertySymbols(key).filter((symbol) => Symbol.keyFor(symbol) !== undefined);
  if (symbols.length > 0)
    parts.push(symbols.map((symbol) => [symbol.description, fields[symbol]]).sort(compareContents));
  return parts;
}

export const partOf = (field: unknown): unknown =>
  typeof field === "function" && isPackageFunction(field) ? field.name : field;

function builtInParts(key: object): unknown[] {
  if (key instanceof Map || key instanceof Set) return [[...key].sort(compareContents)];
  if (key instanceof RegExp || key instanceof Error) return [String(key)];
  return key instanceof ArrayBuffer ? [new Uint8Array(key)] : [];
}

/** The elements of a key whose rank is "array". */
export function itemsOf(key: unknown): ArrayLike<unknown> {
  return key instanceof DataView ? new Uint8Array(key.buffer, key.byteOffset, key.byteLength) : (key as unknown[]);
}

/** Whether grouping, `distinct` and joins take these for one key. */
export const isSameKey = (a: unknown, b: unknown): boolean =>
  a === b || isPlainlySame(a, b) || compareContents(a, b) === 0;

/** True only for equal keys: two dates, or two arrays or literals with the very same members. */
function isPlainlySame(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a)) return Array.isArray(b) && haveSameItems(a, b);
  if (isDate(a)) return isDate(b) && timeOf(a) === timeOf(b);
  const layout = literalLayoutOf(a);
  return layout !== null && layout === literalLayoutOf(b) && layout.haveSameValues(a, b);
}

function haveSameItems(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a.at(i) !== b.at(i)) return false;
  return true;
}

/** The order of sorts. Strings order by UTF-16 unit and arrays item by item. NaN is the largest number. */
export function compareKeys(a: unknown, b: unknown): number {
  if (typeof a === "number" && typeof b === "number") return compareNumbers(a, b);
  if (typeof a === "string" && typeof b === "string") return compareStrings(a, b);
  if (Array.isArray(a) && Array.isArray(b)) return compareLists(a, b, compareKeys);
  const order = compareRanked(sortValueOf(a), sortValueOf(b), compareKeys);
  if (order !== 0 || !isDecimal(a) || !isDecimal(b)) return order;
  // They may differ in digits that a number lacks.
  return (a.comparedTo ?? a.cmp).call(a, b) || 0;
}

/** The primitive that `<` would make of an object that defines one, or else the key itself. */
function sortValueOf(key: unknown): unknown {
  if (typeof key !== "object" || key === null || isDate(key)) return key;
  const { [Symbol.toPrimitive]: toPrimitive, valueOf: toValue } = key as Record<string | symbol, unknown>;
  const convert = toPrimitive ?? toValue;
  if (typeof convert !== "function" || convert === Object.prototype.valueOf) return key;
  const value = toPrimitive ? convert.call(key, "number") : convert.call(key);
  // A decimal gives its digits as text, in which 10 comes before 9.
  if (typeof value === "string" && isDecimal(key)) return Number(value);
  return Object(value) === value ? key : value;
}

/** The methods by which decimal.js, bignumber.js and big.js compare. */
type Decimal = Record<"comparedTo" | "cmp", (other: unknown) => number | null>;

function isDecimal(key: unknown): key is Decimal {
  if (typeof key !== "object" || key === null) return false;
  const { comparedTo, cmp } = key as Partial<Decimal>;
  return typeof (comparedTo ?? cmp) === "function";
}

/** A total order in which only equal keys tie. -0 equals 0. */
function compareContents(a: unknown, b: unknown): number {
  if (typeof a === "number" && typeof b === "number") return compareNumbers(a, b);
  if (typeof a === "string" && typeof b === "string") return compareStrings(a, b);
  if (Array.isArray(a) && Array.isArray(b)) return compareLists(a, b, compareContents);
  return compareRanked(a, b, compareContents);
}

function compareRanked(a: unknown, b: unknown, compareItems: Compare): number {
  const rank = rankOf(a);
  const other = rankOf(b);
  if (rank !== other) return RANKS.indexOf(rank) - RANKS.indexOf(other);
  switch (rank) {
    case "number":
      // As in a Map, 1 and 1n are different keys.
      return compareNumbers(a as number, b as number) || Number(typeof a === "bigint") - Number(typeof b === "bigint");
    case "boolean":
      return Number(a) - Number(b);
    case "date":
      return compareNumbers(timeOf(a as Date), timeOf(b as Date));
    case "string":
      return compareStrings(a as string, b as string);
    case "array":
      return compareLists(itemsOf(a), itemsOf(b), compareItems);
    case "object":
      return compareLists(partsOf(a as object), partsOf(b as object), compareItems);
    default:
      return 0;
  }
}

function compareNumbers(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

const compareStrings = (a: string, b: string): number => (a === b ? 0 : a < b ? -1 : 1);

function compareLists(a: ArrayLike<unknown>, b: ArrayLike<unknown>, compareItems: Compare): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const order = compareItems(a[i], b[i]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}
