import fc from "fast-check";
import { expect, test } from "vitest";
import { Copier } from "#engine/values/copy.js";
import { hashKey, hashPartition } from "#engine/values/key-hash.js";
import { KeyIndex, tableHash } from "#engine/values/key-index.js";
import { compareKeys, isSameKey } from "#engine/values/key-order.js";
import { rangePartition, sortedOrder } from "#engine/values/key-sort.js";
import { literalLayoutOf } from "#engine/values/literals.js";
import { ValueList } from "#engine/values/value-list.js";
import { anyNumber, anyString, anyValue, seeded } from "./arbitraries.js";

test("the order is total", () => {
  fc.assert(
    fc.property(anyValue, anyValue, anyValue, (...keys) => {
      const [[a], [b], [c]] = keys.map((key) => [key]).sort(compareKeys);
      expect(Math.sign(compareKeys(a, b)) + Math.sign(compareKeys(b, a))).toBe(0);
      expect(Math.max(compareKeys(a, b), compareKeys(b, c), compareKeys(a, c))).toBeLessThanOrEqual(0);
    }),
    seeded(500),
  );
});

test.each([
  [0, -0],
  [Number.NaN, -Number.NaN],
  [
    { a: 1, b: [2] },
    { b: [2], a: 1 },
  ],
  [new Set([1, 2]), new Set([2, 1])],
  [[1, 2], Float64Array.of(1, 2)],
  [new Date(5), new Date(5)],
  [2n ** 70n, 2n ** 70n],
])("%o and %o are one key", (a, b) => {
  expect(compareKeys(a, b)).toBe(0);
  expect(hashKey(a)).toBe(hashKey(b));
  expect(hashPartition(a, 97)).toBe(hashPartition(b, 97));
});

test.each([
  [1, "1"],
  [1, 1n],
  [null, undefined],
  [[], {}],
  [new Date(5), 5],
  [["a,b"], ["a", "b"]],
])("%o and %o are two", (a, b) => {
  expect(compareKeys(a, b)).not.toBe(0);
});

test("integers, strings and null land where Spark puts them", () => {
  // "spark".hashCode is 109638365 on the JVM.
  expect([7, -7, "spark", null, true].map((key) => hashPartition(key, 10))).toEqual([7, 3, 5, 0, 1]);
});

test.each([
  ["integers", fc.integer({ min: -50, max: 50 })],
  ["integers and then others", fc.oneof({ arbitrary: fc.nat(40), weight: 20 }, { arbitrary: anyValue, weight: 1 })],
  ["strings", anyString],
  ["anything", anyValue],
])("the index numbers %s as a linear search does", (_, key) => {
  fc.assert(
    fc.property(fc.array(key, { maxLength: 100, size: "max" }), (keys) => {
      const index = new KeyIndex();
      const seen = [];
      for (const key of [...keys, ...structuredClone(keys)]) {
        const at = seen.findIndex((other) => compareKeys(key, other) === 0);
        expect(index.add(key)).toBe(at < 0 ? seen.push(key) - 1 : at);
      }
      expect([...index.hashes()]).toEqual(seen.map(tableHash));
    }),
    seeded(30),
  );
});

test("the index numbers keys as a Map does, while integers move from its slots to its dense array", () => {
  const run = fc.record({
    first: fc.constantFrom(0, 3, -300, 5000, 2 ** 31 - 200),
    step: fc.constantFrom(1, -1, 4, 31, 33, 1000, 0.5),
    length: fc.nat(3000),
    form: fc.constantFrom(Number, Number, Number, String),
  });
  fc.assert(
    fc.property(fc.array(run, { maxLength: 6 }), (runs) => {
      const keys = runs.flatMap(({ first, step, length, form }) =>
        Array.from({ length }, (_, i) => form(first + i * step)),
      );
      const numbers = new Map([...new Set(keys)].map((key, at) => [key, at]));
      const index = new KeyIndex();
      expect([...keys, ...keys].findIndex((key) => index.add(key) !== numbers.get(key))).toBe(-1);
      expect(index.hashes().join()).toBe([...numbers.keys()].map(tableHash).join());
    }),
    seeded(60),
  );
});

