// Two hashes that agree with `isSameKey`: one to place a key in a partition, one for tables.

import { compile } from "./compile.js";
import { timeOf } from "./dates.js";
import { itemsOf, partOf, partsOf, rankOf } from "./key-order.js";
import type { LiteralLayout } from "./literals.js";

const double = new Float64Array(1);
const words = new Int32Array(double.buffer);

/** Integers, strings and booleans hash as on the JVM, so they land in the partitions that Spark gives them. */
export function hashPartition(key: unknown, numPartitions: number): number {
  // Without the `| 0`s, one remainder of -0 would have V8 divide as doubles from then on, which is many times slower.
  const remainder = ((placementHash(key) | 0) % (numPartitions | 0)) | 0;
  return remainder < 0 ? remainder + numPartitions : remainder;
}

function placementHash(key: unknown): number {
  if (typeof key === "number" && (key | 0) === key) return key | 0;
  if (typeof key === "string") {
    let hash = 0;
    for (let i = 0; i < key.length; i++) hash = (Math.imul(hash, 31) + key.charCodeAt(i)) | 0;
    return hash;
  }
  if (typeof key === "boolean") return key ? 1231 : 1237;
  if (typeof key === "bigint") return Number(BigInt.asIntN(32, key ^ (key >> 32n)));
  // Mixed again, so that the keys of one partition do not share bits of their table hash.
  return key === null || key === undefined ? 0 : mix(hashKey(key) + 1);
}

/** Spreads every input bit over the result. No two integers give the same one. */
export function mix(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

function hashString(key: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ key.charCodeAt(i), 0x01000193);
  return mix(hash);
}

const [TRUE_HASH, FALSE_HASH, OBJECT_HASH] = ["true", "false", "Object"].map(hashString);

/** A well-mixed 32-bit hash. */
export function hashKey(key: unknown): number {
  if (typeof key === "string") return hashString(key);
  if (typeof key === "number") {
    if ((key | 0) === key) return mix(key | 0);
    if (Number.isNaN(key)) return 0x7ff80000;
    double[0] = key;
    return mix(mix(words[0]) ^ words[1]);
  }
  if (typeof key === "boolean") return key ? TRUE_HASH : FALSE_HASH;
  if (Array.isArray(key)) return hashTuple(key);
  switch (rankOf(key)) {
    case "array":
      return hashList(itemsOf(key));
    case "object":
      return hashList(partsOf(key as object));
    case "date":
      return hashKey(timeOf(key as Date));
    default:
      return hashString(String(key));
  }
}

const extend = (hash: number, part: number): number => mix((Math.imul(hash, 31) + part) | 0);

function hashList(items: ArrayLike<unknown>): number {
  let hash = items.length;
  for (let i = 0; i < items.length; i++) hash = extend(hash, hashKey(items[i]));
  return hash;
}

/** `hashKey`, which V8 will not inline into itself, with its usual cases first. */
function hashPart(part: unknown): number {
  if (typeof part === "string") return hashString(part);
  return typeof part === "number" && (part | 0) === part ? mix(part | 0) : hashKey(part);
}

/** `hashList` for a plain array. */
function hashTuple(items: readonly unknown[]): number {
  let hash = items.length;
  for (let i = 0; i < items.length; i++) hash = extend(hash, hashPart(items.at(i)));
  return hash;
}

/** Compiles `hashKey` for the literals with this layout. The names of their fields are hashed once. */
function compileHash({ sortedKeys }: LiteralLayout): (key: object) => number {
  const source = sortedKeys.reduce(
    (hash, name) => `extend(extend(${hash}, ${hashString(name)}), hashField(key[${JSON.stringify(name)}]))`,
    String(extend(1 + 2 * sortedKeys.length, OBJECT_HASH)),
  );
  return compile<(...helpers: unknown[]) => (key: object) => number>(`(extend, hashField) => (key) => ${source}`)(
    extend,
    hashField,
  );
}

function hashField(field: unknown): number {
  if (typeof field === "boolean") return field ? TRUE_HASH : FALSE_HASH;
  return hashPart(partOf(field));
}

/** `hashKey` for a literal with this layout. */
export function hashLiteral(key: object, layout: LiteralLayout): number {
  layout.hash ??= compileHash(layout);
  return layout.hash(key);
}
