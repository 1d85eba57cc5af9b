// Runs a trace again with other memory, through the pools and the eviction policy that executors have. No task runs.

import { SQL_PROCESS } from "../../cache/catalog.js";
import type { BlockCost } from "../../cache/costs/block-cost.js";
import type { TraceStep } from "../../cache/costs/trace.js";
import { BlockHistory } from "../../cache/eviction/block-history.js";
import { MemoryPool } from "../../cache/eviction/memory-pool.js";
import { EvictionPolicy, type Resident } from "../../cache/eviction/policy.js";
import { spillsToDisk } from "../../plan/plan.js";
import { BATCH_BYTES } from "../../values/batcher.js";

/** As in the block store: under eviction by cost, a block asks for this much at once. */
const TRIAL_BYTES = 32 * 1024 * 1024;

export interface Memory {
  /** Of each executor. */
  readonly poolBytes: number;
  readonly protectedShare: number;
  readonly executors: number;
  readonly evictsByCost: boolean;
}

export interface Outcome {
  /** Task time spent on computing partitions again. */
  readonly lostMs: number;
  readonly recomputed: number;
  /** The least pool in which every block and all working memory would have had room. */
  readonly peakBytes: number;
}

interface Block extends Resident {
  rdd: number;
  level: Resident["level"];
  readers: number;
  /** Where it is in memory. */
  holder: Holder | null;
  /** Where a task last needed it. */
  home: Holder | null;
  wasComputed: boolean;
  /** Its cache has ended, so it is computed whenever a later one needs it. */
  isDropped: boolean;
}

interface Holder {
  readonly policy: EvictionPolicy;
  readonly pool: MemoryPool<Block>;
  /** How many executors' memory it may use. */
  readonly size: number;
}

export function replay(steps: readonly TraceStep[], memory: Memory): Outcome {
  const session = new Replay(memory);
  for (const step of steps) session.take(step);
  return session.outcome;
}

class Replay {
  readonly outcome = { lostMs: 0, recomputed: 0, peakBytes: 0 };
  readonly #holders = new Map<string, Holder>();
  readonly #blocks = new Map<BlockCost, Block>();
  /** The blocks that the running task reads, which cannot be evicted. */
  readonly #open = new Set<Block>();

  constructor(private readonly memory: Memory) {}

  take(step: TraceStep): void {
    if (step.kind === "task") {
      this.#run(step, this.#holderOf(step.executor));
      return;
    }
    if (step.kind === "spared") {
      this.#runUnlessHeld(step);
      return;
    }
    for (const cost of step.blocks) {
      const block = this.#blockOf(cost);
      if (step.kind === "owned") block.level = { ...block.level, automatic: step.isAutomatic || undefined };
      else this.#drop(block, step.isForGood);
    }
  }

