// DURABLE on any backend. Under kindling.cache=manual nothing but the store links a lineage to an equal one, so building
// it again in one context is as good as building it in a later kernel.

import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { writeFile } from "#engine/cache/durable/store.js";
import { driverOf } from "#engine/host.js";
import { F, type SparkContext, type SparkSession, StorageLevel } from "#engine/index.js";
import { probe, readAt } from "#engine/io/bytes.js";
import type { FileSystem } from "#engine/io/file-system.js";
import { localFileSystem } from "#engine/io/local-file-system.js";
import { scratchFolder } from "../support/folders.js";

const { DURABLE } = StorageLevel;

export function filesIn(folder, pattern = /./, fs = localFileSystem) {
  const under = ({ path, isDirectory }) => (isDirectory ? fs.list(path).flatMap(under) : [path]);
  const top = fs.status(fs.resolve(folder));
  return (top ? under(top) : []).filter((path) => pattern.test(basename(path))).sort();
}

export function flipByte(path, fs = localFileSystem) {
  const file = fs.status(path);
  const bytes = probe(fs, file, (input) => readAt(input, 0, file.size));
  bytes[Math.floor(bytes.length * 0.6)] ^= 0x10;
  writeFile(fs, path, bytes);
}

/** What `body` gives, with the actions of its jobs, the RDDs that its tasks computed, and its notices. */
export async function watch(sc, body) {
  const seen = { actions: [], computed: new Set(), notices: [] };
  const stop = driverOf(sc).subscribe(
    (event) => {
      if (event.type === "jobStarted") seen.actions.push(event.action);
      if (event.type === "notice") seen.notices.push(event.text);
      if (event.type === "taskEnded") for (const { rdd } of event.metrics?.computed ?? []) seen.computed.add(rdd);
    },
    ["jobStarted", "notice", "taskEnded"],
  );
  try {
    return { value: await body(), ...seen };
  } finally {
    stop();
  }
}

