// A fingerprint says what a lineage would give now. A cache or a shuffle in it may hold what it gave earlier, before a
// file or a package's settings changed. Nothing that is made from such data has a fingerprint that can be trusted.

import type { MapOutputs } from "../../cache/reuse/map-outputs.js";
import { fingerprintOf, shuffleFingerprint } from "../../lineage/fingerprint/index.js";
import type { Edge, Lineage } from "../../lineage/lineage.js";
import type { Driver } from "../driver.js";

export const OUT_OF_DATE = "reads a cache or a shuffle that was made before its files or functions changed";

/** The fingerprints that one job can trust. */
export class Provenance {
  readonly #doubted = new Set<Lineage>();

  constructor(
    private readonly driver: Driver,
    private readonly mapOutputs: MapOutputs,
    /** The job's lineage, parents first. */
    readonly nodes: readonly Lineage[],
  ) {}

  of(node: Lineage): string | undefined {
    if (this.#doubted.has(node)) return undefined;
    const { digest, obstacle } = fingerprintOf(node);
    return obstacle ? undefined : digest;
  }

  /**
   * Compares each cache and shuffle with its lineage, and notes on the empty ones what they are about to hold. It is
   * done again after the job, whose tasks may have shown that some work is not repeatable.
   */
  review(isBusy: (rdd: number) => boolean): void {
    for (const node of this.nodes) {
      for (const edge of node.recipe.edges) {
        const isSound = this.#reviewShuffle(node, edge, isBusy) && !this.#doubted.has(edge.parent);
        if (!isSound) this.#doubted.add(node);
      }
      if (!this.#reviewCache(node, isBusy)) this.#doubted.add(node);
    }
  }

  #reviewShuffle(node: Lineage, edge: Edge, isBusy: (rdd: number) => boolean): boolean {
    if (!edge.shuffle) return true;
    const { digest, obstacle } = shuffleFingerprint(node, edge);
    const now = obstacle || this.#doubted.has(edge.parent) ? undefined : digest;
    const record = this.mapOutputs.of(edge.shuffle.id);
    record.reader = node.id;
    if (!record.isBegun && !isBusy(node.id)) record.fingerprint = now;
    else if (record.fingerprint !== now) this.mapOutputs.disown(record);
    return record.fingerprint !== undefined;
  }

  #reviewCache(node: Lineage, isBusy: (rdd: number) => boolean): boolean {
    const { catalog } = this.driver;
    const cache = catalog.get(node.id);
    if (cache?.kind !== "rdd") return true;
    const now = this.of(node);
    if (cache.owner === "kindling" && cache.fingerprint !== now) {
      catalog.discard(cache);
      return true;
    }
    if (cache.blocks.heldPartitions === 0 && !isBusy(node.id)) cache.fingerprint = now;
    else if (cache.fingerprint !== now) cache.fingerprint = undefined;
    return cache.fingerprint !== undefined;
  }
}
