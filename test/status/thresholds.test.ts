import { describe, expect, test } from "vitest";
import { reductionFor } from "#engine/status/advice/reduction.js";
import { MB, Script } from "./script.js";

describe("missing-persist", () => {
  test.each([
    [99, []],
    [100, ["missing-persist"]],
  ])("on %i ms of repeated work gives %j", (ms, rules) => {
    const script = new Script();
    const rdd = script.rdd();
    for (let i = 0; i < 2; i++) script.job([rdd], [{ work: { [rdd]: ms } }]);
    expect(script.rules()).toEqual(rules);
  });

  test("allows for writing the cache once and reading it each time", () => {
    const script = new Script();
    const rdd = script.rdd();
    for (let i = 0; i < 3; i++) script.job([rdd], [{ work: { [rdd]: 1000 }, bytes: { [rdd]: 100 * MB } }]);
    expect(script.store.advice()).toMatchObject([{ savingMs: 2000 - 300 - 2 * 50, levelName: "MEMORY_ONLY" }]);
  });

  test("is quiet when the cache would cost what it saves", () => {
    const script = new Script();
    const rdd = script.rdd();
    for (let i = 0; i < 2; i++) script.job([rdd], [{ work: { [rdd]: 200 }, bytes: { [rdd]: 100 * MB } }]);
    expect(script.rules()).toEqual([]);
  });

  test("prefers a small, costly parent to the large RDD that is cheap to make from it", () => {
    const script = new Script();
    const small = script.rdd();
    const large = script.rdd([small]);
    const task = { work: { [small]: 1000, [large]: 50 }, bytes: { [small]: MB, [large]: 300 * MB } };
    for (let i = 0; i < 2; i++) script.job([large, small], [task]);
    expect(script.store.advice()).toMatchObject([{ rdd: small }]);
    script.persist(small);
    expect(script.rules()).toEqual(["late-persist"]);
  });

  test.each([
    [150, []],
    [1000, [{ rule: "missing-persist", savingMs: 1000 - 300 }]],
  ])("charges a map of %i ms over a cache what that cache took to write and read", (ms, advice) => {
    const script = new Script();
    const cached = script.rdd();
    const rdd = script.rdd([cached]);
    script.persist(cached);
    script.block(cached, MB);
    script.job([cached], [{ work: { [cached]: 2000 }, writes: { [cached]: 300 } }]);
    for (let i = 0; i < 2; i++) script.job([rdd, cached], [{ work: { [rdd]: ms }, reads: { [cached]: 200 } }]);
    expect(script.store.advice()).toMatchObject(advice);
  });

  test("passes over an RDD that a library made, for the user's own", () => {
    const script = new Script();
    script.nextCell("const points = lines.map(parse);\nawait KMeans.train(points, { k: 2 });");
    const points = script.rdd([], { line: 1 });
    const inner = script.rdd([points], { line: 2 });
    for (let i = 0; i < 2; i++) script.job([inner, points], [{ work: { [points]: 500, [inner]: 500 } }]);
    expect(script.store.advice()).toMatchObject([{ label: "points", savingMs: 500 }]);
  });

  test("asks for disk when the RDD would not fit", () => {
    const script = new Script(100 * MB);
    const rdd = script.rdd();
    for (let i = 0; i < 2; i++) script.job([rdd], [{ work: { [rdd]: 5000 }, bytes: { [rdd]: 200 * MB } }]);
    expect(script.store.advice()).toMatchObject([{ levelName: "MEMORY_AND_DISK" }]);
  });

  test("gives a loop one piece of advice, for all its iterations", () => {
    const script = new Script();
    const chain: number[] = [];
    for (let i = 0; i < 5; i++) {
      chain.unshift(script.rdd(chain.slice(0, 1), { line: 1 }));
      script.job([...chain], [{ work: Object.fromEntries(chain.map((rdd) => [rdd, 50])) }]);
    }
    expect(script.store.advice()).toMatchObject([{ rule: "missing-persist", savingMs: 50 * (1 + 2 + 3 + 4) }]);
  });

  test("does not count work after new executors, which no cache would have outlived", () => {
    const script = new Script();
    const rdd = script.rdd();
    script.job([rdd], [{ work: { [rdd]: 1000 } }]);
    script.post({ type: "backendStopped" });
    script.job([rdd], [{ work: { [rdd]: 1000 } }]);
    expect(script.rules()).toEqual([]);
  });

  test("lapses once its RDD is out of reach and another cell has run a job", () => {
    const script = new Script();
    const rdd = script.rdd();
    for (let i = 0; i < 2; i++) script.job([rdd], [{ work: { [rdd]: 1000 } }]);
    script.post({ type: "rddBound", rdd, variable: "a" });
    script.nextCell();
    script.job([script.rdd()], [{}]);
    expect(script.rules()).toEqual(["missing-persist"]);
    script.post({ type: "rddBound", rdd, variable: null });
    expect(script.rules()).toEqual([]);
  });
});

