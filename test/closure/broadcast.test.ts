import { expect, test } from "vitest";
import { Broadcast } from "#engine/closure/broadcast.js";
import { capture } from "#engine/closure/capture.js";
import { cell, startWorker } from "./worker.js";

const { task, run, foreach } = startWorker();
const released = [];
const broadcast = (value) => new Broadcast(value, async (id) => void released.push(id));

test("tasks see the value as it was broadcast, and closures do not carry it", async () => {
  const table = new Map([["a", "x".repeat(10_000)]]);
  const shared = broadcast(table);
  table.clear();
  const captured = capture((key) => shared.value.get(key).length, "map");
  expect(captured.closure.bytes.length).toBeLessThan(1000);
  expect(captured.broadcasts().map(({ id }) => id)).toEqual([shared.id]);
  expect(await task([captured], { records: ["a"] })).toEqual([10_000]);
});

test("a worker decodes it once, until it is released", async () => {
  class Box {
    size() {
      return 1;
    }
  }
  const shared = broadcast([new Box()]);
  const captured = capture(() => {
    globalThis.firstValue ??= shared.value;
    return [globalThis.firstValue === shared.value, shared.value[0].size()];
  }, "map");
  await task([captured]);
  expect(await task([captured])).toEqual([[true, 1]]);
  expect(await task([captured], { forget: [shared.id] })).toEqual([[false, 1]]);
});

test("a task that changes it changes nothing for later tasks", async () => {
  const shared = broadcast({ list: [1.5], rows: new Map([[1, { n: 1 }]]), bytes: new Int32Array(1) });
  const indirect = [(v) => Object.assign(v.list, [v.list[0] + 1])[0], (v) => v.list[["un", "shift"].join("")](0)];
  for (const change of [
    ...indirect,
    (v) => v.list[0]++,
    (v) => v.rows.get(1).n++,
    (v) => v.bytes[0]++,
    (v) => v.list.push(0),
  ]) {
    const fn = () => change(shared.value);
    expect(await run(fn)).toBe(await run(fn));
  }
  await expect(foreach(() => shared.value.list.pop())).rejects.toThrow("changed shared.value.list,");
});

test("the method of a record's class may read it", async () => {
  const rate = broadcast(3);
  class Price {
    total() {
      return rate.value;
    }
  }
  expect(await run((price) => price.total(), new Price())).toBe(3);
});

test("it works after unpersist, and says where it was destroyed", async () => {
  const shared = broadcast(1);
  const captured = capture(() => shared.value, "map");
  await shared.unpersist();
  expect(await task([captured])).toEqual([1]);
  await cell(7, "return $cell.shared.destroy()", { shared });
  expect(released).toEqual([shared.id, shared.id]);
  for (const use of [() => shared.value, () => captured.broadcasts(), () => capture(() => shared.value, "map")]) {
    expect(use).toThrow("was destroyed at cell 7, line 1");
  }
});

test("a value that cannot be copied is refused by its path", () => {
  expect(() => broadcast({ rows: [new WeakMap()] })).toThrow(/^broadcast .* value\.rows\[0\] is a WeakMap/);
});
