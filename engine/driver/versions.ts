// Keeps a job from mixing two versions of a source file. Map output from an old version is thrown away. A cache
// stays the snapshot that it was: its blocks are read, and the missing ones are not computed.

import { outdateFingerprints } from "../lineage/fingerprint/index.js";
import { ancestry, type Lineage } from "../lineage/lineage.js";
import { changedBetween, mergeVersions, mixedSource, NO_VERSIONS, type WatchedFiles } from "../lineage/versions.js";
import type { Driver } from "./driver.js";

/** The caches that were made from an older version, each with the source that has changed. */
export type StaleCaches = ReadonlyMap<Lineage, WatchedFiles>;

const reviewed = new WeakSet<Lineage>();

/** Brings the lineage of `root` up to date with its files. */
export function reviewVersions(driver: Driver, root: Lineage): StaleCaches {
  const stale = new Map<Lineage, WatchedFiles>();
  const listed = new Map<WatchedFiles, number>();
  const versionOf = (files: WatchedFiles): number => {
    if (!listed.has(files)) listed.set(files, files.currentVersion());
    return listed.get(files) as number;
  };
  // A loop's lineage grows with each job, so the walk ends at the nodes whose files are as they were.
  const isCurrent = (node: Lineage): boolean =>
    reviewed.has(node) && [...node.versions].every(([files, version]) => versionOf(files) === version);
  let hasNews = false;
  for (const node of ancestry([root], isCurrent)) {
    if (isCurrent(node)) continue;
    const { files, edges } = node.recipe;
    hasNews ||= files !== undefined || reviewed.has(node);
    reviewed.add(node);
    let versions = files ? new Map([[files, versionOf(files)]]) : NO_VERSIONS;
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
  // What a recipe says of itself may change with no change to a file.
  if (hasNews || [...listed.keys()].some((files) => "identity" in files)) outdateFingerprints();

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