test("recomputing a lost block, or one that two tasks raced for, earns no advice", () => {
  const script = new Script();
  const parent = script.rdd();
  const rdd = script.rdd([parent]);
  const compute = () => {
    script.block(rdd, MB);
    script.job([rdd, parent], [{ work: { [rdd]: 500, [parent]: 500 } }]);
  };
  script.persist(rdd);
  compute();
  compute();
  script.post({ type: "blockLost", rdd, partition: 0, executor: "0", reason: "its file is missing" });
  compute();
  expect(script.rules()).toEqual([]);
  expect(script.store.takeLosses().redone).toEqual({ partitions: 1, mapTasks: 0, ms: 1000 });
});

test.each([
  [MB, 1, ["unnecessary-persist"]],
  [MB - 1, 1, []],
  [MB, 2, []],
])("an unread cache of %i bytes that is released in cell %i gives %j", (bytes, cell, rules) => {
  const script = new Script();
  const rdd = script.rdd();
  script.persist(rdd);
  script.block(rdd, bytes);
  script.job([rdd], [{ work: { [rdd]: 1 } }]);
  if (cell === 2) script.nextCell();
  script.release([rdd]);
  expect(script.rules()).toEqual(rules);
});

test.each([
  [10, 300, ["wrong-level"]],
  [10, 50, []],
  [400, 300, []],
  [900, 3000, []],
])("%i MB on disk, read in %i ms, gives %j", (megabytes, ms, rules) => {
  const script = new Script();
  const rdd = script.rdd();
  script.persist(rdd, "DISK_ONLY");
  script.block(rdd, 0, 0, megabytes * MB);
  script.job([rdd], [{ work: { [rdd]: 1 }, bytes: { [rdd]: megabytes * MB } }]);
  script.job([rdd], [{ reads: { [rdd]: ms } }]);
  expect(script.rules()).toEqual(rules);
});

test.each([
  [99, 1, 2, []],
  [100, 2, 2, ["long-lineage"]],
  [150, 5, 2, []],
  [299, 1, 0, []],
  [300, 1, 0, ["long-lineage"]],
])("%i steps, %i to an iteration, of %i ms give %j", (steps, lines, ms, rules) => {
  const script = new Script();
  const chain: number[] = [];
  for (let i = 0; i < steps; i++) chain.unshift(script.rdd(chain.slice(0, 1), { line: i % lines }));
  script.job(chain, [{ work: Object.fromEntries(chain.map((rdd) => [rdd, ms])) }]);
  expect(script.rules()).toEqual(rules);
});

test.each([
  [300, 4000, ["skew"]],
  [299, 4000, []],
  [3000, 3000, []],
])("a task of %i ms and %i records, among ones of 100 ms and 1,000, gives %j", (ms, records, rules) => {
  const script = new Script();
  const rdd = script.rdd([], { partitions: 3 });
  script.job([rdd], [{ work: { [rdd]: 100 } }, { work: { [rdd]: ms }, records }, { work: { [rdd]: 100 } }]);
  expect(script.rules()).toEqual(rules);
});

