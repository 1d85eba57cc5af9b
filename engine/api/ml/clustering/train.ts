import { checkOptions, NAMES } from "../../../io/check-options.js";
import { randomSeed, seededRandom } from "../../../values/random.js";
import type { RDD } from "../../rdd/rdd.js";
import { type Block, blockOf } from "../data/blocks.js";
import { readInput } from "../data/input.js";
import { withWorkingCopy } from "../data/working-copy.js";
import type { KMeansOptions } from "../kmeans.js";
import { KMeansModel } from "../kmeans-model.js";
import { FINITE, FUNCTION, NOT_NEGATIVE, notConverged, wholeNumber } from "../options.js";
import { checkVector, squaredDistance } from "../vectors.js";
import { type Clusters, findClusters } from "./clusters.js";
import { chooseCenters, drawPoints, nextSeed } from "./initialisation.js";
import { moveCenters } from "./lloyd.js";
import { ask, costOf, type Run, runTogether } from "./passes.js";

type Settings = KMeansOptions & Required<Pick<KMeansOptions, "k" | "maxIterations" | "tolerance" | "nInit" | "seed">>;

interface Fit {
  readonly centers: number[][];
  readonly costs: number[];
  readonly converged: boolean;
}

function settingsOf(options: KMeansOptions): Settings {
  if (typeof options !== "object" || options === null)
    throw new TypeError("KMeans.train needs options, such as { k: 5 }");
  checkOptions("KMeans.train", options, {
    k: wholeNumber(1),
    columns: NAMES,
    nInit: wholeNumber(1),
    maxIterations: wholeNumber(0),
    tolerance: NOT_NEGATIVE,
    seed: FINITE,
    initialCenters: [(value) => Array.isArray(value) && value.length > 0, "an array of one or more points"],
    onIteration: FUNCTION,
  });
  const { initialCenters, k = initialCenters?.length, nInit = 1 } = options;
  const { maxIterations = 20, tolerance = 1e-4, seed = randomSeed() } = options;
  if (k === undefined) throw new TypeError("KMeans.train needs the number of clusters, such as { k: 5 }");
  if (initialCenters) {
    if (initialCenters.length !== k)
      throw new RangeError(`k is ${k}, and there are ${initialCenters.length} initialCenters`);
    if (nInit > 1) throw new RangeError("Runs from the same initialCenters end alike. Leave out one, or nInit.");
    for (const center of initialCenters) checkVector("KMeans", center, initialCenters[0]?.length);
  }
  return { ...options, k, nInit, maxIterations, tolerance, seed };
}

async function* iterate(start: number[][], run: number, { maxIterations, tolerance, onIteration }: Settings): Run<Fit> {
  let centers = start;
  const costs: number[] = [];
  let shift = Infinity;
  let clusters: Clusters | undefined;
  while (costs.length < maxIterations && shift > tolerance) {
    clusters = yield* findClusters(blockOf(centers), clusters);
    const cost = costOf(clusters);
    const moved = yield* moveCenters(centers, clusters);
    shift = Math.sqrt(centers.reduce((most, center, c) => Math.max(most, squaredDistance(center, moved[c])), 0));
    centers = moved;
    costs.push(cost);
    await onIteration?.({ run, iteration: costs.length, cost, centers: structuredClone(centers), shift });
  }
  return { centers, costs, converged: shift <= tolerance };
}

/** Each run has its own stream of the seed, so that more runs never end worse than fewer. */
async function startRuns(blocks: RDD<Block>, settings: Settings): Promise<Run<Fit>[]> {
  const { k, nInit, seed, initialCenters } = settings;
  const given = initialCenters?.map((center) => Array.from(center));
  if (given) return [iterate(given, 1, settings)];
  const randoms = Array.from({ length: nInit }, (_, i) => seededRandom(seed, i));
  const firsts = await drawPoints(blocks, randoms.map(nextSeed));
  return firsts.map(async function* (first, i): Run<Fit> {
    return yield* iterate(yield* chooseCenters(first, k, randoms[i]), i + 1, settings);
  });
}

/** The cost of each set of centres, in one pass. */
async function costsOf(blocks: RDD<Block>, centerSets: readonly number[][][]): Promise<number[]> {
  const questions = centerSets.map((centers) => ({ centers: blockOf(centers) }));
  const answers = await ask(blocks, questions);
  return centerSets.map((_, i) => (answers ? costOf(answers[i]) : 0));
}

async function cheapest(blocks: RDD<Block>, fits: readonly Fit[]): Promise<Fit> {
  if (fits.length === 1) return fits[0];
  const centerSets = fits.map(({ centers }) => centers);
  const costs = await costsOf(blocks, centerSets);
  return fits[costs.indexOf(Math.min(...costs))];
}

export async function trainKMeans(points: unknown, options: KMeansOptions): Promise<KMeansModel> {
  const settings = settingsOf(options);
  return await withWorkingCopy(
    points,
    { learner: "KMeans", columns: settings.columns },
    async ({ blocks, columns }) => {
      const fits = await runTogether(blocks, await startRuns(blocks, settings));
      const { centers, costs, converged } = await cheapest(blocks, fits);
      if (!converged && settings.tolerance > 0)
        blocks.context.driver.notice(notConverged(`KMeans with k = ${centers.length}`, settings.maxIterations));
      return new KMeansModel(centers, costs, converged, columns);
    },
  );
}

export async function computeCost({ clusterCenters, columns }: KMeansModel, points: unknown): Promise<number> {
  const { blocks } = await readInput(points, { learner: "KMeans", columns });
  const [cost] = await costsOf(blocks, [clusterCenters]);
  return cost;
}
