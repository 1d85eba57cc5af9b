import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { resolveCall } from "#engine/sql/functions/index.js";
import { DOUBLE, decimalText, parseSchema, parseType, typeDdl, typeName } from "#engine/sql/types/index.js";
import { startKindling } from "./differential/kindling.js";
import { Random } from "./differential/values.js";

let kindling: Awaited<ReturnType<typeof startKindling>>;
beforeAll(async () => {
  kindling = await startKindling();
});
afterAll(() => kindling.stop());

const ask = (sql: string) => kindling.ask({ sql, timeZone: "UTC" });

describe("the text of types", () => {
  test.each([
    ["LONG", "bigint"],
    ["dec", "decimal(10,0)"],
    ["varchar(5)", "string"],
    ["INTERVAL DAY TO MINUTE", "interval day to minute"],
    [
      "map<string, array<struct<`a b` int NOT NULL COMMENT 'x', c: numeric(5)>>>",
      "map<string,array<struct<a b:int,c:decimal(5,0)>>>",
    ],
  ])("%s is %s, and survives a round trip", (text, name) => {
    const type = parseType(text);
    expect(typeName(type)).toBe(name);
    expect(parseType(typeDdl(type))).toEqual(type);
  });

  test("a schema is a list of columns or a struct", () => {
    expect(parseSchema("a INT, `b``` STRING").map(({ name }) => name)).toEqual(["a", "b`"]);
    expect(parseSchema("struct<a: int>")).toEqual(parseSchema("a int"));
  });

  test.each([
    ["array<int", "PARSE_SYNTAX_ERROR"],
    ["interval month to day", "PARSE_SYNTAX_ERROR"],
    ["text", "UNSUPPORTED_DATATYPE"],
    ["decimal(39,0)", "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION"],
    ["variant", "NOT_SUPPORTED"],
  ])("%s is rejected as %s", (text, errorClass) => {
    expect(() => parseType(text)).toThrow(`[${errorClass}]`);
  });
});

describe("an argument that the DuckDB text uses several times", () => {
  test("does not make nested calls grow exponentially", () => {
    const rint = resolveCall("rint", [{ type: DOUBLE }], { timeZone: "UTC" });
    const nested = (depth: number): string => (depth === 0 ? "x" : rint.duck([nested(depth - 1)]));
    expect(nested(40).length).toBeLessThan(nested(20).length * 2.5);
  });

  test("is drawn once if it is random", async () => {
    const { rows } = await ask(`SELECT count(a), count_if(b) FROM (
      SELECT nullif(nullif(int(rand() * 2), 1), 0) AS a, rand() BETWEEN 0.6 AND 0.4 AS b FROM range(1000))`);
    expect(rows).toEqual([["0", "0"]]);
  });

  test("may be a subquery, an aggregate or a window", async () => {
    const { rows } = await ask(`SELECT string((SELECT 1e7)), string(sum(id) / 4), round(max(sum(id)) OVER () / 7, 2),
      try_add(max(id), (SELECT 1)) FROM range(5)`);
    expect(rows).toEqual([["1.0E7", "2.5", "1.43", "5"]]);
  });

  test("still fails inside a try_ function", async () => {
    expect(await ask("SELECT try_add(1, int(1 / id)) FROM range(1)")).toMatchObject({ error: "DIVIDE_BY_ZERO" });
  });
});

describe("decimals", () => {
  /** A fraction as a whole number, with a half rounded away from zero. */
  function halfUp(numerator: bigint, denominator: bigint) {
    const abs = (value: bigint) => (value < 0n ? -value : value);
    const magnitude = (2n * abs(numerator) + abs(denominator)) / (2n * abs(denominator));
    return numerator < 0n === denominator < 0n ? magnitude : -magnitude;
  }

  const SIZES = [
    [5, 2],
    [15, 2],
    [18, 9],
    [32, 4],
    [38, 0],
    [38, 10],
    [38, 18],
    [38, 38],
  ];

  test.each(["+", "-", "*", "/"])("%s is exact to the last digit of Spark's type", async (operator) => {
    const random = new Random(operator.charCodeAt(0));
    // Powers of two and of five make halves.
    const digits = (count: number) =>
      random.pick([
        BigInt(Array.from({ length: 1 + random.below(count) }, () => random.below(10)).join("")),
        random.pick([2n, 5n]) ** BigInt(random.below(count)),
      ]);
    let checked = 0;
    for (let round = 0; round < 16; round++) {
      const sizes = [random.pick(SIZES), random.pick(SIZES)];
      const types = sizes.map(([precision, scale]) => parseType(`decimal(${precision},${scale})`));
      const result = resolveCall(
        operator,
        types.map((type) => ({ type })),
        { timeZone: "UTC" },
      ).type;
      const [unitA, unitB, unit] = [sizes[0][1], sizes[1][1], result.scale].map((scale) => 10n ** BigInt(scale));
      const exact = ([a, b]: bigint[]) => {
        if (operator === "*") return halfUp(a * b * unit, unitA * unitB);
        if (operator === "/") return halfUp(a * unitB * unit, b * unitA);
        return halfUp((a * unitB + (operator === "+" ? b : -b) * unitA) * unit, unitA * unitB);
      };
      const fits = (value: bigint) => String(value).replace("-", "").length <= result.precision;
      const pairs = Array.from({ length: 25 }, () =>
        sizes.map(([precision]) => digits(precision) * random.pick([1n, -1n])),
      ).filter((pair) => pair[1] !== 0n && fits(exact(pair)));
      const values = pairs.map(
        (pair) =>
          `(${pair.map((value, side) => `CAST('${decimalText(value, sizes[side][1])}' AS ${typeName(types[side])})`)})`,
      );
      const answer = await ask(`SELECT a ${operator} b FROM VALUES ${values} AS t(a, b)`);
      expect(answer, `${types.map(typeName)}`).toMatchObject({ rows: pairs.map((pair) => [String(exact(pair))]) });
      checked += pairs.length;
    }
    expect(checked).toBeGreaterThan(250);
  });

  test("a sum of products is exact where only some of them fit in 64 bits", async () => {
    const { rows } = await ask(`SELECT sum(CAST(a AS DECIMAL(15,2)) * CAST(b AS DECIMAL(15,2)))
      FROM VALUES (1.25, 2.00), (9999999999999.99, 9999999999999.99), (3.00, NULL), (-0.01, 9999999999999.99) AS t(a, b)`);
    const most = 10n ** 15n - 1n;
    expect(rows).toEqual([[String(125n * 200n + most * most - most)]]);
  });
});