test("a task that recomputes an evicted partition, among ones that read the cache, is not skew", () => {
  const script = new Script();
  const rdd = script.rdd([], { partitions: 3 });
  const compute = { work: { [rdd]: 1000 }, bytes: { [rdd]: 9 * MB } };
  script.persist(rdd);
  for (const partition of [0, 1, 2]) script.block(rdd, 5 * MB, partition);
  script.job([rdd], [compute, compute, compute]);
  script.post({ type: "blockEvicted", rdd, partition: 1, executor: "0", diskBytes: 0, cause: null });
  script.block(rdd, 5 * MB, 1);
  script.job([rdd], [{ reads: { [rdd]: 1 } }, compute, { reads: { [rdd]: 1 } }]);
  expect(script.store.advice()).toMatchObject([
    { rule: "wrong-level", evidence: expect.stringContaining("about 15 MB") },
  ]);
});

test.each([
  [true, []],
  [false, ["skew"]],
])("a slow task with the most records, where the others read the cache (%s), gives %j", (cached, rules) => {
  const script = new Script();
  const parent = script.rdd([], { partitions: 3 });
  const rdd = script.rdd([parent], { partitions: 3 });
  const quick = cached ? { work: { [rdd]: 1 }, reads: { [parent]: 1 } } : { work: { [rdd]: 1, [parent]: 1 } };
  if (cached) script.persist(parent);
  script.job([rdd, parent], [quick, { work: { [rdd]: 1, [parent]: 1000 }, records: 4000 }, quick]);
  expect(script.rules()).toEqual(rules);
});

test.each([
  [MB, [{ rule: "large-closure", evidence: expect.stringContaining("foreach captures 1.0 MB, of which `table`") }]],
  [MB - 1, []],
])("an action's function of %i bytes", (closureBytes, advice) => {
  const script = new Script();
  script.job([script.rdd()], [{}], { action: "foreach", closureBytes, largestCapture: { path: "table", bytes: MB } });
  expect(script.store.advice()).toMatchObject(advice);
});

test.each([
  ["collect", 16 * MB, ["large-collect"]],
  ["collect", 16 * MB - 1, []],
  ["toLocalIterator", 16 * MB, []],
])("%s of %i bytes gives %j", (action, resultBytes, rules) => {
  const script = new Script();
  script.job([script.rdd()], [{}], { action, resultBytes });
  expect(script.rules()).toEqual(rules);
});

test.each([
  ["mapValues", "(vs) => vs.reduce((x, y) => x + y, 0)", "reduceByKey((a, b) => a + b)"],
  ["map", "([k, vs]) => [k, Math.max(...vs)]", "reduceByKey((a, b) => Math.max(a, b))"],
  ["mapValues", "function (vs) { return vs.length }", "mapValues(() => 1).reduceByKey((a, b) => a + b)"],
  ["mapValues", "(vs) => vs.reduce((x, y) => x + y, 5)", "aggregateByKey(zero, addValue, mergeTotals)"],
  ["mapValues", "(vs) => vs.reduce((x, y) => x + y) / vs.length", "aggregateByKey(zero, addValue, mergeTotals)"],
  [
    "mapValues",
    "(vs) => { let t = 0; for (const v of vs) t += v; return t }",
    "aggregateByKey(zero, addValue, mergeTotals)",
  ],
  ["mapValues", "(vs) => vs.sort()[vs.length >> 1]", null],
  ["mapValues", "(vs) => { const all = []; for (const v of vs) all.push(v); return all }", null],
  ["map", "([k, vs]) => [k, vs.length, vs]", null],
  ["map", "([k]) => k", null],
  ["mapValues", "function () { [native code] }", null],
])("after groupByKey, %s(%s) becomes %s", (operator, code, call) => {
  expect(reductionFor(operator, code)).toBe(call);
});
