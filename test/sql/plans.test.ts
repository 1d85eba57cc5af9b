import { beforeAll, describe, expect, test } from "vitest";
import {
  alias,
  analyze,
  bindColumn,
  call,
  childrenOf,
  column,
  outerAttributes,
  parseExpression,
  planKey,
  printPlan,
} from "#engine/sql/index.js";
import { INT } from "#engine/sql/types/index.js";
import { randomQueries, TABLES } from "./random-queries.js";
import { catalogOf, connect, planOf, textOf } from "./translate.js";

const catalog = catalogOf(TABLES);
let duck: Awaited<ReturnType<typeof connect>>;
beforeAll(async () => {
  duck = await connect();
});

const sql = (text) => planOf(text, catalog);
const expr = (text) => parseExpression(text, catalog);
const done = (plan) => ({ kind: "analyzed", plan });
const step = (plan, details) => analyze({ ...details, input: done(plan) }, catalog);
const filter = (plan, text) => step(plan, { kind: "filter", condition: expr(text) });
const select = (plan, ...items) => step(plan, { kind: "select", items });
const withColumn = (plan, name, text) => step(plan, { kind: "withColumns", columns: [[name, expr(text)]] });
const sortDown = (plan, text) =>
  step(plan, { kind: "sort", keys: [{ expression: expr(text), descending: true, nullsFirst: false }] });
const join = (left, right, more) =>
  analyze({ kind: "join", type: "inner", left: done(left), right: done(right), ...more }, catalog);
const run = async (text) => (await duck.runAndReadAll(text)).getRows();
const rows = (plan) => run(textOf(plan));
const sorted = (list) => list.map((row) => row.map(String).join()).sort();
const numbers = (count) => sql(`SELECT CAST(id AS INT) AS n FROM range(${count})`);

describe("steps on an analyzed plan", () => {
  test("400 new columns print as one SELECT, and 400 that build on each other as a few", async () => {
    let [wide, deep, doubled] = [numbers(1), numbers(1), numbers(1)];
    for (let index = 0; index < 400; index++) {
      wide = withColumn(wide, `n${index}`, `n + ${index}`);
      deep = withColumn(deep, "n", "n + 1");
      if (index < 60) doubled = withColumn(doubled, "n", "(n + n + 1) % 1000");
    }
    expect(textOf(wide).match(/SELECT/g)).toHaveLength(1);
    expect(textOf(deep).match(/SELECT/g).length).toBeLessThan(12);
    expect(textOf(doubled).length).toBeLessThan(20_000);
    expect((await rows(wide))[0][400]).toBe(399);
    expect([await rows(deep), await rows(doubled)]).toEqual([[[400]], [[Number((2n ** 60n - 1n) % 1000n)]]]);
  });

  test("a plan that doubles at each step prints each step once", async () => {
    let plan = numbers(2);
    for (let index = 0; index < 30; index++) {
      plan = analyze(
        { kind: "setOperation", operator: "union", all: false, inputs: [done(plan), done(plan)] },
        catalog,
      );
    }
    expect(textOf(plan).length).toBeLessThan(10_000);
    expect(planKey(plan)).toHaveLength(32);
  });

  test("an order survives select, filter, limit and a subquery, with its key dropped", async () => {
    const ordered = sortDown(numbers(300_000), "n % 100000 * 3 + n div 100000");
    const plan = filter(step(select(ordered, expr("n + 1 AS m")), { kind: "limit", count: expr("4") }), "m > 100000");
    expect(await rows(plan)).toEqual([[300_000], [200_000], [299_999]]);
  });

  test("a filter and a sort reach a dropped column, and an aggregate that was not selected", async () => {
    const narrow = select(sql("SELECT * FROM v"), column("r"));
    expect(await rows(sortDown(filter(narrow, "p < 3 AND q IS NOT NULL"), "q"))).toEqual([[3], [1], [0]]);
    const groups = step(sql("SELECT * FROM v"), { kind: "select", items: [column("p")], groupBy: [column("p")] });
    expect(await rows(filter(groups, "count(*) > 1"))).toEqual([[2]]);
    expect((await rows(sortDown(groups, "sum(r)"))).slice(0, 2)).toEqual([[2], [1]]);
    expect(() => filter(step(narrow, { kind: "alias", name: "t" }), "p < 3")).toThrow("UNRESOLVED_COLUMN");
  });

  test("dropDuplicates keeps the first row of an order", async () => {
    const plan = step(sortDown(withColumn(numbers(300_000), "k", "n % 2"), "n"), { kind: "distinct", columns: ["K"] });
    expect(sorted(await rows(plan))).toEqual(["299998,0", "299999,1"]);
  });

  test.each(["SELECT id FROM range(20000)", "SELECT id % 7 FROM (SELECT id FROM range(20000) GROUP BY id)"])(
    "samples of one seed split the rows of %s",
    async (text) => {
      const part = (from, to, seed = 7) => rows(step(sql(text), { kind: "sample", from, to, seed }));
      const [small, large] = [await part(0, 0.25), await part(0.25, 1)];
      expect(Math.abs(small.length - 5000)).toBeLessThan(300);
      expect(sorted([...small, ...large])).toEqual(sorted(await rows(sql(text))));
      expect(sorted(await part(0, 0.25))).toEqual(sorted(small));
      expect(sorted(await part(0, 0.25, 8))).not.toEqual(sorted(small));
    },
  );

  test("a tiny sample favours no row", async () => {
    for (const seed of [0, 1, 2, 42]) {
      expect(await rows(step(numbers(100), { kind: "sample", from: 0, to: 1e-6, seed }))).toEqual([]);
    }
  });

  test("a union by name matches the fields of structs, and fills in what is missing", async () => {
    const inputs = [
      "SELECT 1 a, named_struct('x', 1, 'y', 2) s",
      "SELECT named_struct('y', 3, 'z', 4) S, 'b' b, 2.5 a",
    ];
    const union = (allowMissing) =>
      analyze(
        {
          kind: "setOperation",
          operator: "union",
          all: true,
          inputs: inputs.map(sql).map(done),
          byName: { allowMissing },
        },
        catalog,
      );
    expect(sorted(await rows(select(union(true), expr("a"), expr("s.*"), expr("b"))))).toEqual([
      "1.0,1,2,null,null",
      "2.5,null,3,4,b",
    ]);
    expect(() => union(false)).toThrow("has no column `x`");
  });
});

