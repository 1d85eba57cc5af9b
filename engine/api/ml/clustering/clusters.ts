// The totals of each cluster. Few points change their cluster in an iteration, so the last totals are corrected for
// those points, unless that would lose digits. The choice rests on the centres and totals alone, so it always repeats.

import { type PointBlock, rowsOf } from "../data/blocks.js";
import { anchorOf, type Totals } from "./layout.js";
import { MOST_CENTERS_OF_A_STEP } from "./move-finder.js";
import type { Run } from "./passes.js";

/** The most that a term may exceed the cost that it has gone into, so that about 10 bits at most have cancelled. */
const MOST_CANCELLATION = 2 ** 10;

export interface Clusters extends Totals {
  readonly centers: PointBlock;
  readonly anchor: Float64Array;
  /** For each cost, the largest term that has gone into it since the last whole pass. */
  readonly peaks: Float64Array;
}

/**
 * A far point that has left a cluster took digits of the sums with it. It also leaves the cost far below its peak.
 * An empty cluster has no cost to tell by.
 */
const arePrecise = ({ costs, counts, peaks }: Clusters): boolean =>
  costs.every((cost, c) => counts[c] > 0 && Number.isFinite(cost) && cost * MOST_CANCELLATION >= peaks[c]);

/** The same clusters around other centres: Σ|x − c − s|² is Σ|x − c|² − 2 s·Σ(x − c) + n|s|². */
function recentred(last: Clusters, centers: PointBlock): Clusters {
  const { anchor, sums, counts } = last;
  const [before, after] = [rowsOf(last.centers), rowsOf(centers)];
  const [costs, peaks] = [last.costs.slice(), last.peaks.slice()];
  for (const [c, count] of counts.entries()) {
    let change = 0;
    let size = 0;
    for (let j = 0, at = c * anchor.length; j < anchor.length; j++, at++) {
      const shift = after[at] - before[at];
      change += shift * (count * shift - 2 * (sums[at] - count * (before[at] - anchor[j])));
      size += Math.abs(shift * sums[at]);
    }
    costs[c] += change;
    peaks[c] = Math.max(peaks[c], size, costs[c]);
  }
  return { ...last, centers, costs, peaks };
}

/** `moves` has what each cluster has gained, and then what each has lost. */
function corrected(clusters: Clusters, moves: Totals): Clusters {
  const correct = (totals: Float64Array, changes: Float64Array): Float64Array =>
    totals.map((total, i) => total + (changes[i] - changes[totals.length + i]));
  return {
    ...clusters,
    costs: correct(clusters.costs, moves.costs),
    sums: correct(clusters.sums, moves.sums),
    counts: correct(clusters.counts, moves.counts),
    peaks: clusters.peaks.map((peak, c) => Math.max(peak, clusters.costs[c] + moves.costs[c])),
  };
}

/** Gives each point to its nearest centre. `last` is what this gave for the centres before they moved. */
export async function* findClusters(centers: PointBlock, last: Clusters | undefined): Run<Clusters> {
  const anchor = anchorOf(centers);
  if (last && centers.count <= MOST_CENTERS_OF_A_STEP && anchor.every((value, j) => value === last.anchor[j])) {
    const unmoved = recentred(last, centers);
    const clusters = arePrecise(unmoved) ? corrected(unmoved, yield { centers, since: last.centers }) : unmoved;
    if (arePrecise(clusters)) return clusters;
  }
  const { costs, sums, counts } = yield { centers };
  return { centers, anchor, costs, sums, counts, peaks: costs };
}
