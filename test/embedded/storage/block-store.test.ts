import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BLOCK_OVERHEAD } from "#engine/backends/embedded/storage/block-builder.js";
import { BlockStore } from "#engine/backends/embedded/storage/block-store.js";
import { DamagedFile, readPieces } from "#engine/backends/embedded/storage/pieces.js";
import { scratchFolder } from "../../support/folders.js";

// The default compares byte arrays an element at a time.
expect.addEqualityTesters([
  (a, b) => (a instanceof Uint8Array && b instanceof Uint8Array ? Buffer.compare(a, b) === 0 : undefined),
]);

const MEMORY = { useDisk: false, useMemory: true, useOffHeap: false, deserialized: true, replication: 1 };
const BOTH = { ...MEMORY, useDisk: true };
const DISK = { ...BOTH, useMemory: false };
const OFF_HEAP = { ...BOTH, useOffHeap: true };

/** Blocks are named as in "a1": partition 1 of RDD "a". */
const ref = (name) => ({ rdd: name.charCodeAt(0), partition: Number(name.slice(1)) });
const nameOf = ({ rdd, partition }) => String.fromCharCode(rdd) + partition;
const drain = (lease) => [...{ [Symbol.iterator]: () => lease.batches }];

/** Batches that make a block of exactly `bytes`. */
function content(name, bytes) {
  const sizes = Array.from({ length: bytes / 100 }, (_, i) => (i === 0 ? 100 - BLOCK_OVERHEAD : 100));
  return sizes.map((size, i) => new Uint8Array(size).fill(name.charCodeAt(0) + ref(name).partition + i));
}

function storeOf({ poolBytes = 1000, offHeapBytes = 0, folder = scratchFolder() } = {}) {
  const events = [];
  const store = new BlockStore({ poolBytes, protectedBytes: poolBytes / 2, offHeapBytes }, folder, (event) => {
    events.push(event);
  });
  return {
    store,
    folder,
    events,
    /** Gives what the task that computed the block would read. */
    put(name, bytes, level = MEMORY) {
      const batches = content(name, bytes);
      const builder = store.begin(ref(name), level);
      while (batches.length > 0 && !builder.refused) builder.add(batches.shift());
      const lease = store.commit(ref(name), builder);
      return lease ? drain(lease) : [...builder.drain(), ...batches];
    },
    read(name) {
      const lease = store.open(ref(name));
      return lease && drain(lease);
    },
    /** Where each block is, by the events alone. */
    places() {
      const places = {};
      for (const event of events) {
        const place = [event.memoryBytes && "memory", event.diskBytes && "disk"].filter(Boolean).join("+");
        if (place) places[nameOf(event)] = place;
        else delete places[nameOf(event)];
      }
      return places;
    },
  };
}

describe("eviction", () => {
  test("takes the least recently used block, and a read counts as use", () => {
    const { put, read, places, events } = storeOf();
    put("a0", 400);
    put("b0", 400);
    read("a0");
    put("c0", 400);
    expect(places()).toEqual({ a0: "memory", c0: "memory" });
    expect(events).toContainEqual({
      type: "blockEvicted",
      ...ref("b0"),
      diskBytes: 0,
      cause: { kind: "block", rdd: 99 },
    });
    expect(read("b0")).toBeNull();
  });

  test("spares a block's own RDD, so the first partitions stay", () => {
    const { put, places, store } = storeOf();
    put("a0", 400);
    put("a1", 400);
    expect(put("a2", 400)).toEqual(content("a2", 400));
    expect(places()).toEqual({ a0: "memory", a1: "memory" });
    expect(store.pool.storageBytes).toBe(800);
  });

  test("spares a block while it is being read", () => {
    const { put, places, store } = storeOf();
    put("a0", 400);
    const lease = store.open(ref("a0"));
    put("b0", 400);
    put("c0", 400);
    expect(places()).toEqual({ a0: "memory", c0: "memory" });
    lease.close();
    put("d0", 400);
    expect(places()).toEqual({ c0: "memory", d0: "memory" });
  });

  test("drops to disk by the victim's level, and a read promotes it and keeps the file", () => {
    const { put, read, places, folder } = storeOf();
    put("a0", 600, BOTH);
    put("b0", 600);
    expect(places()).toEqual({ a0: "disk", b0: "memory" });
    const files = readdirSync(folder);
    expect(read("a0")).toEqual(content("a0", 600));
    expect(places()).toEqual({ a0: "memory+disk" });
    put("b0", 600);
    expect(places()).toEqual({ a0: "disk", b0: "memory" });
    expect(readdirSync(folder)).toEqual(files);
  });

  test("takes nothing for a promotion that cannot be met", () => {
    const { put, read, places } = storeOf();
    put("a0", 1100, BOTH);
    put("b0", 400);
    expect(read("a0")).toEqual(content("a0", 1100));
    expect(places()).toEqual({ a0: "disk", b0: "memory" });
  });

  test("drops the block when the disk cannot take it", () => {
    const folder = join(scratchFolder(), "not-a-folder");
    writeFileSync(folder, "");
    const { put, places } = storeOf({ folder });
    put("a0", 600, BOTH);
    put("b0", 600);
    expect(places()).toEqual({ b0: "memory" });
    expect(() => put("c0", 100, DISK)).toThrow(/Free some disk space, or set spark.local.dir/);
  });
});