test.each([1, 4, 31, 1000, 2 ** 20])("an index of integers %d apart takes at most 256 bytes a key", (step) => {
  const index = new KeyIndex();
  for (let i = 0; i < 2000; i++) index.add(i * step);
  expect(index.bytes).toBeLessThanOrEqual(2000 * 256);
});

test("a list gives back what was pushed and set, as its numbers widen", () => {
  const values = (value) => fc.array(value, { maxLength: 80, size: "max" });
  const phases = fc.tuple(values(fc.integer()), values(anyNumber), values(anyValue));
  fc.assert(
    fc.property(phases, fc.infiniteStream(fc.nat()), (phases, places) => {
      const list = new ValueList();
      const model = [];
      for (const phase of phases) {
        for (const value of phase) {
          const at = places.next().value % (4 * model.length + 1);
          if (at >= model.length) expect(list.push(value)).toBe(model.push(value));
          else {
            list.set(at, value);
            model[at] = value;
          }
        }
        expect(model.findIndex((value, at) => !Object.is(list.items[at], value))).toBe(-1);
        expect([...list.gather(Uint32Array.from(model.keys()).reverse())]).toEqual(model.toReversed());
      }
    }),
    seeded(100),
  );
});

test.each([
  ["any numbers", anyNumber],
  ["integers", fc.integer()],
  ["numbers that differ in their last bits", fc.integer({ min: -300, max: 300 }).map((n) => Math.sign(n) + n * 1e-13)],
  ["any strings", anyString],
  [
    "strings that start alike",
    fc.string({ unit: fc.constantFrom("a", "\0", "ÿ", "缓", "x".repeat(50)), maxLength: 5 }),
  ],
  ["dates", fc.oneof(fc.date(), fc.constant(new Date(0)))],
  ["tuples", fc.tuple(fc.constantFrom("a", "b"), fc.tuple(fc.nat(2), anyNumber))],
  ["tuples of mixed items", fc.tuple(fc.constantFrom("a", 1, null), fc.nat(3))],
])("the radix sort agrees with a stable sort by the general order, on %s", (_, key) => {
  fc.assert(
    fc.property(fc.array(key, { maxLength: 700, size: "max" }), fc.boolean(), (keys, ascending) => {
      const expected = [...keys.keys()].sort((a, b) => (ascending ? 1 : -1) * compareKeys(keys[a], keys[b]));
      expect(Array.from(sortedOrder(ValueList.from(keys), ascending))).toEqual(expected);
    }),
    seeded(30),
  );
});

test("a literal whose layout is known hashes, compares and is copied as any other object is", () => {
  const { copy } = new Copier(false);
  const fields = fc.tuple(
    fc.constantFrom(1, 1.5, "a", null, Number.NaN, [1]),
    fc.constantFrom(0, -0, true, new Date(5)),
  );
  const literal = ([b, a]) => ({ b, a });
  const bare = (values) => Object.assign(Object.create(null), literal(values));
  fc.assert(
    fc.property(fields, fields, (one, other) => {
      expect(hashKey(literal(one))).toBe(hashKey(bare(one)));
      expect(isSameKey(literal(one), literal(other))).toBe(isSameKey(bare(one), bare(other)));
      const index = new KeyIndex();
      const numbers = [literal(one), bare(one), literal(other), bare(other), literal(one)].map((key) => index.add(key));
      const second = isSameKey(bare(one), bare(other)) ? 0 : 1;
      expect(numbers).toEqual([0, 0, second, second, 0]);
      expect(copy(literal(one))).toEqual(literal(one));
      expect(isSameKey(literal(one), Object.assign(literal(one), { 0: 1 }))).toBe(false);
    }),
    seeded(300),
  );
  expect(literalLayoutOf(literal([1, 2]))?.keys).toEqual(["b", "a"]);
});

test("a bound belongs to the range below it", () => {
  expect([1, 2, 3, 5, 6].map((key) => rangePartition(key, [2, 5], true))).toEqual([0, 0, 1, 1, 2]);
  expect([1, 2, 3, 5, 6].map((key) => rangePartition(key, [2, 5], false))).toEqual([2, 2, 1, 1, 0]);
});
