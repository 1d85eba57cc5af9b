// Kindling's side of the benchmark: notebook cells, with the operators of peers/spark.scala in the same order.

// %% setup
const dir = process.env.DATA;
async function report(workload: string, runs: number, body: () => Promise<number>) {
  const times: number[] = [];
  let check = 0;
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    check = await body();
    times.push(performance.now() - start);
  }
  console.log(JSON.stringify({ workload, ms: times.sort((a, b) => a - b)[runs >> 1], check }));
}
function nearest(p: number[], centres: number[][]) {
  let best = 0;
  let bestDistance = Infinity;
  for (let c = 0; c < centres.length; c++) {
    const centre = centres[c];
    let distance = 0;
    for (let i = 0; i < p.length; i++) {
      const d = p[i] - centre[i];
      distance += d * d;
    }
    if (distance < bestDistance) {
      bestDistance = distance;
      best = c;
    }
  }
  return best;
}
function add(a: number[], b: number[]) {
  const sum = new Array<number>(a.length);
  for (let i = 0; i < a.length; i++) sum[i] = a[i] + b[i];
  return sum;
}
const load = (partitions = 4) =>
  sc.textFile(`${dir}/points.csv`, partitions).map((line) => line.split(",").map(Number));
async function step(points: RDD<number[]>, current: number[][]) {
  const sums = await points
    .map((p) => [nearest(p, current), [p, 1]])
    .reduceByKey((a, b) => [add(a[0], b[0]), a[1] + b[1]])
    .collect();
  return sums.sort((a, b) => a[0] - b[0]).map(([, [sum, n]]) => sum.map((x) => x / n));
}

// %% load
await report("load", 3, async () => {
  const rdd = load().cache();
  const n = await rdd.count();
  await rdd.unpersist();
  return n;
});

// %% kmeans
const points = load().cache();
await points.count();
let centres = await points.take(10);
await report("kmeans", 9, async () => {
  centres = await step(points, centres);
  return centres.flat().reduce((a, b) => a + b);
});

// %% sort
await report("sort", 3, () =>
  points
    .map((p) => [p[0], p[1]])
    .sortByKey(true, 4)
    .mapPartitions((it) => {
      let size = 0;
      for (const _ of it) size++;
      return [size];
    })
    .sum(),
);
await points.unpersist();

// %% wordcount
await report("wordcount", 3, () =>
  sc
    .textFile(`${dir}/words.txt`, 4)
    .flatMap((line) => line.split(" "))
    .map((word) => [word, 1])
    .reduceByKey((a, b) => a + b)
    .count(),
);

// %% pagerank
await report("pagerank", 3, async () => {
  const links = sc
    .textFile(`${dir}/links.txt`, 4)
    .map((line) => {
      const f = line.split(" ");
      return [Number(f[0]), Number(f[1])];
    })
    .groupByKey(4)
    .cache();
  let ranks = links.mapValues(() => 1);
  for (let round = 0; round < 10; round++) {
    ranks = links
      .join(ranks)
      .values()
      .flatMap(([to, rank]) => to.map((page) => [page, rank / to.length]))
      .reduceByKey((a, b) => a + b, 4)
      .mapValues((sum) => 0.15 + 0.85 * sum);
  }
  const top = await ranks.values().max();
  await links.unpersist();
  return top;
});

// %% latency
const tiny = sc
  .parallelize(
    Array.from({ length: 100 }, (_, i) => i + 1),
    2,
  )
  .cache();
await report("latency", 101, () => tiny.map((x) => x + 1).count());
