import { expect, test } from "vitest";
import { startCluster } from "../embedded/cluster.js";

const { sc, driver, observe } = startCluster();
const STEPS = 200;

/** A long lineage, each step of which the last job did not need. */
async function cachedAfterManySteps(calls) {
  let rdd = sc.range(0, 10, 1, 2).map((x) => {
    calls.add(1);
    return x;
  });
  for (let step = 0; step < STEPS; step++) rdd = rdd.map((x) => x + 1);
  await rdd.cache().count();
  return rdd;
}

test("a plan leaves out what lies far behind a cache", async () => {
  const rdd = await cachedAfterManySteps(sc.accumulator(0));
  const { backend } = driver;
  const runJob = backend.runJob;
  let planned = 0;
  backend.runJob = (job, listener) => {
    planned = job.plan.size;
    return runJob.call(backend, job, listener);
  };
  expect(await rdd.max()).toBe(STEPS + 9);
  backend.runJob = runJob;
  expect(planned).toBeLessThan(STEPS);
});

test("a job that loses that cache starts again with its whole lineage", async () => {
  const calls = sc.accumulator(0);
  const rdd = await cachedAfterManySteps(calls);
  const pids = await rdd.mapPartitions(() => [process.pid]).collect();
  const stop = driver.subscribe(() => {
    stop();
    process.kill(pids[1], "SIGKILL");
  }, ["jobStarted"]);
  const { value, error, of } = await observe(() => rdd.collect());
  expect([error, value]).toEqual([null, Array.from({ length: 10 }, (_, x) => x + STEPS)]);
  expect(of("jobEnded").map(({ outcome }) => outcome)).toEqual(["failed", "succeeded"]);
});
