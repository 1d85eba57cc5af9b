// What a notebook can count on, on a standalone cluster with two executors.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { SparkContext } from "#engine/index.js";
import { isRunning } from "../support/processes.js";
import { commandOf, driverJvmOf, evaluate, PATIENCE, useCluster, useKernel } from "./support.js";

const ODD_TEXT = "ü = \\n #1: $HOME";

const cluster = useCluster();
const session = useKernel(cluster, {
  "spark.hadoop.fs.example.secret.key": "hunter2",
  "spark.example.text": ODD_TEXT,
  // A file system that only Hadoop knows, so that a path on it cannot work by accident.
  "spark.hadoop.fs.viewfs.mounttable.lake.linkFallback": "file:///",
  "spark.memory.offHeap.size": "16m",
  "kindling.worker.memory": "256m",
});
const run = (code: string) => session.kernel.run(code);
const execute = (code: string) => session.kernel.execute(code);
const value = (expression: string) => evaluate(session.kernel, expression);
const cacheOf = (name: string) => value(`sc.status().caches.findLast((cache) => cache.label === "${name}")`);

function write(path: string, text: string) {
  mkdirSync(dirname(join(session.directory, path)), { recursive: true });
  writeFileSync(join(session.directory, path), text);
}

/** Asks Spark's own UI. */
async function sparkApi(path: string) {
  const api = `${await value("sc.status().backend!.uiUrl")}/api/v1/applications`;
  const [{ id }] = await (await fetch(api)).json();
  return (await fetch(`${api}/${id}/${path}`)).json();
}

describe("settings", () => {
  test("pass through to Spark, and not on a command line", async () => {
    const properties = new Map((await sparkApi("environment")).sparkProperties);
    expect(properties.get("spark.example.text")).toBe(ODD_TEXT);
    expect(properties.has("spark.hadoop.fs.example.secret.key")).toBe(true);
    const command = commandOf(driverJvmOf(session.kernel));
    expect(command).not.toContain("hunter2");
    expect(existsSync(/--properties-file (\S+)/.exec(command)?.[1] as string)).toBe(false);
  });

  test("the default parallelism is the cluster's cores", async () => {
    expect(await value("sc.parallelize([1, 2, 3]).getNumPartitions()")).toBe(2);
  });
});

describe("caching", () => {
  test("a cache survives between cells, and its figures are Spark's own", async () => {
    await run(`
      const calls = sc.accumulator(0);
      const squares = sc.range(0, 1000, 1, 4).map((x) => { calls.add(1); return x * x; }).cache();
      await squares.count()`);
    expect(await value("squares.sum()")).toBe(332833500);
    expect(await value("calls.value")).toBe(1000);
    const cache = await cacheOf("squares");
    expect(cache).toMatchObject({ cachedPartitions: 4, hits: 4, misses: 4, diskBytes: 0 });
    await expect
      .poll(() => sparkApi("storage/rdd"), PATIENCE)
      .toMatchObject([{ name: `RDD ${cache.rdd}`, numCachedPartitions: 4, memoryUsed: cache.memoryBytes }]);
    const storage = (await run("%storage")).displays.map((bundle) => bundle["text/plain"]).join("\n");
    expect(storage).toContain("squares");
    expect(storage).toContain(await value("sc.status().backend!.uiUrl"));
  });

  test("a cache that no variable reaches leaves Spark", async () => {
    await run("const squares = 0");
    await expect.poll(() => sparkApi("storage/rdd"), PATIENCE).toEqual([]);
  });

  test.for([
    ["DISK_ONLY", { state: "disk", memoryBytes: 0 }, 1],
    ["MEMORY_ONLY_SER", { state: "memory", diskBytes: 0 }, 1],
    ["MEMORY_AND_DISK_2", { state: "memory" }, 2],
    ["OFF_HEAP", { state: "memory" }, 1],
  ] as const)("%s is Spark's level", async ([level, partition, copies]) => {
    await run(`const kept = sc.range(0, 100, 1, 2).map(String).persist(StorageLevel.${level}); await kept.count()`);
    expect(await value("kept.collect()")).toEqual(Array.from({ length: 100 }, (_, i) => String(i)));
    expect(await cacheOf("kept")).toMatchObject({ copies, hits: 2, partitions: [partition, partition] });
  });

  test("a parent persisted after its child's first job is used, and no longer once it is unpersisted", async () => {
    await run(`
      const made = sc.accumulator(0);
      const parent = sc.range(0, 10, 1, 2).map((x) => { made.add(1); return x; });
      const child = parent.map((x) => x + 1).cache();
      await child.take(1);
      parent.cache();
      await parent.count()`);
    expect(await value("[made.value, await child.sum(), made.value]")).toEqual([15, 55, 15]);
    await run("await parent.unpersist()");
    expect(await value("[await child.sum(), made.value, await parent.count(), made.value]")).toEqual([55, 15, 10, 25]);
  });

  test("union, coalesce and cartesian read the right blocks", async () => {
    await run("const ab = sc.parallelize(['a', 'b'], 2).cache(), xyz = sc.parallelize(['x', 'y', 'z'], 3).cache()");
    const pairs = await value("ab.union(xyz).coalesce(2).cartesian(ab).map((pair) => pair.join('')).collect()");
    expect(pairs.sort()).toEqual([..."abxyz"].flatMap((left) => [`${left}a`, `${left}b`]));
  });

  test("map output is reused, and the stage shows as skipped", async () => {
    await run(`
      const mapped = sc.accumulator(0);
      const sums = sc.range(0, 100, 1, 3).map((x) => { mapped.add(1); return [x % 2, x] as [number, number]; }).reduceByKey((a, b) => a + b);
      await sums.count();
      await sums.count()`);
    expect(await value("mapped.value")).toBe(100);
    const [first, second] = await value("sc.status().jobs.slice(-2).map((job) => job.stages)");
    expect(first[0]).toMatchObject({ state: "succeeded", succeededTasks: 3, metrics: { shuffleWriteRecords: 6 } });
    expect(second).toMatchObject([{ skipped: "shuffle" }, { state: "succeeded", metrics: { shuffleReadRecords: 6 } }]);
    expect((await run("%dag")).displays.map((bundle) => bundle["text/plain"]).join("\n")).toContain("sums");
  });

  test("jobs side by side share a shuffle", async () => {
    await run("const groups = sc.range(0, 100, 1, 3).groupBy((x) => x % 5)");
    expect(await value("Promise.all([groups.count(), groups.keys().sum(), groups.count()])")).toEqual([5, 10, 5]);
  });

  test("checkpoints cut the lineage, and a lost local one is a clear error", async () => {
    await run(`
      sc.setCheckpointDir("checkpoints");
      const runs = sc.accumulator(0);
      const base = sc.range(0, 10, 1, 2).map((x) => { runs.add(1); return x; });
      const reliable = base.map((x) => x), local = base.map((x) => -x).cache();
      reliable.checkpoint();
      local.localCheckpoint();
      await reliable.count();
      await local.count()`);
    expect(await value("[runs.value, await reliable.sum(), await local.sum(), runs.value]")).toEqual([30, 45, -45, 30]);
    const { error } = await execute("await local.unpersist(); await local.count()");
    expect(error?.message).toContain("local checkpoint of local is gone");
  });
});

