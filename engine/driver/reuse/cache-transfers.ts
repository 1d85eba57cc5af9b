// Hands the blocks of a cache to an equal RDD or DataFrame. There is one copy, which the newest one that the user
// has persisted keeps. Any other has it only on loan, while its job runs.

import { type Cache, type CacheKind, storesAlike } from "../../cache/cache.js";
import { Lineage } from "../../lineage/lineage.js";
import type { Level } from "../../plan/plan.js";
import { StorageLevel, storageLevelOf } from "../../plan/storage-level.js";
import { maxBy } from "../../util/collections.js";
import type { Driver } from "../driver.js";

/** What holds the blocks of one kind of cache. */
export interface BlockKeeper {
  move(from: number, to: number, level: Level): void;
  drop(id: number): Promise<void>;
}

export class CacheTransfers {
  readonly keepers: Partial<Record<CacheKind, BlockKeeper>>;

  constructor(
    private readonly driver: Driver,
    private readonly isBusy: (id: number) => boolean,
  ) {
    this.keepers = {
      rdd: {
        move: (from, to, level) => driver.backend.moveBlocks(from, to, level),
        drop: (id) => driver.release({ rdds: [id] }),
      },
    };
  }

  /** Begins a cache that nobody asked for. */
  cacheUnasked(node: Lineage, kind: CacheKind, fingerprint: string, level = StorageLevel.MEMORY_ONLY): Cache {
    const { id, site } = node;
    const dropBlocks = this.#dropper(kind, id);
    const cache = this.driver.catalog.persist({ id, kind, owner: "kindling", level, site, dropBlocks });
    cache.fingerprint = fingerprint;
    return cache;
  }

  /** Gives the cache whose blocks `node` has taken, if an equal lineage had any. The ids in `spared` give none. */
  takeOver(node: Lineage, kind: CacheKind, fingerprint: string, spared?: ReadonlySet<number>): Cache | undefined {
    const { catalog } = this.driver;
    const own = catalog.get(node.id);
    if (own?.blocks.heldPartitions || this.isBusy(node.id)) return undefined;
    const holders = catalog.holding(fingerprint).filter(({ id }) => !spared?.has(id));
    const givers = holders.filter((cache) => this.#canGive(cache, kind, own));
    if (givers.length === 0) {
      // The user's cache is about to hold the same in another form.
      const copies = holders.filter(
        ({ id, owner }) => own?.owner === "user" && owner === "kindling" && !this.isBusy(id),
      );
      for (const copy of copies) catalog.discard(copy);
      return undefined;
    }
    const giver = maxBy(givers, ({ blocks }) => blocks.heldPartitions);
    const taker = own ?? this.cacheUnasked(node, kind, fingerprint, storageLevelOf(giver.level));
    const isLoan = giver.owner === "user" && (taker.owner === "kindling" || taker.id < giver.id);
    taker.lender = isLoan ? giver : undefined;
    this.#move(giver, taker);
    return giver;
  }

  /**
   * Ends an automatic cache and leaves its blocks for the next job to take over. Given straight to the user, they
   * would become a snapshot of files that may have changed since.
   */
  setAside(cache: Cache): void {
    const { id, kind, level, site, fingerprint, blocks } = cache;
    if (fingerprint === undefined || blocks.heldPartitions === 0 || this.isBusy(id)) {
      this.driver.catalog.discard(cache);
      return;
    }
    const numPartitions = this.driver.ledger.rdd(id).numPartitions ?? blocks.heldPartitions;
    const isQuery = kind === "dataframe" || undefined;
    const holder = new Lineage(
      this.driver,
      { operator: "earlier copy", site, numPartitions, internal: true, isQuery },
      { edges: [], countPartitions: () => numPartitions, body: () => ({ kind: "held", whenLost: "" }) },
    );
    this.#move(cache, this.cacheUnasked(holder, kind, fingerprint, level));
  }

  /** Ends the loans that no running job needs. */
  returnLoans(): void {
    for (const borrower of this.driver.catalog.list()) {
      const { lender, fingerprint } = borrower;
      if (!lender || this.isBusy(borrower.id)) continue;
      borrower.lender = undefined;
      const canReturn = !lender.ended && lender.blocks.heldPartitions === 0 && !this.isBusy(lender.id);
      const isUnreachable = lender.ended?.site === null;
      if (canReturn && fingerprint !== undefined) this.#move(borrower, lender);
      else if (isUnreachable) this.followOwner(borrower);
      else if (borrower.owner === "kindling") this.driver.catalog.discard(borrower);
    }
  }

  /** Tells the backend that a cache has another owner, and so another claim to memory. */
  followOwner(cache: Cache): void {
    if (cache.blocks.heldPartitions > 0) this.keepers[cache.kind]?.move(cache.id, cache.id, cache.plannedLevel);
  }

  #canGive(giver: Cache, kind: CacheKind, taker: Cache | undefined): boolean {
    if (giver.kind !== kind || giver.lender || this.isBusy(giver.id)) return false;
    // The blocks of a local checkpoint cannot be computed again.
    if (this.driver.cleaner.lineage(giver.id)?.isLocalCheckpoint) return false;
    return !taker || (storesAlike(giver.level, taker.level) && (taker.level.useDisk || giver.blocks.diskBytes === 0));
  }

  #move(from: Cache, to: Cache): void {
    to.fingerprint = from.fingerprint;
    this.keepers[from.kind]?.move(from.id, to.id, to.plannedLevel);
    this.driver.post({ type: "blocksMoved", from: from.id, to: to.id });
    if (from.owner === "kindling") this.driver.catalog.discard(from);
  }

  /** Made apart from any lineage, which the catalog must not keep reachable. */
  #dropper(kind: CacheKind, id: number): () => Promise<void> {
    return async () => this.keepers[kind]?.drop(id);
  }
}
