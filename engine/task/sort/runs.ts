import type { Batch } from "../../values/batch.js";
import { isFull } from "../../values/batcher.js";
import { BatchWriter, decodeEach } from "../../values/codec.js";
import { Reservation } from "../spill/reservation.js";
import type { Segment, SpillFile } from "../spill/spill-file.js";
import type { RunningTask } from "../task-context.js";

/** Small, because a merge holds one batch of each of many runs. */
const RUN_BATCH_BYTES = 32 * 1024;

/** Records that were spilled, to be read back in the same order. */
export class Run {
  /** About the bytes that its largest batch takes once it is read. */
  largestBatch = 0;
  readonly #writer = new BatchWriter();
  readonly #segments: Segment[] = [];

  constructor(private readonly file: SpillFile) {}

  add(record: unknown): void {
    this.#writer.add(record);
    if (isFull(this.#writer, RUN_BATCH_BYTES)) this.flush();
  }

  flush(): void {
    this.largestBatch = Math.max(this.largestBatch, this.#writer.bytes);
    if (this.#writer.count > 0) this.#segments.push(this.file.append(this.#writer.finish()));
  }

  *chunks(): Generator<unknown[]> {
    this.flush();
    yield* decodeEach(this.file.read(this.#segments));
  }
}

/** Batches to be read later, any number of times: in memory while the pool allows, and then on disk. */
export class BatchBuffer implements Iterable<Batch> {
  readonly #reservation: Reservation;
  readonly #inMemory: Batch[] = [];
  readonly #spilled: Segment[] = [];
  #bytes = 0;

  constructor(
    private readonly context: RunningTask,
    rdd: number,
  ) {
    this.#reservation = new Reservation(context, rdd);
  }

  add(batch: Batch): void {
    this.#bytes += batch.length;
    if (this.#spilled.length === 0 && this.#reservation.covers(this.#bytes)) this.#inMemory.push(batch);
    else this.#spilled.push(this.context.spill.append(batch));
  }

  addAll(batches: Iterable<Batch>): this {
    for (const batch of batches) this.add(batch);
    return this;
  }

  *[Symbol.iterator](): Generator<Batch> {
    yield* this.#inMemory;
    yield* this.context.spill.read(this.#spilled);
  }
}
