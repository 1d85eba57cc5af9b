import { deepStrictEqual } from "node:assert";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BatchWriter, decodeBatch, encodeBatch } from "#engine/values/codec.js";
import { anyValue, seeded } from "./arbitraries.js";

let constructed = 0;

class Box {
  constructor(content, label) {
    constructed++;
    Object.assign(this, { content, label });
  }
}
class Crate extends Box {}

/** Its own property hides an accessor, which must not run. */
class Guarded {
  constructor(content) {
    Object.defineProperty(this, "content", { value: content, enumerable: true, writable: true, configurable: true });
  }
  set content(_) {
    throw new Error("the setter ran");
  }
}

const boxed = fc
  .tuple(fc.constantFrom(Box, Crate), anyValue, fc.string())
  .map(([Type, ...parts]) => new Type(...parts));

test.each([
  ["instances of two classes", boxed],
  ["instances inside others", fc.tuple(boxed, fc.option(boxed)).map((parts) => new Crate(parts, parts[0]))],
  ["instances with a setter", fc.integer().map((n) => new Guarded(n))],
  ["instances among other values", fc.oneof(boxed, anyValue)],
])("columns and the general path both give back %s", (_, record) => {
  fc.assert(
    fc.property(fc.array(record, { maxLength: 12 }), (records) => {
      const before = constructed;
      deepStrictEqual(decodeBatch(encodeBatch(records)), records);
      deepStrictEqual(decodeBatch(encodeBatch(records, "any")), records);
      expect(constructed).toBe(before);
    }),
    seeded(40),
  );
});

test("instances take typed columns", () => {
  const writer = new BatchWriter();
  for (const Type of [Box, Crate]) writer.add(new Type(1, "a"));
  expect(writer.shape).toEqual({ keys: ["content", "label"], fields: ["number", "string"], instance: true });
});

test.each([
  ["a literal", () => ({ content: 1, label: "a" })],
  ["an instance", () => new Box(1, "a")],
  ["an instance of a subclass", () => new Crate(1, "a")],
])("%s keeps what its shape does not show", (_, make) => {
  const additions = [
    [Symbol.for("tag"), true],
    ["hidden", false],
    ["0", true],
  ];
  for (const [key, enumerable] of additions) {
    const odd = Object.defineProperty(make(), key, { value: 5, enumerable, writable: true, configurable: true });
    expect(decodeBatch(encodeBatch([make(), odd]))[1][key]).toBe(5);
  }
});

test("an instance keeps a hidden key that those before it gained after they were written", () => {
  const tag = (box) => Object.defineProperty(box, Symbol.for("tag"), { value: 5 });
  const writer = new BatchWriter();
  const earlier = Array.from({ length: 600 }, (_, i) => new Box(i, "a"));
  const before = constructed;
  for (const box of earlier) writer.add(box);
  expect(constructed).toBe(before);
  earlier.forEach(tag);
  writer.add(tag(new Box(1, "a")));
  expect(decodeBatch(writer.finish()).at(-1)[Symbol.for("tag")]).toBe(5);
});
