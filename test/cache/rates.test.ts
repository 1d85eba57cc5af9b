import { expect, test } from "vitest";
import { DEFAULT_RATES, memoryRatesOf } from "#engine/cache/costs/model.js";

const MB = 2 ** 20;

const cacheThat = (written, read) => ({
  level: { deserialized: true },
  blocks: { diskBytes: 0 },
  use: { evictions: 0, written, read },
});

test("a measured rate stands until another cache has handled enough to replace it", () => {
  const first = memoryRatesOf([cacheThat({ bytes: 32 * MB, ms: 320 }, { bytes: MB, ms: 99 })], DEFAULT_RATES);
  expect(first).toEqual({ written: 10 / MB, read: DEFAULT_RATES.read });
  // A cache that has taken over another's blocks has written nothing.
  const second = memoryRatesOf([cacheThat({ bytes: 0, ms: 0 }, { bytes: 32 * MB, ms: 64 })], first);
  expect(second).toEqual({ written: 10 / MB, read: 2 / MB });
});
