import { outOfLine } from "./compile.js";
import { denseLength } from "./dense-keys.js";
import { hashKey, hashLiteral, mix } from "./key-hash.js";
import { isSameKey } from "./key-order.js";
import { literalLayoutOf } from "./literals.js";
import { type Items, ValueList } from "./value-list.js";

/** V8 makes a substring of this length or more a view that keeps its whole source alive. */
const SHORTEST_SLICE = 13;
/** A slot is four integers: a hash, its key's number plus one (0 if it is free), and two that may spell the key. */
const SLOT = 4;
/** In a slot's last integer: the key is an integer, or has to be fetched. A short string has its length there. */
const INTEGER = -1;
/** The integer before it is then the id of the key's layout, if the key is a literal. */
const FETCH = -2;
const LONGEST_SHORT = 7;
/** The share of slots that may be taken. */
const MOST_LOAD = 2 / 3;
/** An array of slots that is shorter than this grows fourfold, and a longer one twofold. */
const SHORT_SLOTS = 1 << 16;

const spelling = new Int32Array(2);

/** Puts a short string of one-byte characters in `spelling`, and says whether the key was one. */
function spell(key: unknown): boolean {
  if (typeof key !== "string" || key.length > LONGEST_SHORT) return false;
  let low = 0;
  let high = key.length << 24;
  let bits = 0;
  for (let i = 0; i < key.length; i++) {
    const unit = key.charCodeAt(i);
    bits |= unit;
    if (i < 4) low |= unit << (8 * i);
    else high |= unit << (8 * i - 32);
  }
  spelling[0] = low;
  spelling[1] = high;
  return bits < 256;
}

const hashOfSpelling = (): number => mix(Math.imul(spelling[0], 0x9e3779b1) ^ mix(spelling[1]));

/** What `hashes` gives for this key. */
export const tableHash = (key: unknown): number => (spell(key) ? hashOfSpelling() : hashKey(key)) >>> 0;

/**
 * Numbers distinct keys 0, 1, 2... as they are first seen, comparing them by value. It is open addressing, and the
 * cost of a probe is its cache misses. So integers and short strings are told from their slot alone.
 */
export class KeyIndex {
  readonly keys = new ValueList();
  #slots = new Int32Array(16 * SLOT);
  #inSlots = 0;
  /** The number plus one of each integer that is below its length. Those have no slot. */
  #dense = new Int32Array(16);

  /** The key's number, which for a new key is the count of keys before it. */
  add(key: unknown): number {
    if (typeof key === "number" && (key | 0) === key) return this.#addInteger(key | 0);
    return spell(key) ? this.#addSpelt(key, hashOfSpelling(), spelling[0], spelling[1]) : this.#addAny(key);
  }

  /** The number of each key. */
  addAll(keys: Items): Int32Array {
    const numbers = new Int32Array(keys.length);
    if (keys instanceof Int32Array) for (let i = 0; i < keys.length; i++) numbers[i] = this.#addInteger(keys[i]);
    else for (let i = 0; i < keys.length; i++) numbers[i] = this.add(keys.at(i));
    return numbers;
  }

  /** For integers from 0 up to its length, which is a power of two: the key's number plus one, or 0. */
  get dense(): Int32Array {
    return this.#dense;
  }

  /** What it takes beside its keys. */
  get bytes(): number {
    return this.#slots.byteLength + this.#dense.byteLength;
  }

  /** The hash of each key, by its number. */
  hashes(): Uint32Array {
    const hashes = new Uint32Array(this.keys.length);
    copyDenseHashes(this.#dense, hashes);
    copySlotHashes(this.#slots, hashes);
    return hashes;
  }

  #addInteger(key: number): number {
    const dense = this.#dense;
    if (key < 0 || key >= dense.length) return this.#addSpelt(key, mix(key), key, INTEGER);
    if (dense[key] === 0) dense[key] = this.keys.push(key);
    return dense[key] - 1;
  }

  #addSpelt(key: unknown, hash: number, low: number, high: number): number {
    const slots = this.#slots;
    const mask = slots.length - SLOT;
    for (let at = (hash << 2) & mask; ; at = (at + SLOT) & mask) {
      const entry = slots[at + 1];
      if (entry === 0) return this.#insert(at, key, hash, low, high);
      if (slots[at + 2] === low && slots[at + 3] === high) return entry - 1;
    }
  }

