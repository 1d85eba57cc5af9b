// Releases the caches, shuffles and broadcasts that nothing can reach. The garbage collector is the judge.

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
    this.#release([["shuffles", old]]).catch(() => {});
    shuffle.id = this.driver.nextId("shuffle");
    this.#watch("shuffles", shuffle.id, shuffle);
    this.driver.post({ type: "shuffleRenewed", rdd: owner.id, from: old, to: shuffle.id });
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
    const { catalog } = this.driver;
    const reachable = ancestry(rdds);
    const shuffles = new Set(
      reachable.flatMap(({ recipe }) => recipe.edges.flatMap(({ shuffle }) => shuffle?.id ?? [])),
    );
    return (
      catalog.size > reachable.filter(({ id }) => catalog.get(id)).length ||
      this.#tracked.shuffles.size > shuffles.size ||
      [...this.#tracked.broadcasts.keys()].some((id) => !broadcasts.includes(id))
    );
  }

  #watch(kind: Kind, id: number, target: object): void {
    (this.#tracked[kind] as Map<number, WeakRef<object>>).set(id, new WeakRef(target));
    this.#finalizers.register(target, [kind, id]);
  }

  async #release(entries: readonly [Kind, number][]): Promise<void> {
    const gone: Record<Kind, number[]> = { rdds: [], shuffles: [], broadcasts: [] };
    for (const [kind, id] of entries) if (this.#tracked[kind].delete(id)) gone[kind].push(id);
    if (Object.values(gone).every((ids) => ids.length === 0)) return;
    const { driver } = this;
    const uncached = gone.rdds.filter((rdd) => !driver.catalog.get(rdd));
    const dropped = gone.rdds.map((rdd) => driver.catalog.unpersist(rdd, null));
    driver.post({ type: "released", rdds: gone.rdds, shuffles: gone.shuffles });
    await Promise.all([...dropped, driver.release({ ...gone, rdds: uncached })]);
  }
}
