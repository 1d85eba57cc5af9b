import { outOfLine } from "./compile.js";

const INTEGERS = 0;
const DOUBLES = 1;
const ANYTHING = 2;

export type Items = Int32Array | Float64Array | unknown[];

/** An array that V8 never takes for one of numbers, so that the code which uses it meets one kind only. */
export const anyArray = (): unknown[] => [null].slice(1);

export const nulls = (length: number): unknown[] => new Array(length).fill(null);

/**
 * What a table holds for each of its entries. While those are all numbers they are in a typed array: a large plain
 * array takes fresh pages from the system each time that it grows, and is then left to a full collection.
 */
export class ValueList {
  length = 0;
  /** May be longer than `length`. A hot loop reads it directly, so that V8 learns its type for that loop alone. */
  items: Items = new Int32Array(16);
  #holds = INTEGERS;
  #capacity = 16;

  static from(values: Iterable<unknown>): ValueList {
    const list = new ValueList();
    for (const value of values) list.push(value);
    return list;
  }

  /** Gives the new length. */
  push(value: unknown): number {
    if (this.length === this.#capacity) this.#grow();
    this.set(this.length, value);
    return ++this.length;
  }

  pushAll(values: Items): void {
    if (Array.isArray(values) || this.#holds === ANYTHING) {
      let i = 0;
      while (i < values.length && this.#holds !== ANYTHING) this.push(values.at(i++));
      const items = this.items as unknown[];
      this.length += values.length - i;
      while (i < values.length) items.push(values.at(i++));
      return;
    }
    while (this.length + values.length > this.#capacity) this.#grow();
    if (values instanceof Float64Array && this.#holds === INTEGERS) this.#widen(DOUBLES, this.length, 0);
    (this.items as Int32Array | Float64Array).set(values, this.length);
    this.length += values.length;
  }

  set(at: number, value: unknown): void {
    const holds = this.#holds;
    if (holds === ANYTHING) (this.items as unknown[])[at] = value;
    else if (typeof value !== "number") this.#widen(ANYTHING, at, value);
    else if (holds === DOUBLES) (this.items as Float64Array)[at] = value;
    else if (Object.is(value | 0, value)) (this.items as Int32Array)[at] = value;
    else this.#widen(DOUBLES, at, value);
  }

  /** The items at these positions. Each kind has its own loop, in which no number is boxed. */
  gather(positions: Uint32Array): Items {
    const { items } = this;
    const { length } = positions;
    if (items instanceof Int32Array) {
      const gathered = new Int32Array(length);
      for (let i = 0; i < length; i++) gathered[i] = items[positions[i]];
      return gathered;
    }
    if (items instanceof Float64Array) {
      const gathered = new Float64Array(length);
      for (let i = 0; i < length; i++) gathered[i] = items[positions[i]];
      return gathered;
    }
    const gathered = nulls(length);
    for (let i = 0; i < length; i++) gathered[i] = items[positions[i]];
    return gathered;
  }

  /** The items, if they are all numbers. */
  get numbers(): Int32Array | Float64Array | null {
    return Array.isArray(this.items) ? null : this.items.subarray(0, this.length);
  }

  readonly #grow = outOfLine((): void => {
    this.#capacity *= this.#capacity < 1 << 16 ? 4 : 2;
    const larger = this.#holds === INTEGERS ? new Int32Array(this.#capacity) : new Float64Array(this.#capacity);
    larger.set(this.items as ArrayLike<number>);
    this.items = larger;
  });

  readonly #widen = outOfLine((holds: number, at: number, value: unknown): void => {
    const numbers = this.items as ArrayLike<number>;
    if (holds === DOUBLES) this.items = new Float64Array(numbers);
    else {
      this.items = anyArray();
      for (let i = 0; i < this.length; i++) this.items.push(numbers[i]);
      // A plain array grows by itself.
      this.#capacity = -1;
    }
    this.#holds = holds;
    this.set(at, value);
  });
}
