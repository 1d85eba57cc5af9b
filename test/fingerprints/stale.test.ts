import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sharedFolder } from "../support/folders.js";
import type { TestKernel } from "../support/kernel.js";
import { kernelIn, lastValue, write } from "./support.js";

const folder = sharedFolder();
let kernel: TestKernel;
beforeAll(async () => {
  kernel = await kernelIn(folder);
  await kernel.run("const points = sc.parallelize([1, 2, 3], 1);");
});
afterAll(() => kernel.shutdown());

/** Runs a cell, and gives its number. */
const cell = async (code: string) => (await kernel.run(code)).count;

/** Runs a cell, and gives the lines in which it says that something is out of date. */
async function lines(code: string) {
  return (await kernel.run(code)).stderr.split("\n").filter((line) => line.includes("out of date"));
}

const marks = () =>
  lastValue(
    kernel,
    "Object.fromEntries(sc.status().rdds.flatMap((r) => (r.stale ? [[r.variable, r.stale.cells]] : [])))",
  );

describe("an RDD that is made from a replaced one", () => {
  const load = (limit: number) => `const flights = sc.range(0, 9, 1, 1).filter((x) => x < ${limit});`;
  const group = "const byOrigin = flights.keyBy((x) => x % 2);";

  test("is named once, with the cells to run again, and marked, until they are", async () => {
    await cell(load(4));
    const second = await cell(group);
    const third = await cell("const origins = byOrigin.keys();");
    await cell(load(6));
    expect(await marks()).toEqual({ byOrigin: [second], origins: [second, third] });
    expect(await lines("await byOrigin.count(); await byOrigin.values().collect();")).toEqual([
      `byOrigin is out of date: flights has changed since it was made. Run cell ${second} again.`,
    ]);
    expect(await lines("await origins.count()")).toEqual([
      `origins is out of date: flights has changed since it was made. Run cells ${second} and ${third} again.`,
    ]);
    await cell(group);
    expect(await lines("await byOrigin.count()")).toEqual([]);
    expect(await marks()).toEqual({ origins: [third] });
  });

  test("is not if the new one is equal, or is edited back", async () => {
    await cell(load(4));
    await cell(group);
    await cell(`\n${load(4)}`);
    expect(await lines("await byOrigin.count()")).toEqual([]);
    await cell(load(5));
    await cell(load(4));
    expect(await lines("await byOrigin.count()")).toEqual([]);
  });

  test("is not if the variable was built on, or was used for several things in one cell", async () => {
    await cell("let rows = points.map((x) => x);");
    await cell("const early = rows.map((x) => -x);");
    await cell("for (let i = 0; i < 3; i++) rows = rows.map((x) => x + i);");
    await cell(`let part, whole = sc.emptyRDD();
      for (const n of [1, 2]) { part = sc.range(0, n, 1, 1); await part.count(); whole = whole.union(part); }`);
    expect(await lines("await early.count(); await rows.count(); await whole.count()")).toEqual([]);
  });
});

