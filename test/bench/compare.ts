// Kindling against its peers, and against itself on more data.

import { startCluster } from "../support/spark.js";
import { cell, evaluate, here, type Results, runCells, runOnSpark, runPeer, withKernel } from "./measure.js";
import { checkAgreement, megabytes, ms, table, times } from "./report.js";
import { takeTurns } from "./rounds.js";

export const WORKLOADS = ["load", "kmeans", "sort", "wordcount", "pagerank", "latency"];

const onKindling = (names: string[], settings = {}, scale = 1) =>
  withKernel((kernel) => runCells(kernel, names.map(cell)), settings, scale);

/** A row for each workload, with each peer's time and how many times faster Kindling is. */
function compare(ours: Results, peers: Record<string, Results>) {
  table(
    Object.entries(ours).map(([workload, own]) => {
      const ran = Object.entries(peers).filter(([, results]) => workload in results);
      checkAgreement(workload, {
        Kindling: own.check,
        ...Object.fromEntries(ran.map(([name, results]) => [name, results[workload].check])),
      });
      const cells = Object.entries(peers).map(([name, { [workload]: peer }]) => [
        name,
        peer ? `${ms(peer.ms)} (${times(peer.ms / own.ms)})` : "",
      ]);
      return { Workload: workload, Kindling: ms(own.ms), ...Object.fromEntries(cells) };
    }),
  );
}

export async function workloads() {
  const { rounds, best } = await takeTurns({
    ours: () => onKindling(WORKLOADS),
    scala: () => runOnSpark("spark.scala"),
    loop: () => runPeer(process.execPath, ["--max-old-space-size=6000", here("peers/loop.mjs")]),
  });
  const { ours } = best;
  const peers = {
    "Scala Spark": best.scala,
    PySpark: await runOnSpark("pyspark_bench.py"),
    "Plain loop": best.loop,
  };
  compare(ours, peers);
  table(
    rounds.map(({ ours, scala }, i) => ({
      "Against Scala": `Round ${i + 1}`,
      ...Object.fromEntries(WORKLOADS.map((name) => [name, times(scala[name].ms / ours[name].ms)])),
    })),
  );
  const all = Object.entries({ Kindling: ours, ...peers });
  table(
    WORKLOADS.map((workload) => ({
      "Peak memory": workload,
      ...Object.fromEntries(
        all.map(([name, { [workload]: result }]) => [name, result ? megabytes(result.peakBytes) : ""]),
      ),
    })),
  );
}

export async function scale() {
  const names = WORKLOADS.filter((name) => name !== "latency");
  const small = await onKindling(names);
  const [large, conf] = await withKernel(
    async (kernel) => [
      await runCells(kernel, names.map(cell)),
      await evaluate(kernel, "Object.fromEntries(sc.getConf())"),
    ],
    {},
    10,
  );
  table(
    names.map((name) => ({
      Workload: name,
      "Scale 1": ms(small[name].ms),
      "Scale 10": ms(large[name].ms),
      Ratio: times(large[name].ms / small[name].ms),
      "Peak memory at 10": megabytes(large[name].peakBytes),
    })),
  );
  console.log(`Configured: ${conf["spark.executor.instances"]} executors of ${conf["spark.executor.memory"]}`);
}

export async function cluster() {
  const spark = await startCluster();
  try {
    const names = ["kmeans", "wordcount"];
    compare(await onKindling(names, spark.settings), {
      PySpark: await runOnSpark("pyspark_bench.py", spark.master, names),
    });
  } finally {
    await spark.stop();
  }
}
