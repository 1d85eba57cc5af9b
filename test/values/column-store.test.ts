// Batches that are taken apart by columns, against the records that they decode to.

import { deepStrictEqual } from "node:assert";
import fc from "fast-check";
import { expect, test } from "vitest";
import { asPair } from "#engine/task/pairs.js";
import { BatchWriter, decodeBatch, encodeBatch } from "#engine/values/codec.js";
import { ColumnStore } from "#engine/values/column-store.js";
import { DictionaryBuilder } from "#engine/values/dictionary.js";
import { pairColumnsOf, rowColumnsOf } from "#engine/values/tuple-columns.js";
import { anyNumber, anyValue, seeded } from "./arbitraries.js";

class Point {
  constructor(
    readonly x: number,
    readonly at: Date,
  ) {}
}

const date = fc.date({ noInvalidDate: true });
const KINDS = [
  fc.integer(),
  anyNumber,
  fc.string(),
  fc.option(date),
  fc.tuple(fc.boolean(), fc.array(fc.integer()), fc.string()),
  fc.record({ at: date, late: fc.boolean(), note: fc.option(fc.string()), n: anyNumber }, { noNullPrototype: true }),
  fc.tuple(anyNumber, date).map(([x, at]) => new Point(x, at)),
  fc.float64Array({ maxLength: 3 }),
  anyValue,
];
const kind = fc.constantFrom<fc.Arbitrary<unknown>>(...KINDS);
const batchOf = (record: fc.Arbitrary<unknown>) =>
  fc.array(record, { minLength: 1, maxLength: 20 }).map((records) => encodeBatch(records));

test("a store gives the values of its pairs in any order, whether or not their batches have one shape", () => {
  const batches = fc
    .tuple(kind, kind, kind)
    .chain(([key, usual, other]) =>
      fc.array(fc.oneof(...[usual, usual, other].map((value) => batchOf(fc.tuple(key, value)))), { minLength: 1 }),
    );
  fc.assert(
    fc.property(batches, fc.array(fc.nat()), (batches, choices) => {
      const pairs = batches.flatMap(decodeBatch);
      const store = new ColumnStore();
      const keys = batches.flatMap((batch) => {
        const columns = pairColumnsOf(batch, asPair);
        expect(store.add(columns.values)).toBeGreaterThan(0);
        return [...columns.keys];
      });
      deepStrictEqual(
        keys,
        pairs.map(([key]) => key),
      );
      const positions = choices.map((choice) => choice % pairs.length);
      deepStrictEqual(
        [...store.gather(new Uint32Array(positions))],
        positions.map((at) => pairs[at][1]),
      );
    }),
    seeded(150),
  );
});

test("a record that is no pair is refused", () => {
  for (const record of ["ab", [1, 2, 3]]) {
    expect(() => pairColumnsOf(encodeBatch([record]), asPair)).toThrow("needs [key, value] pairs");
  }
});

test("the columns of rows are their items, with null where a row has ended", () => {
  const even = fc.array(kind, { maxLength: 30, size: "max" }).chain((items) => batchOf(fc.tuple(...items)));
  fc.assert(
    fc.property(fc.oneof(even, batchOf(fc.array(anyNumber))), fc.nat(32), (batch, width) => {
      const rows = decodeBatch(batch);
      deepStrictEqual(
        rowColumnsOf(batch, width).map((column) => [...column]),
        Array.from({ length: width }, (_, at) => rows.map((row) => (at < row.length ? row[at] : null))),
      );
    }),
    seeded(60),
  );
});

test("a dictionary has each string once, in the order met, though many share a guess and some look like indexes", () => {
  const word = fc.constantFrom("", "0", "-0", "__proto__", "axbya", "aybxa", "azbza", "é😀");
  fc.assert(
    fc.property(fc.array(word, { minLength: 32, maxLength: 90 }), (words) => {
      const strings = [...new Set(words)];
      const dictionary = new DictionaryBuilder();
      for (const some of [words.slice(0, 5), words.slice(5)]) dictionary.addAll(some);
      expect([dictionary.entries, [...dictionary.indexes]]).toEqual([strings, words.map((w) => strings.indexOf(w))]);
      expect(decodeBatch(encodeBatch(words))).toEqual(words);
    }),
    seeded(50),
  );
});

test("strings come back wherever in a batch they start or stop repeating, and from a writer that is used again", () => {
  const run = fc.record({
    length: fc.nat(300),
    distinct: fc.constantFrom(1, 7, 100, 1000),
    mark: fc.constantFrom("a", "é", "😀"),
  });
  const wordsOf = (runs) =>
    runs.flatMap(({ length, distinct, mark }, at) => Array.from({ length }, (_, i) => `${mark}${at}.${i % distinct}`));
  const writer = new BatchWriter();
  fc.assert(
    fc.property(fc.array(run, { maxLength: 4 }).map(wordsOf), (words) => {
      for (const word of words) writer.add(word);
      const batch = writer.finish();
      expect(decodeBatch(batch)).toEqual(words);
      expect(batch).toEqual(encodeBatch(words, writer.shape));
    }),
    seeded(100),
  );
});
