import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { checkFlights } from "./flights.js";
import { NOTEBOOKS, runNotebook } from "./support.js";

test("flights.ipynb finds the bad days that plain code finds, and leaves no file", async () => {
  const before = readdirSync(NOTEBOOKS);
  await checkFlights(await runNotebook("flights"));
  expect(readdirSync(NOTEBOOKS)).toEqual(before);
}, 120_000);
