import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatBytes, formatDuration } from "#engine/util/format.js";
import { MB, Script } from "./script.js";

describe("labels", () => {
  /** The label of the RDD that the first `map` in `code` makes. */
  function labelIn(code: string) {
    const script = new Script();
    script.nextCell(code);
    const before = code.slice(0, code.indexOf("map")).split("\n");
    return script.store.label(script.rdd([], { line: before.length, column: before[before.length - 1].length + 1 }));
  }

  test.each([
    ["const a = b.map(f)", "a"],
    ["\nlet a: RDD<number> = b\n  .filter(g)\n  .map<number>((x: number) => x)\n  .cache();", "a"],
    ["for (;;) { a = a.map(f).persist(level) }", "a"],
    ["const a = b.map((line) => line.split(',').map(Number))", "a"],
    ["const a = b.map(f).filter(g)", "map (cell 2, line 1)"],
    ["const n = await b.map(f).count()", "map (cell 2, line 1)"],
    ["const a = b.map(f) as RDD<number>", "a"],
  ])("%j names its map %j", (code, label) => {
    expect(labelIn(code)).toBe(label);
  });

  test("two calls of one method on a line are told apart by their order", () => {
    const script = new Script();
    script.nextCell("const a = b.map(f).map(g)");
    const rdds = [30, 50].map((column) => script.rdd([], { line: 1, column }));
    expect(rdds.map((rdd) => script.store.label(rdd))).toEqual(["map (cell 2, line 1)", "a"]);
  });

  test("a variable wins over the source line, and setName over both", () => {
    const script = new Script();
    script.nextCell("const a = b.map(f)");
    const rdd = script.rdd([], { line: 1, column: 13 });
    script.post({ type: "rddBound", rdd, variable: "c" });
    expect(script.store.label(rdd)).toBe("c");
    script.post({ type: "rddNamed", rdd, name: "Points" });
    expect([script.store.label(rdd), script.store.find("c"), script.store.find("Points")]).toEqual([
      "Points",
      rdd,
      rdd,
    ]);
  });

  test("the RDDs that a variable has left keep its name", () => {
    const script = new Script();
    const first = script.rdd();
    script.post({ type: "rddBound", rdd: first, variable: "a" });
    script.nextCell("for (;;) a = a.map(f)");
    const loop = [1, 2, 3].map(() => script.rdd([], { line: 1, column: 16 }));
    script.post({ type: "rddBound", rdd: first, variable: null });
    script.post({ type: "rddBound", rdd: loop[2], variable: "a" });
    expect([first, ...loop].map((rdd) => script.store.label(rdd))).toEqual(["a (cell 1, line 1)", "a #1", "a #2", "a"]);
  });
});

test("neither cell code, nor a function, nor a password in a URL reaches the snapshot", () => {
  const script = new Script();
  script.nextCell("const password = 'hunter2'\nconst a = b.map(f) // hunter2");
  script.post({ type: "backendStarted", master: "k8s://https://me:hunter2@host", uiUrl: null });
  const rest = { detail: "s3a://key:hunter2/x@bucket/a,https://host/b?token=hunter2", code: "() => 'hunter2'" };
  script.job([script.rdd([], { line: 2, column: 13, ...rest })], [{}]);
  const status = script.store.snapshot();
  expect(status.rdds).toMatchObject([{ label: "a", detail: "s3a://***@bucket/a,https://host/b?***" }]);
  expect(JSON.stringify(status)).not.toContain("hunter2");
});

test("a file near the working folder is shown by its relative path", () => {
  const script = new Script();
  const detail = `${resolve("data/a.csv")},${pathToFileURL("data/b.csv")},/c.csv,hdfs://host${resolve("d.csv")}`;
  script.job([script.rdd([], { detail })], [{}]);
  expect(script.store.snapshot().rdds[0].detail).toBe(`data/a.csv,data/b.csv,/c.csv,hdfs://host${resolve("d.csv")}`);
});

