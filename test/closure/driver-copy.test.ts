import { expect, test } from "vitest";
import { Accumulator } from "#engine/closure/accumulator.js";
import { driverCopy } from "#engine/closure/driver-copy.js";
import { cell } from "./worker.js";

test("the driver's copy has the variables as they were", () => {
  const $cell = { cap: 10, limits: { low: 1 } };
  $cell.clamp = cell(1, "return (x) => Math.max($cell.limits.low, Math.min($cell.cap, x))", $cell);
  const copy = driverCopy(cell(2, "return (a, b) => (0, $cell.clamp)(a + b)", $cell));
  $cell.cap = 30;
  $cell.limits.low = 20;
  expect([copy(8, 8), copy(0, 0)]).toEqual([10, 1]);
});

test("it shares the driver's classes, symbols and accumulators", () => {
  const $cell = { Box: cell(1, "return class Box {}"), mark: Symbol("mark"), merges: new Accumulator(0) };
  $cell.empty = new $cell.Box();
  const merge = cell(2, "return () => ($cell.merges.add(1), [new $cell.Box(), $cell.empty, $cell.mark])", $cell);
  const [made, empty, mark] = driverCopy(merge)();
  expect([made instanceof $cell.Box, empty instanceof $cell.Box, empty === $cell.empty]).toEqual([true, true, false]);
  expect([mark, $cell.merges.value]).toEqual([$cell.mark, 1]);
});

test("a function that captures nothing is its own copy", () => {
  for (const fn of [Math.max, cell(1, "return (a, b) => Math.max(a, b)")]) expect(driverCopy(fn)).toBe(fn);
});
