import { discard } from "../../../util/local-directory.js";
import { appendShare, type MapOutput, reducersOf } from "../storage/map-output.js";
import type { Piece } from "../storage/pieces.js";

interface ShuffleStatus {
  /** By map partition. */
  readonly outputs: (MapOutput | null)[];
  missing: number;
  /** Which outputs hold something for each reducer, so that a sparse shuffle does not cost maps times reducers. */
  byReducer: Map<number, MapOutput[]> | null;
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
    this.shuffles.set(shuffle, { outputs: new Array(numMaps).fill(null), missing: numMaps, byReducer: null });
  }

  isComplete(shuffle: number): boolean {
    return this.shuffles.get(shuffle)?.missing === 0;
  }

  missingPartitions(shuffle: number): number[] {
    return this.shuffles.get(shuffle)?.outputs.flatMap((output, partition) => (output ? [] : partition)) ?? [];
  }

  register(shuffle: number, partition: number, output: MapOutput): void {
    const status = this.shuffles.get(shuffle);
    if (status?.outputs[partition] === null) {
      status.outputs[partition] = output;
      status.missing--;
    } else if (output.path) {
      void discard(output.path);
    }
  }

  /** One reducer's input by map partition, or null if some of it is missing. */
  share(shuffle: number, reducer: number): Piece[] | null {
    const status = this.shuffles.get(shuffle);
    if (status?.missing !== 0) return null;
    const pieces: Piece[] = [];
    status.byReducer ??= transpose(status.outputs as MapOutput[]);
    for (const output of status.byReducer.get(reducer) ?? []) appendShare(output, reducer, pieces);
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