test("a partition that is lost again and again counts once, and a replicated one is not missing", () => {
  const script = new Script();
  const rdd = script.rdd([], { partitions: 2 });
  script.persist(rdd);
  script.post({ type: "blockStored", rdd, partition: 1, executor: "1", memoryBytes: MB, diskBytes: 0 });
  for (let i = 0; i < 3; i++) {
    for (const partition of [0, 1]) script.block(rdd, MB, partition);
    script.post({ type: "executorLost", executor: "0", reason: "exited", mapOutputs: 0 });
  }
  expect(script.store.takeLosses()).toMatchObject({
    reasons: ["executor 0 exited"],
    blocks: [{ blocks: 2, missing: 1 }],
  });
  expect(script.store.takeLosses().blocks).toEqual([]);
});

test("figures that a backend does not give are null", () => {
  const script = new Script();
  const rdd = script.rdd();
  script.persist(rdd);
  script.block(rdd, MB);
  script.job([rdd], [{ reads: { [rdd]: 1 }, metrics: null }]);
  script.post({ type: "blockEvicted", rdd, partition: 0, executor: "0", diskBytes: 0, cause: null });
  expect(script.store.snapshot()).toMatchObject({
    caches: [{ hits: 1, savedMs: null, held: null }],
    executors: [{ peakExecutionBytes: null }],
    evictions: [{ cause: null, bytes: MB }],
    jobs: [{ stages: [{ metrics: null, timeline: [{ records: null, gcMs: null }] }] }],
  });
});

test("a hit saves the cost of the partition and its ancestors, less the time to read it", () => {
  const script = new Script();
  const parent = script.rdd();
  const rdd = script.rdd([parent]);
  script.persist(rdd);
  script.block(rdd, MB);
  script.job([rdd, parent], [{ work: { [parent]: 70, [rdd]: 30 } }]);
  for (let i = 0; i < 2; i++) script.job([rdd], [{ reads: { [rdd]: 5 } }]);
  expect(script.store.storage().caches).toMatchObject([{ hits: 2, misses: 1, savedMs: 190, lostMs: 0 }]);
});

test.each([
  ["a cold first task is priced at the pace of the warm ones", 10_000, [350, 100, 100], 300],
  ["but only as far as warming up can explain", 10_000, [1260, 100, 100], 1200],
  ["which is little where there are few records", 1, [350, 100, 100], 540],
  ["and nothing in a later task", 10_000, [100, 100, 350], 550],
  ["a task that was never sampled sets no pace", 10_000, [0, 100, 100], 200],
])("%s, and a hit keeps its price once the cache is gone", (_, records, times, price) => {
  const script = new Script();
  const rdd = script.rdd([], { partitions: 3 });
  script.persist(rdd);
  script.job(
    [rdd],
    times.map((ms) => ({ work: { [rdd]: ms }, records })),
  );
  script.job([rdd], Array(3).fill({ reads: { [rdd]: 5 } }));
  const saved = [{ savedMs: expect.closeTo(price - 3 * 5, 0), roughlySavedMs: 0 }];
  expect(script.store.storage().caches).toMatchObject(saved);
  script.post({ type: "rddUnpersisted", rdd, site: script.site() });
  expect(script.store.storage().caches).toMatchObject(saved);
});

test("a price from cold runs alone is rough, until equal work has run warm", () => {
  const script = new Script();
  const [cached, like, unlike] = ["a", "a", "b"].map((fingerprint) => {
    const rdd = script.rdd();
    script.post({ type: "rddFingerprinted", rdd, fingerprint, hasObstacle: true });
    return rdd;
  });
  const run = (rdd: number, times: number[]) => {
    for (const ms of times) script.job([rdd], [{ work: { [rdd]: ms }, records: 10_000 }]);
  };
  script.persist(cached);
  run(cached, [260]);
  script.job([cached], [{ reads: { [cached]: 1 } }]);
  run(unlike, [5, 5, 5, 5]);
  expect(script.store.storage().caches).toMatchObject([{ savedMs: 259, roughlySavedMs: 259 }]);
  run(like, [130, 13, 13, 13]);
  expect(script.store.storage().caches).toMatchObject([{ savedMs: 12, roughlySavedMs: 0 }]);
});

