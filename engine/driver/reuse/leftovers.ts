// The caches and map output that nothing can reach any more. The cell that made them may be run again, so the latest
// are kept, within limits.

import type { Cache } from "../../cache/cache.js";
import type { MapOutputRecord, MapOutputs } from "../../cache/reuse/map-outputs.js";
import { LEAST_GAIN_MS } from "../../cache/reuse/placement.js";
import { sum } from "../../util/collections.js";
import type { Driver } from "../driver.js";

const MOST_CACHES = 8;
const MOST_SHUFFLES = 64;
const MOST_DISK_BYTES = 2 * 2 ** 30;
/** So much map output may wait to be counted against those limits. */
const FEW_SHUFFLES = 8;
const FEW_BYTES = 256 * 2 ** 20;
/** Of the executors' pools. The newest cache is kept whatever its size. */
const MEMORY_SHARE = 0.25;

export class Leftovers {
  /** Both have the oldest first. */
  readonly #caches = new Set<Cache>();
  readonly #shuffles = new Set<MapOutputRecord>();

  constructor(
    private readonly driver: Driver,
    private readonly mapOutputs: MapOutputs,
  ) {}

  /** Makes the cache of an unreachable RDD or DataFrame an automatic one, if an equal lineage could use it. */
  keepCache(cache: Cache): boolean {
    if (cache.fingerprint === undefined || cache.blocks.heldPartitions === 0) return false;
    const { id, kind, level, site, dropBlocks } = cache;
    this.driver.catalog.persist({ id, kind, owner: "kindling", level, site, dropBlocks });
    this.#caches.add(cache);
    return true;
  }

  keepShuffle(shuffle: number): boolean {
    const record = this.mapOutputs.of(shuffle);
    const isUsable = this.#isUsable(record);
    if (isUsable) this.#shuffles.add(record);
    return isUsable;
  }

  /** Whether these shuffles have little map output, and none that would be dropped if nothing could reach it. */
  wouldKeep(shuffles: readonly number[]): boolean {
    const begun = shuffles.map((shuffle) => this.mapOutputs.of(shuffle)).filter(({ isBegun }) => isBegun);
    const isLittle = begun.length <= FEW_SHUFFLES && sum(begun, ({ bytes }) => bytes) <= FEW_BYTES;
    return isLittle && begun.every((record) => this.#isUsable(record));
  }

  /** For map output that a lineage has taken over. */
  claim(record: MapOutputRecord): void {
    this.#shuffles.delete(record);
  }

  /** Drops the oldest, until the rest are within the limits. */
  async trim(): Promise<void> {
    const { catalog } = this.driver;
    const mostMemory = MEMORY_SHARE * sum([...catalog.executors.values()], ({ poolBytes }) => poolBytes);
    const kept = { caches: 0, shuffles: 0, memoryBytes: 0, diskBytes: 0 };
    const caches = [...this.#caches].reverse().filter(({ ended, blocks }) => {
      if (ended || blocks.heldPartitions === 0) return true;
      kept.memoryBytes += blocks.memoryBytes;
      kept.diskBytes += blocks.diskBytes;
      const isTooLarge = kept.memoryBytes > mostMemory || kept.diskBytes > MOST_DISK_BYTES;
      return ++kept.caches > MOST_CACHES || (kept.caches > 1 && isTooLarge);
    });
    const shuffles = [...this.#shuffles].reverse().filter(({ bytes }) => {
      const fits = kept.shuffles < MOST_SHUFFLES && kept.diskBytes + bytes <= MOST_DISK_BYTES;
      if (!fits) return true;
      kept.shuffles++;
      kept.diskBytes += bytes;
      return false;
    });
    await this.#drop(caches, shuffles);
  }

  /** Drops the caches that would be quick to make again, unless one that was persisted and not yet used may be equal. */
  async dropCheap(): Promise<void> {
    if (this.#caches.size === 0) return;
    const { catalog, store } = this.driver;
    if (catalog.list().some(({ owner, use }) => owner === "user" && use.peakBytes === 0)) return;
    store.catchUp();
    await this.#drop(
      [...this.#caches].filter(({ use }) => use.fillMs < LEAST_GAIN_MS),
      [],
    );
  }

  dropAll(): Promise<void> {
    return this.#drop([...this.#caches], [...this.#shuffles]);
  }

  #isUsable(record: MapOutputRecord): boolean {
    return record.fingerprint !== undefined && this.mapOutputs.find(record.fingerprint) === record;
  }

  async #drop(caches: readonly Cache[], records: readonly MapOutputRecord[]): Promise<void> {
    const { driver } = this;
    for (const cache of caches) this.#caches.delete(cache);
    for (const record of records) this.#shuffles.delete(record);
    const dropped = caches.filter(({ ended }) => !ended).map(({ id }) => driver.catalog.unpersist(id, null));
    const shuffles = records.map(({ shuffle }) => shuffle);
    if (shuffles.length > 0) {
      driver.post({ type: "released", rdds: [], shuffles });
      dropped.push(driver.release({ shuffles }));
    }
    await Promise.all(dropped);
  }
}
