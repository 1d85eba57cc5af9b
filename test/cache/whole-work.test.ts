import { expect, test } from "vitest";
import { AutomaticPlans } from "#engine/driver/sql/automatic-plans.js";
import { coreOf } from "#engine/driver/sql/plan-facts.js";
import { doesWholeWork } from "#engine/driver/sql/whole-work.js";
import { catalogOf, planOf } from "../sql/translate.js";

const SOURCE = "SELECT * FROM VALUES (1, 2, 3, 'a', 4, 5) AS source(k, t, v, s, u, w)";
const lagged = (more = "t") => `SELECT k, v, ${more}, lag(v) OVER (PARTITION BY k ORDER BY t) AS x FROM source`;
const TOTAL = "SELECT k, sum(x) FROM part GROUP BY k";

test.each([
  ["an aggregate of its costly column", true, lagged(), TOTAL],
  ["the top rows of that", true, lagged(), `${TOTAL} ORDER BY k LIMIT 5`],
  ["one that leaves out only arithmetic", true, lagged("u * 2"), TOTAL],
  ["one that leaves out work on text", false, lagged("sha2(s, 256)"), TOTAL],
  ["one that leaves out the window", false, lagged(), "SELECT sum(k + t + v) FROM part"],
  ["one that leaves out an aggregate", false, "SELECT k, sum(v) AS x, median(v) FROM source GROUP BY k", TOTAL],
  ["one that leaves out the sort", false, `${lagged()} ORDER BY v`, TOTAL],
  ["one that reads few columns", false, "SELECT *, k + 1 AS x FROM source", TOTAL],
  ["a filter", false, lagged(), `${TOTAL} HAVING k = 1`],
  ["the first rows", false, lagged(), "SELECT * FROM part LIMIT 5"],
  ["a join", false, lagged(), "SELECT sum(x) FROM part JOIN range(3) ON id = k"],
])("whether a query does a DataFrame's whole work: %s, %s", (_, expected, part, query) => {
  const catalog = catalogOf({ source: SOURCE, part });
  expect(doesWholeWork(planOf(query, catalog), coreOf(catalog.plans.get("part")))).toBe(expected);
});

test("such a query stores a DataFrame at its second use, unless the work proved quick or a fill was tried", () => {
  const plans = new AutomaticPlans();
  const names = ["unseen", "touched", "quick", "tried"];
  for (const name of names.slice(1)) plans.spend(name, 20);
  plans.provedQuick("quick");
  plans.attempt("tried");
  const worthStoring = () => names.filter((name) => plans.isWorthStoring(name));
  expect([worthStoring(), plans.timeLimitMs("touched")]).toEqual([["touched"], undefined]);
  for (const name of names.slice(1)) plans.spend(name, 100);
  expect([worthStoring(), plans.timeLimitMs("touched")]).toEqual([["touched", "quick"], 340]);
});
