// Eviction by cost and automatic blocks, in a real block store whose blocks are told what they cost.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BLOCK_OVERHEAD } from "#engine/backends/embedded/storage/block-builder.js";
import { BlockStore } from "#engine/backends/embedded/storage/block-store.js";
import { scratchFolder } from "../support/folders.js";

const MEMORY = { useDisk: false, useMemory: true, useOffHeap: false, deserialized: true, replication: 1 };
const BOTH = { ...MEMORY, useDisk: true };
const AUTOMATIC = { ...BOTH, automatic: true };
const BYTES = 100;

const ref = (name) => ({ rdd: name.charCodeAt(0), partition: Number(name.slice(1)) });
const nameOf = ({ rdd, partition }) => String.fromCharCode(rdd) + (partition || "");

/** A store with room for this many blocks. Each `need` is a job of its own. */
function storeFor(blocks, { byCost = true, folder = scratchFolder() } = {}) {
  const events = [];
  const budget = { poolBytes: blocks * BYTES, protectedBytes: blocks * BYTES, offHeapBytes: 0 };
  const store = new BlockStore(budget, folder, (event) => events.push(event));
  const histories = {};
  let job = 0;
  const self = {
    store,
    events,
    byCost,
    lostMs: 0,
    need(name, ms = 10, level = MEMORY, inputs = []) {
      store.enterJob(++job, self.byCost);
      self.needInSameJob(name, ms, level, inputs);
    },
    needInSameJob(name, ms = 10, level = MEMORY, inputs = []) {
      let lease = store.open(ref(name));
      if (!lease) {
        self.lostMs += ms;
        for (const input of inputs) store.open(ref(input))?.close();
        const builder = store.begin(ref(name), level, { ms, inputs: inputs.map((input) => histories[input]) });
        if (!builder.refused) builder.add(new Uint8Array(BYTES - BLOCK_OVERHEAD));
        lease = store.commit(ref(name), builder);
        builder.abort();
      }
      histories[name] = lease?.history;
      lease?.close();
    },
    inMemory() {
      const last = new Map(events.map((event) => [nameOf(event), event]));
      return [...last]
        .flatMap(([name, { memoryBytes }]) => (memoryBytes ? name : []))
        .sort()
        .join(" ");
    },
    lastOf: (type) => events.findLast((event) => event.type === type),
  };
  return self;
}

