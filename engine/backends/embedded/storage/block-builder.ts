import { type Level, spillsToDisk } from "../../../plan/plan.js";
import type { Batch } from "../../../values/batch.js";
import { type Extent, SequenceWriter } from "./pieces.js";

/** Charged to every block, so that an empty one has a size, and a size of 0 can mean that there is no block. */
export const BLOCK_OVERHEAD = 8;

/** The storage memory that a block may take. */
export interface Allowance {
  /** How much the block may hold before it asks, so that its cost is known by the time that it evicts others. */
  readonly trialBytes: number;
  acquire(bytes: number, measuredBytes: number): boolean;
  release(bytes: number): void;
}

/** A batch that is a view of a larger buffer would keep all of that buffer alive, uncounted. */
export function ownCopy(batch: Batch): Batch {
  return batch.byteLength === batch.buffer.byteLength ? batch : new Uint8Array(batch);
}

/** In memory, on disk or both. */
export interface BlockContent {
  batches: Batch[] | null;
  extents: Extent[] | null;
}

/** Fills a block, reserving memory as it grows. If that runs out, it moves to disk, or else gives up. */
export class BlockBuilder {
  private readonly batches: Batch[] = [];
  private reserved = 0;
  private writer: SequenceWriter | null = null;
  /** All that was offered so far. */
  measuredBytes = BLOCK_OVERHEAD;
  /** Once set, it takes no more, and `drain` gives back what it took. */
  refused = false;

  constructor(
    readonly level: Level,
    private readonly allowance: Allowance,
    private readonly newPath: () => string,
  ) {
    if (!level.useMemory) this.overflow();
    else if (allowance.trialBytes === 0) this.reserveAll();
  }

  add(batch: Batch): void {
    this.measuredBytes += batch.length;
    if (this.writer) {
      this.writer.add(batch);
      return;
    }
    this.batches.push(ownCopy(batch));
    if (this.measuredBytes > this.allowance.trialBytes) this.reserveAll();
  }

  /** Asks for the memory that it holds on trial. After the last batch, this settles `refused`. */
  reserveAll(): void {
    const bytes = this.measuredBytes - this.reserved;
    if (this.writer || this.refused || bytes === 0) return;
    if (this.allowance.acquire(bytes, this.measuredBytes)) this.reserved += bytes;
    else this.overflow();
  }

  /** Hands over the content, along with the memory reserved for it. */
  finish(): BlockContent {
    if (this.writer) return { batches: null, extents: this.writer.finish() };
    this.reserved = 0;
    return { batches: this.batches.splice(0), extents: null };
  }

  /** Gives back what was added, freeing its memory on the way. */
  *drain(): Generator<Batch, void> {
    this.batches.reverse();
    for (let batch = this.batches.pop(); batch; batch = this.batches.pop()) {
      this.unreserve(Math.min(batch.length, this.reserved));
      yield batch;
    }
    this.unreserve(this.reserved);
  }

  /** Frees whatever was not handed over. */
  abort(): void {
    this.writer?.abort();
    this.batches.length = 0;
    this.unreserve(this.reserved);
  }

  private overflow(): void {
    this.refused = !spillsToDisk(this.level);
    if (this.refused) return;
    this.writer = new SequenceWriter(this.newPath());
    for (const batch of this.drain()) this.writer.add(batch);
  }

  private unreserve(bytes: number): void {
    this.allowance.release(bytes);
    this.reserved -= bytes;
  }
}
