// A lambda means in a task what it means in the cell: with real packages, a real kernel and real executors.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startKernel } from "../support/kernel.js";
import { cellsOf, PRELUDE, packageFolder } from "./cells.js";

const { folder, remove } = packageFolder();
const write = (name, text) => writeFileSync(join(folder, name), text);
let kernel: Awaited<ReturnType<typeof startKernel>>;
const { run, everywhere, evaluate, refusal, inTasks, refusalInTasks } = cellsOf(() => kernel);

beforeAll(async () => {
  kernel = await startKernel({ cwd: folder, settings: { "kindling.typecheck": "off", "spark.master": "local[2]" } });
  await run(`${PRELUDE}
    import dayjs from "dayjs"; import customParseFormat from "dayjs/plugin/customParseFormat";
    import Decimal from "decimal.js"; import _ from "lodash"; import moment from "moment"; import { z } from "zod";
    import { DateTime, Settings } from "luxon"; import { Matrix } from "ml-matrix"; import { TDigest } from "tdigest";
    import { scaleLinear } from "d3-scale";`);
});
afterAll(async () => {
  await kernel.shutdown();
  remove();
});

describe("packages", () => {
  test("may be used on the driver, and fill their caches", async () => {
    await run(`
      _.uniqueId(); DateTime.now(); moment.locale(); moment("1 Jan 2020", "D MMM YYYY").format("l"); Decimal.sin(1);
      const Base = z.object({ a: z.set(z.number()) }); const Wide = Base.extend({ b: z.string() });
      const parsed = z.object({}).parse({}); parsed.id = 1; Wide.safeParse({});
      const twice = _.memoize((x) => 2 * x); twice(1);`);
    const uses = `[twice(2), typeof _.uniqueId(), DateTime.utc(2024).toFormat("MMMM"), moment.utc(0).format("l"),
      Decimal.cos(0).toFixed(), z.number().safeParse("").error.issues[0].message]`;
    const expected = await evaluate(uses);
    expect([await inTasks(uses), await inTasks(uses)]).toEqual([expected, expected]);
  });

  test.each([
    ["Decimal", "new Decimal(n)", "String(value.plus(1))"],
    ["dayjs", "dayjs(n)", "value.toISOString()"],
    ["luxon", "DateTime.fromMillis(n)", "value.toISO()"],
    ["moment", "moment(n)", "value.format('Do MMMM')"],
    ["t-digest", "((digest) => (digest.push([n, 5]), digest))(new TDigest())", "value.percentile(0.5)"],
  ])("an instance of %s is a capture and a record", async (_, make, use) => {
    await run(`const make = (n) => ${make}, use = (value) => ${use}, made = make(0)`);
    const expected = await evaluate("use(made)");
    expect(await inTasks("use(made)")).toEqual(expected);
    expect(await evaluate("sc.parallelize([made]).map(use).first()")).toEqual(expected);
    expect(await evaluate("agreed(pair.map(() => make(0)).repartition(2).map(use))")).toEqual(expected);
    expect(await evaluate("pair.map(make).first().then(use)")).toEqual(expected);
  });

  test("what a task changes does not reach later tasks", async () => {
    const parse = `dayjs("03/04/2024", "DD/MM/YYYY").month()`;
    const extended = `sc.parallelize([0], 1).mapPartitions(() => { dayjs.extend(customParseFormat); return [${parse}] })`;
    expect(await evaluate(`${extended}.first()`)).toBe(3);
    expect(await inTasks(parse)).toBe(2);
    expect(await evaluate(`${extended}.first()`)).toBe(3);
  });

  test.each([
    ["dayjs.extend(customParseFormat)", `dayjs("03/04/2024", "DD/MM/YYYY").month()`, 3],
    ["Decimal.set({ precision: 3 })", "String(new Decimal(1).div(3))", "0.333"],
    ['Settings.defaultZone = "Asia/Tokyo"', "DateTime.fromMillis(0).hour", 9],
    ['moment.updateLocale("en", { week: { dow: 1 } })', "moment.utc(0).weekday()", 3],
    ["_.templateSettings.interpolate = /{(.+?)}/g", "_.template('{a}')({ a: 1 })", "1"],
    ["_.mixin({ one: () => 1 })", "_.one()", 1],
    ['z.config({ customError: () => "no" })', "z.number().safeParse('').error.issues[0].message", "no"],
    ["Array.prototype.one = () => 1", "[].one()", 1],
  ])("%s is refused until it runs everywhere", async (setting, use, expected) => {
    const { count } = await run(`\n${setting}; undefined`);
    const message = await refusalInTasks(use);
    expect(message).toContain(`cell ${count}, line 2: \`${setting}\``);
    expect(message).toContain("%%everywhere");
    await everywhere(setting);
    expect(await inTasks(use)).toEqual(expected);
  });

  test("a setting is found through another variable", async () => {
    await run("let libraries; libraries = { TDigest }; libraries.TDigest.prototype.size = () => 7; 0");
    expect(await refusalInTasks("new TDigest().size()")).toContain("`libraries.TDigest.prototype.size = () => 7`");
  });

  test("a setting holds for the methods of records too", async () => {
    await run("const thirds = sc.parallelize([new Decimal(1)]); const previous = Decimal.set({ precision: 4 })");
    expect(await refusal("thirds.map((d) => String(d.div(3))).first()")).toContain("Decimal.set({ precision: 4 })");
  });

  test("a setting holds for a package that a task loads by itself", async () => {
    const loads = `async () => [new (await import("decimal.js")).default(1).div(3).toString()]`;
    expect(await refusal(`pair.mapPartitions(${loads}).first()`)).toContain("Decimal.set({ precision: 4 })");
  });

  test("a standard global that a cell has replaced is sent", async () => {
    await run(`globalThis.escape = (text) => text + "!"`);
    expect(await inTasks(`escape("a b")`)).toBe("a b!");
  });

  test("one that was installed again after its import is refused", async () => {
    mkdirSync(join(folder, "own/node_modules/tiny"), { recursive: true });
    write("own/node_modules/tiny/index.js", "exports.one = () => 1");
    write("own/node_modules/tiny/package.json", '{ "version": "1.0.0" }');
    await run(`import { one } from "./own/node_modules/tiny/index.js"`);
    write("own/node_modules/tiny/package.json", '{ "version": "2.0.0" }');
    expect(await refusalInTasks("one()")).toContain("Another version of tiny");
  });

  test("a file that is imported for its effect is imported on executors", async () => {
    await run(`import "dayjs/locale/fr"`);
    expect(await inTasks(`dayjs("2024-01-15").locale("fr").format("MMMM")`)).toBe("janvier");
  });
});

