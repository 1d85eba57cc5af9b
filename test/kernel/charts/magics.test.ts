// %storage, %dag, progress and the panel's comm, in a real kernel whose executor has a 7.5 MB pool.

import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { PANEL_TARGET } from "#kernel/panel.js";
import { AWKWARD_NAME, expectChart, labelsOf, rowsOf, savedBytes, tipsOf } from "../../support/charts.js";
import { type Json, startKernel, type TestKernel } from "../../support/kernel.js";

let kernel: TestKernel;

beforeAll(async () => {
  kernel = await startKernel();
  await kernel.run(
    "%config kindling.cache=manual spark.master=local[1] spark.executor.memory=450m spark.memory.fraction=0.05",
  );
});
afterAll(() => kernel.shutdown());

async function show(magic: string) {
  const { displays, outputs } = await kernel.run(magic);
  const [chart, table] = displays;
  expectChart(chart);
  return { chart, text: chart["text/plain"] as string, rows: table ? rowsOf(table) : [], bytes: savedBytes(outputs) };
}

const until = <T>(check: () => T) => vi.waitFor(check, { timeout: 50_000, interval: 20 });

describe("before any job", () => {
  test("the magics say what to do next", async () => {
    expect((await kernel.run("%storage")).displays[0]["text/plain"]).toMatch(/Nothing is persisted yet.*cache\(\)/);
    for (const magic of ["%dag", "%dag --all", "%dag --job 0"]) {
      expect((await kernel.run(magic)).displays[0]["text/plain"]).toMatch(/No job has run yet.*count\(\)/);
    }
  });

  test("an RDD that is only marked is listed", async () => {
    await kernel.run(
      "const marked = sc.range(0, 100, 1, 5).cache(); const plain = marked.map((n) => n); const five = 5;",
    );
    const { text, rows } = await show("%storage");
    expect(text).toContain("marked (MEMORY_ONLY, 0 B): marked, never computed");
    expect(rows).toMatchObject([{ RDD: "marked", "Level held": "nothing", Hits: "0" }]);
    expect((await show("%dag plain")).text).toContain("An action would now run 1 stage. No recent job has used it.");
    expect((await kernel.run("%storage plain")).displays[0]["text/plain"]).toContain("plain is not persisted");
  });

  test.each([
    ["%storage nothing", "There is no RDD or DataFrame called nothing. Try one of: marked, plain."],
    ["%dag five", "five is not an RDD or a DataFrame."],
    ["%dag --job", "Usage: %dag [NAME | --job N | --all]"],
    ["%dag --all marked", "Usage: %dag"],
    ["%storage marked plain", "Usage: %storage [NAME | "],
  ])("%s is refused", async (magic, message) => {
    expect((await kernel.execute(magic)).error?.message).toContain(message);
  });
});

describe("%storage", () => {
  test("counts hits, misses, evictions and recomputation as an accumulator does", async () => {
    // Each partition takes a little over 1 MB, so seven fit.
    await kernel.run(`
      const computed = sc.accumulator(0);
      const first = sc.range(0, 4, 1, 4).map(() => { computed.add(1); return new Float64Array(131072).fill(Math.PI); }).cache();
      const second = sc.range(0, 5, 1, 5).map(() => new Float64Array(131072).fill(Math.PI)).persist(StorageLevel.MEMORY_AND_DISK);
      await first.count(); await first.count(); await second.count();`);
    const evicted = await show("%storage");
    expect(evicted.text).toMatch(
      /first \(MEMORY_ONLY, 2.0 MB\): 2 in memory, 2 evicted\n +evicted: 0–1\n +in memory: 2–3/,
    );
    expect(evicted.text).toMatch(/first: 2 blocks \(2.0 MB\) dropped to make room for second/);
    expect(evicted.text).toMatch(/executor \S+: 7.0 MB of 7.5 MB/);
    expect(evicted.rows.slice(1)).toMatchObject([
      { RDD: "first", Cached: "50% (2/4)", Memory: "2.0 MB", Hits: "4", Misses: "4", Evictions: "2" },
      { RDD: "second", "Level asked": "MEMORY_AND_DISK", Cached: "100% (5/5)", Memory: "5.0 MB", Evictions: "0" },
    ]);
    expect(tipsOf(evicted.chart)).toContainEqual({ title: "Partition 1: evicted" });

    const misses = Number((await kernel.run("await first.count(); computed.value")).text);
    const again = await show("%storage first");
    expect(misses).toBeGreaterThan(4);
    expect(again.rows).toMatchObject([{ RDD: "first", Misses: `${misses}`, Hits: `${12 - misses}` }]);
    expect(again.text).toContain(`recomputing ${misses - 4} partitions`);
    expect(again.text).toMatch(/second: .* moved to disk to make room for first/);
  });

  test("keeps an unpersisted RDD listed, and a name as text", async () => {
    await kernel.run(
      `first.unpersist(); second.unpersist(); marked.setName(${JSON.stringify(AWKWARD_NAME)}); await marked.count()`,
    );
    const { chart, text, rows } = await show("%storage");
    expect(text).toMatch(/first \(MEMORY_ONLY, 0 B\): unpersisted in cell \d+/);
    expect(rows[0].RDD).toBe(AWKWARD_NAME);
    expect(labelsOf(chart)[0]).toContain(AWKWARD_NAME);
    expect(chart["image/svg+xml"] + (await show("%dag")).chart["image/svg+xml"]).not.toContain("<img");
  });
});

