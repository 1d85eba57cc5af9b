// What a cell means, through one real kernel.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startKernel, type TestKernel } from "../../support/kernel.js";

const directory = realpathSync(mkdtempSync(join(tmpdir(), "cells-")));
let kernel: TestKernel;

beforeAll(async () => {
  kernel = await startKernel({ cwd: directory, settings: { "spark.master": "local[1]" } });
});

afterAll(async () => {
  await kernel.shutdown();
  rmSync(directory, { recursive: true });
});

const value = async (code: string) => (await kernel.run(code)).text;
const failure = async (code: string) => (await kernel.execute(code)).error;
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000 });

function write(files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
}

describe("names", () => {
  test("earlier functions see a name that is assigned or declared again", async () => {
    await kernel.run("let k = 2; function times(x) { return x * k }");
    expect(await value("({ k })")).toBe("{ k: 2 }");
    expect(await value("k = 10; times(1)")).toBe("10");
    expect(await value("const k = 7; times(1)")).toBe("7");
  });

  test("every kind of declaration lasts, and keeps its name", async () => {
    await kernel.run(`
      export const { a, b: [c = 3], ...rest } = { a: 1, b: [] as number[], d: 4 }, arrow = () => {};
      class Point { constructor(public x: number) {} }
      enum Colour { Red, Green }
      namespace Geo { export const origin = new Point(0) }
      for (var index = 0; index < 2; index++) {}`);
    expect(await value("[a, c, rest.d, arrow.name, Point.name, Colour[1], Geo.origin.x, index].join()")).toBe(
      "'1,3,4,arrow,Point,Green,0,2'",
    );
    expect(await value("enum Colour { Blue }; Object.keys(Colour)")).toBe("[ '0', 'Blue' ]");
  });

  test("a name shadows a global without harming the kernel", async () => {
    await kernel.run("const process = 1, Map = 2");
    expect(await value("[process + Map, await sc.range(0, 3).count()]")).toBe("[ 3, 3 ]");
    await kernel.run("const { process, Map } = globalThis");
  });

  test("a failed cell keeps what it initialised, and the old value and type of the rest", async () => {
    await kernel.run("const first = 1, second = 2");
    await failure("const first = 'new'; JSON.parse('{'); const second = 'new', third = 3");
    expect(await value("[first.toUpperCase(), second.toFixed(1)]")).toBe("[ 'NEW', '2.0' ]");
    expect((await failure("third"))?.message).toBe("Cannot find name 'third'.");
  });

  test("a name throws until it is initialised, and a constant stays one", async () => {
    await kernel.run("const early = 1; const read = () => early");
    expect((await failure("read(); const early = 2"))?.message).toBe("Cannot access 'early' before initialization");
    expect((await failure("(early as any) = 3"))?.message).toBe("Cannot assign to 'early', which is constant");
  });

  test("the last expression is awaited, and may be a bare object", async () => {
    expect(await value("Promise.resolve(4)")).toBe("4");
    expect(await value("{ a: 1, b: await 2 }")).toBe("{ a: 1, b: 2 }");
    expect(await value("const nothing = 1")).toBeUndefined();
  });

  test("a variable that throws when it is looked at does no harm", async () => {
    await kernel.run("const { proxy, revoke } = Proxy.revocable({}, {}); revoke()");
    expect(await value("1")).toBe("1");
  });

  test("typeof knows the kernel's names, and does not throw for others", async () => {
    expect(await value("// @ts-ignore\n[typeof sc, typeof display, typeof window].join()")).toBe(
      "'object,function,undefined'",
    );
  });

  test("lambdas may use this, await and for await in a task", async () => {
    await kernel.run("class Scaler { factor = 3; scale(rdd: RDD<number>) { return rdd.map((x) => x * this.factor) } }");
    expect(await value("new Scaler().scale(sc.range(1, 3)).collect()")).toBe("[ 3, 6 ]");
    const code = `sc.range(1, 3, 1, 1).foreachPartition(async (items) => {
      for await (const x of items) console.log(await x, (await import("node:path")).sep) })`;
    expect((await kernel.run(code)).stdout).toMatch(/\] 1 .\n.*\] 2 .\n$/);
  });

  test("declaring a name again releases its cache", async () => {
    for (let run = 0; run < 2; run++) await kernel.run("const held = sc.range(0, 9).cache(); await held.count(); held");
    expect(await value("(await sc.getRDDStorageInfo()).map(({ id }) => id === held.id)")).toBe("[ true ]");
  });
});