describe("the column of a frame", () => {
  const all = numbers(4);
  const n = (plan) => bindColumn(plan, "n");

  test("finds its own side of a join with a frame that was made from it", async () => {
    const large = filter(all, "n > 2");
    for (const [left, right] of [
      [all, large],
      [large, all],
    ]) {
      const plan = join(left, right, { on: call("<", call("+", n(all), expr("1")), n(large)) });
      expect(sorted(await rows(select(filter(plan, "true"), n(all), n(large))))).toEqual(["0,3", "1,3"]);
    }
  });

  test("is taken from each side in an equality with itself, and is ambiguous elsewhere", async () => {
    const plan = join(all, all, { on: call("=", n(all), n(all)) });
    expect(sorted(await rows(plan))).toEqual(["0,0", "1,1", "2,2", "3,3"]);
    expect(() => select(plan, n(all))).toThrow("AMBIGUOUS_COLUMN_REFERENCE");
    expect(() => join(all, all, { on: call("<", n(all), n(all)) })).toThrow("AMBIGUOUS_COLUMN_REFERENCE");
  });

  test("is not mistaken for the other side's once it is dropped", () => {
    const large = filter(all, "n > 2");
    const leftOnly = step(join(all, large), { kind: "drop", columns: [n(large)] });
    expect(leftOnly.output).toHaveLength(1);
    expect(() => select(leftOnly, n(large))).toThrow("MISSING_ATTRIBUTES");
    expect(() => select(withColumn(all, "n", "1"), n(all))).toThrow("MISSING_ATTRIBUTES");
  });

  test("names a key that USING hid", async () => {
    for (const few of [numbers(1), filter(all, "n = 0")]) {
      const plan = join(all, few, { type: "left", using: ["n"] });
      expect(sorted(await rows(select(plan, n(all), n(few))))).toEqual(["0,0", "1,null", "2,null", "3,null"]);
    }
  });
});