describe("levels", () => {
  test("an oversized partition streams through, measured no further than the pool", () => {
    const { put, events, store } = storeOf();
    expect(put("a0", 5000)).toEqual(content("a0", 5000));
    expect(events).toEqual([{ type: "blockRefused", ...ref("a0"), bytes: 1100 }]);
    expect(store.pool.storageBytes).toBe(0);
  });

  test("a disk-only block is never promoted", () => {
    const { put, read, places } = storeOf();
    put("a0", 200, DISK);
    expect(read("a0")).toEqual(content("a0", 200));
    expect(places()).toEqual({ a0: "disk" });
  });

  test("off-heap blocks have a budget of their own, and go to disk without one", () => {
    const { put, places } = storeOf({ offHeapBytes: 500 });
    put("a0", 1000);
    put("b0", 400, OFF_HEAP);
    put("c0", 400, OFF_HEAP);
    expect(places()).toEqual({ a0: "memory", b0: "disk", c0: "memory" });
    const without = storeOf();
    without.put("a0", 100, OFF_HEAP);
    expect(without.places()).toEqual({ a0: "disk" });
  });

  test("an empty partition is a block too", () => {
    const { put, read, places } = storeOf();
    put("a0", 0);
    put("b0", 0, DISK);
    expect(places()).toEqual({ a0: "memory", b0: "disk" });
    expect([read("a0"), read("b0")]).toEqual([[], []]);
  });

  test("a stored batch does not keep a larger buffer alive", () => {
    const { store } = storeOf();
    const builder = store.begin(ref("a0"), MEMORY);
    builder.add(new Uint8Array(100_000).subarray(10, 20));
    expect(drain(store.commit(ref("a0"), builder))[0].buffer.byteLength).toBe(10);
  });
});

describe("execution memory", () => {
  test("takes back what storage borrowed, but not the protected share", () => {
    const { put, places, store, events } = storeOf();
    for (const name of ["a0", "a1", "a2", "a3"]) put(name, 200);
    expect(store.pool.acquireExecution(600, 7)).toBe(false);
    expect(Object.keys(places())).toHaveLength(4);
    expect(store.pool.acquireExecution(500, 7)).toBe(true);
    expect(places()).toEqual({ a2: "memory", a3: "memory" });
    expect(events.at(-1).cause).toEqual({ kind: "execution", rdd: 7 });
  });

  test("may borrow the whole pool, and storage never evicts it", () => {
    const { put, places, store } = storeOf();
    expect(store.pool.acquireExecution(1000, 7)).toBe(true);
    put("a0", 100);
    expect(places()).toEqual({});
    store.pool.releaseExecution(1000);
    put("a0", 1000);
    expect(places()).toEqual({ a0: "memory" });
  });
});

describe("files", () => {
  test("a block whose file is missing is lost, not read", () => {
    const { put, read, folder, events } = storeOf();
    put("a0", 200, DISK);
    rmSync(folder, { recursive: true });
    expect(read("a0")).toBeNull();
    expect(events.at(-1)).toMatchObject({ type: "blockLost", reason: expect.stringContaining("is missing") });
  });

  test("a corrupt block is neither promoted nor exported", () => {
    const { put, read, folder, store, places } = storeOf();
    put("a0", 600, BOTH);
    put("b0", 600);
    writeFileSync(join(folder, readdirSync(folder)[0]), Buffer.alloc(1000));
    expect(() => read("a0")).toThrow(DamagedFile);
    expect(store.pool.storageBytes).toBe(0);
    expect(store.export(ref("a0"))).toBeNull();
    expect(places()).toEqual({});
  });

  test.each([200, 50_000])("a copy of %i bytes outlives its block, and can be imported", (bytes) => {
    const [holder, peer] = [storeOf({ poolBytes: 1e5 }), storeOf({ poolBytes: 1e5 })];
    holder.put("a0", bytes);
    const pieces = holder.store.export(ref("a0"));
    holder.store.removeRdd(ref("a0").rdd);
    expect([...readPieces(pieces)]).toEqual(content("a0", bytes));
    peer.store.import(ref("a0"), MEMORY, pieces);
    expect(peer.read("a0")).toEqual(content("a0", bytes));
  });
});

test("under any sequence of requests, reads are right, the pool holds, and removal leaves nothing", () => {
  const levels = { a: MEMORY, b: MEMORY, c: BOTH, d: BOTH, e: DISK };
  const request = fc.oneof(
    fc.record({ rdd: fc.constantFrom(...Object.keys(levels)), partition: fc.nat(3) }),
    fc.record({ execution: fc.nat(1000) }),
  );
  fc.assert(
    fc.property(fc.array(request, { maxLength: 60, size: "max" }), (requests) => {
      const { put, read, store, places, folder } = storeOf();
      const sizeOf = (name) => 100 + 300 * ref(name).partition;
      for (const { rdd, partition, execution } of requests) {
        if (rdd) {
          const name = rdd + partition;
          expect(read(name) ?? put(name, sizeOf(name), levels[rdd])).toEqual(content(name, sizeOf(name)));
        } else {
          store.pool.releaseExecution(store.pool.executionBytes);
          store.pool.acquireExecution(execution, 0);
        }
        const resident = Object.entries(places()).filter(([, place]) => place.includes("memory"));
        expect(store.pool.storageBytes).toBe(resident.reduce((sum, [name]) => sum + sizeOf(name), 0));
        expect(store.pool.storageBytes + store.pool.executionBytes).toBeLessThanOrEqual(1000);
      }
      for (const rdd of Object.keys(levels)) store.removeRdd(rdd.charCodeAt(0));
      expect([store.pool.storageBytes, readdirSync(folder)]).toEqual([0, []]);
    }),
    { seed: 3, numRuns: 40 },
  );
});
