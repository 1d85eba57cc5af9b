import { deepStrictEqual } from "node:assert";
import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { capture } from "#engine/closure/capture.js";
import { TaskScope } from "#engine/closure/task-scope.js";
import { anyValue, seeded } from "../values/arbitraries.js";

const described = (object) => [
  Object.getPrototypeOf(object) === null,
  Reflect.ownKeys(object).map((key) => [key, Object.getOwnPropertyDescriptor(object, key)]),
];

test("an object that starts with a spread is in a task what it is outside", async () => {
  const member = fc.constantFrom("a: 1", "b", "...b", "...(b ?? a)", "[typeof a]: 2", "0: a", "__proto__: null");
  const awkward = fc.constantFrom(
    null,
    undefined,
    "text",
    { b: 1, a: 2, [Symbol.for("s")]: 3 },
    JSON.parse('{ "__proto__": 1 }'),
    Object.defineProperties({}, { a: { get: () => 4, enumerable: true }, hidden: { value: 5 } }),
  );
  const values = fc.array(fc.tuple(fc.oneof(awkward, anyValue), awkward), { minLength: 5 });
  const property = fc.asyncProperty(fc.uniqueArray(member, { minLength: 1 }), values, async (members, values) => {
    const fn = runInThisContext(`(a, b) => ({ ...a, ${members} })`);
    const { closure } = capture(fn, "map");
    const restored = (await new TaskScope(() => closure).restore(closure.id)) as typeof fn;
    expect(String(restored)).not.toBe(String(fn));
    for (const [a, b] of values) deepStrictEqual(described(restored(a, b)), described(fn(a, b)));
  });
  await fc.assert(property, seeded(60));
});
