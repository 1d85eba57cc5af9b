import { groupOf } from "../../../task/shuffle/bundles.js";
import { discard } from "../../../util/local-directory.js";
import { Recent } from "../../../values/recent.js";
import { type BundleRun, bundleRun, type SharePiece } from "../storage/bundle-runs.js";
import { appendShare, isBundled, type MapOutput, reducersOf } from "../storage/map-output.js";
import type { Piece } from "../storage/pieces.js";

interface ShuffleStatus {
  /** By map partition. */
  readonly outputs: (MapOutput | null)[];
  missing: number;
  /** Which outputs hold something for each reducer, so that a sparse shuffle does not cost maps times reducers. */
  byReducer: Map<number, MapOutput[]> | null;
  /** In place of that, once any output is bundled: what the reducers of the groups that are running read. */
  byGroup: Recent<number, Source[]> | null;
}

type Source = MapOutput | BundleRun;

/** Each executor works through one group at a time. */
const KEPT_GROUPS = 256;

/** The outputs in their order, with neighbouring bundled ones as one run. */
function sourcesOf(outputs: readonly MapOutput[], group: number): Source[] {
  const sources: Source[] = [];
  const extents: Piece[] = [];
  const endRun = (): void => {
    if (extents.length > 0) sources.push(bundleRun(extents.splice(0)));
  };
  for (const output of outputs) {
    if (isBundled(output)) appendShare(output, group, extents);
    else if (output.path !== null || output.buckets.size > 0) {
      endRun();
      sources.push(output);
    }
  }
  endRun();
  return sources;
}

function sourcesFor(status: ShuffleStatus, reducer: number): readonly Source[] {
  const outputs = status.outputs as MapOutput[];
  const group = groupOf(reducer);
  if (status.byGroup) return status.byGroup.obtain(group, () => sourcesOf(outputs, group));
  status.byReducer ??= transpose(outputs);
  return status.byReducer.get(reducer) ?? [];
}

function transpose(outputs: readonly MapOutput[]): Map<number, MapOutput[]> {
  const byReducer = new Map<number, MapOutput[]>();
  for (const output of outputs) {
    for (const reducer of reducersOf(output)) {
      const sources = byReducer.get(reducer);
      if (sources) sources.push(output);
      else byReducer.set(reducer, [output]);
    }
  }
  return byReducer;
}

/** The output of every finished map task, until its shuffle is released. */
export class MapOutputTracker {
  private readonly shuffles = new Map<number, ShuffleStatus>();

  declare(shuffle: number, numMaps: number): void {
    if (this.shuffles.has(shuffle)) return;
    this.shuffles.set(shuffle, {
      outputs: new Array(numMaps).fill(null),
      missing: numMaps,
      byReducer: null,
      byGroup: null,
    });
  }

  isComplete(shuffle: number): boolean {
    return this.shuffles.get(shuffle)?.missing === 0;
  }

  hasBundles(shuffle: number): boolean {
    return Boolean(this.shuffles.get(shuffle)?.byGroup);
  }

  missingPartitions(shuffle: number): number[] {
    return this.shuffles.get(shuffle)?.outputs.flatMap((output, partition) => (output ? [] : partition)) ?? [];
  }

  register(shuffle: number, partition: number, output: MapOutput): void {
    const status = this.shuffles.get(shuffle);
    if (status?.outputs[partition] === null) {
      status.outputs[partition] = output;
      status.missing--;
      if (status.byGroup || isBundled(output)) status.byGroup = new Recent(KEPT_GROUPS);
    } else if (output.path) {
      void discard(output.path);
    }
  }

  /** One reducer's input by map partition, or null if some of it is missing. */
  share(shuffle: number, reducer: number): SharePiece[] | null {
    const status = this.shuffles.get(shuffle);
    if (status?.missing !== 0) return null;
    const pieces: SharePiece[] = [];
    for (const source of sourcesFor(status, reducer)) {
      if ("digest" in source) pieces.push(source);
      else appendShare(source, reducer, pieces);
    }
    return pieces;
  }

  /** Forgets the outputs that are in these damaged files. */
  invalidate(shuffle: number, files: ReadonlySet<string>): void {
    const status = this.shuffles.get(shuffle);
    status?.outputs.forEach((output, partition) => {
      if (!output?.path || !files.has(output.path)) return;
      status.outputs[partition] = null;
      status.missing++;
      status.byReducer = null;
      void discard(output.path);
    });
  }

  async release(shuffles: readonly number[]): Promise<void> {
    const files = shuffles.flatMap(
      (id) => this.shuffles.get(id)?.outputs.flatMap((output) => output?.path ?? []) ?? [],
    );
    for (const id of shuffles) this.shuffles.delete(id);
    await Promise.all(files.map(discard));
  }
}
