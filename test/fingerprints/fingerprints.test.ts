import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sharedFolder } from "../support/folders.js";
import type { TestKernel } from "../support/kernel.js";
import { kernelIn, lastValue, linkPackages, PRINTING, write } from "./support.js";

const folder = sharedFolder();
let kernel: TestKernel;
const value = (code: string) => lastValue(kernel, code);
const digest = async (code: string) => {
  const found = await value(code);
  expect(found.obstacle).toBeUndefined();
  return found.digest;
};

const packageOf = (name: string, code: string, version = "1.0.0") => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ name, version }),
  [`node_modules/${name}/index.js`]: code,
});

const TOOLS = `
const fs = require("fs"), { randomBytes } = require("crypto"), { now } = Date, os = require("os");
const seen = new Set(), resultCache = new Map(), fileCache = {}, state = { calls: 0 };
let table;
class Tally { static #count = 0; static next() { return Tally.#count++; } }
Object.assign(exports, {
  double: (x) => 2 * x,
  cached: (x) => resultCache.get(x) ?? (resultCache.set(x, x + 1), x + 1),
  lazy: (x) => (table ??= [1, 2, 3])[x],
  stamp: () => now(),
  today: () => new Date().getDay(),
  precise: () => performance.now(),
  formatted: () => new Intl.DateTimeFormat().format(),
  token: () => randomBytes(1)[0],
  uuid: () => crypto.randomUUID(),
  mode: () => process.env.MODE ?? "",
  host: () => os.hostname(),
  exists: () => fs.existsSync("x"),
  warn: () => console.error("careful"),
  get: (url) => fetch(url).then((response) => response.text()),
  isNew: (x) => !seen.has(x) && Boolean(seen.add(x)),
  bump: () => increment(state),
  lookUp: () => (fileCache.rows ??= fs.readFileSync("rows.csv", "utf8")),
  timer: () => () => performance.now(),
  tally: () => Tally.next(),
  leak: () => (globalThis.leaked = (globalThis.leaked ?? 0) + 1),
});
function increment(counter) { return counter.calls++; }`;

beforeAll(async () => {
  linkPackages(folder, ["lodash", "dayjs", "decimal.js"]);
  write(folder, {
    ...packageOf("tools", TOOLS),
    ...packageOf("rated", "const rate = Number(process.env.RATE ?? 1); exports.scale = (x) => x * rate;"),
    ...packageOf("versioned", "exports.f = (x) => x;"),
    "rows.csv": "a,b\n1,2\n3,4\n",
    "inner.ts": "export const step = 1;",
    "shapes.ts": `import { step } from "./inner";
      export class Box { constructor(public side: number) {} grown() { return this.side + step; } }`,
    "counter.ts": `let count = 0; export const next = () => count++;
      export class Ticket { static issued = 0; take() { return Ticket.issued++; } }`,
    "loaded.ts": `import { readFileSync } from "node:fs";
      const size = readFileSync("rows.csv").length; export class Sized { get size() { return size; } }`,
  });
  kernel = await kernelIn(folder);
  await kernel.run(`${PRINTING}
    import _ from "lodash"; import tools from "tools"; import dayjs from "dayjs"; import Decimal from "decimal.js";
    const numbers = sc.parallelize([0, 1, 2], 2); const pairs = numbers.map((x) => [x % 2, x]);`);
});
afterAll(() => kernel.shutdown());