/** `newFolder` gives each test its store. The settings also hold for the other tests of the calling file or suite. */
export function durableSuite(session, newFolder = scratchFolder) {
  let spark: SparkSession;
  let sc: SparkContext;
  let fs: FileSystem;
  let folder: string;
  beforeEach(async () => {
    spark = session();
    sc = spark.sparkContext;
    fs = driverOf(sc).fileSystem;
    folder = newFolder();
    const settings = { "kindling.cache": "manual", "kindling.cache.dir": folder, "kindling.cache.size": "1g" };
    await driverOf(sc).configure(settings);
  });
  const entries = () => filesIn(folder, /^manifest$/, fs).length;
  const pairs = (factor = 7) => sc.range(0, 3000, 1, 2).map((n) => [(n * factor) % 1000, n]);

  describe("a durable RDD", () => {
    test("is read by an equal lineage with no ancestor run, not even to sample, and keeps its ranges", async () => {
      const first = pairs().sortByKey().persist(DURABLE);
      const expected = await first.glom().collect();
      const parent = pairs();
      const again = parent.sortByKey().persist("DURABLE");
      const seen = await watch(sc, async () => [await again.lookup(994), await again.glom().collect()]);
      expect(seen.value).toEqual([[142, 1142, 2142], expected]);
      expect([seen.actions, seen.computed.has(parent.id)]).toEqual([["restore", "lookup", "collect"], false]);
      expect(
        await again
          .join(
            sc.parallelize(
              [
                [1, "a"],
                [994, "b"],
              ],
              1,
            ),
          )
          .count(),
      ).toBe(6);
      expect([again.getStorageLevel(), entries(), seen.notices]).toEqual([DURABLE, 1, []]);
    });

    test("is computed again after a change to its code, its captured values or its file", async () => {
      const path = join(scratchFolder(), "numbers.txt");
      const total = (factor) =>
        sc
          .textFile(`file:${path}`, 1)
          .map((line) => factor * Number(line))
          .persist(DURABLE)
          .sum();
      writeFileSync(path, "1\n2\n");
      expect([await total(1), await total(2), await total(1), entries()]).toEqual([3, 6, 3, 2]);
      writeFileSync(path, "1\n5\n");
      expect(await total(1)).toBe(6);
      expect(
        await sc
          .textFile(`file:${path}`, 1)
          .map((line) => -Number(line))
          .persist(DURABLE)
          .sum(),
      ).toBe(-6);
    });

    test("that is not repeatable is refused by its line, and is kept under a key until it is unpersisted", async () => {
      const noise = () => sc.range(0, 4, 1, 2).map(() => Math.random());
      const refused = noise().persist(DURABLE);
      await expect(refused.count()).rejects.toThrow(/without a key: at durable-suite.ts, line \d+ it draws random/);
      const kept = await refused.persist(DURABLE, { key: "../noise" }).collect();
      const again = noise().persist(DURABLE, { key: "../noise" });
      expect(await again.collect()).toEqual(kept);
      await again.unpersist();
      expect([entries(), await again.collect()]).not.toContainEqual(kept);
      expect(entries()).toBe(0);
    });

    test("is computed again, with each record counted once, when a part is damaged", async () => {
      const sums = () =>
        pairs()
          .reduceByKey((a, b) => a + b)
          .persist(DURABLE);
      const expected = await sums().collect();
      flipByte(filesIn(folder, /^object/, fs)[1], fs);
      const counter = sc.longAccumulator();
      const seen = await watch(sc, () =>
        sums()
          .map((pair) => {
            counter.add(1);
            return pair;
          })
          .collect(),
      );
      expect([seen.value, counter.value]).toEqual([expected, 1000]);
      expect(seen.notices).toEqual([expect.stringContaining("damaged or gone")]);
      expect((await watch(sc, () => sums().collect())).actions).toEqual(["restore", "collect"]);
    });
  });

  describe("a durable DataFrame", () => {
    const typed = () =>
      spark.sql(`SELECT id, CAST(id / 7 AS DECIMAL(20, 3)) AS d, IF(id % 5 = 0, NULL, concat('é', id)) AS s,
        array(id, NULL) AS a, map('k', id) AS m, named_struct('day', DATE'2024-02-29') AS t
        FROM range(5000) ORDER BY id % 13, id DESC`);

    test("is read by an equal query, with its types and its order", async () => {
      const expected = await typed().collect();
      const first = typed().persist(DURABLE, { key: "typed" });
      await first.count();
      // Ends the cache as a kernel's end does, and leaves the entry.
      await driverOf(sc).catalog.unpersist(driverOf(sc).idOf(first), null);
      const again = typed().persist("durable", { key: "typed" });
      const seen = await watch(sc, () => again.collect());
      expect([seen.value, seen.actions, seen.notices]).toEqual([expected, ["cache", "collect"], []]);
      expect(await again.select("id").limit(2).collect()).toEqual([{ id: 4992 }, { id: 4979 }]);
      await again.unpersist();
      expect(entries()).toBe(0);
    });

    test.each([
      ["a changed byte", flipByte],
      ["a short file", (path) => writeFile(fs, path, Buffer.alloc(100))],
      ["a missing file", (path) => fs.remove(path)],
    ])("is computed again after %s", async (_, damage) => {
      const total = async (count) => {
        const df = spark.range(count).persist(DURABLE, { key: "numbers" });
        const [{ sum }] = await df.agg(F.sum("id").alias("sum")).collect();
        await driverOf(sc).catalog.unpersist(driverOf(sc).idOf(df), null);
        return sum;
      };
      expect(await total(100)).toBe(4950);
      const seen = await watch(sc, () => total(101));
      expect([seen.value, seen.notices]).toEqual([4950, [expect.stringContaining("may have changed")]]);
      damage(filesIn(folder, /^rows/, fs)[0], fs);
      expect([await total(101), entries()]).toEqual([5050, 1]);
    });

    test("without a key is read by an equal query, and not after its file has changed", async () => {
      const path = join(scratchFolder(), "numbers.csv");
      const total = async () => {
        const df = spark.read.option("header", true).option("inferSchema", true).csv(`file:${path}`).persist(DURABLE);
        const { value, actions } = await watch(sc, () => df.agg(F.sum("n").alias("sum")).first());
        await driverOf(sc).catalog.unpersist(driverOf(sc).idOf(df), null);
        return [value.sum, actions.includes("persist")];
      };
      writeFileSync(path, "n\n1\n2\n");
      expect([await total(), await total()]).toEqual([
        [3, true],
        [3, false],
      ]);
      writeFileSync(path, "n\n1\n5\n");
      expect(await total()).toEqual([6, true]);
    });

    test("that is not repeatable is refused", async () => {
      const df = spark.sql("SELECT current_timestamp() AS now").persist(DURABLE);
      await expect(df.count()).rejects.toThrow(/cannot be persisted as DURABLE without a key/);
      await df.unpersist();
    });
  });
}
