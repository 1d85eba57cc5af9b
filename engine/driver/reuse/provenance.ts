// A fingerprint says what a lineage would give now. A cache or a shuffle in it may hold what it gave earlier, before a
// file or a package's settings changed. Nothing that is made from such data has a fingerprint that can be trusted.

import type { MapOutputs } from "../../cache/reuse/map-outputs.js";
import { type Fingerprint, fingerprintOf, shuffleFingerprint } from "../../lineage/fingerprint/index.js";
import { ancestry, type Edge, type Lineage } from "../../lineage/lineage.js";
import type { Driver } from "../driver.js";

export const OUT_OF_DATE = "reads a cache or a shuffle that was made before its files or functions changed";

interface Verdict {
  /** The verdict holds for as long as `fingerprintOf` gives this very object. */
  readonly fingerprint: Fingerprint;
  readonly isSound: boolean;
}

/** Knows which fingerprints can be trusted. */
export class Provenance {
  #verdicts = new WeakMap<Lineage, Verdict>();

  constructor(
    private readonly driver: Driver,
    private readonly mapOutputs: MapOutputs,
  ) {}

  /** The digest of a node that has been reviewed, if it is repeatable and its stored data casts no doubt on it. */
  of(node: Lineage): string | undefined {
    const verdict = this.#verdicts.get(node);
    return verdict?.isSound && !verdict.fingerprint.obstacle ? verdict.fingerprint.digest : undefined;
  }

  /**
   * Compares the caches and shuffles of `nodes` with their lineage, and notes on the empty ones what they are about to
   * hold. Ancestors are looked at again only if their fingerprints may have changed.
   */
  review(nodes: readonly Lineage[], isBusy: (rdd: number) => boolean): void {
    const asked = new Set(nodes);
    const isSettled = (node: Lineage): boolean =>
      !asked.has(node) && this.#verdicts.get(node)?.fingerprint === fingerprintOf(node);
    for (const node of ancestry(nodes, isSettled)) {
      if (isSettled(node)) continue;
      const fingerprint = fingerprintOf(node);
      const soundEdges = node.recipe.edges.map((edge) => this.#reviewEdge(node, edge, isBusy));
      const now = soundEdges.includes(false) || fingerprint.obstacle ? undefined : fingerprint.digest;
      const isSound = this.#reviewCache(node, now, isBusy) && !soundEdges.includes(false);
      this.#verdicts.set(node, { fingerprint, isSound });
    }
  }

  clear(): void {
    this.#verdicts = new WeakMap();
  }

  #reviewEdge(node: Lineage, edge: Edge, isBusy: (rdd: number) => boolean): boolean {
    const isParentSound = this.#verdicts.get(edge.parent)?.isSound === true;
    if (!edge.shuffle) return isParentSound;
    const { digest, obstacle } = shuffleFingerprint(node, edge);
    const now = obstacle || !isParentSound ? undefined : digest;
    const record = this.mapOutputs.of(edge.shuffle.id);
    record.reader = node.id;
    if (!record.isBegun && !isBusy(node.id)) record.fingerprint = now;
    else if (record.fingerprint !== now) this.mapOutputs.disown(record);
    return record.fingerprint !== undefined;
  }

  #reviewCache(node: Lineage, now: string | undefined, isBusy: (rdd: number) => boolean): boolean {
    const { catalog } = this.driver;
    const cache = catalog.get(node.id);
    if (cache?.kind !== "rdd") return true;
    if (cache.owner === "kindling" && cache.fingerprint !== now) {
      catalog.discard(cache);
      return true;
    }
    if (cache.blocks.heldPartitions === 0 && !isBusy(node.id)) cache.fingerprint = now;
    else if (cache.fingerprint !== now) cache.fingerprint = undefined;
    return cache.fingerprint !== undefined;
  }
}