describe("a digest", () => {
  test("leaves out where code was written, and covers all that it captures", async () => {
    const code = (k: number, table: number) => `const k = ${k}, shared = sc.broadcast([${table}]);
      const scale = (x) => x * k;
      print(numbers.map((x) => scale(x) + shared.value[0]))`;
    const first = await digest(code(1, 1));
    expect(await digest(`let other = 1;\n\n${code(1, 1)}`)).toBe(first);
    expect(new Set([first, await digest(code(2, 1)), await digest(code(1, 2))]).size).toBe(3);
  });

  test("differs for any other data, partitioning, option or seed", async () => {
    const rdds = `[
      sc.parallelize([0, 1], 1), sc.parallelize([-0, 1], 1), sc.parallelize([0, 1], 2), sc.parallelize(["0", 1], 1),
      sc.range(0, 2, 1, 1), sc.range(0, 3, 1, 1), numbers.map((x) => x), numbers.filter((x) => x),
      numbers.sample(false, 0.5, 1), numbers.sample(false, 0.5, 2), numbers.sample(true, 0.5, 1),
      pairs.partitionBy(2), pairs.partitionBy(3), pairs.partitionBy({ numPartitions: 2, getPartition: () => 0 }),
      pairs.partitionBy({ numPartitions: 2, getPartition: () => 1 }), pairs.sortByKey(), pairs.sortByKey(false),
      pairs.foldByKey(0, Math.max), pairs.foldByKey(1, Math.max), pairs.foldByKey(1, Math.min),
      numbers.union(pairs), pairs.union(numbers), numbers.zipWithIndex(), numbers.zipWithUniqueId(),
      sc.csv("rows.csv"), sc.csv("rows.csv", { header: false }), sc.textFile("rows.csv")]`.replaceAll("\n", "");
    const found = await value(`${rdds}.map(print)`);
    expect(found.filter((each) => each.obstacle)).toEqual([]);
    expect(new Set(found.map((each) => each.digest)).size).toBe(found.length);
    // The jobs that a sort or an index needs first change nothing.
    expect(await value(`const ran = []; for (const rdd of ${rdds}) ran.push(await after(rdd));\nran`)).toEqual(found);
  });

  test("follows a source file, and the time zone", async () => {
    write(folder, { "lines.txt": "a\n" });
    const first = await digest(
      `const lengths = sc.textFile("lines.txt", 1).map((line) => line.length);\nprint(lengths)`,
    );
    write(folder, { "lines.txt": "b\n" });
    const second = await digest("print(lengths)");
    const third = await digest(`const zone = process.env.TZ; process.env.TZ = "Asia/Kathmandu";
      const elsewhere = print(lengths); zone ? (process.env.TZ = zone) : delete process.env.TZ;
      elsewhere`);
    expect(new Set([first, second, third]).size).toBe(3);
    expect(await digest("print(lengths)")).toBe(second);
  });

  test("of a shuffle is the same whatever is done after it", async () => {
    const [grouped, joined, reduced] = await value(`
      const ofShuffle = ({ lineage }) => prints.shuffleFingerprint(lineage, lineage.recipe.edges[0]).digest;
      [pairs.groupByKey(2), pairs.join(pairs, 2), pairs.reduceByKey((a, b) => a + b, 2)].map(ofShuffle)`);
    expect(joined).toBe(grouped);
    expect(reduced).not.toBe(grouped);
  });

  test("is the same in another kernel, until a class, a module, a package or a set-up differs", async () => {
    const cells = ({ offset = 1, digits = 1 } = {}) => [
      `%%everywhere\nconst format = new Intl.NumberFormat("en", { minimumFractionDigits: ${digits} });`,
      `import { Box } from "./shapes"; import { f } from "versioned";
       class Point { constructor(x) { this.x = x; } moved() { return this.x + ${offset}; } }`,
    ];
    const rdds = `[sc.parallelize([new Point(1)], 1), sc.parallelize([new Box(1)], 1), sc.range(0, 2, 1, 1).map(f),
      sc.range(0, 2, 1, 1).map((x) => format.format(x)), sc.csv("rows.csv").sortBy((row) => row.a)]`;
    const digests = async (where: TestKernel, options?: object) => {
      for (const cell of cells(options)) await where.run(cell);
      const found = await lastValue(where, `${rdds.replaceAll("\n", "")}.map(print)`);
      expect(found.filter((each) => each.obstacle)).toEqual([]);
      return found.map((each) => each.digest);
    };
    const here = await digests(kernel);
    const same = (others: string[]) => others.map((other, i) => other === here[i]);
    expect(await digests(kernel)).toEqual(here);

    write(folder, packageOf("versioned", "exports.f = (x) => x;", "1.0.1"));
    const other = await kernelIn(folder);
    onTestFinished(() => other.shutdown());
    await other.run(PRINTING);
    expect(same(await digests(other))).toEqual([true, true, false, true, true]);
    write(folder, { "inner.ts": "export const step = 2;" });
    expect(same(await digests(other, { offset: 2 }))).toEqual([false, false, false, true, true]);
    expect(same(await digests(other, { digits: 2 }))).toEqual([true, false, false, false, true]);
  });

  test("tells apart classes that have one text and are not one class", async () => {
    const [first, second] = await value(`
      const make = () => class Made {}; const A = make(), B = make(); const made = sc.parallelize([new A()], 1);
      [A, B].map((type) => print(made.filter((x) => x instanceof type)).digest)`);
    expect(first).not.toBe(second);
  });
});

