/** Up to this many, a scan is quicker than a hash table. */
const MOST_SCANNED = 16;

/** Numbers the objects of one record by identity. */
export class ObjectList {
  items: object[] = [];
  length = 0;
  #numbers: Map<object, number> | undefined;

  /** The object's number, or -1. */
  indexOf(object: object): number {
    if (this.#numbers) return this.#numbers.get(object) ?? -1;
    for (let i = 0; i < this.length; i++) if (this.items[i] === object) return i;
    return -1;
  }

  /** Gives false, and adds nothing, if the object is there already. */
  add(object: object): boolean {
    if (this.indexOf(object) >= 0) return false;
    this.#numbers?.set(object, this.length);
    this.items[this.length++] = object;
    if (this.length === MOST_SCANNED) this.#numbers = new Map(this.items.map((item, i) => [item, i]));
    return true;
  }

  clear(): void {
    if (this.#numbers) this.items = [];
    this.#numbers = undefined;
    this.length = 0;
  }
}