describe("tasks", () => {
  test("run on both executors with npm packages, local modules, classes and broadcasts", async () => {
    write(
      "node_modules/shout/package.json",
      '{ "type": "module", "main": "index.js", "dependencies": { "bang": "1" } }',
    );
    write(
      "node_modules/shout/index.js",
      'import bang from "bang"; export const shout = (s) => s.toUpperCase() + bang;',
    );
    write("node_modules/shout/index.d.ts", "export function shout(text: string): string;");
    write("node_modules/bang/package.json", "{}");
    write(
      "node_modules/bang/index.js",
      'module.exports = require("fs").readFileSync(__dirname + "/bang.txt", "utf8");',
    );
    write("node_modules/bang/bang.txt", "!");
    write("lib/greet.ts", 'import { HELLO } from "./words.js"; export const greet = (s: string) => HELLO + " " + s;');
    write("lib/words.ts", 'export const HELLO = "hello";');
    await run(`
      import { shout } from "shout";
      import { greet } from "./lib/greet.js";
      class Greeting { constructor(readonly text: string) {} loud() { return shout(this.text); } }
      const names = sc.broadcast(["ada", "bob"]);
      const greetings = sc.parallelize([0, 1], 2).map((i) => new Greeting(greet(names.value[i]))).repartition(2);
      await sc.parallelize([0], 1).map(() => greet(shout(""))).count()`);
    // From here on, executors can have only what was shipped.
    for (const folder of ["node_modules", "lib"]) rmSync(join(session.directory, folder), { recursive: true });
    expect((await value("greetings.map((greeting) => greeting.loud()).collect()")).sort()).toEqual([
      "HELLO ADA!",
      "HELLO BOB!",
    ]);
    expect(await value("sc.parallelize([0], 1).map(() => process.argv[1]).first()")).toContain(cluster.directory);
  });

  test("console output reaches the cell, and raw output harms nothing", async () => {
    const { stdout, text } = await run(`
      import { writeSync } from "node:fs";
      await sc.parallelize([7], 1).map((x) => { writeSync(1, "raw"); console.log("saw", x); return x; }).sum()`);
    expect(stdout).toContain("saw 7");
    expect(text).toBe("7");
  });

  test("an error is short, and names the line and the record", async () => {
    const { error } = await execute(`await sc.parallelize([1, 2, 3], 1).map((x) => {
      if (x === 2) throw new RangeError("too even");
      return x;
    }).cache().count()`);
    expect(error?.traceback).toMatch(/too even[\s\S]*2[\s\S]*record: 2[\s\S]*tried 4 times/);
    expect(error?.traceback).not.toMatch(/org\.apache|\.java/);
    expect(error?.traceback.split("\n").length).toBeLessThanOrEqual(20);
  });

  test("a failed attempt adds nothing to an accumulator", async () => {
    await run(`
      import { existsSync, writeFileSync } from "node:fs";
      const seen = sc.accumulator(0), marker = ${JSON.stringify(join(session.directory, "failed-once"))};
      await sc.range(0, 10, 1, 1).foreach((x) => {
        seen.add(1);
        if (x === 5 && !existsSync(marker)) { writeFileSync(marker, ""); throw new Error("once"); }
      })`);
    expect(await value("[seen.value, sc.status().jobs.at(-1)!.stages[0].retries]")).toEqual([10, 1]);
  });

  test.for([
    ["process.exit(3)", /exited with code 3/],
    ["const all = []; for (;;) all.push(new Array(1e6).fill(0.5))", /out of memory.*kindling\.worker\.memory/],
  ] as const)("%s fails the job with its cause", async ([code, message]) => {
    expect((await execute(`await sc.parallelize([1], 1).foreach(() => { ${code} })`)).error?.message).toMatch(message);
  });

  test("an interrupt stops a spinning task, and keeps variables and cache", async () => {
    await run("const warm = sc.range(0, 10, 1, 2).cache(); await warm.count()");
    const spinning = session.kernel.printed("spinning in");
    const cell = execute(
      `await warm.filter((x) => x === 0).foreach(() => { console.log("spinning in", process.pid); for (;;); })`,
    );
    await spinning;
    await session.kernel.interrupt();
    const { status, stdout } = await cell;
    expect(status).toBe("error");
    await expect.poll(() => isRunning(Number(/spinning in (\d+)/.exec(stdout)?.[1])), PATIENCE).toBe(false);
    expect(await value("[sc.status().jobs.at(-1)!.state, await warm.sum()]")).toEqual(["cancelled", 45]);
    expect(await cacheOf("warm")).toMatchObject({ cachedPartitions: 2, misses: 2 });
  });

  test("a lineage of 5,000 steps runs", async () => {
    await run("let deep = sc.parallelize([0, 1], 2); for (let i = 0; i < 5000; i++) deep = deep.map((x) => x + 1)");
    expect(await value("deep.collect()")).toEqual([5000, 5001]);
  });
});

