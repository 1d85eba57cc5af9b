import { hashKey } from "./key-hash.js";
import { isSameKey } from "./key-order.js";
import { isCopyable } from "./own-state.js";

/** The methods that a `ValueMap` has of its own. */
export const VALUE_MAP_METHODS = ["get", "has", "set", "delete", "clear"] as const;

/**
 * A Map that finds array, object and date keys by value, as shuffles do. Its prototype is `Map`'s and its methods are
 * hidden properties, so that it prints as a Map, and a strict comparison finds it equal to one with its entries.
 */
export class ValueMap<K, V> extends Map<K, V> {
  /** The keys that are objects, by hash. It is built on first use, by when a decoder has finished those keys. */
  #byHash: Map<number, K[]> | undefined;

  constructor(entries: Iterable<readonly [K, V]> = []) {
    super();
    Object.setPrototypeOf(this, Map.prototype);
    for (const name of VALUE_MAP_METHODS) {
      Object.defineProperty(this, name, { value: ValueMap.prototype[name], writable: true, configurable: true });
    }
    for (const [key, value] of entries) this.set(key, value);
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === "object" && value !== null && #byHash in value;
  }

  override get(key: K): V | undefined {
    return super.get(this.#stored(key));
  }

  override has(key: K): boolean {
    return super.has(this.#stored(key));
  }

  override set(key: K, value: V): this {
    const stored = this.#stored(key);
    if (comparesByValue(stored) && !super.has(stored)) this.#remember(stored);
    return super.set(stored, value);
  }

  override delete(key: K): boolean {
    const stored = this.#stored(key);
    if (this.#byHash && comparesByValue(stored)) {
      const hash = hashKey(stored);
      const others = this.#byHash.get(hash)?.filter((other) => other !== stored) ?? [];
      if (others.length > 0) this.#byHash.set(hash, others);
      else this.#byHash.delete(hash);
    }
    return super.delete(stored);
  }

  override clear(): void {
    this.#byHash = undefined;
    super.clear();
  }

  /** The map's own key that equals `key`, or else `key`. */
  #stored(key: K): K {
    if (!comparesByValue(key) || super.has(key)) return key;
    const candidates = this.#index().get(hashKey(key));
    return candidates?.find((other) => isSameKey(other, key)) ?? key;
  }

  #index(): Map<number, K[]> {
    if (!this.#byHash) {
      this.#byHash = new Map();
      for (const key of this.keys()) if (comparesByValue(key)) this.#remember(key);
    }
    return this.#byHash;
  }

  #remember(key: K): void {
    const byHash = this.#index();
    const hash = hashKey(key);
    byHash.set(hash, [...(byHash.get(hash) ?? []), key]);
  }
}

const comparesByValue = (key: unknown): boolean => typeof key === "object" && key !== null && isCopyable(key);
