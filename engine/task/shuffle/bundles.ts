// Between thousands of maps and reducers, a map may have one record for each reducer, and a batch for each would cost
// far more than its record. So a map with little output writes one batch, a bundle, for each group of reducers.

import type { Batch } from "../../values/batch.js";
import { isFull } from "../../values/batcher.js";
import { BatchWriter, decodeBatch, encodeBatch } from "../../values/codec.js";

/** How many neighbouring reducers share a bundle. */
export const GROUP_REDUCERS = 32;

export const groupOf = (reducer: number): number => Math.floor(reducer / GROUP_REDUCERS);

/** With fewer records to a bundle, most of its reducers would look at it for nothing. */
const FEWEST_RECORDS = 4;

type Addressed = [reducer: number, record: unknown];

/** The bundles of one map task. */
export class Bundler {
  readonly #writers = new Map<number, BatchWriter>();
  #latest: BatchWriter | undefined;
  #records = 0;

  constructor(private readonly mostBytes: number) {}

  /** Gives false once a bundle has grown too large. It takes the record all the same. */
  add(reducer: number, record: unknown): boolean {
    const group = groupOf(reducer);
    let writer = this.#writers.get(group);
    if (!writer) {
      writer = new BatchWriter(false, this.#latest?.shape);
      this.#writers.set(group, writer);
    }
    this.#latest = writer;
    this.#records++;
    try {
      writer.add([reducer, record]);
    } catch (error) {
      // Encoded alone, the record gives an error whose path starts at it.
      encodeBatch([record]);
      throw error;
    }
    return writer.bytes <= this.mostBytes;
  }

  get isWorthwhile(): boolean {
    return this.#records >= FEWEST_RECORDS * this.#writers.size;
  }

  *finish(): Generator<[group: number, bundle: Batch]> {
    for (const [group, writer] of this.#writers) yield [group, writer.finish(Buffer.allocUnsafe)];
  }

  /** In place of `finish`: the records again, with those of each reducer in their order. */
  *records(): Generator<Addressed> {
    for (const [, bundle] of this.finish()) yield* decodeBatch(bundle) as Addressed[];
  }
}

/** The batches of each reducer that these bundles have records for. */
export function unbundle(bundles: Iterable<Batch>): Map<number, Batch[]> {
  const shares = new Map<number, { writer: BatchWriter; batches: Batch[] }>();
  for (const bundle of bundles) {
    for (const [reducer, record] of decodeBatch(bundle) as Addressed[]) {
      let share = shares.get(reducer);
      if (!share) {
        share = { writer: new BatchWriter(), batches: [] };
        shares.set(reducer, share);
      }
      share.writer.add(record);
      if (isFull(share.writer)) share.batches.push(share.writer.finish());
    }
  }
  for (const { writer, batches } of shares.values()) if (writer.count > 0) batches.push(writer.finish());
  return new Map(Array.from(shares, ([reducer, { batches }]) => [reducer, batches]));
}
