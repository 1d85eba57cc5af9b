// What users of other kernels and of Spark type, through one real kernel.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { VEGA_LITE } from "#kernel/charts/bundle.js";
import { sharedFolder } from "../../support/folders.js";
import { startKernel, type TestKernel } from "../../support/kernel.js";
import { isRunning } from "../../support/processes.js";

const folder = sharedFolder();
let kernel: TestKernel;

beforeAll(async () => {
  writeFileSync(join(folder, "package.json"), "{}");
  kernel = await startKernel({ cwd: folder, settings: { "spark.master": "local[1,2]" } });
});
afterAll(() => kernel.shutdown());

const value = async (code: string) => (await kernel.run(code)).text;
const failure = async (code: string) => (await kernel.execute(code)).error?.message;

test("a value may say how it is shown", async () => {
  await kernel.run('const badge = (bundle) => ({ [Symbol.for("Jupyter.display")]: () => bundle })');
  const cell = await kernel.run(`display(badge(Promise.resolve({ "image/png": Uint8Array.of(1), "text/plain": "a" })));
    badge({ "text/html": "<b>hi</b>", "text/plain": "hi" })`);
  expect(cell.displays).toEqual([{ "image/png": "AQ==", "text/plain": "a" }]);
  expect(cell.result).toEqual({ "text/html": "<b>hi</b>", "text/plain": "hi" });
  expect(await failure('badge("hi")')).toContain("must give content by MIME type");

  const figure = await kernel.run('new (class { get outerHTML() { return "<figure></figure>" } })()');
  expect(figure.result?.["text/html"]).toBe("<figure></figure>");
  expect((await kernel.run('({ url: "a", outerHTML: "<script>" })')).result).not.toHaveProperty("text/html");
});

test("plot, histogram and %profile show themselves, and their jobs bear the user's names", async () => {
  const cell = await kernel.run(
    "const numbers = sc.range(0, 5);\ndisplay(plot.bar(numbers));\nnumbers.histogram([0, 9])",
  );
  expect(cell.displays.find((bundle) => VEGA_LITE in bundle)?.[VEGA_LITE].data.values).toHaveLength(5);
  expect([cell.result?.[VEGA_LITE].data.values, cell.text]).toEqual([[{ x: 0, x2: 9, y: 5 }], "[ 5 ]"]);
  const jobs =
    "[...new Set(sc.status().jobs.map((job) => [job.label, job.action, job.site.line].join()))].sort().join(' ')";
  expect(await value(jobs)).toBe("'numbers,histogram,3 numbers,plot.bar,2'");
  expect(JSON.stringify((await kernel.run("%profile numbers")).displays)).toMatch(/number +0 +5 +0 min, 4 max, █████ /);
  expect(await failure("const one = 1\n%profile one")).toBe("one is not a DataFrame, an RDD, an array or a Map.");
});

test("%npm installs a package that is then typed and importable, in tasks too, by npm: specifiers", async () => {
  const source = join(folder, "source");
  mkdirSync(source);
  const manifest = { name: "@own/late", version: "2.1.0", type: "module", exports: { "./twice": "./twice.js" } };
  writeFileSync(join(source, "package.json"), JSON.stringify(manifest));
  writeFileSync(join(source, "twice.js"), "export const twice = (n) => 2 * n;");
  writeFileSync(join(source, "twice.d.ts"), "export const twice: (n: number) => number;");

  const use = 'import { twice } from "npm:@own/late@^2/twice"; sc.range(1, 3).map((n) => twice(n)).sum()';
  expect(await failure(use)).toContain("Install it with %npm install @own/late@^2");
  expect(await failure('require("@own/late/twice")')).toContain("Install it with %npm install @own/late");
  await kernel.run("%npm install ./source --install-links --offline --no-audit --no-update-notifier");
  expect(await value(use)).toBe("6");
  expect(await failure('twice("1")')).toContain("not assignable to parameter of type 'number'");
  expect(await failure('import "npm:@own/late@1/twice"')).toContain("version 1 of @own/late, and 2.1.0 is installed");
  expect(await value('require("npm:lodash@4/fp").add(1)(2)')).toBe("3");
});

test("a command streams its output, fails its cell, and is interrupted with all that it started", async () => {
  const failed = await kernel.execute("console.log(1)\n!echo 'a  b'; echo c >&2; exit 3\nconsole.log(2)");
  expect([failed.stdout, failed.stderr]).toEqual(["1\na  b\n", "c\n"]);
  expect(failed.error?.traceback).toBe("CommandError: The command ended with exit code 3.");

  const printed = kernel.printed("\n");
  const running = kernel.execute("!sh -c 'echo $$; exec sleep 600' | cat");
  await printed;
  await kernel.interrupt();
  const { stdout, error } = await running;
  expect(error?.name).toBe("Interrupted");
  await expect.poll(() => isRunning(Number(stdout)), { timeout: 20_000 }).toBe(false);
  expect(await value("const echo = 0\n!echo")).toBe("true");
});

test("a task knows its partition and its attempt", async () => {
  const partitions =
    "sc.range(0, 2, 1, 2).map(() => TaskContext.get().partitionId() + '/' + TaskContext.get().numPartitions())";
  expect(await value(`${partitions}.coalesce(1).collect()`)).toBe("[ '0/2', '1/2' ]");
  const retried = `sc.range(0, 1, 1, 1).map(() => {
    const attempt = TaskContext.get().attemptNumber();
    if (attempt === 0) throw new Error("once");
    return attempt;
  }).collect()`;
  expect(await value(retried)).toBe("[ 1 ]");
  const closing = 'TaskContext.get().addTaskCompletionListener(async () => { throw new Error("not closed") })';
  expect(await failure(`sc.range(0, 1).foreach(() => void ${closing})`)).toContain("not closed");
  expect(await value("TaskContext.get()")).toBe("null");
});

test("a job keeps the description that was set when its action was called", async () => {
  const described = `sc.setJobDescription("first");
    const counting = sc.range(0, 2).count();
    sc.setJobDescription(null);
    await counting;
    await sc.range(0, 2).count();
    sc.status().jobs.slice(-2).map((job) => job.description)`;
  expect(await value(described)).toBe("[ 'first', null ]");
});

test("a builder gives the notebook's context, and says what it cannot change", async () => {
  const cell = await kernel.run(`const conf = new SparkConf().setAppName("trips").setMaster("local[7]");
    const session = SparkSession.builder.config(conf).getOrCreate();
    [session.sparkContext === sc, SparkSession.builder().getOrCreate().version, sc.appName, sc.master].join()`);
  expect(cell.text).toMatch(/^'true,4\.1\.\d+,trips,local\[1,2\]'$/);
  expect(JSON.stringify(cell.outputs)).toContain("spark.master is left as it was");
  expect(await failure('conf.set("kindling.cash", 1)')).toContain("There is no setting kindling.cash");
});

test("require gives tslab, and relaxes the check as its import does", async () => {
  const cell = await kernel.run('const tslab = require("tslab"); let n: number = null; tslab.display.html("<b>a</b>")');
  expect(cell.displays).toEqual([{ "text/html": "<b>a</b>" }]);
});
