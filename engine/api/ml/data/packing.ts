// Copies records into blocks, and checks them on the way.

import { inspect } from "node:util";
import type { OfferedRecords } from "../../../task/loop/flow.js";
import type { Batch } from "../../../values/batch.js";
import { decodeBatch, openBatch } from "../../../values/codec.js";
import type { Vector } from "../types.js";
import { checkVector, describeValue, featuresOf } from "../vectors.js";
import { type Block, capacityOf, type LentBlock, type PointBlock, strideOf } from "./blocks.js";
import { isSound, lentPointsOf, type PointColumns, pointColumnsOf } from "./point-columns.js";

/**
 * A batch stores whole numbers and floats narrowly, and each pass would pay to widen them again. So `numbers` starts
 * with one that only a double can hold.
 */
const NEEDS_A_DOUBLE = 0.1;

/** How records become points. */
export interface Reading {
  /** The name that errors give. */
  readonly learner: string;
  /** Where a row has its features. */
  readonly columns?: readonly string[];
  /** Where a row has its label. With this, a record that is an array is `[label, features]`. */
  readonly label?: string;
}

function labelOf(record: unknown, { learner, label }: Reading): number {
  if (typeof record !== "object" || record === null || (Array.isArray(record) && record.length !== 2)) {
    throw new TypeError(`${learner} needs each record to be [label, features], and found ${inspect(record)}`);
  }
  const value = Array.isArray(record) ? record[0] : (record as Record<string, unknown>)[label as string];
  if (value === 0 || value === 1 || typeof value === "boolean") return Number(value);
  const place = Array.isArray(record) ? "one" : `one in the column ${JSON.stringify(label)}`;
  throw new RangeError(
    `${learner} tells two classes apart, so each label must be 0, 1, false or true, and ${place} is ${describeValue(value)}`,
  );
}

/** Copies a point, and says whether it was sound. `checkVector` explains what is wrong with one that is not. */
function copyPoint(point: Vector, dimension: number, numbers: Float64Array, start: number): boolean {
  if (point?.length !== dimension) return false;
  for (let j = 0; j < dimension; j++) {
    const value = point[j];
    if (!Number.isFinite(value)) return false;
    numbers[start + j] = value;
  }
  return true;
}

class BlockBuilder {
  readonly #numbers: Float64Array;
  readonly #labels: Int32Array;
  readonly #stride: number;
  readonly #capacity: number;
  count = 0;

  constructor(
    readonly dimension: number,
    private readonly reading: Reading,
  ) {
    this.#stride = strideOf(dimension);
    this.#capacity = capacityOf(dimension);
    this.#numbers = new Float64Array(1 + this.#capacity * this.#stride);
    this.#numbers[0] = NEEDS_A_DOUBLE;
    this.#labels = new Int32Array(reading.label === undefined ? 0 : this.#capacity);
  }

  get isFull(): boolean {
    return this.count === this.#capacity;
  }

