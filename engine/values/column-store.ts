// A sort, a join or a grouping holds all its values before it gives one. Held as objects, each would be moved twice by
// the collector and then read from all over the heap. Held as columns, it is built just before it is used.

import type { ShapeReader } from "./shape-reader.js";
import { heapSizeOfAll } from "./size.js";
import type { ValueColumns } from "./tuple-columns.js";
import { anyArray, type Items, ValueList } from "./value-list.js";

/** Values that can be read in any order. */
export interface HeldValues {
  readonly length: number;
  gather(positions: Uint32Array): Items;
}

export class ColumnStore implements HeldValues {
  length = 0;
  /** That of the first values. Any that have another are built, and kept in `others`. */
  #form: ShapeReader | undefined;
  #columns: ValueList[] = [];
  #rows = 0;
  readonly #others = new ValueList();
  /** Once there are others: for each value its row, or the complement of its place among them. */
  readonly #places = new ValueList();

  /** Gives about the bytes that the values take here. */
  add(values: ValueColumns): number {
    const { form, count, columns } = values;
    if (!this.#form) [this.#form, this.#columns] = [form, columns.map(() => new ValueList())];
    const fits = form.key === this.#form.key;
    if (!fits || this.#others.length > 0) this.#notePlaces(count, fits);
    this.length += count;
    if (!fits) {
      const built = form.build(values);
      this.#others.pushAll(built);
      return heapSizeOfAll(built);
    }
    this.#rows += count;
    for (const [at, column] of columns.entries()) this.#columns[at].pushAll(column);
    return columns.reduce((bytes, column) => bytes + heapSizeOfAll(column), 0);
  }

  /** Each call builds the values anew, but for their parts of varying length. */
  gather(positions: Uint32Array): Items {
    if (this.#others.length === 0) return this.#build(positions);
    const places = this.#places.gather(positions) as Int32Array;
    const built = this.#build(new Uint32Array(places.filter((place) => place >= 0)));
    const gathered = anyArray();
    let next = 0;
    for (const place of places) gathered.push(place >= 0 ? built.at(next++) : this.#others.items[~place]);
    return gathered;
  }

  #notePlaces(count: number, areRows: boolean): void {
    const places = this.#places;
    while (places.length < this.length) places.push(places.length);
    for (let i = 0; i < count; i++) places.push(areRows ? this.#rows + i : ~(this.#others.length + i));
  }

  #build(rows: Uint32Array): Items {
    const columns = this.#columns.map((column) => column.gather(rows));
    const form = this.#form as ShapeReader;
    return form.shape === "any" ? columns[0] : form.build({ count: rows.length, columns });
  }
}
