import { expect, test } from "vitest";
import { estimateTotal } from "#engine/api/rdd/numeric/bounded-double.js";

test("the range is Student's for a sample without replacement", () => {
  // Five of 20 partitions: mean 12, standard deviation sqrt(2.5), and t is 2.776 at 95% with 4 degrees of freedom.
  const { mean, low, high } = estimateTotal([10, 11, 12, 13, 14], 20, 0.95, true);
  const spread = 2.776 * Math.sqrt(2.5) * Math.sqrt(1 / 5 - 1 / 20) * 20;
  expect(mean).toBe(240);
  expect((high - mean) / spread).toBeCloseTo(1, 1);
  expect(mean - low).toBeCloseTo(high - mean);
});
