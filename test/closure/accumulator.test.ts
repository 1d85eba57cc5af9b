import { expect, test } from "vitest";
import { Accumulator, AccumulatorV2, CollectionAccumulator, registerAccumulator } from "#engine/closure/accumulator.js";
import { capture } from "#engine/closure/capture.js";
import { startWorker } from "./worker.js";

const { task, run, foreach } = startWorker();

test("tasks start from zero, and the driver sums them", async () => {
  const total = new Accumulator(100, "total");
  const add = (x) => {
    total.add(x);
    return total.value;
  };
  expect(await foreach(add, [1, 2])).toEqual([1, 3]);
  expect(await foreach(add, [3, 4])).toEqual([3, 7]);
  expect([total.name, total.value, total.count]).toEqual(["total", 110, 4]);
  total.reset();
  await foreach(add, [1, -1, 3]);
  expect([total.value, total.avg]).toEqual([3, 1]);
});

test("the functions of one task share a copy", async () => {
  const calls = new Accumulator(0);
  const steps = [() => calls.add(1), () => calls.add(1) ?? calls.value];
  expect(await task(steps.map((fn) => capture(fn, "map")))).toEqual([2]);
  expect(calls.value).toBe(2);
});

test("a sum takes only numbers", async () => {
  const total = new Accumulator(0);
  await expect(run((x) => total.add(x), "1")).rejects.toThrow("given a value of type string");
});

test("a collection gathers any records, and its contents never travel to tasks", async () => {
  class Problem {
    constructor(public line) {}
  }
  const problems = new CollectionAccumulator();
  const report = (line) => problems.add(new Problem(line)) ?? problems.value.length;
  expect([await foreach(report, [1, 2]), await foreach(report, [3])]).toEqual([[1, 2], [1]]);
  expect(problems.value).toStrictEqual([1, 2, 3].map((line) => new Problem(line)));
});

class Distinct extends AccumulatorV2 {
  items = new Set();
  get value() {
    return [...this.items];
  }
  isZero() {
    return this.items.size === 0;
  }
  copy() {
    return Object.assign(new Distinct(), { items: new Set(this.items) });
  }
  reset() {
    this.items.clear();
  }
  add(item) {
    this.items.add(item);
  }
  merge(other) {
    for (const item of other.value) this.add(item);
  }
}

test("a class of the user's may be an accumulator", async () => {
  const words = new Distinct();
  registerAccumulator(words, "words");
  await foreach((word) => words.add(word), ["a", "b", "a"]);
  await foreach((word) => words.add(word), ["c", "b"]);
  expect([words.name, words.value]).toEqual(["words", ["a", "b", "c"]]);
});

test("a copy that shares its state is refused before it empties the original", () => {
  class Shared extends Distinct {
    copy() {
      return this;
    }
  }
  const words = new Shared();
  words.add("kept");
  expect(() => capture((word) => words.add(word), "map")).toThrow("words must give a new accumulator from copy()");
  expect(words.value).toEqual(["kept"]);
});
