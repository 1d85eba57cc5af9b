// Saves, checkpoints and file versions on one of Hadoop's file systems.

import { basename } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { writeFile } from "#engine/cache/durable/store.js";
import { driverOf } from "#engine/host.js";
import type { SparkContext, SparkSession } from "#engine/index.js";
import type { FileSystem } from "#engine/io/file-system.js";

export const ROWS = Array.from({ length: 12 }, (_, n) => ({ n, k: "abc"[n % 3] }));

/** `newFolder` gives each test a path that does not exist yet. */
export function filesSuite(session: () => SparkSession, newFolder: () => string) {
  let spark: SparkSession;
  let sc: SparkContext;
  let fs: FileSystem;
  let folder: string;
  let out: string;
  beforeEach(() => {
    spark = session();
    sc = spark.sparkContext;
    fs = driverOf(sc).fileSystem;
    folder = newFolder();
    out = `${folder}/out`;
  });
  const namesIn = (path: string) =>
    fs
      .list(fs.resolve(path))
      .map((file) => basename(file.path))
      .sort();

  test("a save is read as a folder, a glob and a file", async () => {
    await sc.range(0, 6, 1, 3).saveAsTextFile(out);
    expect(namesIn(folder)).toEqual(["out"]);
    expect(namesIn(out)).toEqual(["_SUCCESS", "part-00000", "part-00001", "part-00002"]);
    const read = (path: string) => sc.textFile(`${folder}/${path}`, 1).map(Number).collect();
    expect(await read("out")).toEqual([0, 1, 2, 3, 4, 5]);
    expect(await read("o*/part-0000[02]")).toEqual([0, 1, 4, 5]);
    expect(await read("out/part-00001")).toEqual([2, 3]);
  });

  test("partition folders are overwritten from themselves", async () => {
    const options = { partitionBy: "k", mode: "overwrite" } as const;
    await sc.parallelize(ROWS, 1).saveAsParquet(out, options);
    const firstTwo = sc.parquet(out).filter(({ n }) => n < 2);
    await firstTwo.saveAsParquet(out, options);
    expect(await sc.parquet(out).collect()).toEqual(ROWS.slice(0, 2));
    expect(namesIn(folder)).toEqual(["out"]);
  });

  test("a single file is overwritten, with its note", async () => {
    const options = { singleFile: true, mode: "overwrite" } as const;
    for (const a of ["=1", "=2"]) await sc.parallelize([{ a }], 1).saveAsCsv(out, options);
    expect(await sc.csv(out).collect()).toEqual([{ a: "=2" }]);
    expect(namesIn(folder)).toEqual([".out.kindling", "out"]);
  });

  test("a file is told from one of the same size that replaced it", async () => {
    const path = fs.resolve(out);
    writeFile(fs, path, Buffer.from("20"));
    const { etag } = fs.status(path);
    const shuffled = sc.textFile(path, 1).map(Number).repartition(1);
    expect(await shuffled.sum()).toBe(20);
    writeFile(fs, path, Buffer.from("30"));
    expect(await shuffled.sum()).toBe(30);
    expect(fs.status(path).etag).not.toBe(etag);
  });

  test("a checkpoint is read in place of its lineage", async () => {
    sc.setCheckpointDir(folder);
    const computed = sc.longAccumulator();
    const squares = sc.range(0, 4, 1, 2).map((x) => {
      computed.add(1);
      return x * x;
    });
    squares.checkpoint();
    await squares.count();
    const before = computed.value;
    expect(await squares.collect()).toEqual([0, 1, 4, 9]);
    expect([squares.isCheckpointed(), computed.value]).toEqual([true, before]);
  });

  test("a DataFrame is written, appended to, queried and handed to an RDD", async () => {
    const frame = spark.createDataFrame(ROWS);
    await frame.write.partitionBy("k").parquet(out);
    await frame.filter("n < 3").write.mode("append").partitionBy("k").parquet(out);
    const counts = spark.read.parquet(out).groupBy("k").count().orderBy("k");
    expect(await counts.rdd.map(({ k, count }) => k + count).collect()).toEqual(["a5", "b5", "c5"]);
    expect(namesIn(out).filter((name) => !name.startsWith("_"))).toEqual(["k=a", "k=b", "k=c"]);
  });
}
