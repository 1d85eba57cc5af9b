import { deepStrictEqual } from "node:assert";
import { expect, test } from "vitest";
import { objectSource } from "#engine/io/object/source.js";
import { localKey } from "#engine/values/value-classes.js";
import { read } from "../io/support.js";
import { AWKWARD } from "./awkward.js";

// These files must never be written again: they stand for the ones that users already have.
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

class Stop {}

test("an object file of format version 3 stays readable", async () => {
  localKey(Stop);
  const stop = (i) =>
    Object.assign(new Stop(), { name: `stop ${i % 3}`, at: new Date(1e12 + 60_000 * i), km: i / 100 });
  const stops = Array.from({ length: 200 }, (_, i) => stop(i));
  // A plain batch, and a compact one whose numbers are packed.
  deepStrictEqual(await read(objectSource(new URL("fixtures/version-3", import.meta.url))), [...stops, ...stops]);
});
