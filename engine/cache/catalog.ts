import type { CallSite } from "../closure/closure.js";
import type { EventBus } from "../plan/event-bus.js";
import type { BlockRef, EventOf } from "../plan/events.js";
import { sum } from "../util/collections.js";
import type { BlockCopy } from "./block-locations.js";
import { Cache, type CacheRequest } from "./cache.js";

const FOLLOWED = [
  "cellStarted",
  "cellEnded",
  "rddUnpersisted",
  "blocksMoved",
  "blockStored",
  "blockEvicted",
  "blockRefused",
  "blockLost",
  "executorAdded",
  "executorLost",
  "backendStopped",
] as const;

const NO_COPIES: ReadonlyMap<string, BlockCopy> = new Map();

/** What events call the process that runs queries on one machine. It has no pool: it uses what the executors leave. */
export const SQL_PROCESS = "SQL";

/** What an executor has room for. */
export type Capacity = Pick<EventOf<"executorAdded">, "poolBytes" | "offHeapBytes">;

/** What the caches take of an executor. */
export interface ExecutorUse {
  memoryUsed: number;
  offHeapUsed: number;
  diskUsed: number;
}

/**
 * Every cache, and where its blocks are. It follows the backends' events at once, so schedulers can rely on it.
 * Before each change it lets the bus's folders catch up, so they see it as it was when an event was posted.
 */
export class CacheCatalog {
  /** The cell that is running, in which a cache is said to begin or end. */
  cell: number | null = null;
  /** Ends an automatic cache whose RDD the user persists. Reuse sets this, to keep the blocks. */
  setAside: (cache: Cache) => void = (cache) => this.discard(cache);
  readonly #caches = new Map<number, Cache>();
  readonly #executors = new Map<string, Capacity>();

