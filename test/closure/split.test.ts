import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { capture } from "#engine/closure/capture.js";
import { sourceOf } from "#engine/closure/source.js";
import { TaskScope } from "#engine/closure/task-scope.js";
import { seeded } from "../values/arbitraries.js";
import { outcome } from "./outcome.js";

const isRewritten = (fn) => sourceOf(fn).expression !== `(${fn})`;

async function inTask(fn) {
  const { closure } = capture(fn, "map");
  return (await new TaskScope(() => closure).restore(closure.id)) as typeof fn;
}

test("a task's split gives what the built-in gives, or fails as it does", async () => {
  const text = fc.string({ unit: fc.constantFrom(",", " ", "\t", "a", '"', "\\", "é", "😀", "\ud83d"), maxLength: 40 });
  const other = fc.constantFrom(null, undefined, 7, Object("a,b"), { split: (separator) => [separator] });
  const separator = fc.constantFrom(",", " ", "\t", ", ", "aa", '"', "\\").map((text) => JSON.stringify(text));
  const use = fc
    .tuple(separator, separator)
    .chain(([a, b]) =>
      fc.constantFrom(
        `line.split(${a})`,
        `line?.split((${a}))`,
        `line.split(${a}).map((part) => part.split(${b}))`,
        `line.split(${a}).missing()`,
      ),
    );
  const values = fc.array(fc.oneof({ arbitrary: text, weight: 5 }, { arbitrary: other, weight: 1 }), { minLength: 10 });
  await fc.assert(
    fc.asyncProperty(use, values, async (use, values) => {
      const fn = runInThisContext(`(line) => ${use}`);
      const restored = await inTask(fn);
      expect(String(restored)).not.toBe(String(fn));
      for (const value of values) expect(outcome(restored, [value])).toEqual(outcome(fn, [value]));
    }),
    seeded(150),
  );
});

test.each([`line.split("")`, `line.split(",", 2)`, "line.split(/,/)", `line.next().split(",")`, `line[split](",")`])(
  "%s is left alone",
  (use) => expect(isRewritten(runInThisContext(`(line, split) => ${use}`))).toBe(false),
);

test("the function's text still works where a task sends it", async () => {
  const restored = await inTask(runInThisContext(`(line) => line.split(",")`));
  expect(runInThisContext(String(restored))("a,b")).toEqual(["a", "b"]);
});
