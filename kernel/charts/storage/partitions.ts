// The states of a cache's partitions, in words and colours.

import {
  type CacheStatus,
  formatCount,
  groupBy,
  type PartitionState,
  type PartitionStatus,
} from "../../../engine/host.js";
import { COLORS, type Color } from "../figure.js";

export const STATES: Record<PartitionState, { readonly text: string; readonly color: Color }> = {
  memory: { text: "in memory", color: COLORS.memory },
  disk: { text: "on disk", color: COLORS.disk },
  evicted: { text: "evicted", color: COLORS.evicted },
  refused: { text: "did not fit", color: COLORS.refused },
  lost: { text: "lost", color: "ink" },
  absent: { text: "never computed", color: "track" },
};

/** Partitions in one state. `first` is the index of the first. */
export interface Run {
  readonly state: PartitionState;
  readonly first: number;
  readonly partitions: PartitionStatus[];
}

/** Neighbours in the same state. A run ends at each multiple of `lineLength`. */
export function runsOf(partitions: readonly PartitionStatus[], lineLength = Number.POSITIVE_INFINITY): Run[] {
  const runs: Run[] = [];
  partitions.forEach((partition, index) => {
    const last = runs.at(-1);
    if (last?.state === partition.state && index % lineLength !== 0) last.partitions.push(partition);
    else runs.push({ state: partition.state, first: index, partitions: [partition] });
  });
  return runs;
}

/** One run for each state that occurs, as if the partitions were sorted by state. */
export function byState(partitions: readonly PartitionStatus[]): Run[] {
  const groups = groupBy(partitions, ({ state }) => state);
  return runsOf(Object.keys(STATES).flatMap((state) => groups.get(state as PartitionState) ?? []));
}

export function rangeOf({ first, partitions }: Run): string {
  return partitions.length === 1 ? `${first}` : `${first}–${first + partitions.length - 1}`;
}

/** Such as "12 in memory, 4 evicted". */
export function describePartitions(cache: CacheStatus): string {
  if (cache.unpersisted) {
    const where = cache.unpersisted.cell === null ? "" : ` in cell ${cache.unpersisted.cell}`;
    return cache.unpersisted.automatic ? `released${where}: no variable reaches it` : `unpersisted${where}`;
  }
  if (cache.passedTo) return `reads the blocks of ${cache.passedTo.label}, which is equal`;
  if (cache.numPartitions === 0) return "has no partitions";
  if (cache.partitions.every(({ state }) => state === "absent")) {
    return `${cache.misses > 0 ? "nothing cached now" : "marked, never computed"}: an action fills it`;
  }
  return byState(cache.partitions)
    .map(({ state, partitions }) => `${formatCount(partitions.length)} ${STATES[state].text}`)
    .join(", ");
}
