// Takes a batch of tuples apart by columns, without building the tuples.

import type { Batch } from "./batch.js";
import { openBatch } from "./codec.js";
import type { Shape } from "./shape.js";
import { type OpenBatch, readerFor, type ShapeReader } from "./shape-reader.js";
import { anyArray, type Items } from "./value-list.js";

/** Some values as columns with one item for each, so that `form` can build any choice of them. */
export interface ValueColumns {
  readonly form: ShapeReader;
  readonly count: number;
  readonly columns: readonly Items[];
}

export interface PairColumns {
  readonly keys: Items;
  readonly values: ValueColumns;
}

/** Makes one column, with an item for each record, from the columns of a batch. */
type Picker = (columns: readonly Items[], count: number) => Items;

const readerOf = (shape: Shape): ShapeReader => readerFor(JSON.stringify(shape));

/** Makes pickers for the parts of a shape, which must be given in their order. */
class Picking {
  readonly pickers: Picker[] = [];
  /** The first of the batch's columns that no picker has taken. */
  #next = 0;

  /** Adds a picker that gives the part itself. */
  whole(shape: Shape): void {
    this.pickers.push(this.#pickWhole(shape));
  }

  /** Gives the shape that builds the part from what its pickers make. What varies in length is built at once. */
  flatten(shape: Shape): Shape {
    if (shape === "date" || shape === "boolean") {
      this.pickers.push(this.#pickColumn());
      return shape;
    }
    if (typeof shape === "object" && "tuple" in shape) return { tuple: shape.tuple.map((item) => this.flatten(item)) };
    if (typeof shape === "object" && "keys" in shape) {
      if (shape.instance) this.pickers.push(this.#pickColumn());
      return { ...shape, fields: shape.fields.map((field) => this.flatten(field)) };
    }
    this.whole(shape);
    return "any";
  }

  #pickColumn(): Picker {
    const at = this.#next++;
    return (columns) => columns[at];
  }

  #pickWhole(shape: Shape): Picker {
    if (shape === "number" || shape === "string" || shape === "any") return this.#pickColumn();
    const form = readerOf(shape);
    const start = this.#next;
    this.#next += form.columns;
    return (columns, count) => form.build({ count, columns: columns.slice(start, start + form.columns) });
  }
}

const itemsOf = (shape: Shape): readonly Shape[] | null =>
  typeof shape === "object" && "tuple" in shape ? shape.tuple : null;

const pickAll = (pickers: readonly Picker[], { columns, count }: OpenBatch): Items[] =>
  pickers.map((picker) => picker(columns as Items[], count));

/** Rows that end early get nulls. */
function transpose(rows: readonly (readonly unknown[])[], width: number): Items[] {
  const columns = Array.from({ length: width }, anyArray);
  for (const row of rows) for (let at = 0; at < width; at++) columns[at].push(at < row.length ? row.at(at) : null);
  return columns;
}

/** The first `width` items of each record, which must be an array, with null for any that it lacks. */
export function rowColumnsOf(batch: Batch, width: number): Items[] {
  const opened = openBatch(batch);
  const items = itemsOf(opened.form.shape);
  if (!items) return transpose(opened.form.build(opened) as unknown[][], width);
  const picking = new Picking();
  for (let at = 0; at < width; at++) picking.whole(items[at] ?? "null");
  return pickAll(picking.pickers, opened);
}

/** The first picker gives the keys, and `form` builds the values from what the others give. */
const pairLayouts = new WeakMap<ShapeReader, { pickers: Picker[]; form: ShapeReader }>();

/** `asPair` refuses a record that is no pair. */
export function pairColumnsOf(batch: Batch, asPair: (record: unknown) => readonly unknown[]): PairColumns {
  const opened = openBatch(batch);
  const { count } = opened;
  const items = itemsOf(opened.form.shape);
  if (items?.length !== 2) {
    const [keys, values] = transpose(opened.form.build(opened).map(asPair), 2);
    return { keys, values: { form: readerOf("any"), count, columns: [values] } };
  }
  let layout = pairLayouts.get(opened.form);
  if (!layout) {
    const picking = new Picking();
    picking.whole(items[0]);
    layout = { pickers: picking.pickers, form: readerOf(picking.flatten(items[1])) };
    pairLayouts.set(opened.form, layout);
  }
  const [keys, ...columns] = pickAll(layout.pickers, opened);
  return { keys, values: { form: layout.form, count, columns } };
}
