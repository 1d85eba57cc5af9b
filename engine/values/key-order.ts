// One total order over every kind of key. Two keys are equal when neither comes first.

const RANKS = ["undefined", "null", "boolean", "number", "string", "date", "array", "object"] as const;
type Rank = (typeof RANKS)[number];

export function rankOf(key: unknown): Rank {
  const type = typeof key;
  if (type === "bigint") return "number";
  if (type === "function" || type === "symbol") throw new TypeError(`A ${type} cannot be a key`);
  if (type !== "object") return type;
  if (key === null) return "null";
  if (Array.isArray(key) || ArrayBuffer.isView(key)) return "array";
  return key instanceof Date ? "date" : "object";
}

/** An object as a list that does not depend on the order in which it was filled. */
export function partsOf(key: object): unknown[] {
  if (key instanceof Map || key instanceof Set) return [key.constructor.name, ...[...key].sort(compareKeys)];
  if (key instanceof RegExp || key instanceof Error) return [key.constructor.name, String(key)];
  if (key instanceof ArrayBuffer) return [key.constructor.name, new Uint8Array(key)];
  const parts: unknown[] = [Object.getPrototypeOf(key)?.constructor?.name ?? "Object"];
  for (const name of Object.keys(key).sort()) parts.push(name, (key as Record<string, unknown>)[name]);
  return parts;
}

/** The elements of a key whose rank is "array". */
export function itemsOf(key: unknown): ArrayLike<unknown> {
  return key instanceof DataView ? new Uint8Array(key.buffer, key.byteOffset, key.byteLength) : (key as unknown[]);
}

/** Strings order by UTF-16 unit and arrays item by item. NaN is the largest number, and -0 equals 0. */
export function compareKeys(a: unknown, b: unknown): number {
  if (typeof a === "number" && typeof b === "number") return compareNumbers(a, b);
  if (typeof a === "string" && typeof b === "string") return a === b ? 0 : a < b ? -1 : 1;
  if (Array.isArray(a) && Array.isArray(b)) return compareLists(a, b);
  const rank = rankOf(a);
  const other = rankOf(b);
  if (rank !== other) return RANKS.indexOf(rank) - RANKS.indexOf(other);
  switch (rank) {
    case "number":
      // As in a Map, 1 and 1n are different keys.
      return compareNumbers(a as number, b as number) || Number(typeof a === "bigint") - Number(typeof b === "bigint");
    case "boolean":
    case "date":
      return compareNumbers(Number(a), Number(b));
    case "array":
      return compareLists(itemsOf(a), itemsOf(b));
    case "object":
      return compareLists(partsOf(a as object), partsOf(b as object));
    default:
      return 0;
  }
}

function compareNumbers(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

function compareLists(a: ArrayLike<unknown>, b: ArrayLike<unknown>): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const order = compareKeys(a[i], b[i]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}
