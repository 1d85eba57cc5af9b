import type { Level } from "../../../plan/plan.js";
import type { Batch } from "../../../values/batch.js";
import { type Extent, SequenceWriter } from "./pieces.js";

/** Charged to every block, so that an empty one has a size, and a size of 0 can mean that there is no block. */
export const BLOCK_OVERHEAD = 8;

/** The storage memory that a block may take. */
export interface Allowance {
  acquire(bytes: number): boolean;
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
    private readonly level: Level,
    private readonly allowance: Allowance,
    private readonly newPath: () => string,
  ) {
    if (!level.useMemory || !this.reserve(BLOCK_OVERHEAD)) this.overflow();
  }

  add(batch: Batch): void {
    this.measuredBytes += batch.length;
    if (this.writer) {
      this.writer.add(batch);
    } else if (this.reserve(batch.length)) {
      this.batches.push(ownCopy(batch));
    } else {
      this.batches.push(batch);
      this.overflow();
    }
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
    this.refused = !this.level.useDisk;
    if (this.refused) return;
    this.writer = new SequenceWriter(this.newPath());
    for (const batch of this.drain()) this.writer.add(batch);
  }

  private reserve(bytes: number): boolean {
    if (!this.allowance.acquire(bytes)) return false;
    this.reserved += bytes;
    return true;
  }

  private unreserve(bytes: number): void {
    this.allowance.release(bytes);
    this.reserved -= bytes;
  }
}
