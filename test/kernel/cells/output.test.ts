// What cells and the general magics show, through one real kernel.

import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startKernel, type TestKernel } from "../../support/kernel.js";

const VEGA_LITE = "application/vnd.vegalite.v5+json";
const SPEC = { data: { values: [{ x: 1 }] }, mark: "point", encoding: { x: { field: "x", type: "quantitative" } } };
let kernel: TestKernel;

beforeAll(async () => {
  kernel = await startKernel({ settings: { "spark.master": "local[1]", "spark.ssl.keyPassword": "opensesame" } });
});

afterAll(() => kernel.shutdown());

const failure = async (code: string) => (await kernel.execute(code)).error;

describe("display", () => {
  test("rows show as a table, and an RDD as a summary that runs no job", async () => {
    expect((await kernel.run("[{ a: 1 }]")).result?.["text/html"]).toMatch(/<th[^>]*>a<br>/);
    const cell = await kernel.run("const lazy = sc.range(0, 9).map((x) => x); lazy");
    expect(cell.text).toMatch(/^[^\n]*RDD[^\n]*$/);
    expect((await kernel.run("sc.status().jobs.length")).text).toBe("0");
  });

  test("a spec shows as a chart with an image, in its place among other output", async () => {
    const spec = JSON.stringify(SPEC);
    const cell = await kernel.run(`console.log(1); display.vegaLite(${spec}); console.log(2); (${spec})`);
    expect(cell.outputs.map((output) => output.output_type)).toEqual([
      "stream",
      "display_data",
      "stream",
      "execute_result",
    ]);
    const chart = {
      [VEGA_LITE]: SPEC,
      "image/png": expect.stringMatching(/^iVBOR/),
      "image/svg+xml": expect.stringContaining("<svg"),
      "text/plain": "Vega-Lite chart",
    };
    expect([cell.displays[0], cell.result]).toEqual([chart, chart]);
  });

  test("an object may give its own chart", async () => {
    const code = `({ [Symbol.for("kindling.vegaLite")]: () => (${JSON.stringify(SPEC)}), toString: () => "model" })`;
    expect((await kernel.run(code)).result).toMatchObject({ [VEGA_LITE]: SPEC, "text/plain": "model" });
  });

  test("a spec that does not compile says so", async () => {
    const cell = await kernel.run("display.vegaLite({ nonsense: true })");
    expect(cell.stderr).toContain("not a valid Vega-Lite 5 chart");
    expect(cell.displays).toEqual([{ "text/plain": "{ nonsense: true }" }]);
  });

  test("display has tslab's methods", async () => {
    const cell = await kernel.run("display.html('<b>a</b>'); display.png(new Uint8Array([1, 2, 3])); display(5)");
    expect(cell.displays).toEqual([{ "text/html": "<b>a</b>" }, { "image/png": "AQID" }, { "text/plain": "5" }]);
  });

  test("prompt asks the front end", async () => {
    const asked = kernel.answer("Ada");
    const cell = await kernel.execute("prompt('Name?').length", { allow_stdin: true });
    expect([(await asked).prompt, cell.text]).toEqual(["Name?", "3"]);
  });

  test("a tslab notebook runs unchanged, with its looser checks", async () => {
    const cell = await kernel.run(`import * as tslab from "tslab"
      let nothing: string = null
      tslab.display.markdown("# a")
      const bar = tslab.newDisplay(); bar.text("1"); bar.text("2")`);
    expect(cell.displays).toEqual([{ "text/markdown": "# a" }, { "text/plain": "2" }]);
  });

  test("tslab's @module cells can be imported, with their types", async () => {
    await kernel.run("/** @module maths */\nexport const square = (x: number) => x * x");
    expect((await kernel.run('import { square } from "./maths"; sc.range(3, 4).map(square).first()')).text).toBe("9");
    expect((await failure("square('a')"))?.traceback).toContain("TS2345");
  });
});

