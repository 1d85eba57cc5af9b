// Mixed jobs under a tiny pool, while executors are killed, files damaged and jobs cancelled. The seed fixes the
// random draws, though not the instant at which a fault lands. See docs/faults.md for the long run.

import { subscribe } from "node:diagnostics_channel";
import { rmSync, truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { StorageLevel } from "#engine/index.js";
import { corrupt, poolOf, range, startCluster } from "./cluster.js";

const FAULTS = Number(process.env.KINDLING_CHAOS_FAULTS ?? 25);
const SEED = Number(process.env.KINDLING_CHAOS_SEED ?? 1);
const RECORDS = 20_000;
const KEPT_RDDS = 6;
const MAX_DEPTH = 6;

const { sc, driver, files, observe, untilNoFiles } = startCluster({ "spark.master": "local[3]", ...poolOf(60_000) });

const executors = new Set();
subscribe("child_process", ({ process: child }) => {
  executors.add(child.once("exit", () => executors.delete(child)));
});

const draws = fc.sample(fc.noBias(fc.nat()), { seed: SEED, numRuns: 200 * FAULTS });
let drawn = 0;
const below = (bound) => draws[drawn++ % draws.length] % bound;
const pick = (items) => items[below(Math.max(1, items.length))];

function sumByKey(pairs) {
  const sums = new Map();
  for (const [key, value] of pairs) sums.set(key, (sums.get(key) ?? 0) + value);
  return sums;
}

const scramble = ([key, value]) => [(key * 7 + value) % 15_000, (value * 31 + 1) % 1_000_003];
const same = (pairs) => pairs;

/** Each gives what to do to RDDs, and the same for plain arrays. */
const operators = [
  () => [(a) => a.map(scramble), (a) => a.map(scramble)],
  (n) => [(a) => a.repartition(n), same],
  (n) => [(a) => a.coalesce(n), same],
  (n) => [(a) => a.sortByKey(true, n), same],
  (n) => [(a) => a.reduceByKey((x, y) => x + y, n), (a) => [...sumByKey(a)]],
  (n) => [(a) => a.groupByKey(n).flatMapValues((values) => values), same],
  () => [(a, b) => a.union(b).filter(([, v]) => v % 2 === 0), (a, b) => [...a, ...b].filter(([, v]) => v % 2 === 0)],
  (n) => [
    (a, b) =>
      a
        .leftOuterJoin(
          b.reduceByKey((x, y) => x + y),
          n,
        )
        .mapValues(([x, y]) => (x + (y ?? 0)) % 1_000_003),
    (a, b) => {
      const sums = sumByKey(b);
      return a.map(([key, value]) => [key, (value + (sums.get(key) ?? 0)) % 1_000_003]);
    },
  ],
];

const LEVELS = ["MEMORY_ONLY", "MEMORY_ONLY_2", "MEMORY_AND_DISK", "MEMORY_AND_DISK_SER_2", "DISK_ONLY", "OFF_HEAP"];

function derive(datasets) {
  const [a, b] = [pick(datasets), pick(datasets)];
  const depth = a ? 1 + Math.max(a.depth, b.depth) : Number.POSITIVE_INFINITY;
  const [onRdds, onArrays] = pick(operators)(1 + below(6));
  const offset = below(1000);
  const model = depth > MAX_DEPTH ? range(RECORDS).map((i) => scramble([i, i + offset])) : onArrays(a.model, b.model);
  const rdd = depth > MAX_DEPTH ? sc.parallelize(model, 1 + below(6)) : onRdds(a.rdd, b.rdd);
  if (below(3) > 0 && !rdd.getStorageLevel().isValid) rdd.persist(StorageLevel[pick(LEVELS)]);
  return { rdd, model, depth: depth > MAX_DEPTH ? 0 : depth };
}

function damageFiles(damage) {
  const victims = [pick(files()), pick(files())];
  return victims.filter((path) => {
    try {
      damage(path);
      return true;
    } catch {
      // There was no file, or the engine removed it first.
      return false;
    }
  }).length;
}

/** Each gives how many faults it caused. */
const faults = {
  kill: () => Number(pick([...executors])?.kill("SIGKILL") ?? 0),
  delete: () => damageFiles((path) => rmSync(path)),
  corrupt: () => damageFiles(corrupt),
  truncate: () => damageFiles((path) => truncateSync(path, 100)),
  cancel: () => {
    const running = sc.status().jobs.some(({ state }) => state === "running");
    driver.cancelJobs();
    return Number(running);
  },
};

const canonical = (pairs) => Float64Array.from(pairs, ([key, value]) => key * 2 ** 36 + value).sort();

test(`every answer is right under ${FAULTS} faults`, { timeout: 60_000 + FAULTS * 5000 }, async () => {
  const datasets = [];
  const tally = { kill: 0, delete: 0, corrupt: 0, truncate: 0, cancel: 0, answers: 0, cancelled: 0 };
  let injected = 0;

  async function inject(kinds) {
    for (const kind of kinds) {
      await sleep(below(40));
      const caused = faults[kind]();
      tally[kind] += caused;
      injected += caused;
    }
  }

  async function check({ rdd, model }, mayBeCancelled) {
    try {
      const answer = canonical(await rdd.collect());
      expect(Buffer.from(answer.buffer).equals(Buffer.from(canonical(model).buffer))).toBe(true);
      tally.answers++;
    } catch (error) {
      if (!mayBeCancelled || error.name !== "JobCancelled") throw error;
      tally.cancelled++;
    }
  }

  const seen = await observe(async () => {
    while (injected < FAULTS) {
      datasets.push(derive(datasets));
      if (datasets.length > KEPT_RDDS) datasets.shift().rdd.unpersist();
      const kinds = range(1 + below(2)).map(() => pick(Object.keys(faults)));
      const targets = [datasets.at(-1), pick(datasets), pick(datasets)];
      await Promise.all([inject(kinds), ...targets.map((target) => check(target, kinds.includes("cancel")))]);
      await driver.releaseUnreachable();
    }
    for (const dataset of datasets) await check(dataset, false);
  });
  expect(seen.error).toBeNull();
  expect(tally.answers).toBeGreaterThan(tally.cancelled);
  expect(seen.of("executorLost").filter(({ reason }) => reason !== "was killed by SIGKILL")).toEqual([]);

  datasets.length = 0;
  await untilNoFiles();
  const events = ["executorLost", "blockLost", "blockEvicted", "blockRefused"].map((type) => [
    type,
    seen.of(type).length,
  ]);
  console.log({ seed: SEED, ...tally, ...Object.fromEntries(events) });
});
