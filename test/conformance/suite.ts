// Each case is a cell, with the value that the same program gave on Apache Spark 4.1.2.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize } from "node:v8";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { LaunchOptions } from "#kernel/cli/local-kernel.js";
import { startKernel, type TestKernel } from "../support/kernel.js";

const cases: { name: string; code: string; expected: unknown }[] = JSON.parse(
  readFileSync(new URL("cases.json", import.meta.url), "utf8"),
);

/** Floats agree to 1e-9 of their size, and all else exactly. */
function withTolerance(expected: unknown, actual: unknown): unknown {
  if (Array.isArray(expected) && Array.isArray(actual)) {
    return expected.map((item, index) => withTolerance(item, actual[index]));
  }
  if (typeof expected !== "number" || typeof actual !== "number") return expected;
  const bothWhole = Number.isInteger(expected) && Number.isInteger(actual);
  return !bothWhole && Math.abs(actual - expected) <= 1e-9 * Math.abs(expected) ? actual : expected;
}

/** Declares a test for every case, all in one kernel with type checking on. `launch` chooses the backend. */
export function conformanceTests(launch: () => LaunchOptions | Promise<LaunchOptions>) {
  let directory: string;
  let kernel: TestKernel;

  beforeAll(async () => {
    directory = mkdtempSync(join(tmpdir(), "conformance-"));
    kernel = await startKernel({ ...(await launch()), cwd: directory });
    await kernel.run('import { serialize } from "node:v8"');
  });

  afterAll(async () => {
    await kernel.shutdown();
    rmSync(directory, { recursive: true });
  });

  test.for(cases.map((entry) => [entry.name, entry] as const))("%s", async ([, { code, expected }]) => {
    // Not as JSON, which would pass undefined and NaN off as null.
    const { displays } = await kernel.run(`display.raw("application/x-v8", serialize(${code}))`);
    const encoded = displays.find((bundle) => "application/x-v8" in bundle)?.["application/x-v8"];
    const actual = deserialize(Buffer.from(encoded, "base64"));
    expect(actual).toEqual(withTolerance(expected, actual));
  });
}