describe("eviction by cost", () => {
  test("takes a cheap block before an older costly one, and says why; the setting is live", () => {
    const cache = storeFor(2);
    for (const [name, ms] of Object.entries({ a: 500, b: 10, c: 10 })) cache.need(name, ms);
    expect(cache.inMemory()).toBe("a c");
    expect(cache.lastOf("blockEvicted").reason).toEqual({ kind: "cheapest", restoreMs: 10, spared: ref("a").rdd });
    cache.byCost = false;
    cache.need("d", 1);
    expect([cache.inMemory(), cache.lastOf("blockEvicted").reason]).toEqual(["c d", undefined]);
  });

  test.each([
    ["abc", "b c"],
    ["aabc", "a c"],
  ])("spares a somewhat costlier block only if it has been read again: %s leaves %s", (needs, left) => {
    const cache = storeFor(2);
    for (const name of needs) cache.need(name, name === "a" ? 25 : 10);
    expect(cache.inMemory()).toBe(left);
  });

  test("counts a block with disk as cheap, and a block whose parent has gone as costly", () => {
    const cache = storeFor(3);
    cache.need("p", 500);
    cache.need("a", 1, MEMORY, ["p"]);
    cache.need("b", 900, BOTH);
    cache.store.removeRdd(ref("p").rdd);
    for (const name of "cde") cache.need(name, 20);
    expect(cache.inMemory().replace("p", "").trim()).toBe("a d e");
  });

  test("refuses a cheap scan, until its misses have cost about as much as the block that it would evict", () => {
    const cache = storeFor(1);
    cache.need("a", 200);
    for (const name of ["s1", "s2", "s3"]) cache.need(name, 10);
    expect([cache.inMemory(), cache.lastOf("blockRefused").spared]).toEqual(["a", ref("a").rdd]);
    for (let pass = 0; pass < 20; pass++) cache.need("s1", 10);
    expect(cache.inMemory()).toBe("s1");
  });

  test.each([
    ["nothing else", "", "c", { kind: "superseded" }],
    ["other work too", "p", "p", undefined],
  ])("gives a parent's place to its cheap child in a loop, unless it is used: by %s", (_, between, left, reason) => {
    const cache = storeFor(1);
    cache.need("p", 100);
    const loop = (passes) => {
      for (let pass = 0; pass < passes; pass++) {
        cache.need("c", 10, MEMORY, ["p"]);
        if (between) cache.need(between, 100);
      }
    };
    loop(10);
    expect(cache.inMemory()).toBe("p");
    loop(5);
    expect([cache.inMemory(), cache.lastOf("blockEvicted")?.reason]).toEqual([left, reason]);
  });

  test("lets a child supersede a parent that it is still reading", () => {
    const cache = storeFor(1);
    cache.need("p", 100);
    const reading = cache.store.open(ref("p"));
    for (let pass = 0; pass < 15; pass++) cache.need("c", 10, MEMORY, ["p"]);
    expect([cache.inMemory(), reading.batches.next().value.length]).toEqual(["c", BYTES - BLOCK_OVERHEAD]);
  });

  test("evicts the partition of a parent that the job has read, and not the one that it reads next", () => {
    const cache = storeFor(2);
    for (const name of ["p1", "p2"]) cache.need(name, 100);
    cache.need("c1", 80, MEMORY, ["p1"]);
    expect(cache.inMemory()).toBe("c1 p2");
    cache.needInSameJob("c2", 80, MEMORY, ["p2"]);
    expect([cache.inMemory(), cache.lostMs]).toEqual(["c1 c2", 360]);
  });

  test.each([
    [150, "p1 p2"],
    [250, "c1 p1"],
  ])("evicts the one that it reads next only for a much costlier child: one of %i ms leaves %s", (ms, left) => {
    const cache = storeFor(2);
    for (const name of ["p1", "p2"]) cache.need(name, 100);
    cache.store.open(ref("p1"));
    cache.need("c1", ms, MEMORY, ["p1"]);
    expect(cache.inMemory()).toBe(left);
  });

  test("keeps a part of a cycle that is larger than memory, where LRU keeps none", () => {
    const lost = [true, false].map((byCost) => {
      const cache = storeFor(3, { byCost });
      for (const name of "abcd".repeat(30)) cache.need(name);
      return cache.lostMs;
    });
    expect(lost[1]).toBe(1200);
    expect(lost[0]).toBeLessThan(500);
  });

  test("loses at most a tenth more than LRU when costs are alike and the work moves on", () => {
    const phase = fc.tuple(
      fc.subarray([..."abcdefgh"], { minLength: 1, maxLength: 4 }),
      fc.integer({ min: 1, max: 5 }),
    );
    const folder = scratchFolder();
    const property = fc.property(fc.array(phase, { minLength: 60, maxLength: 80 }), (phases) => {
      const [weighed, lru] = [true, false].map((byCost) => {
        const cache = storeFor(4, { byCost, folder });
        for (const [names, passes] of phases) for (const name of names.join("").repeat(passes)) cache.need(name);
        return cache.lostMs;
      });
      expect(weighed).toBeLessThanOrEqual(1.1 * lru);
    });
    fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true });
  });
});

describe("an automatic block", () => {
  test("evicts no block of the user's, stays off the disk, and is not encoded again while there is no room", () => {
    const cache = storeFor(1);
    cache.need("u", 1);
    cache.need("a", 900, AUTOMATIC);
    expect([cache.inMemory(), cache.events.at(-1).type]).toEqual(["u", "blockRefused"]);
    expect(cache.store.declines(ref("a"), AUTOMATIC)).toBe(true);
    cache.store.removeRdd(ref("u").rdd);
    expect(cache.store.declines(ref("a"), AUTOMATIC)).toBe(false);
  });

  test("gives way first, to a block or to execution, whatever it cost and even while it is read", () => {
    const cache = storeFor(3);
    cache.need("u", 1);
    for (const name of "ab") cache.need(name, 900, AUTOMATIC);
    const reading = cache.store.open(ref("b"));
    cache.need("v", 1);
    expect(cache.lastOf("blockEvicted")).toMatchObject({ ...ref("a"), diskBytes: 0, reason: { kind: "automatic" } });
    expect([cache.store.pool.acquireExecution(BYTES, 0), cache.store.pool.acquireExecution(1, 0)]).toEqual([
      true,
      false,
    ]);
    expect([cache.inMemory(), reading.batches.next().value.length]).toEqual(["u v", BYTES - BLOCK_OVERHEAD]);
  });

  test("becomes the user's under another id, with its cost", () => {
    const cache = storeFor(2);
    cache.need("a", 900, AUTOMATIC);
    cache.store.moveRdd(ref("a").rdd, ref("m").rdd, MEMORY);
    for (const name of "uv") cache.need(name, 10);
    expect([cache.store.open(ref("a")), cache.store.open(ref("m")).from]).toEqual([null, "memory"]);
    expect(cache.lastOf("blockEvicted")).toMatchObject(ref("u"));
  });
});