describe("the key of a plan", () => {
  test("ignores names, aliases and the way that it was written", () => {
    const key = planKey(sql("SELECT p + 1 AS a FROM u WHERE q > 1"));
    expect(planKey(sql("select 1 + T.x b from (select * from u) t(x, y, z) where Y > 1"))).toBe(key);
    expect(planKey(select(filter(catalog.plans.get("u"), "q > 1"), expr("p + 1")))).toBe(key);
  });

  test("differs wherever the rows may", () => {
    const texts = [
      ...["p", "q", "p + 1", "p + 1L", "p - 1", "1 - p", "rand()", "rand()", "struct(p)", "struct(p AS z)", "'1'", "1"],
      ...["sum(p)", "sum(DISTINCT p)", "sum(p) FILTER (WHERE q > 1)", "sum(p) OVER ()", "sum(p) OVER (ORDER BY q)"],
      ...["sum(p) OVER (PARTITION BY q)", "sum(p) OVER (ORDER BY q DESC)", "sum(p) OVER (ORDER BY q ROWS 1 PRECEDING)"],
      ...["p", "q"].map((outer) => `(SELECT max(r) FROM v WHERE v.p = u.${outer})`),
    ].map((item) => `SELECT ${item} FROM u`);
    for (const tail of [
      "LIMIT 1",
      "LIMIT 2",
      "OFFSET 1",
      "ORDER BY p",
      "ORDER BY p DESC",
      "GROUP BY p",
      "GROUP BY ROLLUP(p)",
    ]) {
      texts.push(`SELECT p FROM u ${tail}`);
    }
    expect(new Set(texts.map((text) => planKey(sql(text)))).size).toBe(texts.length);
    const inZone = (zone) => planKey(planOf("SELECT hour(timestamp(id)) FROM range(1)", catalogOf({}, zone)));
    expect(inZone("UTC")).not.toBe(inZone("Asia/Tokyo"));
  });

  test("lets a backend stand in for a part, in a subquery too", async () => {
    const cached = planKey(sql("SELECT * FROM v WHERE p = 5"));
    const plan = sql("SELECT (SELECT max(q) FROM v WHERE p = 5), r FROM v x WHERE x.p = 5");
    const source = (part) => (planKey(part) === cached ? "(SELECT 10, 20, 30)" : undefined);
    expect(await run(printPlan(plan, { dialect: "duckdb", source }))).toEqual([[20, 30]]);
  });
});

test("calls of UDFs become plans of their own, innermost first and each once", async () => {
  const twice = (argument) => ({ kind: "udf", udf: { id: "twice", name: "twice", type: INT }, args: [argument] });
  const plan = select(numbers(3), twice(twice(column("n"))), alias(twice(column("n")), "once"));
  const cuts = (part) => [...childrenOf(part).flatMap(cuts), ...(part.kind === "udf" ? [part] : [])];
  expect(plan.output.map(({ name }) => name)).toEqual(["twice(twice(n))", "once"]);
  expect(cuts(plan).map(({ calls }) => calls.length)).toEqual([1, 1]);
  const source = (part) => {
    if (part.kind !== "udf") return undefined;
    return `(SELECT *, c${part.calls[0].args[0]} * 2 FROM (${printPlan(part.inputs[0], { dialect: "duckdb", source })}))`;
  };
  expect(sorted(await run(printPlan(plan, { dialect: "duckdb", source })))).toEqual(["0,0", "4,2", "8,4"]);
});

test("merged steps give what the same steps give one by one", async () => {
  let tables = 0;
  for (const text of randomQueries(1, 20)) {
    const plan = sql(text);
    const stored = new Map();
    const source = (part) => stored.get(part);
    const store = async (part) => {
      if (stored.has(part)) return;
      for (const child of childrenOf(part)) await store(child);
      if (outerAttributes(part).length > 0 || part.kind === "values" || part.kind === "sort") return;
      const name = `step${tables++}`;
      await duck.run(`CREATE TABLE ${name} AS ${printPlan(part, { dialect: "duckdb", source })}`);
      stored.set(part, name);
    };
    await store(plan);
    expect(sorted(await rows(plan)), text).toEqual(sorted(await run(printPlan(plan, { dialect: "duckdb", source }))));
  }
});
