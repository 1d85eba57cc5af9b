// A loop builds only what its functions need of a record, and no program can tell.

import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldsRead } from "#engine/closure/optimise/fields-read.js";
import { INSTANT_METHODS, Instant } from "#engine/values/instant.js";
import { compareKeys } from "#engine/values/key-order.js";
import { startCluster } from "../embedded/cluster.js";
import { fresh } from "../io/support.js";
import { anyNumber, seeded } from "../values/arbitraries.js";

const { sc } = startCluster({ "spark.master": "local[1]" });

const rows = () =>
  Array.from({ length: 40 }, (_, i) => ({
    id: i,
    at: new Date(1e9 * i),
    name: `n${i % 3}`,
    note: i % 4 === 0 ? null : "x",
    tags: ["a", "b", "c"].slice(i % 3),
  }));

test.each([
  ["(r) => r.id + r['name'].length", ["id", "name"]],
  ["({ id, at: when }) => [id, when]", ["id", "at"]],
  ["function (r) { const { id } = r; return () => r?.tags.push(id); }", ["id", "tags"]],
  ["() => 1", []],
  ["(r) => r", undefined],
  ["(r) => ({ r })", undefined],
  ["(r) => r[key]", undefined],
  ["(r) => r.hasOwnProperty('id')", undefined],
  ["(r) => 'id' in r", undefined],
  ["(r) => (r.id = 1)", undefined],
  ["(r) => { r = other; return r.id; }", undefined],
  ["({ id, ...rest }) => rest", undefined],
  ["(...all) => all[0].id", undefined],
  ["(r, copy = r) => copy", undefined],
  ["function () { return arguments[0]; }", undefined],
  ["Object.keys", undefined],
])("%s reads %j", (text, fields) => {
  expect(fieldsRead(runInThisContext(`(${text})`)).reads).toEqual(fields);
});

test.each([
  ["(r) => r.at.getTime() + r.at?.['getUTCHours']() + r.id", ["at"]],
  ["(r) => [r.at.getTime(), r.at]", []],
  ["(r) => r.at.getTime", []],
  ["(r) => r.at.getHours()", []],
  ["(r) => other[r.at].getTime()", []],
  ["(r) => { const { at } = r; return r.at.getTime() + at.toJSON(); }", []],
])("%s asks only for the time of %j", (text, fields) => {
  expect(fieldsRead(runInThisContext(`(${text})`)).times).toEqual(fields);
});

test("an instant answers as a date does", () => {
  const nearMidnight = fc.tuple(fc.integer({ min: -1e8 + 1, max: 1e8 - 1 }), fc.integer({ min: -2, max: 2 }));
  const dates = fc.oneof(
    fc.date(),
    nearMidnight.map(([days, millis]) => new Date(days * 864e5 + millis)),
  );
  const answers = (time) => INSTANT_METHODS.map((name) => time[name]());
  fc.assert(
    fc.property(dates, (date) => {
      expect(answers(new Instant(date.getTime()))).toEqual(answers(date));
    }),
    { ...seeded(1000), examples: [[new Date(Number.NaN)], [new Date(8.64e15)], [new Date(-8.64e15)], [new Date(0)]] },
  );
});

test("a date of CSV gives its parts whether or not it is built", async () => {
  const path = fresh();
  await sc.parallelize(rows(), 1).saveAsCsv(path);
  const table = sc.csv(path, { columns: { at: "date" } });
  for (const map of [(r) => r.at.getUTCDate(), (r) => r.at.toJSON(), (r) => r.at]) {
    expect(await table.map(map).collect()).toEqual(rows().map(map));
  }
});

test("steps after keyBy give what they give over an array", async () => {
  const keys = ["(r) => r.name", "(r) => ({ day: r.at.getUTCDay() })", "(r) => r.tags", "(r) => r.at", "(r) => r"];
  const values = ["(r) => r.id", "(r) => r.at.getUTCMonth()", "(r) => Number(r.at)", "(r) => Object.keys(r).length"];
  const source = sc.parallelize(rows(), 1).cache();
  const property = fc.asyncProperty(
    fc.constantFrom(...keys),
    fc.constantFrom(...values),
    async (keyText, valueText) => {
      const [key, value] = [keyText, valueText].map((text) => runInThisContext(text));
      const pairs = rows().map((r) => [key(r), value(r)]);
      expect(await source.keyBy(key).mapValues(value).collect()).toEqual(pairs);
      const seqOp = runInThisContext(valueText.replace("(r) =>", "(sum, r) => sum +"));
      const sums = source.keyBy(key).aggregateByKey(0, seqOp, (a, b) => a + b);
      const expected = new Map();
      for (const [k, v] of pairs) expected.set(JSON.stringify(k), (expected.get(JSON.stringify(k)) ?? 0) + v);
      expect(new Map((await sums.collect()).map(([k, sum]) => [JSON.stringify(k), sum]))).toEqual(expected);
    },
  );
  await fc.assert(property, seeded(20));
});

