import { deepStrictEqual } from "node:assert";
import { inspect } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import "#engine/closure/classes.js";
import { decodeBatch, encodeBatch } from "#engine/values/codec.js";
import { Copier } from "#engine/values/copy.js";
import { objectsIn } from "#engine/values/own-state.js";
import { ValueMap } from "#engine/values/value-map.js";
import { anyValue, seeded } from "./arbitraries.js";
import { AWKWARD } from "./awkward.js";

const inBatch = (record) => decodeBatch(encodeBatch([record]))[0];
const inTask = new Copier(true).copy;

class Row extends Array {
  label = ["a"];
}

describe.each([
  ["in a batch", inBatch],
  ["in a task", inTask],
])("a copy %s", (_, copy) => {
  test.each(Object.entries(AWKWARD))("keeps %s", (_, [make, read]) => {
    const original = make(7);
    const copied = copy(original);
    expect(read(copied)).toBe(7);
    deepStrictEqual(copied, original);
    const parts = objectsIn(original);
    expect([...objectsIn(copied)].filter((part) => parts.has(part))).toEqual([]);
  });

  test("equals its original, and shares no object with it", () => {
    const rare = fc.constantFrom(
      Row.of([1], 2),
      Object.assign(/a/g, { lastIndex: 1 }),
      new DataView(new ArrayBuffer(2)),
    );
    const property = fc.property(fc.array(fc.oneof(anyValue, rare)), (record) => {
      const copied = copy(record);
      deepStrictEqual(copied, record);
      const parts = objectsIn(record);
      expect([...objectsIn(copied)].some((part) => parts.has(part))).toBe(false);
    });
    fc.assert(property, seeded(200));
  });

  test("of a ValueMap finds keys by value", () => {
    const copied = copy({ counts: new ValueMap([[["a", new Date(1)], 2]]) });
    expect(copied.counts.get(["a", new Date(1)])).toBe(2);
  });

  test("of a view holds none of the bytes around it", () => {
    const pool = Uint8Array.of(9, 9, 9, 1, 2, 3, 9);
    const [alone, left] = copy([pool.subarray(0, 1), pool.subarray(3, 5), pool.subarray(4, 6)]);
    expect([...new Uint8Array(alone.buffer), ...new Uint8Array(left.buffer)]).toEqual([9, 0, 0, 0, 1, 2, 3]);
  });
});

test.each(Object.entries(AWKWARD))("a batch keeps %s after records that look alike", (name, [make, read]) => {
  const awkward = make(7);
  const lookalike = Array.isArray(awkward)
    ? Array.from(awkward, (item) => inBatch(item))
    : structuredClone({ ...awkward });
  const [first, second] = decodeBatch(encodeBatch([lookalike, awkward]));
  deepStrictEqual(first, lookalike, name);
  expect(read(second)).toBe(7);
});

test("a batch keeps a hole in a long list of numbers", () => {
  const whole = Array.from({ length: 100 }, (_, i) => i / 2);
  const holed = [...whole];
  delete holed[50];
  deepStrictEqual(decodeBatch(encodeBatch([whole, whole])), [whole, whole]);
  deepStrictEqual(decodeBatch(encodeBatch([whole, holed])), [whole, holed]);
});

test("a stored getter refuses to give a value that is out of date", () => {
  const stored = inBatch(inBatch(AWKWARD.getter[0](8)));
  const copied = inTask(stored);
  copied.half++;
  expect(() => copied.n).toThrow(/getter n cannot be run again.*in a class/);
  expect(stored.n).toBe(8);
});

test("a part that cannot be copied is handed on, and refused when records share it and it changes", () => {
  const { copy } = new Copier(true);
  const url = new URL("file:///a");
  expect(copy([url, url])[0]).toBe(url);
  expect(copy([url])[0]).toBe(url);
  url.hash = "changed";
  expect(() => copy({ url })).toThrow("Several records share record.url");
});

test("a long chain is copied without recursion", () => {
  let list = null;
  for (let i = 0; i < 50_000; i++) list = { next: list };
  expect(objectsIn(inTask(list)).size).toBe(50_000);
});

test("equal records give equal bytes, however their NaNs came about", () => {
  const [computed] = new Float64Array(BigUint64Array.of(0xfff8000000000000n).buffer);
  const recordsWith = (nan) => [[nan, Float64Array.of(nan), new Set([[nan], nan])]];
  expect(encodeBatch(recordsWith(computed))).toEqual(encodeBatch(recordsWith(Number.NaN)));
});

test("a ValueMap is a Map that finds keys by value", () => {
  const map = new ValueMap([
    [["a", 1], 1],
    [{ x: 1, y: 2 }, 2],
    [["a", 1], 3],
  ]);
  const plain = new Map([
    [["a", 1], 3],
    [{ x: 1, y: 2 }, 2],
  ]);
  deepStrictEqual(map, plain);
  expect(map).toStrictEqual(plain);
  expect(inspect(map)).toBe(inspect(plain));
  expect([map.get({ y: 2, x: 1 }), map.has(["a", "1"]), map.delete(["a", 1]), map.has(["a", 1])]).toEqual([
    2,
    false,
    true,
    false,
  ]);
  map.set(new URL("file:///a"), 4).set(new URL("file:///b"), 5);
  expect(map.size).toBe(3);
  map.clear();
  expect(map.get({ x: 1, y: 2 })).toBeUndefined();
});
