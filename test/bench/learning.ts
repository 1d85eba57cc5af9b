// Whole fits against scikit-learn and MLlib: from points that each holds in memory, to the model.

import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { seededRandom } from "#engine/values/random.js";
import { here, type Results, runCells, runPeer, submitToSpark, withKernel } from "./measure.js";
import { checkAgreement, geometricMean, ms, table, times } from "./report.js";
import { takeTurns } from "./rounds.js";

/** These cover a cache's layouts: short arrays in columns, and long ones of odd and of even length in rows. */
const SIZES = [
  { dimension: 2, count: 1_000_000 },
  { dimension: 10, count: 500_000 },
  { dimension: 51, count: 200_000 },
  { dimension: 300, count: 50_000 },
];
const KS = [3, 20, 200];
const BLOBS = 25;

/** MLlib takes many times as long, so it gets one shape of KMeans. */
const MLLIB_KMEANS = { dimension: 10, k: 20 };

/** Rows of doubles, each a point from overlapping blobs and then a noisy label of 0 or 1. */
function writePoints(file: string, dimension: number, count: number) {
  const random = seededRandom(dimension);
  const vector = (draw: () => number) => Array.from({ length: dimension }, draw);
  const blobs = Array.from({ length: BLOBS }, () => vector(() => random() * 100 - 50));
  const weights = vector(() => (random() - 0.5) / (3 * Math.sqrt(dimension)));
  // Blobs lie farther apart in more dimensions, and would be found in two or three iterations.
  const width = 20 * dimension ** 0.4;
  const numbers = new Float64Array(count * (dimension + 1));
  for (let i = 0; i < count; i++) {
    const point = blobs[Math.floor(random() * BLOBS)].map((x) => x + (random() + random() - 1) * width);
    const logOdds = point.reduce((sum, x, j) => sum + x * weights[j], 0.5);
    numbers.set([...point, Number(random() < 1 / (1 + Math.exp(-logOdds)))], i * (dimension + 1));
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.partial`, numbers);
  renameSync(`${file}.partial`, file);
}

/** What each program is told, as JSON in the variable LEARNING. */
function makePlan() {
  const inputs = SIZES.map(({ dimension, count }) => {
    const file = here(`../../.cache/bench/learning/${count}x${dimension}.f64`);
    if (!existsSync(file)) writePoints(file, dimension, count);
    return { file, dimension, count, ks: KS };
  });
  return { inputs, iterations: 30, regParam: 0.01, repeats: 3 };
}

/** A row for each workload whose name starts with `learner`, and the geometric mean of each peer that ran them all. */
function report(learner: string, ours: Results, peers: Record<string, Results>) {
  const workloads = Object.keys(ours).filter((name) => name.startsWith(learner));
  const forPeers = (cell: (results: Results, peer: string) => string) =>
    Object.fromEntries(Object.entries(peers).map(([peer, results]) => [peer, cell(results, peer)]));
  const rows = workloads.map((name) => ({
    [learner]: name.slice(learner.length + 1),
    Kindling: ms(ours[name].ms),
    ...forPeers(({ [name]: theirs }, peer) => {
      if (!theirs) return "";
      checkAgreement(name, { Kindling: ours[name].check, [peer]: theirs.check });
      return `${ms(theirs.ms)} (${times(theirs.ms / ours[name].ms)})`;
    }),
  }));
  const means = forPeers((results) =>
    workloads.every((name) => name in results)
      ? times(geometricMean(workloads.map((name) => results[name].ms / ours[name].ms)))
      : "",
  );
  table([...rows, { [learner]: "Geometric mean", Kindling: "", ...means }]);
}

export async function learning() {
  const plan = makePlan();
  const cell = `const plan = ${JSON.stringify(plan)};\n${readFileSync(here("learning-cell.ts"), "utf8")}`;
  const { best } = await takeTurns({
    ours: () => withKernel((kernel) => runCells(kernel, [cell]), { "kindling.cache": "manual" }),
    scikitLearn: () =>
      runPeer("python3", [here("peers/sklearn_bench.py")], {
        LEARNING: JSON.stringify(plan),
        OMP_NUM_THREADS: "2",
        OPENBLAS_NUM_THREADS: "2",
        // Where these are set they hold NumPy to older, slower kernels.
        OPENBLAS_CORETYPE: undefined,
        OPENBLAS_L2_SIZE: undefined,
      }),
  });
  const { ours, scikitLearn } = best;
  const inputs = plan.inputs.map((input) => ({
    ...input,
    ks: input.dimension === MLLIB_KMEANS.dimension ? [MLLIB_KMEANS.k] : [],
  }));
  const mllib = await submitToSpark("mllib.scala", "Learning", { LEARNING: JSON.stringify({ ...plan, inputs }) });
  const peers = { "scikit-learn": scikitLearn, "Spark MLlib": mllib };
  report("KMeans", ours, peers);
  report("LogisticRegression", ours, peers);
}