test("a key of keyBy does not change with the record that it is a part of", async () => {
  const emptied = sc
    .parallelize([{ tags: ["a"] }, { tags: ["a"] }], 1)
    .keyBy((r) => r.tags)
    .aggregateByKey(
      0,
      (count, r) => count + r.tags.splice(0).length,
      (a, b) => a + b,
    );
  expect(await emptied.collect()).toEqual([[["a"], 2]]);
});

test("top and takeOrdered give what a sort does, whatever the records start with", async () => {
  const item = fc.oneof(fc.integer({ min: -3, max: 3 }), anyNumber, fc.constantFrom(null, "a"));
  const records = fc.array(fc.oneof(item, fc.array(item, { maxLength: 2 })), { minLength: 20, maxLength: 60 });
  const property = fc.asyncProperty(records, fc.integer({ min: 1, max: 9 }), async (all, count) => {
    const rdd = sc.parallelize(all, 1);
    expect(await rdd.takeOrdered(count)).toEqual(all.toSorted(compareKeys).slice(0, count));
    expect(await rdd.top(count)).toEqual(all.toSorted((a, b) => compareKeys(b, a)).slice(0, count));
  });
  await fc.assert(property, seeded(30));
});

test("steps over cached rows and over Parquet give what they give over an array", async () => {
  const filters = [
    "(r) => r.id % 2 === 0",
    "({ name }) => name !== 'n1'",
    "(r) => r.at.getTime() > 5e9",
    "(r) => r.tags.push('z') > 2",
    "(r) => Object.keys(r).length === 5",
    "(r) => r.missing === undefined",
  ];
  const maps = [
    "(r) => r",
    "(r) => [r.note, r.tags]",
    "({ at }) => at",
    "(r) => JSON.stringify(r)",
    "() => 1",
    "(r) => r.at.getUTCHours()",
  ];
  const path = fresh();
  await sc.parallelize(rows(), 1).saveAsParquet(path);
  const sources = [sc.parallelize(rows(), 1).cache(), sc.parquet(path)];
  const chain = fc.tuple(fc.array(fc.constantFrom(...filters), { maxLength: 2 }), fc.constantFrom(...maps));
  const property = fc.asyncProperty(chain, fc.constantFrom(...sources), async ([tests, last], source) => {
    const filtered = (input) => tests.reduce((kept, text) => kept.filter(runInThisContext(text)), input);
    const map = runInThisContext(last);
    const addTime = (sum, r) => sum + r.at.getTime();
    expect(await filtered(source).map(map).collect()).toEqual(filtered(rows()).map(map));
    expect(await filtered(source).count()).toBe(filtered(rows()).length);
    expect(await filtered(source).aggregate(0, addTime, (a, b) => a + b)).toBe(filtered(rows()).reduce(addTime, 0));
  });
  await fc.assert(property, seeded(30));
});

test.each([
  ["(r) => ({ ...r, twice: r.id * 2, 'a b': r.at.getTime() })", ["id", "at"]],
  ["(r) => { const { name } = r; return { ...r, name }; }", ["name"]],
  ["(r) => ({ ...r, whole: r })", undefined],
  ["(r) => ({ id: 1, ...r })", undefined],
  ["(r) => ({ ...r, ...other })", undefined],
  ["(r) => ({ ...r, [key]: 1 })", undefined],
  ["(r) => ({ ...r, __proto__: null })", undefined],
  ["(r) => ({ ...r, get twice() { return this.id * 2; } })", undefined],
  ["(r) => { if (r.id) return null; return { ...r, id: 1 }; }", undefined],
  ["(r) => { r = other; return { ...r, id: 1 }; }", undefined],
  ["(r) => { function r() {} return { ...r, id: 1 }; }", undefined],
  ["async (r) => ({ ...r, id: 1 })", undefined],
])("beside its spread, %s reads %j", (text, fields) => {
  expect(fieldsRead(runInThisContext(text)).spread?.reads).toEqual(fields);
});

test("rows that gain fields are what they are over an array, wherever they go next", async () => {
  const steps = fc.constantFrom(
    ["map", "(r) => ({ ...r, twice: r.id * 2 })"],
    ["map", "(r) => ({ ...r, name: r.name + r.twice, 7: r.at.getUTCDay() })"],
    ["map", "(r) => ({ ...r, same: r.at, list: r.tags })"],
    // These make the codec give up its columns, part of the way through a batch.
    ["map", "(r) => ({ ...r, odd: r.id > 9 ? new Map([[r.id, 1n]]) : r.id })"],
    ["map", "(r) => ({ ...r, mixed: r.id % 5 ? { a: 1 } : { b: 2 } })"],
    ["map", "(r) => { const words = r.name.split('n'); return { ...r, words }; }"],
    ["map", "(r) => ({ ...r, count: r.tags.push('z') })"],
    ["filter", "(r) => r.id % 3 !== 1"],
    ["filter", "(r) => delete r.note"],
  );
  const path = fresh();
  await sc.parallelize(rows(), 1).saveAsParquet(path);
  const sources = fc.constantFrom(sc.parallelize(rows(), 1).cache(), sc.parquet(path));
  const property = fc.asyncProperty(fc.array(steps, { maxLength: 3 }), sources, async (chain, source) => {
    const through = (input) => chain.reduce((made, [kind, text]) => made[kind](runInThisContext(text)), input);
    const [rdd, expected] = [through(source), through(rows())];
    const collected = await rdd.collect();
    expect(collected).toStrictEqual(expected);
    expect(collected.map(Object.keys)).toEqual(expected.map(Object.keys));
    expect(collected.map((r) => r.same === r.at)).toEqual(expected.map((r) => r.same === r.at));
    expect(await rdd.repartition(1).collect()).toStrictEqual(expected);
    expect(await rdd.sortBy((r) => -r.at.getTime()).collect()).toStrictEqual(expected.toReversed());
    const pick = (r) => [r.twice, r.name, r.at.toJSON()];
    expect(await rdd.map(pick).collect()).toEqual(expected.map(pick));
  });
  await fc.assert(property, seeded(40));
});

