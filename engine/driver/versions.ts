// Keeps a job from mixing two versions of a source file. Map output from an old version is thrown away. A cache
// stays the snapshot that it was: its blocks are read, and the missing ones are not computed.

import { outdateFingerprints } from "../lineage/fingerprint/index.js";
import { ancestry, type Lineage } from "../lineage/lineage.js";
import { changedBetween, mergeVersions, mixedSource, NO_VERSIONS, type WatchedFiles } from "../lineage/versions.js";
import type { Driver } from "./driver.js";

/** The caches that were made from an older version, each with the source that has changed. */
export type StaleCaches = ReadonlyMap<Lineage, WatchedFiles>;

/** Brings the lineage of `root` up to date with its files. */
export function reviewVersions(driver: Driver, root: Lineage): StaleCaches {
  const stale = new Map<Lineage, WatchedFiles>();
  for (const node of ancestry([root])) {
    const { files, edges } = node.recipe;
    let versions = files ? new Map([[files, files.currentVersion()]]) : NO_VERSIONS;
    for (const { parent, shuffle } of edges) {
      versions = mergeVersions(versions, parent.versions);
      if (!shuffle) continue;
      if (changedBetween(shuffle.versions, parent.versions)) driver.cleaner.renew(node, shuffle);
      shuffle.versions = parent.versions;
    }
    const changed = changedBetween(node.versions, versions);
    const cache = changed && driver.catalog.get(node.id);
    // Only the user can ask for a snapshot.
    if (cache?.owner === "kindling") driver.catalog.discard(cache);
    if (changed && driver.catalog.heldPartitions(node.id) > 0) stale.set(node, changed);
    else node.versions = versions;
  }
  outdateFingerprints();

  const mixed = mixedSource(root.versions);
  if (mixed) {
    const caches = [...stale].filter(([, files]) => files === mixed).map(([node]) => driver.store.label(node.id));
    throw new Error(
      `${mixed.description} has changed since ${caches.join(" and ")} was cached, and this job would mix the two ` +
        `versions. Unpersist ${caches.join(" and ")} to read the new one.`,
    );
  }
  return stale;
}
