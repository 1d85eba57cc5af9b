// Releases the caches, shuffles and broadcasts that nothing can reach. The garbage collector is the judge.

import { setImmediate } from "node:timers/promises";
import type { Broadcast } from "../closure/broadcast.js";
import { forceCollection } from "../util/force-collection.js";
import type { Driver } from "./driver.js";
import { ancestry, type Lineage, type ShuffleEdge } from "./lineage.js";

type Kind = "rdds" | "shuffles" | "broadcasts";

export class Cleaner {
  readonly #tracked = {
    rdds: new Map<number, WeakRef<Lineage>>(),
    shuffles: new Map<number, WeakRef<ShuffleEdge>>(),
    broadcasts: new Map<number, WeakRef<Broadcast<unknown>>>(),
  };
  readonly #persisted = new Set<number>();
  /** The caches made by the running cell, which last to its end however early the collector runs. */
  readonly #pinned = new Set<Lineage>();
  #collected: [Kind, number][] = [];
  readonly #finalizers = new FinalizationRegistry<[Kind, number]>((entry) => {
    if (this.#collected.push(entry) === 1)
      queueMicrotask(() => this.#release(this.#collected.splice(0)).catch(() => {}));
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

  persisted(): Lineage[] {
    return [...this.#persisted].flatMap((id) => this.lineage(id) ?? []);
  }

  setPersisted(lineage: Lineage, persisted: boolean): void {
    if (persisted) {
      this.#persisted.add(lineage.id);
      if (this.driver.inCell) this.#pinned.add(lineage);
    } else {
      this.#persisted.delete(lineage.id);
      this.#pinned.delete(lineage);
    }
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
    const reachable = ancestry(rdds);
    const shuffles = new Set(
      reachable.flatMap(({ recipe }) => recipe.edges.flatMap(({ shuffle }) => shuffle?.id ?? [])),
    );
    return (
      this.#persisted.size > reachable.filter(({ level }) => level).length ||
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
    for (const rdd of gone.rdds)
      if (this.#persisted.delete(rdd)) this.driver.post({ type: "rddUnpersisted", rdd, site: null });
    this.driver.post({ type: "released", rdds: gone.rdds, shuffles: gone.shuffles });
    await this.driver.release(gone);
  }
}