describe("files", () => {
  test("are written and read through Hadoop's file systems", async () => {
    await run(`
      const lake = "viewfs://lake" + process.cwd();
      const rows = sc.parallelize([{ id: 1, name: "a,b" }, { id: 2, name: "ü" }], 2);
      await rows.saveAsCsv(lake + "/csv");
      await rows.saveAsParquet(lake + "/parquet")`);
    const rows = [
      { id: 1, name: "a,b" },
      { id: 2, name: "ü" },
    ];
    expect(await value('sc.csv(lake + "/csv/part-*", { columns: { id: "number" } }).collect()')).toMatchObject(rows);
    expect(await value('sc.parquet(lake + "/parquet").collect()')).toEqual(rows);
    expect(readdirSync(join(session.directory, "csv"))).toContain("_SUCCESS");
  });

  test("a relative path is in the notebook's folder, and has the name that it has on one machine", async () => {
    write("odd: [dir] 100%/a b.txt", "one\ntwo\n");
    await run('await sc.textFile("odd*/*.txt").map((line) => line.toUpperCase()).coalesce(1).saveAsTextFile("upper")');
    expect(readFileSync(join(session.directory, "upper/part-00000"), "utf8")).toBe("ONE\nTWO\n");
    expect(readdirSync(join(session.directory, "upper"))).toEqual(["_SUCCESS", "part-00000"]);
    expect(await value('sc.wholeTextFiles("upper").keys().collect()')).toEqual([
      join(session.directory, "upper/part-00000"),
    ]);
  });

  test.for(["tree/*", "tree/*/*.txt", "tree/{a/1,b/2}.txt", "tree/[ab]/?.txt", "tree/top.txt/*", "tree/none/*"])(
    "%s matches what it does on one machine",
    async (pattern) => {
      for (const path of ["a/1.txt", "a/12:00.txt", "b/2.txt", "top.txt"]) write(`tree/${path}`, path);
      const local = new SparkContext({ "spark.master": "local[1]" });
      const path = join(session.directory, pattern);
      const expected = await local
        .wholeTextFiles(path)
        .collect()
        .catch((error) => error.message);
      await local.stop();
      expect(await value(`sc.wholeTextFiles("${path}").collect().catch((error) => error.message)`)).toEqual(expected);
    },
  );

  test("a changed file is read again, also behind a shuffle", async () => {
    write("words.txt", "a\nb\n");
    await run('const distinct = sc.textFile("words.txt").distinct(2); await distinct.count()');
    write("words.txt", "a\nb\nc\nd\n");
    expect(await value("distinct.count()")).toBe(4);
  });

  test("a missing file and an unknown file system are named", async () => {
    expect((await execute('await sc.textFile("absent.txt").count()')).error?.message).toContain("absent.txt");
    expect((await execute('await sc.textFile("nosuch://a/b").count()')).error?.message).toMatch(
      /No FileSystem.*nosuch/,
    );
  });
});
