// A loop builds only what its functions need of a record, and no program can tell.

import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldsRead } from "#engine/closure/optimise/fields-read.js";
import { startCluster } from "../embedded/cluster.js";
import { fresh } from "../io/support.js";
import { seeded } from "../values/arbitraries.js";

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
  expect(fieldsRead(runInThisContext(`(${text})`))).toEqual(fields);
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
  const maps = ["(r) => r", "(r) => [r.note, r.tags]", "({ at }) => at", "(r) => JSON.stringify(r)", "() => 1"];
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
