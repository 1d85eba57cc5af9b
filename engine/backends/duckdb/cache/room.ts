// Which cached DataFrames must leave memory. DuckDB has only what the executors leave, so their caches count too.

import type { Cache } from "../../../cache/cache.js";
import type { CacheCatalog } from "../../../cache/catalog.js";
import type { Candidate, Choice, EvictionPolicy, Resident } from "../../../cache/eviction/policy.js";
import type { Level } from "../../../plan/plan.js";
import { sum } from "../../../util/collections.js";
import type { MemoryShare } from "../memory-share.js";

export class Room {
  constructor(
    private readonly memory: MemoryShare,
    private readonly catalog: CacheCatalog | undefined,
    private readonly policy: EvictionPolicy,
  ) {}

  /** What DataFrames of this level may take together. The user's may also have what automatic RDD caches hold. */
  capacity({ useOffHeap, automatic }: Pick<Level, "useOffHeap" | "automatic">): number {
    const spare = automatic || useOffHeap ? 0 : sum(this.#automaticRdds(), ({ blocks }) => blocks.memoryBytes);
    return this.memory.storageBytes(useOffHeap) + spare;
  }

  /** The blocks to evict so that the rest of `residents` fit in `bytes`. */
  choose<Block extends Resident>(residents: readonly Block[], bytes: number, newcomer?: Candidate): Choice<Block> {
    const excess = bytesOf(residents) - bytes;
    const choice = this.policy.choose(residents, excess, newcomer);
    if (!choice.victims) return choice;
    // Blocks differ widely in size, and a large victim may leave room for the small ones before it.
    let surplus = sum(choice.victims, ({ block }) => block.memoryBytes) - excess;
    const victims: typeof choice.victims = [];
    for (const victim of choice.victims.reverse()) {
      if (victim.block.memoryBytes <= surplus) surplus -= victim.block.memoryBytes;
      else victims.unshift(victim);
    }
    return { victims };
  }

  /** Ends automatic RDD caches, the oldest first, until DataFrames that take `bytes` fit beside the rest. */
  reclaim(bytes: number): void {
    for (const { id } of this.#automaticRdds()) {
      if (bytes <= this.memory.storageBytes(false)) return;
      // It fails only if the executors have ended, which frees the memory too.
      this.catalog?.unpersist(id, null).catch(() => {});
    }
  }

  #automaticRdds(): Cache[] {
    const caches = this.catalog?.list() ?? [];
    return caches.filter(({ kind, owner, blocks }) => kind === "rdd" && owner === "kindling" && blocks.memoryBytes > 0);
  }
}

export function bytesOf(residents: readonly Resident[]): number {
  return sum(residents, ({ memoryBytes }) => memoryBytes);
}
