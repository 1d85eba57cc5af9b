import { hashKey, mix } from "./key-hash.js";
import { compareKeys } from "./key-order.js";

/** V8 makes a substring of this length or more a view that keeps its whole source alive. */
const SHORTEST_SLICE = 13;
/** A slot is four integers: a hash, its key's number plus one (0 if it is free), and two that may spell the key. */
const SLOT = 4;
/** In a slot's last integer: the key is an integer, or has to be fetched. A short string has its length there. */
const INTEGER = -1;
const FETCH = -2;
const LONGEST_SHORT = 7;

/**
 * Numbers distinct keys 0, 1, 2... as they are first seen, comparing them by value. It is open addressing, and the
 * cost of a probe is its cache misses. So integers and short strings are told from their slot alone.
 */
export class KeyIndex {
  readonly keys: unknown[] = [];
  #slots = new Int32Array(16 * SLOT);

  /** The key's number, which for a new key is the count of keys before it. */
  add(key: unknown): number {
    if (typeof key === "number" && (key | 0) === key) return this.#addSpelt(key | 0, mix(key), key, INTEGER);
    return typeof key === "string" && key.length <= LONGEST_SHORT ? this.#addShort(key) : this.#addAny(key);
  }

  /** The hash of each key, by its number. */
  hashes(): Uint32Array {
    const slots = this.#slots;
    const hashes = new Uint32Array(this.keys.length);
    for (let at = 0; at < slots.length; at += SLOT) if (slots[at + 1] !== 0) hashes[slots[at + 1] - 1] = slots[at];
    return hashes;
  }

  #addShort(key: string): number {
    let low = 0;
    let high = key.length << 24;
    let bits = 0;
    for (let i = 0; i < key.length; i++) {
      const unit = key.charCodeAt(i);
      bits |= unit;
      if (i < 4) low |= unit << (8 * i);
      else high |= unit << (8 * i - 32);
    }
    return bits < 256 ? this.#addSpelt(key, mix(Math.imul(low, 0x9e3779b1) ^ mix(high)), low, high) : this.#addAny(key);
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
    const hash = hashKey(key);
    const slots = this.#slots;
    const mask = slots.length - SLOT;
    for (let at = (hash << 2) & mask; ; at = (at + SLOT) & mask) {
      const entry = slots[at + 1];
      if (entry === 0) {
        const own = typeof key === "string" && key.length >= SHORTEST_SLICE ? ` ${key}`.slice(1) : key;
        return this.#insert(at, own, hash, 0, FETCH);
      }
      if (slots[at] !== hash) continue;
      const other = this.keys[entry - 1];
      if (other === key || compareKeys(other, key) === 0) return entry - 1;
    }
  }

  #insert(at: number, key: unknown, hash: number, low: number, high: number): number {
    const slots = this.#slots;
    const count = this.keys.push(key);
    slots[at] = hash;
    slots[at + 1] = count;
    slots[at + 2] = low;
    slots[at + 3] = high;
    if (count * SLOT * 1.5 > slots.length) this.#grow();
    return count - 1;
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(old.length * (old.length < 1 << 16 ? 4 : 2));
    const mask = slots.length - SLOT;
    for (let from = 0; from < old.length; from += SLOT) {
      if (old[from + 1] === 0) continue;
      let at = (old[from] << 2) & mask;
      while (slots[at + 1] !== 0) at = (at + SLOT) & mask;
      for (let i = 0; i < SLOT; i++) slots[at + i] = old[from + i];
    }
    this.#slots = slots;
  }
}
