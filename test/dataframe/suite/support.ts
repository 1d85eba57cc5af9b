import { vi } from "vitest";

export const staff = (spark) =>
  spark.createDataFrame(
    [
      [1, "Ann", "eng", 120, "2020-01-15"],
      [2, "Bob", "eng", 95, "2021-06-30"],
      [3, "Cy", "ops", 70, "2019-12-31"],
      [4, "Di", "ops", null, "2022-02-28"],
      [5, "Ed", null, 70, "2023-03-05"],
    ],
    "id int, name string, dept string, pay int, hired date",
  );

/** The rows as arrays, in order. */
export const rows = async (df) => (await df.collect()).map(Object.values);

/** The rows as arrays, in an order that does not depend on the engine. */
export const sorted = (df) => rows(df.orderBy(...df.columns.map((name) => `\`${name}\``)));

export async function printed(print) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    await print();
    return log.mock.calls.join("\n");
  } finally {
    log.mockRestore();
  }
}

/** A row with a value of every type, and a row of NULLs. */
export const EVERY_TYPE = `
  SELECT 1 AS k, true AS b, -1Y AS t, 300S AS s, 9007199254740993L AS l, 1.5F AS f, 0.1D AS d, -12.5 AS small,
    CAST('12345678901234567890.12' AS DECIMAL(38, 2)) AS large, 'a long string, naïve 😀' AS text, X'00FF' AS bytes,
    DATE '1969-12-31' AS day, TIMESTAMP '1969-12-31 23:59:59.999' AS at, TIMESTAMP_NTZ '2024-02-29 01:02:03' AS clock,
    INTERVAL '2' DAY AS span, array(1, NULL) AS list, map('x', array(1.5D)) AS dict, named_struct('a', 1, 'b c', 'z') AS rec
  UNION ALL SELECT 2${", NULL".repeat(17)}`;

/** A value that shows whether a row was computed again. Outside a lambda, `uuid()` would repeat. */
export const ANEW_EACH_RUN = "transform(array(id), x -> uuid())[0]";
