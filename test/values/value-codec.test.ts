import { deepStrictEqual } from "node:assert";
import { Socket } from "node:net";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import "#engine/closure/classes.js";
import { decodeValues, encodeValues } from "#engine/values/value-codec.js";

const copy = (value) => decodeValues(encodeValues([value]))[0];

const anything = fc.anything({
  withBigInt: true,
  withDate: true,
  withMap: true,
  withSet: true,
  withNullPrototype: true,
  withSparseArray: true,
  withTypedArray: true,
  stringUnit: fc.oneof(
    fc.constantFrom("a", "\ud800", "\udc00", "\ufeff", "\0"),
    fc.string({ unit: "binary", maxLength: 1 }),
  ),
  key: fc.oneof(fc.constantFrom("__proto__", "toString", "0", ""), fc.string()),
});

test("any data comes back the same", () => {
  fc.assert(
    fc.property(fc.array(anything, { maxLength: 5 }), (values) => {
      const bytes = encodeValues(values);
      expect(decodeValues(bytes)).toEqual(values);
      deepStrictEqual(encodeValues(decodeValues(bytes)), bytes);
    }),
    { seed: 1, numRuns: 500 },
  );
});

class Tagged extends Map {
  label = "a";
  set() {
    throw new Error("decoding ran the user's code");
  }
}
class Guarded {
  set x(_) {
    throw new Error("decoding ran the user's code");
  }
}
class ParseError extends SyntaxError {
  line = 3;
}
class Row extends Array {}

test.each([
  ["numbers", [-0, Number.NaN, -(2 ** 31), 2 ** 31, 2 ** 53, Number.NEGATIVE_INFINITY, undefined, -(10n ** 30n)]],
  ["binary data", [Buffer.from("abc").subarray(1), new DataView(Uint8Array.of(1, 2).buffer), new BigInt64Array([-1n])]],
  ["an ArrayBuffer", Uint8Array.of(1, 2).buffer],
  ["__proto__ keys", JSON.parse('[{"__proto__": {"a": 1}}, {"__proto__": null}]')],
  ["a null prototype", Object.assign(Object.create(null), { a: 1 })],
  ["a match", /(?<word>b)/.exec("abc")],
  ["a regular expression", Object.assign(/a\//gu, { lastIndex: 2 })],
  ["shared symbols", { [Symbol.for("a")]: Symbol.iterator }],
  ["errors", [new AggregateError([new RangeError("a")], "b", { cause: 1 }), new ParseError("c")]],
  ["subclasses", [new Tagged(), Row.of(1, 2)]],
  [
    "a field over a setter",
    [1, 2].map((value) => Object.defineProperty(new Guarded(), "x", { value, enumerable: true })),
  ],
  ["a lookup table", Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`k${i}`, i]))],
])("%s", (_, value) => {
  deepStrictEqual(copy(value), value);
});

test("an error keeps its stack and cause, and one of Node's its code", () => {
  const error = new Error("a", { cause: [1] });
  expect(copy(error)).toMatchObject({ stack: error.stack, cause: [1] });
  expect.assertions(2);
  try {
    Buffer.alloc(-1);
  } catch (thrown) {
    expect(copy(thrown)).toMatchObject({ code: thrown.code, message: thrown.message });
  }
});

test("data from another realm is plain data", () => {
  deepStrictEqual(copy(runInNewContext("({ a: [1, new Map([[1, 2]])] })")), { a: [1, new Map([[1, 2]])] });
});

test("sharing and cycles hold within a record, but never between two", () => {
  const shared = { list: [] };
  shared.list.push(shared, new Set([shared]));
  const [first, second] = decodeValues(encodeValues([shared, shared]));
  expect(first.list[0]).toBe(first);
  expect(first.list[1].has(first)).toBe(true);
  expect(second.list).not.toBe(first.list);
});

test("depth and holes cost no stack and no memory", () => {
  let list = null;
  for (let i = 0; i < 50_000; i++) list = i % 2 ? { next: list, i } : new Map([["next", list]]);
  let length = 0;
  for (let node = copy(list); node; node = node instanceof Map ? node.get("next") : node.next) length++;
  expect(length).toBe(50_000);
  expect(copy(new Array(2 ** 32 - 1)).length).toBe(2 ** 32 - 1);
});

test.each([
  ["record.a[1] is a function", { a: [0, () => {}] }],
  ['record.get("peer") is a Socket', new Map([["peer", new Socket()]])],
  ["record[0] is a Promise", [Promise.resolve()]],
  ["record is a URL", new URL("file:///a")],
  ["record.id is a symbol", { id: Symbol() }],
  ["record is a Generator", (function* () {})()],
  ["record inherits from an object", Object.create({ a: 1 })],
  ["record is a Secret, whose private #key", new (runInNewContext("(class Secret { #key = 1 })"))()],
])("refuses: %s", (message, value) => {
  expect(() => encodeValues([value])).toThrow(message);
});

test("the bytes are those of docs/formats.md", () => {
  const bytes = encodeValues([
    { a: 300, b: [0.5] },
    { a: -1, b: ["é", null] },
  ]);
  expect(Buffer.from(bytes).toString("hex")).toBe(
    "0202" + "0f0002070161070162" + "04ac02" + "1201000000000000e03f" + "0f00" + "0501" + "11020702c3a901",
  );
});

test("damaged bytes give values or a clear error", () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(29), fc.nat(255))), { minLength: 1, maxLength: 4 });
  const extras = [new Error("e"), /a/, new Tagged(), "ab".match(/a/), Symbol.iterator];
  fc.assert(
    fc.property(anything, edits, fc.nat(3), (value, changes, cut) => {
      delete extras[0].stack;
      const bytes = encodeValues([value, ...extras]);
      for (const [position, byte] of changes) bytes[position % bytes.length] = byte;
      try {
        expect(decodeValues(bytes.subarray(0, bytes.length - cut))).toBeInstanceOf(Array);
      } catch (error) {
        expect(error.message).toMatch(/are corrupt|not defined here/);
      }
    }),
    { seed: 2, numRuns: 3000 },
  );
});