describe("an obstacle", () => {
  test.each([
    ["Date.now()", "reads the clock"],
    ["new Date()", "reads the clock"],
    ["Math.random()", "draws random numbers without a seed"],
    ["console.log(x)", "logs"],
    ["process.env.MODE", "reads the environment"],
    ["globalThis.total = x", "uses a global variable"],
    ['import("lodash")', "loads code as it runs"],
  ])("is known before any job for %s, with its line", async (code, reason) => {
    const { obstacle } = await value(`const impure = numbers.map((x) => {
        ${code};
      });
      print(impure.distinct())`);
    expect(obstacle).toMatchObject({ reason, site: { line: 2 } });
  });

  test("is known for an accumulator, a command, a file and a sample without a seed", async () => {
    const reasons = await value(`import { existsSync } from "node:fs"; const total = sc.accumulator();
      const rdds = [numbers.map((x) => total.add(x)), numbers.pipe("cat"), numbers.map(() => existsSync("x"))];
      [...rdds, numbers.sample(false, 0.5)].map((rdd) => print(rdd).obstacle?.reason)`);
    expect(reasons).toEqual([
      "adds to an accumulator",
      "runs another program",
      "uses files",
      "draws random numbers without a seed",
    ]);
  });

  test.each([
    ["tools.stamp()", "reads the clock"],
    ["tools.today()", "reads the clock"],
    ["tools.precise()", "reads the clock"],
    ["tools.formatted()", "reads the clock"],
    ["dayjs().year()", "reads the clock"],
    ["_.random(5)", "draws random numbers without a seed"],
    ["tools.token()", "draws random numbers without a seed"],
    ["tools.uuid()", "draws random numbers without a seed"],
    ["tools.mode()", "reads the environment"],
    ["tools.host()", "uses the state of its process"],
    ["tools.exists()", "uses files"],
    ["tools.warn()", "logs"],
    ["_.uniqueId()", "uses state that lodash keeps between tasks"],
    ["tools.isNew(x)", "uses state that tools keeps between tasks"],
    ["tools.bump()", "uses state that tools keeps between tasks"],
    ["tools.tally()", "uses state that tools keeps between tasks"],
    ["tools.leak()", "uses state that tools keeps between tasks"],
  ])("is seen inside a package for %s, charged to its RDD alone, and remembered", async (code, reason) => {
    const [before, at, below, again] = await value(`const pure = numbers.map((x) => _.clamp(x, 1));
      const build = () => pure.map((x) => ${code}); const impure = build();
      const below = await after(impure.map((x) => [x]));
      [print(pure), print(impure), below, print(build())].map(({ obstacle }) => obstacle ?? null)`);
    expect(before).toBeNull();
    for (const obstacle of [at, below, again]) expect(obstacle).toMatchObject({ reason, site: { line: 2 } });
  });

  test.each([
    '_.get(_.groupBy(_.sortBy([{ a: x }], "a"), "a"), "1[0].a")',
    "_([x, 1]).map((y) => y + 1).uniq().sum()",
    "_.camelCase(_.padStart('a b' + x, 9)) + _.isEqual(_.cloneDeep({ x }), _.merge({}, { x }))",
    'dayjs(Date.UTC(2020, 1, x)).add(1, "day").format("YYYY-MM-DD")',
    "new Decimal(x).plus(0.1).div(3).sqrt().toFixed(3)",
    "tools.double(tools.cached(x)) + tools.lazy(x)",
    "[new Date(x) instanceof Date, new Date(2020, 1).constructor === Date, new (class extends Date {})(5).getTime()]",
  ])("is not seen in %s", async (code) => {
    expect((await value(`await after(numbers.map((x) => ${code}))`)).obstacle).toBeUndefined();
  });

  test("is seen for a request that a package makes", async () => {
    const server = createServer((_, response) => response.end("ok")).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close().closeAllConnections());
    await new Promise((resolve) => server.once("listening", resolve));
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const { obstacle } = await value(`await after(numbers.mapPartitions(async () => [await tools.get("${url}")]))`);
    expect(obstacle.reason).toBe("uses the network");
  });

  test.each([
    ['import { next } from "./counter"', "numbers.map(() => next())", /state that counter keeps/],
    ['import { Ticket } from "./counter"', "sc.parallelize([new Ticket()]).map((t) => t.take())", /counter keeps/],
    ['import { Sized } from "./loaded"', "numbers.map(() => new Sized().size)", /loaded, which uses files when/],
    ['import { scale } from "rated"', "numbers.map((x) => scale(x))", /rated, which reads the environment when/],
    ["const timed = tools.timer()", "numbers.map(timed)", /clock/],
    ["const met = new Set()", "numbers.map((x) => met.add(x).size)", /changes met, which it captured/],
    ["class Clock { read() { return Date.now(); } }", "sc.parallelize([new Clock()]).map((c) => c.read())", /clock/],
    [
      "class Id { static last = 0; get() { return Id.last++; } }",
      "sc.parallelize([new Id()]).map((x) => x.get())",
      /Id/,
    ],
    ["%%everywhere\nlet turns = 0; const turn = () => turns++", "numbers.map(() => turn())", /keeps between tasks/],
    ["%%everywhere\nconst born = { at: Date.now() }", "numbers.map(() => born.at)", /cell that reads the clock/],
  ])("is seen after %s", async (declaration, rdd, reason) => {
    await kernel.run(declaration);
    expect((await value(`await after(${rdd})`)).obstacle?.reason).toMatch(reason);
  });

  test("is seen when a package answers from a file that it read for an earlier RDD", async () => {
    const reasons = await value(`const first = await after(numbers.map(() => tools.lookUp()));
      [first, await after(numbers.map(() => tools.lookUp().length))].map(({ obstacle }) => obstacle?.reason)`);
    expect(reasons).toEqual(["uses files", "uses state that tools keeps between tasks"]);
  });

  test("is not seen in a method that no task calls", async () => {
    await kernel.run("class Quiet { constructor(x) { this.x = x; } show() { console.log(this.x, Date.now()); } }");
    expect((await value("await after(numbers.map((x) => new Quiet(x)))")).obstacle).toBeUndefined();
  });

  test("is reported by a task that stores a block and then fails", async () => {
    const { obstacle } = await value(`const stored = sc.range(0, 1, 1, 1).map(() => tools.stamp() + 1).cache();
      await stored.map(() => { throw new Error("no"); }).count().catch(() => {});
      print(stored)`);
    expect(obstacle.reason).toBe("reads the clock");
  });

  test("on a map side is one to the shuffle, and in an action to that job alone", async () => {
    const reasons = await value(`const grouped = numbers.groupBy((x) => tools.today(), 2); await grouped.count();
      const visit = (x) => tools.stamp(), shipped = capture(visit, "foreach");
      const action = { kind: "foreach", fn: shipped.closure.id };
      await sc.driver.jobs.run(numbers.lineage, { action: "foreach", site: numbers.lineage.site }, { action, shipped: [shipped] });
      const shuffle = prints.shuffleFingerprint(grouped.lineage, grouped.lineage.recipe.edges[0]);
      [shuffle, prints.fingerprintOfJob(numbers.lineage, action, [shipped]), print(numbers)].map((each) => each.obstacle?.reason ?? null)`);
    expect(reasons).toEqual(["reads the clock", "reads the clock", null]);
  });
});