describe("a captured variable", () => {
  test.each([
    ["a parameter", "const limit = 1;", "const limit = 2;", "(x) => x > limit", "limit"],
    ["a member", "const options = { k: 1, j: 1 };", "options.k = 2;", "(x) => x * options.k", "options.k"],
    ["a helper", "const f = (x) => x;", "const f = (x) => -x;", "(x) => f(x)", "f"],
    ["a helper's parameter", "let k = 1; const g = (x) => x * k;", "k = 2;", "g", "k"],
    ["a made helper", "const by = (n) => (x) => x * n, h = by(1);", "const h = by(2);", "(x) => h(x)", "h"],
    ["a class", "class C { get() { return 1; } }", "class C { get() { return 2; } }", "() => new C().get()", "C"],
    ["a broadcast", "const b = sc.broadcast([1]);", "const b = sc.broadcast([2]);", "() => b.value", "b"],
  ])("that is %s is named when it changes, and not when its cell is run again", async (_, first, edit, fn, name) => {
    await cell(first);
    const made = await cell(`const result = points.map(${fn});`);
    await cell(first);
    expect(await lines("await result.count()")).toEqual([]);
    await cell(edit);
    expect(await lines("await result.count()")).toEqual([
      `result is out of date: ${name} has changed since it was made. Run cell ${made} again.`,
    ]);
  });

  test("that the same cell declares must be changed there", async () => {
    const made = await cell("let least = 1; const above = points.filter((x) => x > least);");
    await cell("least = 2;");
    expect(await lines("await above.count()")).toEqual([
      `above is out of date: least has changed since it was made. Make that change in cell ${made}, and run cell ${made} again.`,
    ]);
  });

  test("is named when the function that was given is replaced, or its module is edited", async () => {
    write(folder, { "parse.ts": "export const parse = (x: number) => x;" });
    await cell('import { parse } from "./parse"; function twice(x) { return 2 * x; }');
    await cell("const parsed = points.map(parse), doubled = points.map(twice);");
    write(folder, { "parse.ts": "export const parse = (x: number) => -x;" });
    await cell('import { parse } from "./parse"; function twice(x) { return x + x + 1; }');
    expect(await lines("await parsed.count(); await doubled.count()")).toEqual([
      expect.stringMatching(/^parsed is out of date: parse has changed/),
      expect.stringMatching(/^doubled is out of date: twice has changed/),
    ]);
  });

  test.each([
    "let w = 0;\nconst slopes = points.map((x) => w - x);\nfor (let i = 0; i < 4; i++) w -= await slopes.sum();",
    "const w = [0];\nconst slopes = points.map((x) => w[0] - x);\nfor (let i = 0; i < 4; i++) w[0] -= await slopes.sum();",
    "async function fit() { let w = 0;\nconst slopes = points.map((x) => w - x);\nfor (let i = 0; i < 4; i++) w -= await slopes.sum(); }\nawait fit();",
  ])("that moves under one RDD is named: %s", async (code) => {
    expect(await lines(code)).toEqual([
      expect.stringMatching(/is out of date: w has changed since cell \d+, line 2 copied it\. Run that line again/),
    ]);
  });

  test.each([
    "let w = 0; for (let i = 0; i < 4; i++) w -= await points.map((x) => w - x).sum();\nconst last = points;",
    "let w = 1, last = points;\nfor (let i = 0; i < 4; i++) { await last.count(); last = last.map((x) => x * w); w += await last.sum(); }",
    "let w = 1, last = points; const step = (r) => r.map((x) => x * w);\nwhile (w < 4) { last = step(last); w++; await last.take(9); }",
    "let w = 1;\nconst first = points.map((x) => x + w);\nw = 2;\nconst last = first.map((x) => x * w); await last.sum();",
    "const seen = sc.accumulator();\nconst last = points.map((x) => seen.add(1));\nfor (let i = 0; i < 3; i++) await last.count();",
  ])("that each step takes afresh is not, then or later: %s", async (code) => {
    expect(await lines(code)).toEqual([]);
    expect(await lines("await last.count()")).toEqual([]);
  });
});

test("a function whose helpers share theirs, many levels deep, is still compared", async () => {
  const tower = (base: number) => `const tower = (() => {
    let step = (x: number) => x + ${base};
    for (let i = 0; i < 40; i++) { const [a, b] = [step, step]; step = (x) => (x < 0 ? a(x) : b(x)); }
    return step;
  })();`;
  await cell(tower(1));
  await cell("const raised = points.map((x) => tower(x));");
  await cell(tower(2));
  expect(await lines("await raised.count()")).toEqual([expect.stringContaining("tower has changed")]);
});

test("a DataFrame that is made from a replaced one, or from a replaced view, is named", async () => {
  const load = (limit: number) => `const trips = spark.range(9).where("id < ${limit}");`;
  await cell(load(4));
  const viewed = await cell('trips.createOrReplaceTempView("journeys");');
  const made = await cell('const odd = trips.where("id % 2 = 1");');
  const crossed = await cell("const ids = trips.rdd.map(({ id }) => id);");
  await cell(load(4));
  expect(await lines("await odd.count()")).toEqual([]);
  await cell(load(6));
  expect(await lines("await odd.count()")).toEqual([
    expect.stringMatching(`^odd is out of date: trips has changed since it was made. Run cells? .*${made} again.`),
  ]);
  expect(await lines("await ids.count()")).toEqual([
    `ids is out of date: trips has changed since it was made. Run cell ${crossed} again.`,
  ]);
  expect(await lines("%%sql\nSELECT count(*) FROM journeys")).toEqual([
    `journeys is out of date: trips has changed since it was made. Run cell ${viewed} again.`,
  ]);
  const queried = await cell('const all = spark.sql("SELECT * FROM journeys");');
  await cell('spark.range(2).createOrReplaceTempView("journeys");');
  expect(await lines("await all.count()")).toEqual([expect.stringContaining(`Run cell ${queried} again.`)]);
});

test("a DataFrame whose udf has been edited, or whose udf's variable has changed, is named", async () => {
  await cell("let rate = 2;");
  const define = (operator: string) => cell(`const scaled = F.udf((n) => n ${operator} rate, "double");`);
  const defined = await define("*");
  const made = await cell('const priced = spark.range(3).select(scaled("id"));');
  await cell("rate = 3;");
  expect(await lines("await priced.collect()")).toEqual([
    `priced is out of date: rate has changed since it was made. Run cells ${defined} and ${made} again.`,
  ]);
  await cell("rate = 2;");
  await define("*");
  expect(await lines("await priced.collect()")).toEqual([]);
  await define("+");
  expect(await lines("await priced.collect()")).toEqual([
    `priced is out of date: scaled has changed since it was made. Run cell ${made} again.`,
  ]);
});