describe("types", () => {
  test("a type error stops the cell before any of it runs", async () => {
    await kernel.run("const words = sc.parallelize(['a'])");
    const cell = await kernel.execute("console.log('ran')\n%time 1\nwords.map((word) => word.toFixed())");
    expect(cell.stdout).toBe("");
    expect(cell.error?.traceback.split("\n")).toEqual([
      expect.stringMatching(/^TypeError: Property 'toFixed' does not exist on type 'string'/),
      `    at cell ${cell.count}, line 3`,
      "      words.map((word) => word.toFixed())",
      "                               ^^^^^^^",
      expect.stringContaining("kindling.typecheck=warn"),
    ]);
  });

  test("kindling.typecheck=warn shows the error and runs, and off only runs", async () => {
    const warned = await kernel.run("%config kindling.typecheck=warn\nconst wrong: number = 'a'; wrong");
    expect([warned.stderr, warned.text]).toEqual([expect.stringContaining("TS2322"), "'a'"]);
    const unchecked = await kernel.run("%config kindling.typecheck=off\nconst callsLater = (): string => later(); 1");
    expect(unchecked.stderr).toBe("");
    expect((await failure("callsLater()"))?.message).toBe("later is not defined");
    expect(await value("%config kindling.typecheck=error\nconst later = () => 5; callsLater()")).toBe("5");
  });

  test("null is checked, and types may be left out", async () => {
    expect((await failure("new Map<string, string>().get('a').length"))?.message).toMatch(/possibly 'undefined'/);
    await kernel.run("const bag = []; let unset; const tally = {}");
    expect(await value("bag.push(1); unset = 2; tally['a'] = 3; [bag, unset, tally]")).toBe("[ [ 1 ], 2, { a: 3 } ]");
  });

  test("a value keeps its type after the type's name is reused, even one that cannot be written down", async () => {
    await kernel.run("interface Row { id: number }; const row: Row = { id: 1 }");
    await kernel.run("const secret = new (class { private n = 1; get() { return this.n } })()");
    await kernel.run("interface Row { name: string }; const alias = secret");
    expect((await failure("const other: Row = row"))?.message).toMatch(/'name' is missing/);
    expect((await failure("const text: string = alias.get()"))?.message).toMatch(/'number' is not assignable/);
  });

  test("a value keeps a standard type that a later cell shadows, and its symbol or properties", async () => {
    await kernel.run("const when = new Date(), key = Symbol(); function tagged() {} tagged.tag = 1");
    await kernel.run("const keyed = { [key]: 1 }");
    expect(await value("interface Date { other: 1 }; when.getTime() > keyed[key] + tagged.tag")).toBe("true");
  });

  test("a type and a value of one name may come from different cells", async () => {
    await kernel.run("const Shape = { sides: 3 }");
    for (let run = 0; run < 2; run++) await kernel.run("type Shape = typeof Shape");
    expect(await value("const square: Shape = { sides: Shape.sides + 1 }; square")).toBe("{ sides: 4 }");
  });

  test("a syntax error gives its line", async () => {
    expect((await failure("1\nconst = 2"))?.traceback).toMatch(/^SyntaxError: .*\n {4}at cell \d+, line 2\n/);
    expect((await failure("let twice\n\nlet twice"))?.traceback).toMatch(/already been declared.*\n.*line 3\n/);
  });

  test("completion and hover know earlier cells and the engine", async () => {
    await kernel.run("/** In metres. */ const lengths = sc.parallelize([{ size: 1 }])");
    expect(await kernel.complete("1 + lengt")).toMatchObject({ matches: ["lengths"], cursor_start: 4, cursor_end: 9 });
    expect((await kernel.complete("%time lengths.map((row) => row.")).matches).toEqual(["size"]);
    expect((await kernel.complete("sc.parall")).matches).toEqual(["parallelize"]);
    const hover = async (code: string) => (await kernel.inspect(code)).data["text/plain"];
    expect(await hover("lengths")).toMatch(/^const lengths: RDD<\{\s+size: number;\s+\}>\n\nIn metres\.$/);
    expect(await hover("lengths.take(")).toMatch(/^take\(.*\): Promise<.*\n\n\w/s);
    expect((await kernel.run("lengths?")).reply.payload[0].data["text/plain"]).toContain("In metres.");
  });

  test.for([
    ["f(1)", "complete"],
    ["%storage", "complete"],
    ["function f() {\n", "incomplete"],
    ["1 +", "incomplete"],
    ["`text", "incomplete"],
    ["%%time", "incomplete"],
    ["1 + )", "invalid"],
  ])("%j is %s", async ([code, status]) => {
    expect(await kernel.isComplete(code)).toBe(status);
  });
});

