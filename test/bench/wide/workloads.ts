// Kindling's side of the wide section, with the operators of peers/wide.scala in the same order. Each cell but the
// first is a workload. They run in a kernel as they are, and joined into one script.

// %% setup
import { readdirSync, readFileSync } from "node:fs";

const dir = process.env.DATA;
const out = process.env.OUT;

function cpuMs(pid: number | string = process.pid): number {
  let total = 0;
  for (const thread of readdirSync(`/proc/${pid}/task`)) {
    const read = (name: string) => readFileSync(`/proc/${pid}/task/${thread}/${name}`, "utf8");
    total += Number.parseInt(read("schedstat"), 10) / 1e6;
    for (const child of read("children").match(/\d+/g) ?? []) total += cpuMs(child);
  }
  return total;
}

/** The median of three runs. `verify` gives the answer of a workload that has none of its own, and is not timed. */
async function report(workload: string, body: (path: string) => Promise<unknown>, verify?: typeof body) {
  const [times, cpuTimes]: number[][] = [[], []];
  let check: unknown;
  for (let run = 0; run < 3; run++) {
    const [cpuBefore, start] = [cpuMs(), performance.now()];
    check = await body(`${out}/${workload}-${run}`);
    times.push(performance.now() - start);
    cpuTimes.push(cpuMs() - cpuBefore);
  }
  if (verify) check = await verify(`${out}/${workload}-0`);
  const median = (values: number[]) => values.sort((a, b) => a - b)[1];
  console.log(JSON.stringify({ workload, ms: median(times), cpuMs: median(cpuTimes), check }));
}

interface Flight {
  date: Date;
  delay: number;
  distance: number;
  origin: string;
  destination: string;
}

class Trip {
  constructor(
    public origin: string,
    public destination: string,
    public delay: number,
    public distance: number,
  ) {}
  lateness() {
    return this.delay / (this.distance + 1);
  }
}

/** A number that depends on every field. */
const digest = (f: Flight) =>
  ((f.date.getTime() / 60000) % 1440) + f.delay + f.distance + f.origin.charCodeAt(0) + f.destination.charCodeAt(1);
const digestOfText = (f: Flight) => digest({ ...f, date: new Date(f.date) });

const columns = { date: "date", delay: "number", distance: "number", origin: "string", destination: "string" } as const;
const flights = sc.parquet<Flight>(`${dir}/flights.parquet`).cache();
const rows = await flights.count();
const airports = sc.csv(`${dir}/airports.csv`).map((a): [string, string] => [a.iata, a.state]);
const examples = flights
  .filter((f) => f.distance % 5 === 0)
  .map((f): [number, Float64Array] => {
    const features = new Float64Array(128);
    for (let i = 0; i < 128; i++) features[i] = ((f.distance * (i + 1) + f.delay) % 97) / 97;
    return [f.delay > 15 ? 1 : 0, features];
  });

// %% readParquet
await report("readParquet", () => sc.parquet<Flight>(`${dir}/flights.parquet`).map(digest).sum());

// %% readParquetColumn
await report("readParquetColumn", () =>
  sc
    .parquet<Flight>(`${dir}/flights.parquet`)
    .map((f) => f.delay)
    .sum(),
);

// %% countParquet
await report("countParquet", () => sc.parquet(`${dir}/flights.parquet`).count());

// %% readCsv
await report("readCsv", () =>
  sc
    .csv(`${dir}/flights.csv`, { columns })
    .map((row) => digest(row as Flight))
    .sum(),
);

// %% readJson
await report("readJson", () =>
  sc
    .jsonLines<Flight>(`${dir}/flights.jsonl`)
    .map((f) => f.delay + f.distance + f.origin.length + f.destination.length + String(f.date).length)
    .sum(),
);