describe("%dag", () => {
  test("shows stages, records and shuffles, and then why a stage was skipped", async () => {
    await kernel.run(`
      const pairs = sc.range(0, 1000, 1, 4).map((n): [number, number] => [n % 10, 1]);
      const counts = pairs.reduceByKey((a, b) => a + b, 3);
      await counts.collect()`);
    const ran = await show("%dag");
    expect(ran.rows).toMatchObject([
      { Stage: expect.stringContaining("pairs → reduceByKey"), Tasks: "4", Records: "1,000", Retries: "0" },
      { Stage: expect.stringContaining("counts → collect"), Tasks: "3", Records: "10", Spill: "0 B" },
    ]);
    expect(ran.rows[1]["Shuffle read"]).toBe(ran.rows[0]["Shuffle write"]);
    expect(ran.text).toMatch(/counts \(reduceByKey · cell \d+, line 3\) ← shuffle from Stage \d+/);
    expect(tipsOf(ran.chart).filter((tip) => tip.title === "Shuffle")).toHaveLength(1);
    expect(tipsOf(ran.chart).filter((tip) => /^Partition \d$/.test(tip.title))).toHaveLength(7);

    await kernel.run("await counts.cache().count()");
    expect((await show("%dag")).text).toContain("skipped: shuffle output reused");
    await kernel.run("await counts.count()");
    const cached = await show("%dag");
    expect(cached.text).toContain("skipped: result is cached");
    expect(cached.text).toContain("[cache: 3 hits]");
    expect((await show("%dag counts")).text).toMatch(/would now run 1 stage and skip 1.*pairs.*\[3 of 3 cached\]/s);

    const job = ran.text.match(/job (\d+)/)?.[1];
    expect((await show(`%dag --job ${job}`)).rows).toEqual(ran.rows);
    expect((await kernel.execute("%dag --job 999")).error?.message).toMatch(/no job 999.* 0 to \d+/);
  });

  test("marks a checkpoint, a failure and its retries", async () => {
    await kernel.execute(`
      const kept = sc.range(0, 4, 1, 2).map((n) => n).localCheckpoint();
      await kept.count();
      await kept.map((n) => { if (n === 3) throw new Error("no"); }).count()`);
    const { text, rows, chart } = await show("%dag");
    expect(text).toContain("[checkpointed locally]");
    expect(rows.at(-1)).toMatchObject({ Stage: expect.stringContaining("(failed)"), Tasks: "1", Retries: "3" });
    expect(tipsOf(chart).map((tip) => tip.title)).toContain("Partition 1, retry 3: failed");
  });

  test("folds 500 iterations into one, in under 200 KB", async () => {
    await kernel.run(
      "const one = sc.range(0, 9, 1, 1).cache(); for (let i = 0; i < 500; i++) await one.map((n) => n + i).count()",
    );
    const { chart, rows, bytes, text } = await show("%dag");
    expect(labelsOf(chart)).toEqual(
      expect.arrayContaining(["map ×500", "cache: 499 hits, 1 miss", "Time per iteration"]),
    );
    expect(text).toContain("500 iterations");
    expect(rows).toMatchObject([{ Tasks: "500", Records: "4,500" }]);
    // JupyterLab adds a PNG when it draws the chart, which test/lab counts too.
    expect(bytes).toBeLessThan(200_000);
  });

  test("folds a loop of shuffles inside one job", async () => {
    await kernel.run(`
      let ranks = sc.range(0, 9, 1, 1).map((n): [number, number] => [n, 1]);
      for (let i = 0; i < 20; i++) ranks = ranks.map(([n, r]): [number, number] => [(n + 1) % 9, r]).reduceByKey((a, b) => a + b, 1);
      await ranks.count()`);
    const { rows, text } = await show("%dag");
    expect(rows.map((row) => row.Tasks)).toEqual(["20", "1"]);
    expect(text).toContain("20 iterations");
  });

  test("counts the time of stages that overlap once", async () => {
    await kernel.run(`
      let joined = pairs;
      for (let i = 0; i < 30; i++) joined = joined.subtractByKey(pairs.filter(() => false), 1 + (i % 2));
      await joined.count()`);
    const { rows, text, chart } = await show("%dag");
    const ms = (words: string) => Number.parseFloat(words.replace("<", "")) * (words.endsWith("ms") ? 1 : 1000);
    const jobMs = ms(text.match(/1 job in (.*)/)?.[1] as string);
    for (const row of rows) expect(ms(row["Wall time"])).toBeLessThanOrEqual(jobMs);
    const iterations = tipsOf(chart).filter((tip) => /^Iteration/.test(tip.title));
    expect(iterations).toHaveLength(30);
    expect(iterations.reduce((total, tip) => total + ms(tip.Time), 0)).toBeLessThan(jobMs * 1.2);
  });

  test("draws 10,000 tasks in under 300 KB, and all jobs in a bounded size", async () => {
    await kernel.run("await sc.range(0, 20000, 1, 10000).count()");
    const { rows, bytes, text } = await show("%dag");
    expect(rows).toMatchObject([{ Tasks: "10,000", Records: "20,000" }]);
    expect(text).toMatch(/executor \S+: 10,000 tasks/);
    expect(bytes).toBeLessThan(300_000);
    expect((await show("%dag --all")).bytes).toBeLessThan(300_000);
  });
});