describe("imports", () => {
  beforeAll(() => {
    write({
      "node_modules/modern/package.json": '{ "type": "module", "exports": { "import": "./main.js" } }',
      "node_modules/modern/main.js": "const factor = await 2; export const double = (x) => x * factor;",
      "node_modules/classic/index.js": "Object.assign(exports, { triple: (x) => x * 3 });",
      "lib/unit.ts": "export enum Unit { Metre = 1 }\nexport class Length {}",
      "lib/limits.json": '{ "most": 5 }',
      "lib/geo.ts": `import { double } from "modern";
        import limits from "./limits.json";
        import { Unit } from "./unit.js";
        export { Length } from "./unit";
        export interface Place { x: number }
        export function grow({ x }: Place): number {
          if (x > limits.most) throw new RangeError("too far");
          return double(x) + Unit.Metre;
        }`,
    });
  });

  test("packages of both kinds and Node's modules work in later cells and in tasks", async () => {
    await kernel.run(`
      import { double } from "modern"; import classic, { triple } from "classic"; import * as all from "classic";
      import { basename } from "path"; const required = require("classic")`);
    const lambda =
      "(x) => [double(x), triple(x), classic.triple(x), all.triple(x), require('classic').triple(x), required.triple(x), basename('a/b')]";
    expect(await value(`(await sc.range(1, 2).flatMap(${lambda}).collect()).join()`)).toBe("'2,3,3,3,3,3,b'");
  });

  test("a local TypeScript file has its types, runs in tasks and keeps its lines", async () => {
    await kernel.run('import { grow, Length, Place } from "./lib/geo"');
    expect(await value("sc.parallelize<Place>([{ x: 2 }]).map(grow).collect()")).toBe("[ 5 ]");
    expect(await value('(await import("./lib/unit.ts")).Length === Length')).toBe("true");
    expect((await failure("grow('a')"))?.name).toBe("TypeError");
    expect((await failure("grow({ x: 9 })"))?.traceback).toContain("at grow (geo.ts, line 7)");
    expect((await failure("sc.parallelize([{ x: 9 }]).map(grow).count()"))?.traceback).toMatch(/geo.ts(:|, line )7/);
  });

  test("an import follows its variable, and one of types alone loads nothing", async () => {
    write({ "counter.ts": "export let n = 0; export const bump = () => n++", "shapes.d.ts": "export type Side = 1" });
    await kernel.run('import { n, bump } from "./counter"; import { Side } from "./shapes"');
    expect(await value("bump(); const side: Side = 1; n")).toBe("1");
  });

  test("import.meta knows the notebook's folder and a local file's own, in tasks too", async () => {
    write({
      "lib/where.ts": 'export const where = () => [import.meta.resolve("./a"), import.meta.resolve("classic")]',
    });
    const { stdout } = await kernel.run(`import { where } from "./lib/where"
      const inTask = await sc.range(0, 1).flatMap(() => [...where(), import.meta.resolve("classic")]).collect()
      console.log([import.meta.resolve("modern"), ...where(), ...inTask].join())`);
    const classic = "node_modules/classic/index.js";
    const paths = ["node_modules/modern/main.js", "lib/a", classic, "lib/a", classic, classic];
    expect(stdout).toBe(`${paths.map((path) => pathToFileURL(join(directory, path)))}\n`);
  });

  test("importing again sees an edit, on executors too", async () => {
    for (const answer of [1, 2]) {
      write({ "outer.js": 'export * from "./inner.js"', "inner.js": `export const answer = () => ${answer}` });
      const code = 'import { answer } from "./outer.js"; [answer(), await sc.range(0, 1).map(answer).first()]';
      expect(await value(code)).toBe(`[ ${answer}, ${answer} ]`);
    }
  });

  test("Kindling's own package is the running one", async () => {
    expect(await value('import * as kindling from "kindling-kernel"; sc instanceof kindling.SparkContext')).toBe(
      "true",
    );
  });

  test("a missing package says what to do, and is found once it is installed", async () => {
    expect((await failure('\nimport("late" as string)'))?.traceback).toMatch(
      /Install it with %npm install late\n.*line 2/,
    );
    write({ "node_modules/late/index.js": "exports.here = true" });
    expect(await value('import { here } from "late"; here')).toBe("true");
  });
});

