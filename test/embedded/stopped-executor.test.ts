import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { startCluster } from "./cluster.js";

// The test decides when the driver's seconds pass, so that it need not wait for them.
vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
const { sc, observe } = startCluster({ "spark.master": "local[1]" });

/** Lets time pass until `work` settles, with a pause after each second in which an executor can answer. */
async function whileTimePasses(work) {
  let settled = false;
  const result = work.finally(() => {
    settled = true;
  });
  while (!settled) {
    vi.advanceTimersByTime(1000);
    await sleep(40);
  }
  return result;
}

test("a stopped executor is replaced, and one that is busy for as long is not", async () => {
  const numbers = sc.range(0, 100, 1, 4).cache();
  const pid = await numbers.mapPartitions(() => [process.pid]).first();
  const busy = sc.range(0, 1, 1, 1).map(() => {
    for (const end = Date.now() + 1300; Date.now() < end; );
    return process.pid;
  });
  expect(await whileTimePasses(busy.first())).toBe(pid);

  process.kill(pid, "SIGSTOP");
  const { value, of } = await observe(async ({ of }) => {
    const sum = numbers.sum();
    await whileTimePasses(
      (async () => {
        while (of("executorLost").length === 0) await sleep(5);
      })(),
    );
    return sum;
  });
  expect(value).toBe(4950);
  expect(of("executorLost")).toMatchObject([{ reason: "gave no sign of life for 20 s" }]);
});
