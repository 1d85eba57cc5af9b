// Which version of each source file some data derives from.

export interface WatchedFiles {
  readonly description: string;
  /** Looks at the files, and gives a number that changes whenever they do. */
  currentVersion(): number;
  /** Plain data that says all that would be read of the files as last seen. It is the same object until they change. */
  plannedSplits?(): unknown;
  /** Whether the records are the lines of uncompressed files. */
  readonly isPlainText?: boolean;
}

export type Versions = ReadonlyMap<WatchedFiles, number>;

/** Stands for the version of a source of which some data holds two. */
const MIXED = -1;

export const NO_VERSIONS: Versions = new Map();

/** The versions of data that is made from both. */
export function mergeVersions(a: Versions, b: Versions): Versions {
  if (a.size === 0) return b;
  if ([...b].every(([files, version]) => a.get(files) === version)) return a;
  const merged = new Map(a);
  for (const [files, version] of b) merged.set(files, (a.get(files) ?? version) === version ? version : MIXED);
  return merged;
}

/** A source of which two versions were merged. */
export function mixedSource(versions: Versions): WatchedFiles | undefined {
  return [...versions].find(([, version]) => version === MIXED)?.[0];
}

/** A source whose version differs between the two. */
export function changedBetween(old: Versions, now: Versions): WatchedFiles | undefined {
  if (old === now) return undefined;
  return [...now].find(([files, version]) => (old.get(files) ?? version) !== version)?.[0];
}

/** Keeps an action of several jobs, such as `toLocalIterator`, to the files that its first job saw. */
export class VersionPin {
  #pinned: Versions | undefined;

  check(now: Versions, action: string): void {
    this.#pinned ??= now;
    const changed = changedBetween(this.#pinned, now);
    if (!changed) return;
    throw new Error(
      `${changed.description} changed while ${action} was reading it, and the result would mix the two versions. ` +
        "Run it again.",
    );
  }
}