describe("errors and output", () => {
  test("a traceback has the user's frames, by cell and line, and no others", async () => {
    const defined = await kernel.run(`interface Skipped {
      a: 1 }
      class Parser {
        parse(text: string): unknown { return (text as any).missing() }
        constructor(readonly strict = true) {}
      }`);
    const cell = await kernel.execute("await 1\n%time 2\n;['x']\n  .map((text) => new Parser().parse(text))");
    expect(cell.error?.traceback.split("\n")).toEqual([
      "TypeError: text.missing is not a function",
      `    at Parser.parse (cell ${defined.count}, line 4)`,
      "      parse(text: string): unknown { return (text as any).missing() }",
      `    at cell ${cell.count}, line 4`,
    ]);
  });

  test("an error with no frame in a cell gets the line that awaited it", async () => {
    const error = await failure('import { readFile } from "node:fs/promises"\n\nawait readFile("absent")');
    expect(error?.traceback).toMatch(/^Error: ENOENT.*\n {4}at cell \d+, line 3\n/);
  });

  test("a stack that a cell prints has none of the kernel's frames", async () => {
    expect((await kernel.run("\nconsole.log(new Error('x').stack)")).stdout).toMatch(
      /^Error: x\n +at .*In\[\d+\]:2:\d+\n$/,
    );
  });

  test("messages quote the code as it was written", async () => {
    expect((await failure("const notCallable: any = 1; notCallable()"))?.message).toBe("notCallable is not a function");
  });

  test("timers and their awaits print to the cell that set them", async () => {
    const first = await kernel.run(`
      let ticking = true
      const tick = () => new Promise((resolve) => setTimeout(resolve, 5))
      const background = (async () => { while (ticking) await tick(); console.log("first") })()`);
    const second = await kernel.run("ticking = false; await background; process.stderr.write(Buffer.from('é')); 1");
    expect([first.stdout, second.stdout, second.stderr]).toEqual(["first\n", "", "é"]);
  });

  test("an error in a timer, a rejection and a forgotten job's failure are shown and kill nothing", async () => {
    const cell = await kernel.run(`setTimeout(() => { throw new Error("in a timer") })
      Promise.reject("rejected")
      void sc.range(0, 1).map(() => { throw new Error("forgotten") }).count()`);
    await eventually(() => expect(cell.stderr).toMatch(/TaskError: forgotten/));
    expect(cell.stderr).toContain(`Uncaught Error: in a timer\n    at cell ${cell.count}, line 1`);
    expect(cell.stderr).toContain("'rejected'");
    expect(await value("1")).toBe("1");
  });

  test("a cell waits for an action that it forgot to await, and shows its failure", async () => {
    const cell = await kernel.run(`const seen = sc.longAccumulator()
      sc.range(0, 3).foreach(() => seen.add(1))
      for (const _ of [1]) sc.range(0, 1).map(() => { throw new Error("unawaited") }).count().then(console.log)
      console.log("end")`);
    expect([cell.stdout, cell.stderr]).toEqual(["end\n", expect.stringContaining("TaskError: unawaited")]);
    expect(await value("seen.value")).toBe("3");
  });

  test("an error that cannot be read kills nothing", async () => {
    const thrown = "Object.defineProperty(new Error(), 'name', { get() { throw 1 } })";
    const cell = await kernel.execute(
      `await new Promise((done) => setTimeout(() => { done(1); throw ${thrown} })); throw ${thrown}`,
    );
    expect([cell.stderr, cell.error?.message]).toEqual(Array(2).fill(expect.stringContaining("cannot be read")));
  });

  test("what tasks log is labelled and capped", async () => {
    const cell = await kernel.run("sc.range(0, 5000, 1, 10).foreach((x) => console.log(x))");
    expect(cell.stdout).toMatch(/^\[stage \d+, partition 0\] 0\n/);
    expect(cell.stdout.split("\n").length).toBeLessThanOrEqual(101);
    expect(cell.stderr).toContain("the rest are left out");
  });
});

