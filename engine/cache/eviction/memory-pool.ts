import type { EvictionCause, EvictionReason } from "../../plan/events.js";
import { sum } from "../../util/collections.js";
import { type Candidate, type Choice, type EvictionPolicy, isAutomatic, type Resident } from "./policy.js";

/**
 * Spark's unified memory: execution and storage each borrow what the other leaves free. Storage evicts only
 * blocks, and execution evicts the user's only while they hold more than `protectedBytes`.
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
    private readonly policy: EvictionPolicy,
    private readonly evict: (block: Block, cause: EvictionCause, reason: EvictionReason | undefined) => void,
  ) {}

  /** What reserving `bytes` for a block would evict, which is never a block of the same RDD. */
  chooseFor(bytes: number, newcomer: Candidate): Choice<Block> {
    const shortfall = this.shortfall(bytes);
    return shortfall <= 0 ? { victims: [] } : this.policy.choose(this.residents, shortfall, newcomer);
  }

  /** Reserves room for part of a block, unless the choice that it gives has no `victims`. */
  acquireStorage(bytes: number, newcomer: Candidate): Choice<Block> {
    const choice = this.chooseFor(bytes, newcomer);
    if (this.makeRoom(choice, { kind: "block", rdd: newcomer.rdd })) this.storageBytes += bytes;
    return choice;
  }

  releaseStorage(bytes: number): void {
    this.storageBytes -= bytes;
  }

  acquireExecution(bytes: number, rdd: number): boolean {
    const shortfall = this.shortfall(bytes);
    if (shortfall > 0) {
      const automatic = sum([...this.residents], (block) => (isAutomatic(block) ? block.memoryBytes : 0));
      const borrowed = Math.max(0, this.storageBytes - automatic - this.protectedBytes);
      if (shortfall > automatic + borrowed) return false;
      if (!this.makeRoom(this.policy.choose(this.residents, shortfall), { kind: "execution", rdd })) return false;
    }
    this.executionBytes += bytes;
    return true;
  }

  releaseExecution(bytes: number): void {
    this.executionBytes -= bytes;
  }

  /** Makes a block, whose room is reserved, the most recently used. */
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

  /** Every victim is chosen before any is evicted, so that a request that cannot be met costs nothing. */
  private makeRoom({ victims }: Choice<Block>, cause: EvictionCause): boolean {
    for (const { block, reason } of victims ?? []) {
      this.remove(block);
      block.history.evicted();
      this.evict(block, cause, reason);
    }
    return victims !== null;
  }
}