  #addAny(key: unknown): number {
    const layout = typeof key === "object" && key !== null && key.constructor === Object ? literalLayoutOf(key) : null;
    const hash = layout ? hashLiteral(key as object, layout) : hashKey(key);
    const slots = this.#slots;
    const mask = slots.length - SLOT;
    for (let at = (hash << 2) & mask; ; at = (at + SLOT) & mask) {
      const entry = slots[at + 1];
      if (entry === 0) {
        const own = typeof key === "string" && key.length >= SHORTEST_SLICE ? ` ${key}`.slice(1) : key;
        return this.#insert(at, own, hash, layout?.id ?? 0, FETCH);
      }
      if (slots[at] !== hash) continue;
      const known = this.keys.items[entry - 1];
      const isTwin = layout !== null && slots[at + 2] === layout.id && slots[at + 3] === FETCH;
      if ((isTwin && layout.haveSameValues(known as object, key as object)) || isSameKey(known, key)) return entry - 1;
    }
  }

  #insert(at: number, key: unknown, hash: number, low: number, high: number): number {
    const slots = this.#slots;
    const count = this.keys.push(key);
    slots[at] = hash;
    slots[at + 1] = count;
    slots[at + 2] = low;
    slots[at + 3] = high;
    this.#inSlots++;
    if (this.#inSlots * SLOT > slots.length * MOST_LOAD) this.#grow();
    return count - 1;
  }

  readonly #grow = outOfLine((): void => {
    const length = denseLength(this.keys.numbers ?? []);
    if (length > this.#dense.length) {
      const dense = new Int32Array(length);
      dense.set(this.#dense);
      this.#dense = dense;
      this.#inSlots -= moveToDense(this.#slots, dense);
    }
    const old = this.#slots;
    // If most keys have just moved to the dense array, the slots need only be laid out again.
    const isCrowded = this.#inSlots * SLOT > (old.length * MOST_LOAD) / 2;
    const factor = old.length < SHORT_SLOTS ? 4 : 2;
    this.#slots = new Int32Array(isCrowded ? old.length * factor : old.length);
    rehash(old, this.#slots);
  });
}

function copyDenseHashes(dense: Int32Array, hashes: Uint32Array): void {
  for (let key = 0; key < dense.length; key++) if (dense[key] !== 0) hashes[dense[key] - 1] = mix(key);
}

function copySlotHashes(slots: Int32Array, hashes: Uint32Array): void {
  for (let at = 0; at < slots.length; at += SLOT) if (slots[at + 1] !== 0) hashes[slots[at + 1] - 1] = slots[at];
}

/** Frees the slots of the integers that `dense` has room for, and gives their count. */
function moveToDense(slots: Int32Array, dense: Int32Array): number {
  let moved = 0;
  for (let at = 0; at < slots.length; at += SLOT) {
    if (slots[at + 3] !== INTEGER || slots[at + 2] < 0 || slots[at + 2] >= dense.length) continue;
    dense[slots[at + 2]] = slots[at + 1];
    slots[at + 1] = 0;
    moved++;
  }
  return moved;
}

function rehash(old: Int32Array, slots: Int32Array): void {
  const mask = slots.length - SLOT;
  for (let from = 0; from < old.length; from += SLOT) {
    if (old[from + 1] === 0) continue;
    let at = (old[from] << 2) & mask;
    while (slots[at + 1] !== 0) at = (at + SLOT) & mask;
    for (let i = 0; i < SLOT; i++) slots[at + i] = old[from + i];
  }
}
