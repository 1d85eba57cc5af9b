// What cells and magics say under kindling.cache=auto.

import { afterAll, beforeAll, expect, test } from "vitest";
import { expectChart, rowsOf } from "../../support/charts.js";
import { startKernel, type TestKernel } from "../../support/kernel.js";

let kernel: TestKernel;

beforeAll(async () => {
  kernel = await startKernel({ settings: { "spark.master": "local[1]" } });
  await kernel.run("const pause = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);");
});
afterAll(() => kernel.shutdown());

const textOf = async (code: string) => (await kernel.run(code)).displays.map((data) => data["text/plain"]).join("\n");
const LOAD = "const slow = sc.range(0, 2, 1, 2).map((n) => { pause(100); return n });";

test("an automatic cache is marked, and is no ground for advice", async () => {
  const explained = await textOf(`%%explain\n${LOAD}\nawait slow.count();\nawait slow.sum();\nawait slow.max();`);
  expect(explained).toMatch(/2 computed again \(cached automatically\).*2 read from cache.*No advice/s);
  const [chart, table] = (await kernel.run("%storage")).displays;
  expect(chart["text/plain"]).toContain("Kindling keeps slow unasked");
  expect(rowsOf(table)).toMatchObject([{ RDD: "slow", "Level asked": "automatic", Hits: "2" }]);
  expect((await kernel.run("[(await sc.getRDDStorageInfo()).length, sc.status().caches[0].automatic]")).text).toBe(
    "[ 0, true ]",
  );
});

test("%storage --what-if charts the session", async () => {
  const [chart] = (await kernel.run("%storage --what-if")).displays;
  expectChart(chart);
  expect(chart["text/plain"]).toMatch(/this session recomputed nothing.*eviction by cost.*0 B: .* for 2 partitions/s);
});

test("%%explain says what a second run would take over, and what it took", async () => {
  expect(await textOf(`%%explain --dry-run\n${LOAD}\nawait slow.min();`)).toMatch(
    /2 partitions from cache\n {2}Would reuse the cached partitions of slow from equal work/,
  );
  expect(await textOf(`%%explain\n${LOAD}\nawait slow.min();`)).toMatch(
    /Reused the cached partitions of slow from equal work at cell \d+, line 2\. That work had taken \d/,
  );
  const cell = "await sc.range(0, 1, 1, 1).map(() => pause(100)).count();";
  await kernel.run(cell);
  expect(await textOf(`%%explain\n${cell}`)).toContain("Reused the result for");
  expectChart((await kernel.run("%dag")).displays[0]);
});

test("a cell that wastes over a second says so in one line, and %%explain names what prevented reuse", async () => {
  const { stderr, count } = await kernel.run(`const stamped = sc.range(0, 1, 1, 1).map(() =>
  [pause(400), Date.now()]);
for (let i = 0; i < 4; i++) await stamped.count();`);
  expect(stderr).toMatch(/^About \S+ s of this cell's wall time .* for stamped \(missing-persist\)\. Add .*\n$/);
  const explained = await textOf("%%explain\nawait stamped.count();");
  expect(explained).toMatch(new RegExp(`Not reused or cached unasked, since cell ${count}, line \\d reads the clock`));
  expect(explained).toContain("Kindling does not cache it unasked");
  expect(await textOf("%explain stamped")).toContain("Not reused or cached unasked");
});

test("a plan counts on the shuffle output of an equal lineage", async () => {
  const sums = (name: string) => `const ${name} = slow.keyBy((n) => n % 2).reduceByKey((a, b) => a + b);`;
  await kernel.run(`${sums("first")}\nawait first.count();\n${sums("second")}`);
  expect(await textOf("%explain second")).toMatch(/would run 1 stage and skip 1.*\n {2}Would reuse the shuffle output/);
  expect(await textOf("%%explain\nawait second.collect();")).toMatch(/1 stage and 1 skipped.*Reused the shuffle/s);
});

test("%storage lists a cache that was made again once, and says whose blocks an equal one reads", async () => {
  const load = (name: string) => `const ${name} = sc.range(0, 3, 1, 1).map(() => pause(30)).cache();
await ${name}.count();`;
  for (const code of ["%unpersist --all", load("kept"), load("kept"), load("twin")]) await kernel.run(code);
  const [chart, table] = (await kernel.run("%storage")).displays;
  expect(rowsOf(table).filter(({ RDD }) => RDD.startsWith("kept"))).toHaveLength(1);
  expect(chart["text/plain"]).toContain("kept (MEMORY_ONLY, 0 B): reads the blocks of twin, which is equal");
});

test("a changed Set is named once, however quick the cell", async () => {
  const cell = await kernel.run(`const seen = new Set<number>();
const firsts = sc.range(0, 4, 1, 2).filter((n) => !seen.has(n % 2) && seen.add(n % 2).size > 0);
await firsts.count();`);
  expect(cell.stderr).toMatch(/^The function given to filter .* changes `seen`.*distinct\(\).*\n$/);
  expect((await kernel.run("await firsts.count()")).stderr).toBe("");
});

test.each([
  ["is caught", "try { await slow.count() } catch {}\nran = 1;", /ran on to its end/],
  [
    "is caught before another",
    "await slow.count().catch(() => {});\nran = 1;\nawait slow.sum();\nran = 2;",
    /unrun:\n {2}line 4: .*\n {2}line 5: ran = 2;\n\n/,
  ],
  [
    "is in a function",
    "async function f() { await slow.count() }\nran = 1;\nawait f();",
    /unrun:\n {2}line 4: await f\(\);\n\n/,
  ],
  [
    "has a finally",
    "try {\n  await slow.count();\n} finally {\n  ran = 1;\n}\nran = 2;",
    /unrun:\n {2}line 7: ran = 2;\n\n/,
  ],
])("a dry run whose action %s lists only lines that did not run", async (_, code, expected) => {
  await kernel.run("let ran = 0;");
  expect(await textOf(`%%explain --dry-run\n${code}`)).toMatch(expected);
  expect((await kernel.run("ran")).text).toBe("1");
});

test("an eviction's notice says why the victim was chosen", async () => {
  // A pool of 10 MB. The sizes keep the costs for each byte far apart on a busy machine too.
  await kernel.run("%config spark.executor.memory=500m spark.memory.fraction=0.05");
  const fill = (name: string, ms: number, megabytes: number) =>
    kernel.run(`const ${name} = sc.range(0, 1, 1, 1).map(() => [pause(${ms}), new Uint8Array(${megabytes} * 2 ** 20)]);
await ${name}.cache().count();`);
  await fill("costly", 300, 0.25);
  await fill("cheap", 0, 9);
  expect((await fill("third", 301, 1)).stderr).toMatch(
    /^Evicted 1 block of cheap .* for third, since it takes about .* to get back, less for its size and use than costly\./,
  );
});
