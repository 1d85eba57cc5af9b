/** A map that forgets its least recently used entries. */
export class Recent<K, V> {
  private readonly entries = new Map<K, V>();

  constructor(private readonly capacity: number) {}

  get size(): number {
    return this.entries.size;
  }

  has(key: K): boolean {
    return this.entries.has(key);
  }

  obtain(key: K, create: () => V): V {
    const known = this.entries.get(key);
    // Moving an entry costs more than finding it, and order matters only once the map fills up.
    if (known !== undefined && this.entries.size * 2 < this.capacity) return known;
    const value = known ?? create();
    this.entries.delete(key);
    this.entries.set(key, value);
    if (this.entries.size > this.capacity) this.entries.delete(this.entries.keys().next().value as K);
    return value;
  }

  /** Removes an entry, and gives its value. */
  take(key: K): V | undefined {
    const value = this.entries.get(key);
    this.entries.delete(key);
    return value;
  }

  delete(key: K): void {
    this.entries.delete(key);
  }
}