test("a hit saves the work of a cached parent only once that has gone", () => {
  const script = new Script();
  const parent = script.rdd();
  const child = script.rdd([parent]);
  for (const rdd of [parent, child]) {
    script.persist(rdd);
    script.block(rdd, MB);
  }
  const savedByHit = () => {
    script.job([child], [{ reads: { [child]: 0 } }]);
    return script.store.storage().caches[1].savedMs;
  };
  script.job([child, parent], [{ work: { [parent]: 700, [child]: 300 } }]);
  expect(savedByHit()).toBe(300);
  script.post({ type: "rddUnpersisted", rdd: parent, site: script.site() });
  expect(savedByHit()).toBe(300 + 1000);
});

test("any run of block events leaves the totals that a plain model has", () => {
  const step = fc.record({
    kind: fc.constantFrom("store", "store", "spill", "drop", "lose", "unpersist"),
    rdd: fc.nat(1),
    partition: fc.nat(2),
    executor: fc.constantFrom("0", "1"),
    bytes: fc.integer({ min: 1, max: 100 }),
  });
  const property = fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
    const script = new Script();
    script.post({ type: "executorAdded", executor: "1", poolBytes: MB, protectedBytes: 0, offHeapBytes: 0 });
    for (const rdd of [0, 1].map(() => script.rdd([], { partitions: 3 }))) script.persist(rdd);
    let model: { rdd: number; partition: number; executor: string; memory: number; disk: number }[] = [];
    for (const { kind, bytes, ...ref } of steps) {
      model = model.filter(({ rdd, partition, executor }) => {
        return rdd !== ref.rdd || (kind !== "unpersist" && (partition !== ref.partition || executor !== ref.executor));
      });
      if (kind === "store") {
        script.post({ type: "blockStored", ...ref, memoryBytes: bytes, diskBytes: 0 });
        model.push({ ...ref, memory: bytes, disk: 0 });
      } else if (kind === "unpersist") {
        script.post({ type: "rddUnpersisted", rdd: ref.rdd, site: script.site() });
        script.persist(ref.rdd);
      } else if (kind === "lose") {
        script.post({ type: "blockLost", ...ref, reason: "gone" });
      } else {
        script.post({ type: "blockEvicted", ...ref, diskBytes: kind === "spill" ? bytes : 0, cause: null });
        if (kind === "spill") model.push({ ...ref, memory: 0, disk: bytes });
      }
    }
    const sizes = (copies: typeof model) => [
      copies.reduce((n, c) => n + c.memory, 0),
      copies.reduce((n, c) => n + c.disk, 0),
    ];
    const { caches, executors } = script.store.storage();
    expect([caches.length, executors.length]).toEqual([2, 2]);
    for (const { rdd, memoryBytes, diskBytes } of caches) {
      const copies = model.filter((copy) => copy.rdd === rdd);
      expect([memoryBytes, diskBytes]).toEqual(sizes(copies));
      expect(script.catalog.heldPartitions(rdd)).toBe(new Set(copies.map(({ partition }) => partition)).size);
    }
    for (const { id, memoryUsed, diskUsed } of executors) {
      expect([memoryUsed, diskUsed]).toEqual(sizes(model.filter(({ executor }) => executor === id)));
    }
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});

