import { deepStrictEqual } from "node:assert";
import { expect, test } from "vitest";
import { objectSource } from "#engine/io/object/source.js";
import { read } from "../io/support.js";
import { AWKWARD } from "./awkward.js";

// This file must never be written again: it stands for the ones that users already have.
test("an object file of format version 2 stays readable", async () => {
  const [fares, ...named] = await read(objectSource(new URL("fixtures/version-2", import.meta.url)));
  expect(fares.get(["LAX", "LAS"])).toBe(2);
  expect(named).toHaveLength(21);
  for (const [kind, record] of named) {
    const [make, numberIn] = AWKWARD[kind];
    deepStrictEqual(record, make(7));
    expect(numberIn(record)).toBe(7);
  }
});