// %% readText
await report("readText", () =>
  sc
    .textFile(`${dir}/flights.txt`)
    .map((line) => line.split(","))
    .filter((cells) => cells[3].startsWith("S"))
    .map((cells) => Number(cells[1]))
    .sum(),
);

// %% writeParquet
await report(
  "writeParquet",
  (path) => flights.saveAsParquet(path),
  (path) => sc.parquet<Flight>(path).map(digest).sum(),
);

// %% writePartitioned
await report(
  "writePartitioned",
  (path) => flights.map((f) => ({ ...f, month: f.date.getUTCMonth() })).saveAsParquet(path, { partitionBy: "month" }),
  (path) =>
    sc
      .parquet<Flight & { month: number }>(path)
      .map((f) => digest(f) + f.month)
      .sum(),
);

// %% writeCsv
await report(
  "writeCsv",
  (path) => flights.saveAsCsv(path),
  (path) =>
    sc
      .csv(path, { columns })
      .map((row) => digest(row as Flight))
      .sum(),
);

// %% writeJson
await report(
  "writeJson",
  (path) => flights.saveAsJsonLines(path),
  (path) => sc.jsonLines<Flight>(path).map(digestOfText).sum(),
);

// %% writeText
await report(
  "writeText",
  (path) => flights.map((f) => `${f.origin}-${f.destination}\t${f.delay}`).saveAsTextFile(path),
  (path) =>
    sc
      .textFile(path)
      .map((line) => line.length)
      .sum(),
);

// %% objectFile
await report("objectFile", async (path) => {
  await flights.saveAsObjectFile(path);
  return sc.objectFile<Flight>(path).map(digest).sum();
});

// %% scanRows
await report("scanRows", () =>
  flights
    .filter((f) => f.origin === "SFO" && f.delay > 15)
    .map(digest)
    .sum(),
);

// %% scanSerialized
const packed = flights.map((f) => f).persist(StorageLevel.MEMORY_ONLY_SER);
await packed.count();
await report("scanSerialized", () => packed.map(digest).sum());
await packed.unpersist();

// %% top
await report("top", async () => {
  const worst = await flights.map((f): [number, string] => [f.delay, f.origin]).top(100);
  return worst.reduce((sum, [delay]) => sum + delay, 0);
});

// %% addField
await report("addField", async () => {
  const metric = flights.map((f) => ({ ...f, km: f.distance * 1.609 })).cache();
  const total = await metric.map((f) => f.km + f.delay).sum();
  await metric.unpersist();
  return total;
});

// %% classes
await report("classes", async () => {
  const trips = flights.map((f) => new Trip(f.origin, f.destination, f.delay, f.distance)).cache();
  let total = 0;
  for (let scan = 0; scan < 3; scan++) total += await trips.map((trip) => trip.lateness()).sum();
  await trips.unpersist();
  return total;
});

// %% gradient
await examples.cache().count();
await report("gradient", async () => {
  const weights = new Float64Array(128).fill(0.01);
  const gradient = await examples
    .map(([label, x]) => {
      let dot = 0;
      for (let i = 0; i < x.length; i++) dot += weights[i] * x[i];
      const error = 1 / (1 + Math.exp(-dot)) - label;
      const part = new Float64Array(x.length);
      for (let i = 0; i < x.length; i++) part[i] = error * x[i];
      return part;
    })
    .reduce((sum, part) => {
      for (let i = 0; i < sum.length; i++) sum[i] += part[i];
      return sum;
    });
  return gradient.reduce((a, b) => a + b);
});
await examples.unpersist();

// %% gradientInPlace
await examples.cache().count();
await report("gradientInPlace", async () => {
  const weights = new Float64Array(128).fill(0.01);
  const gradient = await examples.aggregate(
    new Float64Array(128),
    (sum, [label, x]) => {
      let dot = 0;
      for (let i = 0; i < x.length; i++) dot += weights[i] * x[i];
      const error = 1 / (1 + Math.exp(-dot)) - label;
      for (let i = 0; i < x.length; i++) sum[i] += error * x[i];
      return sum;
    },
    (a, b) => a.map((x, i) => x + b[i]),
  );
  return gradient.reduce((a, b) => a + b);
});
await examples.unpersist();