describe("local modules", () => {
  test("their objects and variables are as at the call", async () => {
    write(
      "model.ts",
      `export class Model { w = 1; predict(x: number) { return x * this.w } }
       export const model = new Model(), options = { limit: 0, format: String };
       let rate = 1; export const setRate = (r: number) => { rate = r }, convert = (x: number) => x * rate;
       const seen = new Map();
       export function remembered(x: number) { if (!seen.has(x)) seen.set(x, x); return seen.get(x) * rate }`,
    );
    await run(`import { model, options, setRate, convert, remembered } from "./model"; remembered(7)`);
    expect(await inTasks("remembered(2)")).toBe(2);
    await run("model.w = 10; options.limit = 2; setRate(10); const shared = sc.broadcast(model)");
    expect(await inTasks("[shared.value.predict(1), (({ limit }) => limit)(options), convert(1)]")).toEqual([
      10, 2, 10,
    ]);
  });

  test("a function that needs its module is refused until the module is set up everywhere", async () => {
    expect(await refusalInTasks("remembered(2)")).toContain("`setRate(10)`");
    await everywhere("setRate(10)");
    expect(await inTasks("remembered(2)")).toBe(20);
  });

  test("a CommonJS file is as it was imported", async () => {
    write("one.cjs", "exports.same = (x) => x; exports.Unit = class { size() { return 1 } }");
    await run(`import { same, Unit } from "./one.cjs"`);
    write("one.cjs", "exports.same = (x) => 100 * x; exports.Unit = class { size() { return 100 } }");
    expect(await inTasks("same(1)")).toBe(1);
    expect(await refusalInTasks("new Unit().size()")).toContain("edited after its import");
  });
});