  #runUnlessHeld({ job, blocks }: TraceStep & { kind: "spared" }): void {
    if (blocks.every((cost) => this.#blockOf(cost).history.isHeld)) return;
    for (const cost of blocks.toSorted((a, b) => a.partition - b.partition)) {
      const { home } = this.#blockOf(cost);
      if (home) this.#run({ job, blocks: [cost], executionBytes: 0 }, home);
    }
  }

  #run({ job, blocks, executionBytes }: Omit<TraceStep & { kind: "task" }, "kind" | "executor">, holder: Holder): void {
    const { policy, pool } = holder;
    policy.enterJob(job, this.memory.evictsByCost);
    for (const cost of blocks) this.#need(cost, holder);
    const taken = inInstalments(executionBytes, (bytes) => pool.acquireExecution(bytes, -1));
    this.outcome.peakBytes = Math.max(this.outcome.peakBytes, (pool.storageBytes + taken) / holder.size);
    pool.releaseExecution(taken);
    for (const block of this.#open) block.readers = 0;
    this.#open.clear();
  }

  #need(cost: BlockCost, holder: Holder): void {
    const block = this.#blockOf(cost);
    if (this.#open.has(block)) return;
    const { history } = block;
    block.home = holder;
    (block.holder ?? holder).policy.use(history, block.holder !== null);
    if (!history.isHeld) this.#compute(cost, block, holder);
    const { useMemory, useOffHeap } = cost.cache.level;
    if (block.holder) block.holder.pool.touch(block);
    else if (!block.isDropped && useMemory && !useOffHeap) this.#store(block, holder);
    // Memory off the heap is not what varies.
    history.isHeld = !block.isDropped && (block.holder !== null || useOffHeap || spillsToDisk(block.level));
    block.readers = 1;
    this.#open.add(block);
  }

  #compute(cost: BlockCost, block: Block, holder: Holder): void {
    for (const input of cost.inputs) this.#need(input, holder);
    if (block.wasComputed) {
      this.outcome.lostMs += cost.ms + (block.isDropped ? 0 : cost.writeMs);
      if (!block.isDropped) this.outcome.recomputed++;
    }
    // An executor goes by its latest run of a block, cold as that may be.
    const seenMs = block.wasComputed ? cost.ms + cost.writeMs : cost.firstRun.ms + cost.lastWriteMs;
    block.wasComputed = true;
    const inputs = cost.inputs.map((input) => this.#blockOf(input));
    block.history.measure(
      block.memoryBytes,
      seenMs,
      inputs.map(({ history }) => history),
    );
    // A block on trial asks for room when it is whole, and its inputs have been read to their end.
    if (this.memory.evictsByCost && block.memoryBytes <= TRIAL_BYTES) for (const input of inputs) input.readers = 0;
  }

  #store(block: Block, holder: Holder): void {
    const { pool } = holder;
    const acquire = (bytes: number): boolean => pool.acquireStorage(bytes, block).victims !== null;
    const onTrial = this.memory.evictsByCost ? Math.min(TRIAL_BYTES, block.memoryBytes) : 0;
    if (!acquire(onTrial)) return;
    const taken = onTrial + inInstalments(block.memoryBytes - onTrial, acquire);
    if (taken < block.memoryBytes) {
      pool.releaseStorage(taken);
      return;
    }
    pool.touch(block);
    block.holder = holder;
  }

  #drop(block: Block, isForGood: boolean): void {
    block.holder?.pool.remove(block);
    block.holder = null;
    block.history.isHeld = false;
    // What a fault costs is no matter of memory.
    if (isForGood) block.isDropped = true;
    else block.wasComputed = false;
  }

  #blockOf(cost: BlockCost): Block {
    const known = this.#blocks.get(cost);
    if (known) return known;
    const { cache, bytes, wasAutomatic } = cost;
    const level = { useDisk: cache.level.useDisk, automatic: wasAutomatic || undefined };
    const unused = {
      history: new BlockHistory(),
      readers: 0,
      holder: null,
      home: null,
      wasComputed: false,
      isDropped: false,
    };
    const block = { rdd: cache.id, level, memoryBytes: Math.ceil(bytes), ...unused };
    this.#blocks.set(cost, block);
    return block;
  }

  #holderOf(executor: string): Holder {
    const known = this.#holders.get(executor);
    if (known) return known;
    const { poolBytes, protectedShare, executors } = this.memory;
    const size = executor === SQL_PROCESS ? executors : 1;
    const policy = new EvictionPolicy();
    const pool = new MemoryPool<Block>(size * poolBytes, size * poolBytes * protectedShare, policy, (block) => {
      block.holder = null;
      block.history.isHeld = spillsToDisk(block.level);
    });
    const holder = { policy, pool, size };
    this.#holders.set(executor, holder);
    return holder;
  }
}

/**
 * Memory is taken a batch at a time, so a request that fails in the end has evicted blocks on the way. Halving finds
 * the same end in fewer steps. Gives how many of the bytes were granted.
 */
function inInstalments(bytes: number, acquire: (bytes: number) => boolean): number {
  if (acquire(bytes)) return bytes;
  let taken = 0;
  for (let part = Math.floor(bytes / 2); part >= BATCH_BYTES / 2; part = Math.floor(part / 2)) {
    if (acquire(part)) taken += part;
  }
  return taken;
}
