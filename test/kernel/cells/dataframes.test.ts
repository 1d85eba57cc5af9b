// DataFrames in a notebook: %%sql, their display, and their columns in types and completions.

import { afterAll, describe, expect, test } from "vitest";
import { sharedFolder } from "../../support/folders.js";
import { startKernel } from "../../support/kernel.js";

const kernel = await startKernel({ cwd: sharedFolder(), settings: { "spark.master": "local[2]" } });
afterAll(() => kernel.shutdown());
const SCHEMA = "city STRING, `fare paid` DOUBLE, tags ARRAY<STRING>";
await kernel.run(`const trips = spark.createDataFrame([["<b>Oslo</b>", 12.5, ["a"]], [null, 7, []]], "${SCHEMA}");`);

const completions = async (marked) => {
  const { matches } = await kernel.complete(marked.replace("|", ""), marked.indexOf("|"));
  return matches;
};

describe("%%sql", () => {
  test("names variables as tables, and gives its result a variable", async () => {
    const { text } = await kernel.run(
      "%%sql dear\n-- it's the dear ones\nSELECT city, 7\n% 4 AS n FROM trips WHERE `fare paid` > 10",
    );
    expect(text).toBe("city           n\nstring       int\n<b>Oslo</b>    3\n1 row");
    expect((await kernel.run("(await dear.first()).n + 1")).text).toBe("4");
  });

  test("keeps the user's text as text", async () => {
    await kernel.run("%%sql odd\nSELECT '\"); throw 1; //\u2028$' AS text");
    expect((await kernel.run("(await odd.first()).text.length")).text).toBe("17");
  });

  test("waits for a command, and shows nothing for it", async () => {
    expect((await kernel.run("%%sql\nCREATE TABLE kept AS SELECT city FROM trips")).text).toBeFalsy();
    expect((await kernel.run('require("node:fs").readdirSync("spark-warehouse")')).text).toContain("kept");
  });

  test("runs several statements, and gives the result of the last", async () => {
    const { text } = await kernel.run(`%%sql
      CREATE TABLE marks AS SELECT ';' AS mark; -- not the end;
      INSERT INTO marks VALUES ('!');;
      CREATE TEMP VIEW marked AS SELECT * FROM marks; SELECT max(mark) AS top, count(*) AS n FROM marked; -- done`);
    expect(text).toMatch(/; +2\n1 row$/);
  });

  test("its DataFrame and its job are placed in its cell", async () => {
    const { count } = await kernel.run("%%sql\nSELECT 1");
    expect((await kernel.run("sc.status().jobs.at(-1)!.site.cell")).text).toBe(String(count));
  });

  test("works under another cell magic", async () => {
    const { stdout, text } = await kernel.run("%%time\n%%sql\nSELECT 1 AS one");
    expect([stdout, text]).toEqual([expect.stringContaining("1 job"), "one\nint\n  1\n1 row"]);
  });

  test.each([
    ["%%sql\nSELECT\n  cty FROM trips", /`city`.*line 2/s],
    ["%%sql\nSELECT 1;\nSELECT 2; SELECT 3; SELECT cty FROM trips", /line 2, position 28/],
    ["%%sql trips\nSELECT * FROM trips", /would replace trips, which its query reads/],
    ["%%sql a b\nSELECT 1", /at most a variable's name/],
    ["%%sql", /Put the SQL on the lines below/],
  ])("%j is refused", async (code, message) => {
    expect((await kernel.execute(code)).error?.message).toMatch(message);
  });
});

test("a DataFrame shows as a table of its first rows, with types", async () => {
  const { result } = await kernel.run("trips");
  expect(result["text/html"]).toMatch(/fare paid<br>.*double.*&#60;b&#62;Oslo.*NULL/);
  expect((await kernel.run("spark.range(1e12)")).text).toMatch(/19\nfirst 20 rows$/);
  const { displays } = await kernel.run("display(spark.range(3)); 0");
  expect(displays.at(-1)["text/plain"]).toMatch(/3 rows$/);
});

test("a displayed DataFrame whose query fails says so in its own cell", async () => {
  expect((await kernel.execute('display(spark.sql("SELECT 1 / 0"))')).error?.message).toContain("DIVIDE_BY_ZERO");
});

test("a function that fails while its DataFrame is shown is placed in the cell", async () => {
  const { count, error } = await kernel.execute('trips.select(F.udf((tags: any) => tags.a.b)("tags"))');
  expect(error?.traceback).toMatch(new RegExp(`of udf.* \\(cell ${count}, line 1\\)`));
});

test("a plan shows whole, with its lines", async () => {
  const { result } = await kernel.run("%%sql\nEXPLAIN SELECT city FROM trips WHERE city > 'a'");
  expect(result).toEqual({ "text/plain": expect.stringMatching(/^== .*\n.*\n.*Filter/) });
});

test("a chart refuses a DataFrame for its data, and says what to give", async () => {
  const { error } = await kernel.execute('display.vegaLite({ data: { values: trips }, mark: "bar", encoding: {} })');
  expect(error?.message).toContain("await df.collect()");
});

describe("later cells", () => {
  test("type its rows from its schema", async () => {
    expect((await kernel.run('(await trips.first())["fare paid"].toFixed(2)')).text).toBe("'12.50'");
    for (const code of ["(await trips.first()).cty", "trips.rdd.map((row) => row.tags * 2)"]) {
      expect((await kernel.execute(`console.log("ran"); ${code}`)).error?.traceback).toMatch(/TS\d+/);
    }
  });

  test("follow a variable that is given more columns", async () => {
    await kernel.run('let more = trips; more = more.withColumn("a", F.lit(1)); (await more.first()).a');
    expect((await kernel.run('more = more.withColumn("b", F.lit(2)); (await more.first()).b')).text).toBe("2");
    expect((await kernel.execute("(await more.first()).c")).error?.traceback).toMatch(/TS\d+/);
  });

  test.each([
    ['trips.select("ci|")', ["city"]],
    ['trips.filter(F.col("t|', ["tags"]],
    ['trips.filter("1 < size(ta|)")', ["tags"]],
    ["trips.rdd.map((row) => row.c|", ["city"]],
    ["%%sql\nSELECT f| FROM trips", ["`fare paid`"]],
    ["%%sql\nSELECT * FROM tr|", ["trips"]],
    ["%%sql\nSELECT * FROM trips JOIN mark|", ["marks", "marked"]],
    ["%%sql\nSELECT mar| FROM MARKED", ["mark"]],
    ["%%sql\nSELECT date_fo|", ["date_format"]],
  ])("complete %j", async (marked, expected) => {
    expect(await completions(marked)).toEqual(expected);
  });
});