describe("magics", () => {
  test("%time awaits its line, shows its value and keeps its names", async () => {
    const cell = await kernel.run("%time const total = await sc.range(0, 4, 1, 2).sum()\n%time total");
    expect(cell.stdout).toMatch(/^Wall time: .*s \(1 job, 2 tasks\)\nWall time: .*s\n$/);
    expect(cell.text).toBe("6");
  });

  test("%%time passes an error through, on its line", async () => {
    expect((await failure("%%time\n\nthrow new Error('x')"))?.traceback).toMatch(/at cell \d+, line 3/);
  });

  test("%unpersist drops one cache or all, but not a local checkpoint", async () => {
    await kernel.run(`const one = sc.range(0, 9).cache(), two = sc.range(0, 9).cache(), cut = sc.range(0, 9)
      cut.localCheckpoint(); await one.union(two).union(cut).count(); await cut.count()`);
    expect((await kernel.run("%unpersist one")).stdout).toMatch(/^Unpersisted one: freed [1-9]/);
    expect((await kernel.run("%unpersist one")).stdout).toBe("one is not persisted.\n");
    expect((await kernel.run("%unpersist --all")).stdout).toMatch(/^Unpersisted two: .*\nKept cut: /);
    expect((await kernel.run("(await sc.getRDDStorageInfo()).map(({ id }) => id === cut.id)")).text).toBe("[ true ]");
    expect((await failure("%unpersist three"))?.message).toContain("There is no RDD or DataFrame called three");
  });

  test("%config says when it drops the cache, and RDD variables keep working", async () => {
    await kernel.run("cut.unpersist(); const kept = sc.range(0, 9).cache(); await kept.count()");
    expect((await kernel.run("%config spark.default.parallelism=3")).stdout).toBe("spark.default.parallelism=3\n");
    const cell = await kernel.run(
      "%config spark.executor.memory=600m\n[await sc.getRDDStorageInfo(), await kept.count()]",
    );
    expect([cell.stdout, cell.text]).toEqual([expect.stringContaining("the cache was dropped"), "[ [], 9 ]"]);
    expect((await kernel.run("%config")).displays[0]["text/plain"]).toMatch(/^spark.executor.memory +600m /m);
    const empty = await kernel.run("%unpersist kept\n%config spark.executor.memory=700m");
    expect(empty.stdout).toContain("This takes new executors.");
  });

  test("%config refuses a bad value and points out a likely slip", async () => {
    expect((await failure("%config spark.executor.memory=lots"))?.traceback).toMatch(
      /^UsageError: .* a size such as[^\n]*$/,
    );
    expect((await kernel.run("%config spark.executor.memroy=1g")).stdout).toContain(
      "Did you mean spark.executor.memory?",
    );
  });

  test("secrets appear in no output", async () => {
    const cells = [
      "%config",
      "%config spark.hadoop.fs.s3a.secret.key=swordfish\nnull.a",
      "%config spark.ssl.keyPassword marzipan",
      "%config spark.ssl.keyPassword= marzipan",
      "const text = 'open' + 'sesame'; console.log(text); display([{ text }]); text",
      "throw new Error('swordfish')",
    ];
    for (const code of cells) {
      const { outputs, reply } = await kernel.execute(code);
      expect(outputs).not.toEqual([]);
      expect(JSON.stringify([outputs, reply])).not.toMatch(/opensesame|swordfish|marzipan/);
    }
  });

  test("a secret can come from the environment, and so stay out of the cell", async () => {
    await kernel.run('process.env.STORE_KEY = "from" + "outside"; 1');
    const cell = await kernel.run(`%config spark.ssl.keyPassword=\${env:STORE_KEY}\nconsole.log("from" + "outside")`);
    expect([cell.stdout.includes("fromoutside"), cell.stderr]).toEqual([false, ""]);
    expect((await failure(`%config spark.ssl.keyPassword=\${env:ABSENT}`))?.message).toContain("variable ABSENT");
  });

  test("a mistyped magic suggests the nearest, and %help lists them", async () => {
    expect((await failure("%stroage"))?.message).toContain("Did you mean %storage?");
    expect((await failure("%%bash\nls *"))?.message).toContain("There is no magic %%bash");
    expect((await failure("%%dag"))?.message).toContain("Did you mean %dag?");
    const help = (await kernel.run("%help")).displays[0]["text/plain"];
    expect(help.match(/^%%?\w+/gm)).toEqual(
      expect.arrayContaining(["%storage", "%dag", "%%explain", "%explain", "%config", "%unpersist", "%time", "%%time"]),
    );
    expect((await kernel.run("%help explain")).displays[0]["text/plain"]).toContain("--dry-run");
  });

  test("magics, settings and RDD names complete", async () => {
    await kernel.run("const points = sc.range(0, 1), pointless = 1");
    expect(await kernel.complete("1\n%sto")).toMatchObject({ matches: ["%storage"], cursor_start: 2 });
    expect((await kernel.complete("%config kindling.t")).matches).toEqual(["kindling.typecheck="]);
    expect((await kernel.complete("%storage poi")).matches).toEqual(["points"]);
    expect((await kernel.inspect("%dag")).data["text/plain"]).toContain("--job");
  });
});
