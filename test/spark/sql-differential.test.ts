/**
 * Compares generated queries with Apache Spark. Variables of the environment change the run:
 *
 * - SQL_CASES and SQL_SEED: how many cases, and which. `SQL_CASES=10000` takes some minutes.
 * - SQL_FUNCTIONS: only these functions, with spaces between their names.
 * - SQL_RECORD=1: keeps a sample of Spark's answers for `npm test`, in test/sql/differential/recorded.jsonl.
 */
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Comparison, compare, describeDifference, summarise } from "../sql/differential/compare.js";
import { generateCases } from "../sql/differential/generate.js";
import { startKindling } from "../sql/differential/kindling.js";
import { record } from "../sql/differential/recorded.js";
import { startSpark } from "../sql/differential/spark.js";

const { SQL_CASES = "1000", SQL_SEED = "1", SQL_FUNCTIONS, SQL_RECORD } = process.env;
const MILLIS_PER_CASE = 400;

let spark: ReturnType<typeof startSpark>;
let kindling: Awaited<ReturnType<typeof startKindling>>;

beforeAll(async () => {
  spark = startSpark();
  kindling = await startKindling();
});

afterAll(async () => {
  kindling.stop();
  await spark.stop();
});

test(
  "generated queries give Spark's columns, values and errors, or are refused",
  async () => {
    const cases = generateCases(Number(SQL_SEED), Number(SQL_CASES), SQL_FUNCTIONS?.split(" "));
    const comparisons = await compare(cases, kindling, spark);
    const having = (outcome: Comparison["outcome"]) => comparisons.filter((each) => each.outcome === outcome);
    console.log(`${cases.length} cases, ${summarise(comparisons)}`);

    expect(having("differs").map(describeDifference)).toEqual([]);
    // A single function may well be refused more often than that.
    if (SQL_FUNCTIONS === undefined) expect(having("refused").length).toBeLessThan(comparisons.length / 10);
    if (SQL_RECORD) record(comparisons);
  },
  120_000 + Number(SQL_CASES) * MILLIS_PER_CASE,
);