// %% stringKeys
await report("stringKeys", () =>
  flights
    .map((f): [string, [number, number]] => [f.origin, [f.delay, 1]])
    .reduceByKey((a, b) => [a[0] + b[0], a[1] + b[1]])
    .map(([, [sum, n]]) => sum / n)
    .sum(),
);

// %% tupleKeys
await report("tupleKeys", () =>
  flights
    .map((f): [[string, string], number] => [[f.origin, f.destination], f.delay])
    .reduceByKey((a, b) => Math.max(a, b))
    .values()
    .sum(),
);

// %% dateKeys
await report("dateKeys", async () => {
  const perHour = await flights.map((f) => new Date(f.date.getTime() - (f.date.getTime() % 3600000))).countByValue();
  return perHour.size + Math.max(...perHour.values());
});

// %% objectKeys
await report("objectKeys", () =>
  flights
    .keyBy((f) => ({ origin: f.origin, late: f.delay > 15 }))
    .aggregateByKey(
      0,
      (miles, f) => miles + f.distance,
      (a, b) => a + b,
    )
    .values()
    .max(),
);

// %% groupBy
await report("groupBy", () =>
  flights
    .groupBy((f) => f.origin)
    .map(([, group]) => group.map((f) => f.delay).sort((a, b) => a - b)[group.length >> 1])
    .sum(),
);

// %% join
await report("join", () =>
  flights
    .keyBy((f) => f.origin)
    .join(airports)
    .map(([, [f, state]]): [string, number] => [state, f.delay])
    .reduceByKey((a, b) => a + b)
    .values()
    .max(),
);

// %% joinLarge
await report("joinLarge", () => {
  const departures = flights.map((f): [string, number] => [`${f.origin} ${f.date.getTime()}`, f.delay]);
  const arrivals = flights.map((f): [string, number] => [`${f.destination} ${f.date.getTime()}`, f.distance]);
  return departures
    .leftOuterJoin(arrivals)
    .map(([, [delay, distance]]) => delay + (distance ?? 0))
    .sum();
});

// %% broadcast
await report("broadcast", async () => {
  const states = sc.broadcast(new Map(await airports.collect()));
  const inState = await flights.filter((f) => states.value.get(f.origin) === states.value.get(f.destination)).count();
  await states.destroy();
  return inState;
});

// %% sortRows
await report("sortRows", () =>
  flights
    .sortBy((f) => f.distance)
    .zipWithIndex()
    .map(([f, rank]) => f.distance * (rank % 10))
    .sum(),
);

// %% sortStrings
await report("sortStrings", () =>
  flights
    .map((f): [string, number] => [`${f.origin}-${f.destination}-${f.delay}`, f.delay])
    .sortByKey()
    .zipWithIndex()
    .map(([[, delay], rank]) => delay * (rank % 10))
    .sum(),
);

// %% distinct
await report("distinct", () =>
  flights
    .map((f) => [f.origin, f.destination, f.delay])
    .distinct()
    .count(),
);

// %% repartition
await report("repartition", () => flights.repartition(8).map(digest).sum());

// %% manyPartitions
await report("manyPartitions", () =>
  sc
    .range(0, rows, 1, 200)
    .map((id): [number, number] => [(id * 7919) % 100003, 1])
    .reduceByKey((a, b) => a + b, 200)
    .count(),
);

// %% collect
await report("collect", async () => {
  const late = await flights.filter((f) => f.delay > 0).collect();
  return late.reduce((sum, f) => sum + digest(f), 0);
});

// %% parallelize
const local = await flights.filter((f) => f.delay > 0).collect();
await report("parallelize", () => sc.parallelize(local).map(digest).sum());
