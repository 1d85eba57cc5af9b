// What the cache costs and saves, and how well that is predicted.

import { WORKLOADS } from "./compare.js";
import { cell, evaluate, here, runCells, withKernel } from "./measure.js";
import { checkAgreement, megabytes, ms, table } from "./report.js";

const LEVELS = [
  "MEMORY_ONLY",
  "MEMORY_AND_DISK",
  "MEMORY_ONLY_SER",
  "MEMORY_AND_DISK_SER",
  "OFF_HEAP",
  "DISK_ONLY",
  "NONE",
];
const EXECUTOR_BYTES = 4 * 2 ** 30;
const RESERVED_BYTES = 300 * 2 ** 20;

/** Persists the points, times `body` over them, and gives that with what was held. */
async function overPoints(kernel, level: string, partitions: number, body: string) {
  const { fill, scan } = await runCells(kernel, [
    `const data = load(${partitions}).persist(StorageLevel.${level});
     await report("fill", 1, () => data.count());
     const start = await data.take(10);
     await report("scan", 5, async () => ${body});`,
  ]);
  const [held] = await evaluate(kernel, "sc.getRDDStorageInfo()");
  const inMemory = await evaluate(
    kernel,
    `sc.status().caches.find(({ rdd }) => rdd === data.id)?.partitions.filter(({ state }) => state === "memory").length ?? 0`,
  );
  await kernel.run("await data.unpersist()");
  return { fill, scan, inMemory, bytes: (held?.memSize ?? 0) + (held?.diskSize ?? 0) };
}

export async function levels() {
  await withKernel(
    async (kernel) => {
      await kernel.run("await load().cache().count()");
      const rows = [];
      const answers = {};
      for (const level of LEVELS) {
        const { fill, scan, bytes } = await overPoints(kernel, level, 4, "data.map((p) => p[0]).sum()");
        answers[level] = scan.check;
        rows.push({
          Level: level,
          Size: megabytes(bytes),
          "First action": ms(fill.ms),
          "Each later scan": ms(scan.ms),
        });
      }
      checkAgreement("a scan", answers);
      table(rows);
    },
    { "spark.memory.offHeap.size": "1g" },
  );
}

export async function partialCache() {
  const partitions = 16;
  const iteration = "(await step(data, start)).flat().reduce((a, b) => a + b)";
  const rows = [100, 75, 50, 25, 0].map((percent) => ({ "Room for": `${percent}%` }));
  const answers = {};
  for (const level of ["MEMORY_ONLY", "MEMORY_AND_DISK_SER"]) {
    let wholeBytes = 0;
    for (const row of rows) {
      const share = Number.parseInt(row["Room for"], 10) / 100;
      // Each of the two executors gets room for its share of the blocks, and half a block over.
      const pool = share === 1 ? EXECUTOR_BYTES / 2 : wholeBytes * (share / 2 + 0.5 / partitions);
      const settings = {
        "spark.executor.memory": "4g",
        "spark.memory.fraction": String(pool / (EXECUTOR_BYTES - RESERVED_BYTES)),
      };
      const { scan, bytes, inMemory } = await withKernel(
        (kernel) => overPoints(kernel, level, partitions, iteration),
        settings,
      );
      wholeBytes ||= bytes;
      answers[`${level} ${share}`] = scan.check;
      row[level] = `${ms(scan.ms)} (${inMemory} of ${partitions} in memory)`;
    }
  }
  checkAgreement("an iteration", answers);
  table(rows);
}

export async function advice() {
  const program = (persist: string) => `
    const input = load()${persist};
    await report("run", 1, async () => {
      let at = await input.take(10);
      for (let i = 0; i < 6; i++) at = await step(input, at);
      return at.flat().reduce((a, b) => a + b);
    });`;
  const [before, given] = await withKernel(async (kernel) => [
    (await runCells(kernel, [program("")])).run,
    await evaluate(kernel, `sc.status().advice.find(({ rule }) => rule === "missing-persist")`),
  ]);
  const { run: after } = await withKernel((kernel) =>
    runCells(kernel, [program(`.persist(StorageLevel.${given.levelName})`)]),
  );
  checkAgreement("the program", { before: before.check, after: after.check });
  const saved = before.ms - after.ms;
  const error = `${Math.round(100 * Math.abs(given.savingMs / saved - 1))}%`;
  table([
    {
      Advice: `persist ${given.label} as ${given.levelName}`,
      "Predicted saving": ms(given.savingMs),
      "Real saving": ms(saved),
      Error: error,
    },
  ]);
}

/**
 * Times the driver's `post`, through which every event is stamped, queued and handed to listeners, and which folds a
 * full queue. Then times the folding of what the workload left in the queue.
 */
export async function events() {
  const percent = (share: number) => `${(100 * share).toFixed(2)}%`;
  await withKernel(async (kernel) => {
    await kernel.run(`
      const driver = (await import(${JSON.stringify(here("../../dist/engine/host.js"))})).driverOf(sc);
      const post = driver.post.bind(driver);
      const spent = { recording: 0, from: 0 };
      driver.post = (event, time) => {
        const before = performance.now();
        const start = performance.now();
        post(event, time);
        // Less what reading the clock takes.
        spent.recording += performance.now() - start - (start - before);
      };`);
    const rows = [];
    const programs = [
      ...WORKLOADS.map((name) => [name, cell(name)]),
      // Long enough to fill the queue many times.
      ["latency, 5,000 jobs", `await report("latency", 5000, () => tiny.map((x) => x + 1).count());`],
    ];
    for (const [name, code] of programs) {
      const { stdout } = await kernel.run(`
        Object.assign(spent, { recording: 0, from: performance.now() });
        ${code}
        const ended = performance.now();
        driver.store.catchUp();
        console.log(JSON.stringify([spent.recording, performance.now() - ended].map((ms) => ms / (ended - spent.from))));`);
      const [during, after] = JSON.parse(stdout.trim().split("\n").at(-1) as string);
      rows.push({
        Workload: name,
        During: percent(during),
        After: percent(after),
      });
    }
    table(rows);
  });
}
