import fc from "fast-check";

export const seeded = (numRuns: number) => ({ seed: 20_240_229, numRuns });

export const anyNumber = fc.oneof(
  fc.integer({ min: -200, max: 200 }),
  fc.integer(),
  fc.double(),
  fc.integer().map((n) => n / 1000),
  fc.float(),
  fc.constantFrom(0, -0, Number.NaN, Infinity, -Infinity, 2 ** 31, -(2 ** 31), 2 ** 53, 32_768, -32_769, 128),
);

export const anyString = fc.oneof(
  fc.constantFrom("", "a", "b", "é", "缓存", "\ud800", "😀", "a string that is long enough to be sliced"),
  fc.string({ unit: "binary" }),
);

const leaf = fc.oneof(
  anyNumber,
  anyString,
  fc.boolean(),
  fc.constantFrom(null, undefined),
  fc.bigInt(),
  fc.date({ noInvalidDate: true }),
);

export const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    leaf,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(anyNumber, { minLength: 20, maxLength: 30 }),
    fc.dictionary(fc.constantFrom("a", "b", "0", '"};throw 1;//', "constructor"), tie("value"), {
      noNullPrototype: true,
    }),
    fc.array(anyNumber, { maxLength: 4 }).map((numbers) => Float64Array.from(numbers)),
    fc.int32Array({ maxLength: 4 }),
    fc.array(leaf, { maxLength: 3 }).map((items) => new Set(items)),
    fc.array(fc.tuple(leaf, leaf), { maxLength: 3 }).map((entries) => new Map(entries)),
  ),
}));
