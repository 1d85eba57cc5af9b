// Releases the caches, shuffles and broadcasts that nothing can reach, but for what reuse keeps. The garbage collector
// is the judge.

import { setImmediate } from "node:timers/promises";
import type { Broadcast } from "../closure/broadcast.js";
import { ancestry, type Lineage, type ShuffleEdge } from "../lineage/lineage.js";
import { forceCollection } from "../util/force-collection.js";
import type { Driver } from "./driver.js";

type Kind = "rdds" | "shuffles" | "broadcasts";

export class Cleaner {
  readonly #tracked = {
    rdds: new Map<number, WeakRef<Lineage>>(),
    shuffles: new Map<number, WeakRef<ShuffleEdge>>(),
    broadcasts: new Map<number, WeakRef<Broadcast<unknown>>>(),
  };
  /** The caches made by the running cell, which last to its end however early the collector runs. */
  readonly #pinned = new Set<Lineage>();
  #collected: [Kind, number][] = [];
  readonly #finalizers = new FinalizationRegistry<[Kind, number]>((entry) => {
    // All that one collection found is released together.
    if (this.#collected.length === 0) queueMicrotask(() => this.#release(this.#collected.splice(0)).catch(() => {}));
    this.#collected.push(entry);
  });

  constructor(private readonly driver: Driver) {}

  track(lineage: Lineage): void {
    this.#watch("rdds", lineage.id, lineage);
    for (const { shuffle } of lineage.recipe.edges) if (shuffle) this.#watch("shuffles", shuffle.id, shuffle);
  }

  trackBroadcast(broadcast: Broadcast<unknown>): void {
    this.#watch("broadcasts", broadcast.id, broadcast);
  }

  lineage(id: number): Lineage | undefined {
    return this.#tracked.rdds.get(id)?.deref();
  }

  /** All that have not been collected. */
  lineages(): Lineage[] {
    return [...this.#tracked.rdds.values()].flatMap((ref) => ref.deref() ?? []);
  }

  /** Keeps a cache to the end of the running cell. */
  pin(lineage: Lineage): void {
    if (this.driver.inCell) this.#pinned.add(lineage);
  }

  unpin(lineage: Lineage): void {
    this.#pinned.delete(lineage);
  }

  /** Throws away a shuffle's map output, and gives the shuffle a new id. */
  renew(owner: Lineage, shuffle: ShuffleEdge): void {
    const old = shuffle.id;
    this.#dropShuffle(old);
    shuffle.id = this.driver.nextId("shuffle");
    this.#watch("shuffles", shuffle.id, shuffle);
    this.driver.post({ type: "shuffleRenewed", rdd: owner.id, from: old, to: shuffle.id });
  }

  /** Gives a shuffle that has no map output the id of an equal one that has. Says whether that one is still in use. */
  swap(shuffle: ShuffleEdge, written: number): boolean {
    const empty = shuffle.id;
    const giver = this.#tracked.shuffles.get(written)?.deref();
    shuffle.id = written;
    this.#watch("shuffles", written, shuffle);
    if (giver) {
      giver.id = empty;
      this.#watch("shuffles", empty, giver);
    } else {
      this.#dropShuffle(empty);
    }
    return giver !== undefined;
  }

  /** `rdds` and `broadcasts` are known to be reachable, which often spares a collection. */
  async releaseUnreachable(rdds: readonly Lineage[], broadcasts: readonly number[]): Promise<void> {
    this.#pinned.clear();
    if (!this.#holdsMoreThan(rdds, broadcasts)) return;
    // A WeakRef keeps its target until the turn in which it was last used has ended.
    await setImmediate();
    forceCollection();
    const dead = Object.entries(this.#tracked).flatMap(([kind, refs]) =>
      [...refs].filter(([, ref]) => !ref.deref()).map(([id]): [Kind, number] => [kind as Kind, id]),
    );
    await this.#release(dead);
  }

  #holdsMoreThan(rdds: readonly Lineage[], broadcasts: readonly number[]): boolean {
    const { catalog, reuse } = this.driver;
    const reachable = ancestry(rdds);
    const shuffles = new Set(
      reachable.flatMap(({ recipe }) => recipe.edges.flatMap(({ shuffle }) => shuffle?.id ?? [])),
    );
    const tracked = catalog.list().filter(({ id }) => this.#tracked.rdds.has(id));
    return (
      tracked.length > reachable.filter(({ id }) => catalog.get(id)).length ||
      !reuse.canWaitToJudge([...this.#tracked.shuffles.keys()].filter((id) => !shuffles.has(id))) ||
      [...this.#tracked.broadcasts.keys()].some((id) => !broadcasts.includes(id))
    );
  }

  #watch(kind: Kind, id: number, target: object): void {
    (this.#tracked[kind] as Map<number, WeakRef<object>>).set(id, new WeakRef(target));
    this.#finalizers.register(target, [kind, id]);
  }

  #dropShuffle(id: number): void {
    this.#tracked.shuffles.delete(id);
    this.driver.post({ type: "released", rdds: [], shuffles: [id] });
    this.driver.release({ shuffles: [id] }).catch(() => {});
  }

  async #release(entries: readonly [Kind, number][]): Promise<void> {
    const gone: Record<Kind, number[]> = { rdds: [], shuffles: [], broadcasts: [] };
    for (const [kind, id] of entries) {
      // The id of a shuffle may have passed to one that lives.
      if (!this.#tracked[kind].get(id)?.deref() && this.#tracked[kind].delete(id)) gone[kind].push(id);
    }
    if (Object.values(gone).every((ids) => ids.length === 0)) return;
    const { driver } = this;
    const { catalog, reuse } = driver;
    const uncached = gone.rdds.filter((rdd) => !catalog.get(rdd));
    const unwanted = gone.rdds.flatMap((rdd) => catalog.get(rdd) ?? []).filter((cache) => !reuse.keepsCache(cache));
    const shuffles = gone.shuffles.sort((a, b) => a - b).filter((shuffle) => !reuse.keepsShuffle(shuffle));
    const dropped = unwanted.map(({ id }) => catalog.unpersist(id, null));
    driver.post({ type: "released", rdds: gone.rdds, shuffles });
    const released = driver.release({ rdds: uncached, shuffles, broadcasts: gone.broadcasts });
    await Promise.all([...dropped, released, reuse.leftovers.trim()]);
  }
}
