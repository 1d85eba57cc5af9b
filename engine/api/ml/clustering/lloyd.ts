// One iteration of Lloyd's algorithm.

import type { Clusters } from "./clusters.js";
import type { Run } from "./passes.js";

/** Moves each centre to the mean of its points. As in scikit-learn, one that has none takes the farthest point. */
export async function* moveCenters(from: number[][], clusters: Clusters): Run<number[][]> {
  const { centers, anchor } = clusters;
  const stride = anchor.length;
  const [sums, counts] = [clusters.sums.slice(), clusters.counts.slice()];

  const empty = [...counts.keys()].filter((c) => counts[c] === 0);
  const farthest = empty.length > 0 ? (yield { centers, farthest: empty.length }).picked : [];
  const restarted = new Map<number, number[]>();
  for (const [i, { point, label }] of farthest.entries()) {
    for (const [j, value] of point.entries()) sums[label * stride + j] -= value - anchor[j];
    counts[label]--;
    restarted.set(empty[i], point);
  }

  return from.map((center, c) => {
    if (counts[c] === 0) return restarted.get(c) ?? center;
    // An array that grew by `push` would leave twice its size in garbage.
    const mean = center.slice();
    for (let j = 0; j < mean.length; j++) mean[j] = anchor[j] + sums[c * stride + j] / counts[c];
    return mean;
  });
}
