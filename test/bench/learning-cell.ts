// Kindling's side of the `learning` section. It runs as a cell, after a line that declares `plan`.

import { readFileSync } from "node:fs";

function* readRows(file: string, dimension: number, partition: number, partitions: number) {
  const bytes = readFileSync(file);
  const numbers = new Float64Array(bytes.buffer, bytes.byteOffset, bytes.length / 8);
  const share = numbers.length / partitions;
  for (let start = partition * share; start < (partition + 1) * share; start += dimension + 1) {
    const example: [number, number[]] = [numbers[start + dimension], [...numbers.subarray(start, start + dimension)]];
    yield example;
  }
}

/** Prints the median time of `train`, and a number that tells its model. */
async function timeFits<M>(workload: string, train: () => Promise<M>, checkOf: (model: M) => number) {
  const runs: { ms: number; check: number }[] = [];
  while (runs.length < plan.repeats) {
    const start = performance.now();
    const model = await train();
    runs.push({ ms: performance.now() - start, check: checkOf(model) });
  }
  console.log(JSON.stringify({ workload, ...runs.sort((a, b) => a.ms - b.ms)[runs.length >> 1] }));
}

for (const { file, dimension, count, ks } of plan.inputs) {
  const rows = () => sc.range(0, 2, 1, 2).flatMap((partition) => readRows(file, dimension, partition, 2));
  const shape = `${count} x ${dimension}`;

  const points = rows().values().cache();
  await points.count();
  for (const k of ks) {
    const options = { initialCenters: await points.take(k), maxIterations: plan.iterations, tolerance: 0 };
    await timeFits(
      `KMeans ${shape}, k = ${k}`,
      () => KMeans.train(points, options),
      ({ clusterCenters }) => clusterCenters.flat().reduce((sum, x) => sum + Math.abs(x), 0),
    );
  }
  await points.unpersist();

  const examples = rows().cache();
  await examples.count();
  await timeFits(
    `LogisticRegression ${shape}`,
    () => LogisticRegression.train(examples, { regParam: plan.regParam }),
    ({ losses }) => losses[losses.length - 1],
  );
  await examples.unpersist();
}
