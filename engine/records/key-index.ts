import { hashKey, hashString, mix } from "./key-hash.js";
import { compareKeys } from "./key-order.js";

/** V8 makes a substring of this length or more a view that keeps its whole source alive. */
const SHORTEST_SLICE = 13;

/** Numbers distinct keys 0, 1, 2... as they are first seen, comparing them by value. */
export class KeyIndex {
  readonly keys: unknown[] = [];
  /** Open addressing. Each slot is a hash and its key's number plus one; 0 marks a free slot. */
  #slots = new Int32Array(32);
  #onlyIntegers = true;

  /** The key's number, which for a new key is the count of keys before it. */
  add(key: unknown): number {
    if (typeof key === "string") return this.#addString(key);
    if (typeof key === "number" && (key | 0) === key && this.#onlyIntegers) return this.#addInteger(key | 0);
    return this.#addAny(key);
  }

  /** The hash of each key, by its number. */
  hashes(): Uint32Array {
    const slots = this.#slots;
    const hashes = new Uint32Array(this.keys.length);
    for (let at = 0; at < slots.length; at += 2) if (slots[at + 1] !== 0) hashes[slots[at + 1] - 1] = slots[at];
    return hashes;
  }

  /** Among integers the hash tells the key, so the key itself is never fetched. */
  #addInteger(key: number): number {
    const hash = mix(key);
    const slots = this.#slots;
    const mask = slots.length - 2;
    for (let at = (hash << 1) & mask; ; at = (at + 2) & mask) {
      const entry = slots[at + 1];
      if (entry === 0) return this.#insert(at, hash, key);
      if (slots[at] === hash) return entry - 1;
    }
  }

  #addString(key: string): number {
    const hash = hashString(key);
    const slots = this.#slots;
    const mask = slots.length - 2;
    for (let at = (hash << 1) & mask; ; at = (at + 2) & mask) {
      const entry = slots[at + 1];
      if (entry === 0) {
        this.#onlyIntegers = false;
        return this.#insert(at, hash, key.length < SHORTEST_SLICE ? key : ` ${key}`.slice(1));
      }
      if (slots[at] === hash && this.keys[entry - 1] === key) return entry - 1;
    }
  }

  #addAny(key: unknown): number {
    this.#onlyIntegers = false;
    const hash = hashKey(key);
    const slots = this.#slots;
    const mask = slots.length - 2;
    for (let at = (hash << 1) & mask; ; at = (at + 2) & mask) {
      const entry = slots[at + 1];
      if (entry === 0) return this.#insert(at, hash, key === 0 ? 0 : key);
      if (slots[at] === hash && compareKeys(this.keys[entry - 1], key) === 0) return entry - 1;
    }
  }

  #insert(at: number, hash: number, key: unknown): number {
    const count = this.keys.push(key);
    this.#slots[at] = hash;
    this.#slots[at + 1] = count;
    if (count * 4 > this.#slots.length) this.#grow();
    return count - 1;
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(old.length * (old.length < 1 << 18 ? 4 : 2));
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let at = (old[from] << 1) & mask;
      while (slots[at + 1] !== 0) at = (at + 2) & mask;
      slots[at] = old[from];
      slots[at + 1] = old[from + 1];
    }
    this.#slots = slots;
  }
}
