import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Execution, startKernel, type TestKernel } from "../../support/kernel.js";

let kernel: TestKernel;

beforeAll(async () => {
  kernel = await startKernel();
  // One executor with a pool of 20 MB.
  await kernel.run(`%config spark.master=local[1] spark.executor.memory=500m spark.memory.fraction=0.1 kindling.cache=manual
const pause = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const megabytes = (count: number) => Array.from({ length: 128 * count }, () => new Float64Array(1024).fill(Math.PI));`);
});
afterAll(() => kernel.shutdown());

const explanation = ({ displays }: Execution) => displays.findLast((data) => !/^[✓✗]/.test(data["text/plain"])) ?? {};
const explained = async (code: string): Promise<string> => explanation(await kernel.run(code))["text/plain"];

describe("%%explain", () => {
  test("shows the result, what each RDD did, and advice in the user's names and lines", async () => {
    const cell = await kernel.run(`%%explain
const slow = sc.range(0, 4, 1, 4)
  .map((n) => { pause(60); return n });
const odd = slow.filter((n) => n % 2 === 1);
await odd.count();
await slow.sum()`);
    const text = explanation(cell)["text/plain"];
    expect(cell.displays.some((data) => /^\S*6\S*$/.test(data["text/plain"]))).toBe(true);
    expect(text).toMatch(new RegExp(`odd +filter +cell ${cell.count}, line 4 +4 computed +2 `));
    expect(text).toMatch(/slow +map .* 4 computed again +4 /);
    expect(text).toMatch(new RegExp(`missing-persist · slow · cell ${cell.count}, line 3 · would save about \\d`));
  });

  test("has no advice once the cell is corrected", async () => {
    const text = await explained(`%%explain
const slow = sc.range(0, 4, 1, 4).map((n) => { pause(60); return n }).cache();
const odd = slow.filter((n) => n % 2 === 1);
await odd.count();
await slow.sum();`);
    expect(text).toMatch(/slow +map .* 4 read from cache/);
    expect(text).toContain("No advice");
    expect((await kernel.run("sc.status().advice")).text).toBe("[]");
  });

  test("folds a loop, and names the RDDs that its variable has left", async () => {
    const text = await explained(`%%explain
let ranks = sc.range(0, 8, 1, 2).keyBy((n) => n % 2);
for (let i = 0; i < 12; i++) {
  ranks = ranks.map(([k, v]): [number, number] => [k, v + 1]).reduceByKey((a, b) => a + b);
  await ranks.count();
}`);
    expect(text).toContain("ranks → count ×12");
    expect(text).toMatch(/ranks +reduceByKey ×12 /);
    expect(text).toContain("its shuffle output is reused");
    expect(text.split("\n").length).toBeLessThan(25);
    expect((await kernel.run("sc.status().rdds.some(({ label }) => label === 'ranks #7')")).text).toBe("true");
  });

  test("knows that a cache inside a block cannot be read again", async () => {
    const text = await explained(`%%explain
{
  const once = sc.range(0, 1, 1, 1).flatMap(() => megabytes(2)).cache();
  await once.count();
}`);
    expect(text).toContain("unnecessary-persist · once");
  });

  test("passes an error through, and shows no plan", async () => {
    const cell = await kernel.execute("%%explain\nawait slow.count();\nthrow new RangeError('mine')");
    expect(cell.error).toMatchObject({ name: "RangeError", message: "mine" });
    expect(JSON.stringify(cell.displays)).not.toContain("Stage");
  });

  test("keeps a name as text", async () => {
    const cell = await kernel.run("%%explain\nawait sc.range(0, 1).setName('<img src=x> $a$').count()");
    expect(explanation(cell)["text/plain"]).toContain("<img src=x> $a$");
    expect(explanation(cell)["text/html"]).not.toMatch(/<img|\$a\$/);
  });

  test("does not let a short name wrap", async () => {
    const cell = await kernel.run("%%explain\nawait sc.range(0, 1).setName('distances').count()");
    expect(explanation(cell)["text/html"]).toContain('<span style="white-space:nowrap">distances</span>');
  });

  test("says what to do when no job ran", async () => {
    expect(await explained("%%explain\nconst lazy = slow.map((n) => n)")).toContain("Transformations are lazy");
  });
});

test("%%explain --dry-run stops at the first action, runs no task and says what it left", async () => {
  await kernel.run("const calls = sc.accumulator(0); let after = false;");
  const text = await explained(`%%explain --dry-run
const sums = slow.keyBy((n) => { calls.add(1); return n }).reduceByKey((a, b) => a + b, 2);
await sums.collect();
after = true;`);
  expect(text).toMatch(/stopped at collect \(cell \d+, line 3\)/);
  expect(text).toContain("line 3: await sums.collect();\n  line 4: after = true;");
  expect(text).toContain("would run 2 stages · 4 partitions from cache");
  expect((await kernel.run("[calls.value, after]")).text).toBe("[ 0, false ]");
});

test("%explain shows what an action would compute, read from the cache and skip", async () => {
  expect(await explained("%explain sums")).toMatch(
    /slow +map .* 4 read from cache \(MEMORY_ONLY\)[\s\S]*sums .* 2 to compute/,
  );
  await kernel.run("await sums.count()");
  expect(await explained("%explain sums")).toContain("would run 1 stage and skip 1");
});

test.each(["%explain", "%explain nothing", "%explain after", "%%explain --wet-run\n1", "%%explain"])(
  "%j is a usage error",
  async (code) => {
    expect((await kernel.execute(code)).error?.name).toBe("UsageError");
  },
);

describe("notices", () => {
  const cached = (name: string, partitions: number, level = "MEMORY_ONLY") =>
    `const ${name} = sc.range(0, ${partitions}, 1, ${partitions}).flatMap(() => megabytes(3));
await ${name}.persist(StorageLevel.${level}).count();`;

  test("an eviction is one line with its victim and cause", async () => {
    expect((await kernel.run(`%unpersist --all\n${cached("first", 4)}`)).stderr).toBe("");
    expect((await kernel.run(cached("second", 4))).stderr).toMatch(
      /^Evicted \d blocks of first \([\d.]+ MB, dropped\) to make room for second\. See %storage\.\n$/,
    );
  });

  test("partitions that did not fit are one line", async () => {
    const { stderr } = await kernel.run(`%unpersist --all\n${cached("large", 8)}`);
    expect(stderr).toMatch(/^\d of 8 partitions of large did not fit in the cache.*MEMORY_AND_DISK.*\n$/);
  });

  test("too few executors for the replicas is one line", async () => {
    const { stderr } = await kernel.run(`%unpersist --all\n${cached("twice", 2, "MEMORY_ONLY_2")}`);
    expect(stderr).toMatch(/^twice has 1 of its 2 copies, since there is only 1 executor\..*\n$/);
  });

  test("a lost executor is one line with what was lost and what it cost", async () => {
    await kernel.run(`%unpersist --all\n${cached("kept", 2)}`);
    const { stderr } = await kernel.run(`process.kill(await sc.range(0, 1).map(() => process.pid).first(), "SIGKILL");
while (!sc.status().executors.some(({ lost }) => lost)) await new Promise((resolve) => setTimeout(resolve, 5));
await kept.count();`);
    expect(stderr).toMatch(
      /^Lost an executor with 2 blocks of kept \(.*\)\. Recomputing 2 cached partitions took .*\n$/,
    );
    expect((await kernel.run("await kept.count()")).stderr).toBe("");
  });
});
