import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { StorageLevel } from "#engine/index.js";
import { grind } from "./support.js";

/** What both backends must do under `kindling.cache=auto`. */
export function rddReuseSuite(session, folder) {
  const { watch, automatic } = session;
  const cheap = () => session.sc.range(0, 100, 1, 4).map((x) => [x % 5, x]);
  const costly = (seed = 0) => session.sc.range(0, 200, 1, 2).map((x) => [x % 5, grind(x + seed) & 0xff]);
  const cached = async () =>
    (await session.sc.getRDDStorageInfo()).map(({ id, numCachedPartitions }) => [id, numCachedPartitions]);

  describe("an equal lineage", () => {
    test("takes over the blocks, and there is one copy", async () => {
      const expected = await cheap().cache().collect();
      const again = cheap().cache();
      expect(await watch(() => again.collect())).toMatchObject({
        value: expected,
        computed: new Set(),
        reused: ["blocks"],
      });
      expect(await cached()).toEqual([[again.id, 4]]);
    });

    test("takes over map output, also when what follows was edited", async () => {
      const sums = () => cheap().reduceByKey((a, b) => a + b, 2);
      const first = sums();
      const expected = await first.collect();
      const { value, tasks, reused } = await watch(() =>
        sums()
          .map(([, total]) => total)
          .collect(),
      );
      expect([value, tasks, reused]).toEqual([expected.map(([, total]) => total), 2, ["shuffle"]]);
      expect(await watch(() => first.collect())).toMatchObject({ value: expected, tasks: 2 });
    });

    test("that is not persisted borrows the blocks, and gives them back", async () => {
      const owner = cheap().cache();
      await owner.count();
      const borrower = cheap();
      expect(await watch(() => borrower.count())).toMatchObject({ value: 100, computed: new Set() });
      expect([await cached(), automatic()]).toEqual([[[owner.id, 4]], []]);
      expect((await watch(() => owner.count())).computed.size).toBe(0);
    });

    test("that is older leaves the blocks with the newer", async () => {
      const [older, newer] = [cheap().cache(), cheap().cache()];
      await older.count();
      await newer.count();
      expect((await watch(() => older.count())).computed.size).toBe(0);
      expect(await cached()).toEqual([[newer.id, 4]]);
    });

    test("can be in one job with its like", async () => {
      const sums = () =>
        cheap()
          .cache()
          .reduceByKey((a, b) => a + b, 2);
      const first = sums();
      const expected = await first.collect();
      const thrice = await sums().union(first).union(sums()).collect();
      expect(thrice.sort()).toEqual([...expected, ...expected, ...expected].sort());
      expect(await Promise.all([sums().collect(), first.collect(), sums().collect()])).toEqual(Array(3).fill(expected));
    });

    test("at a level of another form is stored in that form", async () => {
      await cheap().cache().count();
      const onDisk = cheap().persist(StorageLevel.DISK_ONLY);
      await onDisk.count();
      expect((await session.sc.getRDDStorageInfo()).at(-1)).toMatchObject({ id: onDisk.id, memSize: 0 });
    });

    test("is sorted without sampling again", async () => {
      const sorted = () => costly().sortBy(([, hash]) => hash, true, 2);
      const expected = await sorted().collect();
      const { value, reused, tasks } = await watch(() => sorted().collect());
      expect(value).toEqual(expected);
      expect(reused.slice(0, 2)).toEqual(["result", "shuffle"]);
      expect(tasks).toBeLessThanOrEqual(2);
    });

    test("gets the small result of a costly action, as a copy of its own", async () => {
      const total = () =>
        costly()
          .map(([, hash]) => Float64Array.of(hash))
          .collect();
      const first = await total();
      const expected = structuredClone(first);
      first[0][0] = -1;
      expect(await watch(total)).toMatchObject({ value: expected, tasks: 0, reused: ["result"] });
    });

    test("computes again after unpersist", async () => {
      await costly().cache().count();
      const again = costly().cache();
      await again.count();
      await again.unpersist();
      const next = costly();
      expect((await watch(() => next.count())).computed).toContain(next.id);
      expect([await cached(), automatic()]).toEqual([[], []]);
    });

    test("never gets what was made from a stale cache", async () => {
      const path = join(folder, "stale.txt");
      const lines = () => session.sc.textFile(path, 1);
      const counted = (rdd) => rdd.map((line) => [line, 1]).reduceByKey((a, b) => a + b, 1);
      writeFileSync(path, "old\n");
      const snapshot = lines().cache();
      await snapshot.count();
      writeFileSync(path, "newer\n");
      expect(await counted(snapshot).cache().collect()).toEqual([["old", 1]]);
      expect(await counted(lines().cache()).cache().collect()).toEqual([["newer", 1]]);
    });

    test("is computed again if it reads the clock, and the line is named", async () => {
      const stamped = () =>
        costly()
          .map(() => Date.now())
          .cache();
      const before = await stamped().max();
      const { value, prevented } = await watch(() => stamped().max());
      expect(value).toBeGreaterThan(before);
      expect(prevented).toMatchObject([{ reason: expect.stringContaining("clock") }]);
    });
  });

  describe("repeated work", () => {
    test("is cached on its second pass, out of the user's sight", async () => {
      const rdd = costly();
      await rdd.count();
      expect(automatic()).toEqual([]);
      const expected = await rdd.collect();
      expect(automatic().map(({ id }) => id)).toEqual([rdd.id]);
      expect(await watch(() => rdd.collect())).toMatchObject({ value: expected, computed: new Set() });
      expect([rdd.getStorageLevel(), await cached(), session.sc.getPersistentRDDs().size]).toEqual([
        StorageLevel.NONE,
        [],
        0,
      ]);
    });

    test("is cached where the branches part", async () => {
      const rdd = costly();
      for (const key of [0, 1]) await rdd.filter(([own]) => own === key).count();
      expect(automatic().map(({ id }) => id)).toEqual([rdd.id]);
    });

    test.each([
      ["MEMORY_AND_DISK", 0],
      ["DISK_ONLY", 2],
    ])("can still be persisted as %s", async (level, computed) => {
      const rdd = costly();
      await rdd.count();
      await rdd.count();
      rdd.persist(level);
      expect((await watch(() => rdd.count())).computed.size).toBe(computed);
      expect([String(rdd.getStorageLevel()), await cached(), automatic()]).toEqual([level, [[rdd.id, 2]], []]);
    });

    test("follows a change of its file, as work with no cache does", async () => {
      const path = join(folder, "changing.txt");
      writeFileSync(path, "1\n".repeat(200));
      const rdd = session.sc.textFile(path, 2).map((line) => (grind(0) === 0.5 ? 0 : Number(line)));
      for (const _ of [1, 2]) expect(await rdd.sum()).toBe(200);
      expect(automatic()).toHaveLength(1);
      writeFileSync(path, "20\n".repeat(200));
      expect(await rdd.sum()).toBe(4000);
    });

    test("whose records cannot be stored still runs", async () => {
      const thunks = session.sc.range(0, 200, 1, 2).map((x) => {
        const hash = grind(x);
        return () => hash;
      });
      const hashes = await thunks.map((thunk) => thunk()).collect();
      for (const offset of [1, 2]) {
        expect(await thunks.map((thunk) => thunk() + offset).collect()).toEqual(hashes.map((hash) => hash + offset));
      }
    });

    test("that adds to an accumulator does so every time", async () => {
      const calls = session.sc.accumulator(0);
      const rdd = costly().map((pair) => {
        calls.add(1);
        return pair;
      });
      for (const _ of [1, 2, 3]) await rdd.count();
      expect(calls.value).toBe(600);
    });
  });
}