  add(point: unknown, label: number): void {
    if (!copyPoint(point as Vector, this.dimension, this.#numbers, 1 + this.count * this.#stride)) {
      checkVector(this.reading.learner, point, this.dimension);
    }
    if (this.#labels.length > 0) this.#labels[this.count] = label;
    this.count++;
  }

  /** Adds the points from `first` on, until the block is full. Gives how many it added. */
  addColumns({ count, labels, rows, coordinates }: PointColumns, first: number): number {
    const { dimension } = this;
    const [numbers, stride] = [this.#numbers, this.#stride];
    const added = Math.min(count - first, this.#capacity - this.count);
    const start = 1 + this.count * stride;
    if (rows && stride === dimension) {
      numbers.set(rows.subarray(first * dimension, (first + added) * dimension), start);
    } else if (rows) {
      for (let i = 0; i < added; i++)
        numbers.set(rows.subarray((first + i) * dimension, (first + i + 1) * dimension), start + i * stride);
    }
    for (const [j, column] of coordinates.entries()) {
      for (let i = 0; i < added; i++) numbers[start + i * stride + j] = column[first + i];
    }
    if (labels) this.#labels.set(labels.subarray(first, first + added), this.count);
    this.count += added;
    return added;
  }

  take(): PointBlock {
    const { count, dimension } = this;
    this.count = 0;
    const numbers = this.#numbers.subarray(0, 1 + count * this.#stride);
    return { count, dimension, numbers, labels: this.#labels.subarray(0, count) };
  }
}

/** Its blocks share their memory, so each must be used or encoded before the next is asked for. */
class Packer {
  #builder: BlockBuilder | undefined;

  constructor(private readonly reading: Reading) {}

  *addRecords(records: Iterable<unknown>): Generator<PointBlock> {
    const { reading } = this;
    const { learner, columns } = reading;
    const isLabelled = reading.label !== undefined;
    for (const record of records) {
      const label = isLabelled ? labelOf(record, reading) : 0;
      const point = featuresOf(learner, isLabelled && Array.isArray(record) ? record[1] : record, columns);
      this.#builder ??= new BlockBuilder(checkVector(learner, point).length, reading);
      this.#builder.add(point, label);
      if (this.#builder.isFull) yield this.#builder.take();
    }
  }

  /** Builds the batch's records only if its columns will not do, as when one of them is to be refused. */
  *addBatch(batch: Batch): Generator<PointBlock> {
    const points = pointColumnsOf(batch, this.reading.label !== undefined);
    if (points) this.#builder ??= new BlockBuilder(points.dimension, this.reading);
    const builder = this.#builder;
    if (!points || points.dimension !== builder?.dimension || !isSound(points)) {
      yield* this.addRecords(decodeBatch(batch));
      return;
    }
    for (let done = 0; done < points.count; ) {
      done += builder.addColumns(points, done);
      if (builder.isFull) yield builder.take();
    }
  }

  *finish(): Generator<PointBlock> {
    if (this.#builder?.count) yield this.#builder.take();
  }
}

/** All blocks but the last are full, however the records came. Each is valid only until the next is asked for. */
export function* packPoints(offered: OfferedRecords, reading: Reading): Generator<PointBlock> {
  const packer = new Packer(reading);
  if ("records" in offered) yield* packer.addRecords(offered.records);
  else for (const batch of offered.batches) yield* packer.addBatch(batch);
  yield* packer.finish();
}

/** Null if the batch cannot lend its points. */
function cutIntoBlocks(batch: Batch): LentBlock[] | null {
  const points: LentBlock | null = lentPointsOf(batch);
  if (!points) return null;
  const { count, dimension, rows, coordinates } = points;
  const capacity = capacityOf(dimension);
  const blocks: LentBlock[] = [];
  for (let start = 0; start < count; start += capacity) {
    const end = Math.min(start + capacity, count);
    blocks.push({
      count: end - start,
      dimension,
      rows: rows?.subarray(start * dimension, end * dimension) ?? null,
      coordinates: coordinates.map((column) => column.subarray(start, end)),
    });
  }
  return blocks;
}

/** A batch never changes, so each pass can use the views that the first made. They go when the batch does. */
const lentBlocks = new WeakMap<Batch, LentBlock[] | null>();

/** For points that an earlier pass found sound: blocks that are views of the batches, and end where those do. */
export function* lendPoints(offered: OfferedRecords, reading: Reading): Generator<Block> {
  if ("records" in offered) return yield* packPoints(offered, reading);
  for (const batch of offered.batches) {
    if (!lentBlocks.has(batch)) lentBlocks.set(batch, cutIntoBlocks(batch));
    yield* lentBlocks.get(batch) ?? packPoints({ batches: [batch] }, reading);
  }
}

const copiedBlocks = new WeakMap<Batch, PointBlock[]>();

/** The blocks of a working copy, as views that stay the same objects from pass to pass. */
export function* lendCopy(offered: OfferedRecords): Generator<PointBlock> {
  if ("records" in offered) return yield* offered.records as Iterable<PointBlock>;
  for (const batch of offered.batches) {
    if (!copiedBlocks.has(batch)) {
      const opened = openBatch(batch, { lends: true });
      copiedBlocks.set(batch, opened.form.build(opened) as PointBlock[]);
    }
    yield* copiedBlocks.get(batch) as PointBlock[];
  }
}