describe("history", () => {
  test("10,000 tasks become a few spans that keep the totals, the straggler and the failure", () => {
    const script = new Script();
    const rdd = script.rdd([], { partitions: 10_000 });
    const tasks = Array.from({ length: 10_000 }, (_, i) => ({
      work: { [rdd]: i === 77 ? 5000 : 2 },
      outcome: i === 99 ? ("failed" as const) : ("succeeded" as const),
    }));
    script.job([rdd], tasks);
    const [{ timeline, metrics, durations }] = script.store.snapshot().jobs[0].stages;
    expect(timeline.length).toBeLessThanOrEqual(256);
    expect(timeline.reduce((sum, span) => sum + span.tasks, 0)).toBe(10_000);
    expect(timeline.filter(({ partition }) => partition === 77 || partition === 99)).toHaveLength(2);
    expect([metrics?.records, durations]).toEqual([9_999_000, { medianMs: 2, maxMs: 5000, slowestPartition: 77 }]);
  });

  test("500 iterations over a growing lineage all stay listed, with their totals", () => {
    const script = new Script();
    const chain: number[] = [];
    for (let i = 0; i < 500; i++) {
      chain.unshift(script.rdd(chain.slice(0, 1), { line: 1 }));
      script.job([...chain], [{ work: Object.fromEntries(chain.map((rdd) => [rdd, 1])) }]);
    }
    const { jobs } = script.store.snapshot();
    const uses = jobs.flatMap(({ stages }) => stages[0].rdds);
    expect(jobs).toHaveLength(500);
    expect(uses.length).toBeLessThanOrEqual(60_000);
    expect(uses.reduce((sum, { computed }) => sum + computed, 0)).toBe((500 * 501) / 2);
  });

  test("levels off over thousands of cells, and keeps what is still cached", () => {
    const script = new Script();
    const kept = script.rdd();
    script.persist(kept);
    script.block(kept, MB);
    const sizeAfter = (cells: number) => {
      for (let i = 0; i < cells; i++) {
        script.nextCell();
        const rdd = script.rdd([kept], { line: 1 });
        script.persist(rdd);
        script.block(rdd, MB);
        script.job([rdd], [{ work: { [rdd]: 30 } }]);
        script.post({ type: "blockEvicted", rdd, partition: 0, executor: "0", diskBytes: 0, cause: null });
        script.release([rdd]);
      }
      return JSON.stringify(script.store.snapshot()).length;
    };
    const early = sizeAfter(2000);
    expect(sizeAfter(3000)).toBeLessThan(1.05 * early);
    expect(script.store.snapshot().droppedJobs).toBe(4000);
    expect([script.catalog.heldPartitions(kept), script.store.label(5)]).toEqual([1, "RDD 5"]);
  });

  test("holds no more objects after thousands more jobs, in snapshots or out of them", () => {
    const script = new Script();
    const kept = script.rdd();
    const objectsAfter = (cells: number) => {
      for (let i = 0; i < cells; i++) {
        script.nextCell();
        const cached = script.rdd([], { line: 1 });
        const reused = script.rdd([kept], { line: 2 });
        script.persist(cached);
        script.block(cached, MB);
        for (let pass = 0; pass < 2; pass++) script.job([reused, kept], [{ work: { [reused]: 1, [kept]: 30 } }]);
        script.release([cached, reused]);
      }
      const found = new Set<object>([script.store]);
      for (const object of found) {
        const children = object instanceof Map || object instanceof Set ? [...object].flat() : Object.values(object);
        for (const child of children) if (typeof child === "object" && child) found.add(child);
      }
      return found.size;
    };
    // The sweeps and the thinning of samples come in cycles, so peaks are compared.
    const peak = () => Math.max(...Array.from({ length: 10 }, () => objectsAfter(70)));
    objectsAfter(1000);
    const early = peak();
    objectsAfter(3000);
    expect(peak()).toBeLessThan(1.05 * early);
  });

  test("a long, steady fill keeps its shape from start to end", () => {
    const script = new Script();
    const start = script.time;
    const rdd = script.rdd([], { partitions: 3000 });
    script.persist(rdd);
    for (let partition = 0; partition < 3000; partition++) {
      script.time += 30;
      script.block(rdd, 1000, partition);
    }
    const times = script.store.storage().usage.map(({ time }) => time - start);
    expect(times.length).toBeLessThanOrEqual(240);
    expect(Math.max(...times.slice(1).map((time, i) => time - times[i]))).toBeLessThan(90_000 / 50);
    expect([times[0], times.at(-1)]).toEqual([0, 90_000]);
  });

  test("an RDD that a very long lineage pushed out can still be cached", () => {
    const script = new Script();
    for (let i = 0; i < 40_000; i++) script.rdd([], { line: 1 });
    expect(script.store.label(0)).toBe("RDD 0");
    script.persist(0);
    script.block(0, MB);
    expect(script.store.storageInfo()).toMatchObject([{ id: 0, numCachedPartitions: 1, memSize: MB }]);
  });
});

test("figures are rounded to a unit that suits them", () => {
  expect([null, 0, 1023, 1536, MB - 1, 48 * MB].map(formatBytes).join()).toBe("unknown,0 B,1023 B,1.5 KB,1.0 MB,48 MB");
  expect([null, 0, 0.2, 999.6, 59_600, 3_700_000].map(formatDuration).join()).toBe(
    "unknown,0 ms,<1 ms,1.0 s,1 min 0 s,1 h 1 min",
  );
});
