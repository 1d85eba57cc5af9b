import { deepStrictEqual } from "node:assert";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { inBatches } from "#engine/values/batcher.js";
import { BatchWriter, decodeBatch, encodeBatch, openBatch, recordCount } from "#engine/values/codec.js";
import { readerFor } from "#engine/values/shape-reader.js";
import { anyNumber, anyString, anyValue, seeded } from "./arbitraries.js";

function encode(records, compact = false, shape = "never") {
  const writer = new BatchWriter(compact, shape);
  for (const record of records) writer.add(record);
  return writer.finish();
}

const rows = fc.record(
  { id: fc.integer(), at: fc.option(anyNumber), tags: fc.array(anyString, { maxLength: 3 }) },
  { noNullPrototype: true },
);

describe.each([false, true])("compact: %s", (compact) => {
  test.each([
    ["mixed values", anyValue],
    ["numbers", anyNumber],
    ["decimals", fc.integer().map((n) => n / 100)],
    ["whole numbers at even steps", fc.integer({ min: -9, max: 2 ** 30 }).map((n) => 1e12 + n * 60_000)],
    ["small whole numbers", fc.integer({ min: -3, max: 1000 })],
    ["strings", anyString],
    ["few distinct strings", fc.constantFrom("x", "y", "ü", "缓")],
    ["rows whose shape changes late", fc.oneof({ arbitrary: rows, weight: 30 }, { arbitrary: anyValue, weight: 1 })],
  ])("typed columns and the general path both give back %s", (_, record) => {
    fc.assert(
      fc.property(fc.array(record, { maxLength: 80, size: "max" }), (records) => {
        const batch = encode(records, compact);
        expect(recordCount(batch)).toBe(records.length);
        deepStrictEqual(decodeBatch(batch), records);
        deepStrictEqual(decodeBatch(encode(records, compact, "any")), records);
      }),
      seeded(60),
    );
  });
});

test("a batch decodes from any alignment", () => {
  const batch = encodeBatch([[0.1, "a"]]);
  for (let offset = 1; offset < 8; offset++) {
    expect(decodeBatch(Buffer.concat([Buffer.alloc(offset), batch]).subarray(offset))).toEqual([[0.1, "a"]]);
  }
});

test("a record that is changed after it is added is stored as it was", () => {
  function* reused() {
    const record = { list: [0], map: new Map() };
    for (let i = 0; i < 3; i++) {
      record.list[0] = i;
      record.map.set("i", i);
      yield record;
    }
  }
  expect(decodeBatch(encodeBatch(reused()))).toEqual([0, 1, 2].map((i) => ({ list: [i], map: new Map([["i", i]]) })));
});

test("decoded records share nothing with the batch", () => {
  const batch = encodeBatch([Float64Array.of(0.1, 0.2)]);
  decodeBatch(batch)[0].fill(9);
  expect(decodeBatch(batch)).toEqual([Float64Array.of(0.1, 0.2)]);
});

test("a batch lends the records that it would copy, and lends its doubles in place", () => {
  const borrow = (batch) => {
    const opened = openBatch(batch, { lends: true });
    return opened.form.build(opened);
  };
  fc.assert(
    fc.property(fc.array(anyValue), fc.boolean(), (records, compact) => {
      const batch = encode(records, compact);
      deepStrictEqual(borrow(batch), decodeBatch(batch));
    }),
    seeded(100),
  );
  const batch = encodeBatch([Float64Array.of(0.1, 0.2)]);
  expect([borrow(batch), decodeBatch(batch)].map(([vector]) => vector.buffer === batch.buffer)).toEqual([true, false]);
});

test("a cycle and an own __proto__ key survive", () => {
  const cyclic = { name: "loop", next: [] };
  cyclic.next.push(cyclic);
  const [back] = decodeBatch(encodeBatch([cyclic]));
  expect(back.next[0]).toBe(back);
  const [odd] = decodeBatch(encodeBatch([JSON.parse('{"__proto__": 1}')]));
  expect(Object.entries(odd)).toEqual([["__proto__", 1]]);
});

test("ten doubles take 80 bytes, and ten decimals half that when compact", () => {
  const points = Array.from({ length: 3000 }, (_, i) =>
    Array.from({ length: 10 }, (_, j) => ((i * 7919 + j * 104_729) % 99_991) / 1000),
  );
  expect(encode(points).length / points.length).toBeCloseTo(80, 0);
  expect(encode(points, true).length / points.length).toBeLessThan(40);
});

test("large records make short batches, and one over the limit is refused", () => {
  const large = "x".repeat(300_000);
  expect([...inBatches([[large, large, large]])].map(recordCount)).toEqual([1, 1, 1]);
  expect(() => encodeBatch([new Array(1000).fill(large)])).toThrow(/over the limit of 256 MiB/);
});

test("a stored shape cannot put code in the reader", () => {
  for (const shape of ["process.exit", { keys: [{}], fields: ["null"] }, { keys: ["__proto__"], fields: ["null"] }]) {
    expect(() => readerFor(JSON.stringify(shape))).toThrow(RangeError);
  }
});

test("a batch that is cut short is an error", () => {
  const batch = encodeBatch([{ a: 1.1, b: "text" }]);
  for (let length = 0; length < batch.length - 8; length++)
    expect(() => decodeBatch(batch.subarray(0, length))).toThrow();
});