describe("an interrupt", () => {
  const pause = "new Promise((resolve) => setTimeout(resolve, 1))";

  test.for([
    ["a loop that catches", `for (;;) try { await ${pause}; steps++ } catch { steps++ }`],
    [
      "a function's loop of jobs",
      "await (async () => { for (;;) await sc.range(0, 1).count().finally(() => {}), steps++ })()",
    ],
    [
      "a for await",
      `const endless = { [Symbol.asyncIterator]: () => ({ next: () => ${pause}.then(() => ({ value: 1 })) }) }
      for await (const _ of endless) steps++`,
    ],
    ["a spinning task", "try { await sc.range(0, 1).foreach(() => { for (;;); }) } finally { steps++ }"],
    ["a spin after an await", `await ${pause}; for (;;) steps++`],
  ])("stops %s for good, and keeps variables", async ([, loop]) => {
    await kernel.run("let steps = 0; const outcome = 'old'");
    const started = kernel.printed("started");
    const cell = kernel.execute(`%%time\nconsole.log("started"); if (steps === 0) { ${loop} }\nconst outcome = 1`);
    await started;
    await kernel.interrupt();
    expect((await cell).error?.name).toBe("Interrupted");
    const after = await kernel.run(`const before = steps
      for (let turn = 0; turn < 5; turn++) await Promise.all([${pause}, sc.range(0, 1).count()]);
      [steps - before, outcome.toUpperCase()]`);
    expect([after.text, after.stderr]).toEqual(["[ 0, 'OLD' ]", ""]);
  });

  test("keeps the immediates queued behind one that spins", async () => {
    await kernel.run("let behind: Promise<string>");
    const started = kernel.printed("spinning");
    const cell = kernel.execute(`setImmediate(() => { console.log("spinning"); for (;;); });
      behind = new Promise((resolve) => setImmediate(resolve, "ran"));
      await new Promise(() => {})`);
    await started;
    await kernel.interrupt();
    await cell;
    expect(await value("behind")).toBe("'ran'");
  });

  test("leaves an earlier cell's background work running", async () => {
    await kernel.run(
      `let done = false; const worker = (async () => { while (!done) await ${pause}; return "alive" })()`,
    );
    const started = kernel.printed("started");
    const cell = kernel.execute('console.log("started"); await new Promise(() => {})');
    await started;
    await kernel.interrupt();
    await cell;
    expect(await value("done = true; worker")).toBe("'alive'");
  });
});