describe("%%everywhere", () => {
  test.each([
    ["Row", "z.object({ id: z.number() })", "Row.safeParse({ id: 1 }).success", true],
    ["W", "new Matrix([[1, 2]])", "W.get(0, 1)", 2],
    ["scale", "scaleLinear().range([0, 10])", "scale(0.5)", 5],
    ["german", 'new Intl.NumberFormat("de")', "german.format(0.5)", "0,5"],
  ])("declares %s, which cannot be copied", async (name, value, use, expected) => {
    await run(`const ${name} = ${value}`);
    expect(await refusalInTasks(use)).toMatch(new RegExp(`executors: ${name} .*%%everywhere`));
    await everywhere(`const ${name} = ${value}`);
    await run(use);
    expect(await inTasks(use)).toEqual(expected);
  });

  test("a later change on the driver alone is sent if it can be, and otherwise refused", async () => {
    await everywhere("let factor = 2; const scaled = (x) => factor * x");
    await run("factor = 3; scale.range([0, 100]); W.set(0, 1, 7); 0");
    expect(await inTasks("scaled(1)")).toBe(3);
    expect(await refusalInTasks("scale(0.5)")).toContain("`scale.range([0, 100])`");
    expect(await refusalInTasks("W.get(0, 1)")).toContain("`W.set(0, 1, 7)`");
    await everywhere("scale.range([0, 100]); W.set(0, 1, 7)");
    expect(await inTasks("[scale(0.5), W.get(0, 1)]")).toEqual([50, 7]);
  });

  test("a task may not change declared data, except through a declared function", async () => {
    await everywhere("const squares = new Map(), square = (x) => squares.get(x) ?? squares.set(x, x * x).get(x)");
    expect(await refusal("pair.foreach((x) => { squares.set(x, 0) })")).toContain(
      "changes squares, which each executor",
    );
    expect(await inTasks("square(3)")).toBe(9);
  });

  test("running it again keeps earlier RDDs, unless it changes what they use", async () => {
    await run("const hours = pair.map(() => DateTime.fromMillis(0).hour)");
    await everywhere('Settings.defaultZone = "Asia/Tokyo"');
    expect(await evaluate("agreed(hours)")).toBe(9);
    await everywhere('Settings.defaultZone = "Asia/Dubai"');
    expect(await refusal("hours.collect()")).toContain("Define the RDD again");
    expect(await inTasks("DateTime.fromMillis(0).hour")).toBe(4);
  });

  test("one that fails on an executor says so, and is dropped", async () => {
    const failing = `%%everywhere\nif (process.pid !== ${kernel.pid}) throw new Error("only here")`;
    expect(await refusal(failing)).toMatch(/On an executor, the set-up at cell \d+ failed with Error: only here/);
    expect(await refusal("%%everywhere\nsc.range(0, 1)")).toContain(": sc exists only on the driver");
    expect(await inTasks("1")).toBe(1);
  });

  test("an executor whose variables a task has changed is replaced, and the new one is set up", async () => {
    await run(`await sc.parallelize([0], 1).foreach(() => { dayjs.locale("fr") })`);
    expect(await inTasks(`[dayjs("2024-01-15").format("MMMM"), german.format(0.5)]`)).toEqual(["January", "0,5"]);
  });
});

describe("the process", () => {
  test("has the driver's variables, time zone and folder, as they were at the call", async () => {
    mkdirSync(join(folder, "inner"));
    await run(`process.env.TZ = "Asia/Tokyo"; process.env.MODE = "old"; process.chdir("inner"); const key = "MODE";
      const early = pair.map(() => [new Date(0).getHours(), process.env.MODE]), plain = pair.map((x) => 0 * x);
      const piped = pair.pipe(["sh", "-c", "echo $MODE $TZ $(basename $(pwd -P))"])`);
    expect(await inTasks("[process.env[key], process.cwd().slice(-5)]")).toEqual(["old", "inner"]);
    await run(`process.env.TZ = "Asia/Dubai"; delete process.env.MODE; process.chdir("..")`);
    expect(await evaluate("agreed(early)")).toEqual([9, "old"]);
    expect(await evaluate("agreed(piped)")).toBe("old Asia/Tokyo inner");
    expect(await evaluate("agreed(plain.map((x) => [new Date(x).getHours(), process.env.MODE]))")).toEqual([4, null]);
    expect(await refusal("early.map(() => new Date(0).getHours()).collect()")).toContain("The time zone was changed");
  });

  test("gives a module the variables of its job", async () => {
    await run(`import { execSync } from "node:child_process"; process.env.FOR_CHILD = "yes"`);
    expect(await inTasks("String(execSync('echo $FOR_CHILD'))")).toBe("yes\n");
  });

  test("does not keep a variable that a task set", async () => {
    await run(`await pair.foreach(() => { process.env.LEFT = "over" })`);
    expect(await inTasks("[process.env.LEFT]")).toEqual([null]);
  });
});

test("a task may read neither an accumulator nor a Math.random that the driver replaced", async () => {
  await run("const total = sc.accumulator(5), random = Math.random; Math.random = () => 0.5");
  expect(await refusalInTasks("1 / total.value")).toContain("total is an accumulator");
  expect(await refusalInTasks("Math.random()")).toContain("replaced on the driver");
  await run("Math.random = random");
});

test("reduce merges on the driver with the values of the call", async () => {
  await run(`const jobs = []; let cap = 0;
    for (cap = 10; cap <= 20; cap += 10) jobs.push(sc.parallelize([8, 8, 8, 8], 2).reduce((a, b) => Math.min(cap, a + b)));`);
  expect(await evaluate("Promise.all(jobs)")).toEqual([10, 20]);
});
