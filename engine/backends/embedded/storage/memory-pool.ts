import type { EvictionCause } from "../../../plan/events.js";

/** A block that occupies a pool. */
export interface Resident {
  readonly rdd: number;
  readonly memoryBytes: number;
  readonly readers: number;
}

/**
 * Spark's unified memory: execution and storage each borrow what the other leaves free. Storage evicts only
 * blocks, and execution evicts them only while storage holds more than `protectedBytes`.
 */
export class MemoryPool<Block extends Resident> {
  /** Least recently used first. */
  private readonly residents = new Set<Block>();
  storageBytes = 0;
  executionBytes = 0;

  /** `evict` is told of a block after its memory is taken back. */
  constructor(
    private readonly capacity: number,
    private readonly protectedBytes: number,
    private readonly evict: (block: Block, cause: EvictionCause) => void,
  ) {}

  /** Reserves room for part of a block of `rdd`, at the cost of other RDDs only. */
  acquireStorage(bytes: number, rdd: number): boolean {
    if (!this.makeRoom(this.shortfall(bytes), { kind: "block", rdd })) return false;
    this.storageBytes += bytes;
    return true;
  }

  releaseStorage(bytes: number): void {
    this.storageBytes -= bytes;
  }

  acquireExecution(bytes: number, rdd: number): boolean {
    const shortfall = this.shortfall(bytes);
    const borrowed = Math.max(0, this.storageBytes - this.protectedBytes);
    if (shortfall > borrowed || !this.makeRoom(shortfall, { kind: "execution", rdd })) return false;
    this.executionBytes += bytes;
    return true;
  }

  releaseExecution(bytes: number): void {
    this.executionBytes -= bytes;
  }

  /** Makes a block, whose room is reserved, the last to be evicted. */
  touch(block: Block): void {
    this.residents.delete(block);
    this.residents.add(block);
  }

  remove(block: Block): void {
    if (this.residents.delete(block)) this.releaseStorage(block.memoryBytes);
  }

  private shortfall(bytes: number): number {
    return this.storageBytes + this.executionBytes + bytes - this.capacity;
  }

  /** Chooses every victim before it evicts any, so that a request that cannot be met costs nothing. */
  private makeRoom(bytes: number, cause: EvictionCause): boolean {
    if (bytes <= 0) return true;
    const victims: Block[] = [];
    let freed = 0;
    for (const block of this.residents) {
      if (block.readers > 0 || (cause.kind === "block" && block.rdd === cause.rdd)) continue;
      victims.push(block);
      freed += block.memoryBytes;
      if (freed >= bytes) break;
    }
    if (freed < bytes) return false;
    for (const block of victims) {
      this.remove(block);
      this.evict(block, cause);
    }
    return true;
  }
}
