// Keeps a job from mixing two versions of a source file. Map output from an old version is thrown away. A cache
// stays the snapshot that it was: its blocks are read, and the missing ones are not computed.

import { ancestry, type Lineage } from "./lineage.js";

export interface WatchedFiles {
  readonly description: string;
  /** Looks at the files, and gives a number that changes whenever they do. */
  currentVersion(): number;
}

/** The version of each source that some data derives from. */
export type Versions = ReadonlyMap<WatchedFiles, number>;

const MIXED = -1;
const NONE: Versions = new Map();

function merge(a: Versions, b: Versions): Versions {
  if (a.size === 0) return b;
  if ([...b].every(([files, version]) => a.get(files) === version)) return a;
  const merged = new Map(a);
  for (const [files, version] of b) merged.set(files, (a.get(files) ?? version) === version ? version : MIXED);
  return merged;
}

/** A source whose version differs between the two. */
export function changedBetween(old: Versions | undefined, now: Versions | undefined): WatchedFiles | undefined {
  if (!old || !now || old === now) return undefined;
  return [...now].find(([files, version]) => (old.get(files) ?? version) !== version)?.[0];
}

/** Brings the lineage of `root` up to date, and gives its stale caches with the source that changed under each. */
export function reviewVersions(root: Lineage): Map<Lineage, WatchedFiles> {
  const { driver } = root;
  const stale = new Map<Lineage, WatchedFiles>();
  for (const node of ancestry([root])) {
    const { files, edges } = node.recipe;
    let versions = files ? new Map([[files, files.currentVersion()]]) : NONE;
    for (const { parent, shuffle } of edges) {
      versions = merge(versions, parent.versions ?? NONE);
      if (!shuffle) continue;
      if (changedBetween(shuffle.versions, parent.versions)) driver.cleaner.renew(node, shuffle);
      shuffle.versions = parent.versions;
    }
    const changed = changedBetween(node.cachedVersions, versions);
    if (changed && node.level && driver.store.heldPartitions(node.id) > 0) stale.set(node, changed);
    else node.cachedVersions = versions;
    node.versions = node.cachedVersions;
  }

  const mixed = [...(root.versions ?? NONE)].find(([, version]) => version === MIXED)?.[0];
  if (mixed) {
    const caches = [...stale].filter(([, files]) => files === mixed).map(([node]) => driver.store.label(node.id));
    throw new Error(
      `${mixed.description} has changed since ${caches.join(" and ")} was cached, and this job would mix the two ` +
        `versions. Unpersist ${caches.join(" and ")} to read the new one.`,
    );
  }
  return stale;
}
