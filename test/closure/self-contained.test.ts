import fc from "fast-check";
import { expect, test } from "vitest";
import { capture, captureOrReuse } from "#engine/closure/capture.js";
import { TaskScope } from "#engine/closure/task-scope.js";
import { seeded } from "../values/arbitraries.js";
import { cell, startWorker } from "./worker.js";

const { task } = startWorker();

/** Evaluates `source` afresh in each round of one loop, with `k` as that round's value. */
const inRounds = (source, values, captureWith = captureOrReuse) =>
  cell(1, `return $cell.values.map((k) => $cell.captureWith(${source}, "map"))`, { values, captureWith });

const idsOf = (captured) => new Set(captured.map(({ closure }) => closure.id));

test("a lambda that takes nothing from outside keeps its closure through a loop", () => {
  expect(idsOf(inRounds("(x) => x + 1", [1, 2, 3])).size).toBe(1);
  expect(idsOf(inRounds("(x) => x + k", [1, 2, 3])).size).toBe(3);
});

test("the same text elsewhere has a closure of its own, and is blamed on its own line", async () => {
  const code = `return [\n$cell.captureOrReuse((x) => x.a.b, "map"),\n$cell.captureOrReuse((x) => x.a.b, "map")]`;
  const blamed = [];
  for (const captured of cell(2, code, { captureOrReuse }))
    blamed.push((await task([captured]).catch((e) => e)).frames[0]);
  expect(blamed).toEqual(["cell 2, line 2", "cell 2, line 3"]);
});

test("a function that keeps state on itself starts afresh in every task", async () => {
  const [captured] = inRounds("async function f() { return (f.calls = (f.calls ?? 0) + 1) }", [0]);
  const calls = async () => {
    const fn = await new TaskScope(() => captured.closure).restore(captured.closure.id);
    return (fn as () => Promise<number>)();
  };
  expect([await calls(), await calls()]).toEqual([1, 1]);
});

test("reused closures give what fresh ones give", async () => {
  const sources = [
    "(x) => [x, -x]",
    "(x) => [x, k]",
    "(x = k) => x",
    "((Math) => (x) => Math.abs(x))({ abs: () => k })",
    "Object.assign(function f(x) { return [x, f.k] }, { k })",
    "function f(x) { f.seen = (f.seen ?? 0) + 1; return [x, f.seen] }",
    "((x, y) => [x, y]).bind(null, k)",
    "({ method(x) { return /a/g.test(x) } }).method",
  ];
  const values = fc.array(fc.oneof(fc.double(), fc.string(), fc.constant(undefined)), { minLength: 2, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...sources), values, values, async (source, ks, records) => {
      const fresh = inRounds(source, ks, capture);
      for (const [round, reused] of inRounds(source, ks).entries()) {
        const expected = await task([fresh[round]], { records });
        expect([await task([reused], { records }), await task([reused], { records })]).toEqual([expected, expected]);
      }
    }),
    seeded(60),
  );
});

test.each([
  ["const seen = []", "() => seen.push(0)"],
  ["const seen = new Map()", "() => seen.set(seen.size, 0).size"],
  ["const totals = new Float64Array(1)", "() => ++totals[0]"],
  ["const day = new Date(0)", "() => day.setTime(day.getTime() + 1)"],
  ["const word = /\\w/g", "() => word.exec('ab').index + 1"],
  ["const box = { n: 0, get next() { return ++this.n } }", "() => box.next"],
])("what is captured from `%s` starts afresh in every task", async (declaration, source) => {
  const captured = cell(3, `${declaration}; return $cell.capture(${source}, "map")`, { capture });
  expect([await task([captured]), await task([captured])]).toEqual([[1], [1]]);
});

test("a closure that changes nothing is restored once, until a task has other code that could change it", async () => {
  const code = `const list = [1]; return [() => list, (given) => given.push(0)].map((fn) => $cell.capture(fn, "map"))`;
  const [giver, changer] = cell(4, code, { capture }).map(({ closure }) => closure);
  const restore = async (...closures) => {
    const scope = new TaskScope((id) => closures.find((closure) => closure.id === id));
    const functions = [];
    for (const { id } of closures) functions.push(await scope.restore(id));
    return functions;
  };
  const [[first], [second, change]] = [await restore(giver), await restore(giver, changer)];
  expect(second).toBe(first);
  change(second());
  const [third] = await restore(giver);
  expect(third()).toEqual([1]);
});