test("a function that adds fields sees its variables, and its error shows the whole record", async () => {
  const source = sc.parallelize(rows(), 1).cache();
  const scaled = (factor) => source.map((r) => ({ ...r, scaled: r.id * factor })).map((r) => r.scaled);
  expect([await scaled(2).sum(), await scaled(3).sum()]).toEqual([1560, 2340]);
  const seen = { rows: 0 };
  const numbered = source.map((r) => ({ ...r, number: ++seen.rows }));
  expect(await numbered.map((r) => r.number).max()).toBe(40);
  const failing = source.map((r) => ({ ...r, length: r.note.length }));
  await expect(failing.collect()).rejects.toMatchObject({ record: expect.stringContaining("name: 'n0'") });
});

test("a column of Parquet that no function reads is not decoded", async () => {
  const path = fresh();
  await sc.parallelize([{ id: 7, huge: 2n ** 62n }], 1).saveAsParquet(path);
  const table = sc.parquet(path);
  expect([await table.count(), await table.map((r) => r.id).sum()]).toEqual([1, 7]);
  await expect(table.collect()).rejects.toThrow("more digits than a number can hold");
});

test("an error shows the whole record", async () => {
  const failing = sc.parallelize(rows(), 1).map((r) => r.note.length);
  await expect(failing.count()).rejects.toMatchObject({ record: expect.stringContaining("id: 0") });
});

test("a pool takes back no vector that a total still holds", async () => {
  const totals = [
    "(total, v) => { for (let i = 0; i < v.length; i++) total[i] += v[i]; return total; }",
    "(total, v) => { const sum = new Float64Array(v.length); for (let i = 0; i < v.length; i++) sum[i] += total[i] + v[i]; return sum; }",
    "(total, v) => (v[0] % 5000 === 1 ? { v, total } : total)",
    "(total, v) => (v[0] % 5000 === 1 ? new Map([[v, total]]) : total)",
    "(total, v) => (v[0] === 1 ? () => v : v[0] === 19999 ? total() : total)",
  ];
  const vectorOf = (n) => {
    const v = new Float64Array(16);
    v[0] += n;
    v[1 + (n % 15)] += 1;
    return v;
  };
  const numbers = Array.from({ length: 20_000 }, (_, i) => i);
  for (const text of totals) {
    const merge = runInThisContext(text);
    expect(await sc.range(0, numbers.length, 1, 1).map(vectorOf).reduce(merge)).toEqual(
      numbers.map(vectorOf).reduce(merge),
    );
  }
});

test("no function can tell that a vector was lent from the cache or cut from a pool", async () => {
  const vectors = sc
    .parallelize(
      [0.1, 0.2, 0.3].map((x) => new Float64Array(20).fill(x)),
      1,
    )
    .cache();
  const made = vectors.map((v) => new Float64Array(v.length));
  for (const rdd of [vectors, made]) {
    expect(await rdd.map((v) => v.buffer.byteLength + v.byteOffset).sum()).toBe(480);
    expect(await rdd.map(({ buffer }) => buffer.byteLength).sum()).toBe(480);
    expect(
      await rdd.aggregate(
        0,
        (sum, v) => sum + v.buffer.byteLength,
        (a, b) => a + b,
      ),
    ).toBe(480);
  }
  const addInto = (sum, v) => {
    for (let i = 0; i < v.length; i++) sum[i] += v[i];
    return sum;
  };
  const doubled = vectors.map((v) => {
    const twice = new Float64Array(v.length);
    for (let i = 0; i < v.length; i++) twice[i] += 2 * v[i];
    return twice;
  });
  await vectors.map((v) => v.fill(9).length).sum();
  const totals = [
    await vectors.reduce(addInto),
    await vectors.fold(new Float64Array(20), addInto),
    await doubled.reduce(addInto),
  ];
  expect(totals.map((total) => [total.buffer.byteLength, +total[19].toFixed(9)])).toEqual([
    [160, 0.6],
    [160, 0.6],
    [160, 1.2],
  ]);
  expect(await vectors.map((v) => v[0]).collect()).toEqual([0.1, 0.2, 0.3]);
});