  constructor(private readonly bus: EventBus) {
    bus.subscribe((event, time) => this.#follow(event, time), FOLLOWED);
  }

  get size(): number {
    return this.#caches.size;
  }

  /** The live executors, by id. */
  get executors(): ReadonlyMap<string, Capacity> {
    return this.#executors;
  }

  get(id: number): Cache | undefined {
    return this.#caches.get(id);
  }

  /** Its cache, if the user asked for that. */
  persisted(id: number): Cache | undefined {
    const cache = this.get(id);
    return cache?.owner === "user" ? cache : undefined;
  }

  /** In the order in which they were persisted. */
  list(): Cache[] {
    return [...this.#caches.values()];
  }

  /** The caches that have blocks which were made from a lineage with this fingerprint. */
  holding(fingerprint: string): Cache[] {
    return this.list().filter((cache) => cache.fingerprint === fingerprint && cache.blocks.heldPartitions > 0);
  }

  /** What the executors' pools have beyond the caches that `counts` accepts. */
  freeBytes(counts: (cache: Cache) => boolean): number {
    const inPools = this.list().filter((cache) => !cache.level.useOffHeap && counts(cache));
    const poolBytes = sum([...this.#executors.values()], (executor) => executor.poolBytes);
    return poolBytes - sum(inPools, ({ blocks }) => blocks.memoryBytes);
  }

  heldPartitions(id: number): number {
    return this.get(id)?.blocks.heldPartitions ?? 0;
  }

  /** By executor. */
  copies({ rdd, partition }: BlockRef): ReadonlyMap<string, BlockCopy> {
    return this.get(rdd)?.blocks.copies(partition) ?? NO_COPIES;
  }

  blocksOn(executor: string): BlockRef[] {
    return this.list().flatMap(({ id, blocks }) =>
      blocks.partitionsOn(executor).map((partition) => ({ rdd: id, partition })),
    );
  }

  useOf(executor: string): ExecutorUse {
    const use = { memoryUsed: 0, offHeapUsed: 0, diskUsed: 0 };
    for (const { level, blocks } of this.#caches.values()) {
      const { memoryBytes, diskBytes } = blocks.sizeOn(executor);
      use[level.useOffHeap ? "offHeapUsed" : "memoryUsed"] += memoryBytes;
      use.diskUsed += diskBytes;
    }
    return use;
  }

  /**
   * Begins a cache. One that exists keeps its blocks, and takes the owner and the level, as when a local checkpoint
   * adds disk. The user's cache begins empty, even where there was an automatic one.
   */
  persist(request: CacheRequest): Cache {
    const { id, level, site, owner = "user" } = request;
    if (owner === "user" && this.get(id)?.owner === "kindling") this.setAside(this.get(id) as Cache);
    const existing = this.get(id);
    if (existing?.level.equals(level) && existing.owner === owner) return existing;
    this.bus.catchUp();
    const cache = existing ?? new Cache(request, this.cell);
    cache.owner = owner;
    cache.level = level;
    this.#caches.set(id, cache);
    this.bus.post({ type: "rddPersisted", rdd: id, level: { ...level }, levelName: String(level), site });
    return cache;
  }

  /** Ends a cache at once, and settles when its memory is free. `site` is null when nothing can reach it. */
  async unpersist(id: number, site: CallSite | null): Promise<void> {
    const cache = this.get(id);
    if (!cache) return;
    this.bus.post({ type: "rddUnpersisted", rdd: id, site });
    await cache.dropBlocks();
  }

  /** Ends an automatic cache, without waiting for its memory. */
  discard({ id }: Cache): void {
    // Dropping blocks fails only if the backend has gone, and they with it.
    this.unpersist(id, null).catch(() => {});
  }

  #follow(event: EventOf<(typeof FOLLOWED)[number]>, time: number): void {
    this.bus.catchUp();
    switch (event.type) {
      case "cellStarted":
        this.cell = event.cell;
        return;
      case "cellEnded":
        if (this.cell === event.cell) this.cell = null;
        return;
      case "executorAdded":
        this.#executors.set(event.executor, event);
        return;
      case "executorLost":
        this.#executors.delete(event.executor);
        for (const { rdd, partition } of this.blocksOn(event.executor)) {
          this.get(rdd)?.drop(partition, event.executor, "lost");
        }
        return;
      case "backendStopped":
        this.#executors.clear();
        for (const cache of this.#caches.values()) cache.clear();
        return;
      case "rddUnpersisted":
        this.#end(event, time);
        return;
      case "blocksMoved":
        this.get(event.to)?.takeBlocksOf(this.get(event.from) as Cache);
        return;
      default: {
        // A block may be reported just after its cache has ended.
        const cache = this.get(event.rdd);
        if (cache) updateBlock(cache, event);
      }
    }
  }

  #end({ rdd, site }: EventOf<"rddUnpersisted">, time: number): void {
    const cache = this.get(rdd);
    if (!cache) return;
    this.#caches.delete(rdd);
    cache.ended = { time, cell: this.cell, site };
    cache.clear();
  }
}

function updateBlock(
  cache: Cache,
  event: EventOf<"blockStored" | "blockEvicted" | "blockRefused" | "blockLost">,
): void {
  const { partition, executor } = event;
  const isHeld = cache.blocks.copies(partition).has(executor);
  switch (event.type) {
    case "blockStored": {
      const { memoryBytes, diskBytes } = event;
      const inMemory = memoryBytes > 0 || (diskBytes === 0 && cache.level.useMemory);
      cache.store(partition, executor, { memoryBytes, diskBytes, inMemory });
      return;
    }
    case "blockEvicted":
      if (event.diskBytes === 0) cache.drop(partition, executor, "evicted");
      else cache.store(partition, executor, { memoryBytes: 0, diskBytes: event.diskBytes, inMemory: false });
      return;
    case "blockRefused":
      if (!isHeld) cache.drop(partition, executor, "refused");
      return;
    case "blockLost":
      if (isHeld) cache.drop(partition, executor, "lost");
  }
}
