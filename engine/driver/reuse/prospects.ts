// What a job on an RDD would take over from equal lineages, found without running it.

import { type Cache, storesAlike } from "../../cache/cache.js";
import type { Obstacle } from "../../lineage/fingerprint/index.js";
import { ancestry, type Lineage } from "../../lineage/lineage.js";
import type { RddStatus, Status } from "../../status/snapshot.js";
import type { Driver } from "../driver.js";
import { computedAmong, reachedBy } from "../horizon.js";
import { reviewVersions } from "../versions.js";

export interface Prospects {
  /** As it would be once the job had taken those over. */
  readonly status: Status;
  /** `rdd` and `from` are the equal RDDs. For a shuffle, they are those that read it. */
  readonly offers: readonly { readonly rdd: number; readonly from: number; readonly what: "blocks" | "shuffle" }[];
  readonly obstacle?: Obstacle;
}

/** It moves nothing. A DataFrame has no prospects, since its query decides which caches it reads. */
export function prospectsOf(driver: Driver, rdd: number): Prospects {
  const root = driver.cleaner.lineage(rdd);
  const verdict = root && driver.conf.reusesWork && !driver.planTexts.has(root) ? review(driver, root) : undefined;
  const status = driver.store.snapshot();
  if (!root || !verdict) return { status, offers: [] };

  const nodes = new Map(ancestry([root]).map((node) => [node.id, node]));
  const offers: Prospects["offers"][number][] = [];
  const rdds = status.rdds.map((entry): RddStatus => {
    const node = nodes.get(entry.id);
    if (!node) return entry;
    const parents = entry.parents.map((edge) => {
      const from = edge.written || edge.shuffle === null ? undefined : readerOfEqual(driver, edge.shuffle);
      if (from === undefined || nodes.has(from)) return edge;
      offers.push({ rdd: node.id, from, what: "shuffle" });
      return { ...edge, written: true };
    });
    const giver = entry.cachedPartitions > 0 ? undefined : equalCaches(driver, node).find(({ id }) => !nodes.has(id));
    if (!giver) return { ...entry, parents };
    offers.push({ rdd: node.id, from: giver.id, what: "blocks" });
    const numPartitions = entry.numPartitions ?? node.numPartitions;
    const cached = { levelName: entry.levelName ?? "automatic", cachedPartitions: giver.blocks.heldPartitions };
    return { ...entry, parents, numPartitions, ...cached };
  });
  return { status: { ...status, rdds }, offers, obstacle: verdict.obstacle };
}

/** Whether the next job to read all of `root` is likely to find it whole in a cache, or to cache it unasked. */
export function expectsCache(driver: Driver, root: Lineage): boolean {
  const verdict = driver.conf.reusesWork ? review(driver, root) : undefined;
  if (!verdict || verdict.obstacle) return false;
  if (equalCaches(driver, root).some(({ blocks }) => blocks.heldPartitions === root.numPartitions)) return true;
  const reached = reachedBy(driver, root, () => false);
  return driver.reuse.automatic.candidates(computedAmong(driver, reached)).includes(root);
}

function review(driver: Driver, root: Lineage): { readonly obstacle?: Obstacle } | undefined {
  try {
    reviewVersions(driver, root);
    return driver.reuse.fingerprintOf(root);
  } catch {
    // Its job would report that a file is missing, or that it would mix two versions of one.
    return undefined;
  }
}

function equalCaches({ catalog, reuse }: Driver, node: Lineage): Cache[] {
  const fingerprint = reuse.provenance.of(node);
  const own = catalog.get(node.id);
  const holders = fingerprint === undefined ? [] : catalog.holding(fingerprint);
  return holders.filter(({ level }) => !own || storesAlike(level, own.level));
}

function readerOfEqual({ reuse: { mapOutputs } }: Driver, shuffle: number): number | undefined {
  const { fingerprint, isBegun } = mapOutputs.of(shuffle);
  return fingerprint === undefined || isBegun ? undefined : mapOutputs.find(fingerprint)?.reader;
}