const SLEEP = "(ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)";

describe("progress", () => {
  test("long jobs share one throttled output, which ends as one line", async () => {
    const started = Date.now();
    const { displays, messages } = await kernel.run(`
      const sleep = ${SLEEP};
      const slow = sc.range(0, 40, 1, 40).map(() => sleep(20));
      await slow.count();
      for (let i = 0; i < 30; i++) await one.count();`);
    const shown = messages.flatMap(({ content }) => (content.data as Json)?.["text/plain"] ?? []);
    expect(shown[0]).toMatch(/slow → count.*\n {2}\[#* *\] \d+\/40 tasks/);
    expect(shown.length).toBeLessThan(2 + (Date.now() - started) / 200);
    expect(displays.map((bundle) => bundle["text/plain"])).toEqual([
      expect.stringMatching(/^✓ 31 jobs · 70 tasks · [^\n]+$/),
    ]);
  });
});

describe("the panel's comm", () => {
  test("reports a running job, cancels it, and unpersists", async () => {
    const comm = kernel.openComm(PANEL_TARGET);
    const state = () => comm.received.at(-1) as Json;
    const cacheOf = (label: string) => state().caches.find((cache: Json) => cache.label === label);
    await until(() => expect(cacheOf("counts")).toMatchObject({ partitions: "3 in memory", recomputable: true }));
    expect(cacheOf("kept").recomputable).toBe(false);

    const cell = kernel.execute("await sc.range(0, 2, 1, 2).map((n) => { while (n === 1); }).count()");
    await until(() => expect(state().jobs[0].stages[0].value).toBe("1/2 tasks"));
    comm.send({ type: "unpersist", rdd: cacheOf("counts").rdd });
    await until(() => expect(cacheOf("counts")).toBeUndefined());
    for (const nonsense of [{}, { type: "cancel", job: 1e9 }, { type: "unpersist", rdd: -1 }]) comm.send(nonsense);
    comm.send({ type: "cancel", job: state().jobs[0].id });
    expect((await cell).error?.message).toMatch(/cancel/i);
    await until(() => expect(state().jobs).toEqual([]));
    comm.close();
  });
});
