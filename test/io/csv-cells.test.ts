import { expect, test } from "vitest";
import { csvSource } from "#engine/io/csv/source.js";
import type { ColumnType, CsvOptions } from "#engine/io/options.js";
import { file, read } from "./support.js";

/** Reads cells as a column of a type. The file is separated by `separator`, and by commas without one. */
async function column(type: ColumnType, cells: string[], options: CsvOptions = {}) {
  const text = [["k", "v"], ...cells.map((cell) => ["x", `"${cell}"`])]
    .map((row) => row.join(options.separator))
    .join("\n");
  const rows = (await read(csvSource(file(text), { ...options, columns: { v: type } }))) as { v: unknown }[];
  return rows.map(({ v }) => (v instanceof Date ? v.toISOString().replace("T00:00:00.000Z", "") : v));
}

test.each<[ColumnType, string[], CsvOptions, unknown[]]>([
  [
    "number",
    ["1.234", " -2 ", "+.5", "1E3", "", "NaN", "-inf"],
    {},
    [1.234, -2, 0.5, 1000, null, Number.NaN, -Infinity],
  ],
  ["number", ["1,234", "1,234.5", "12,34,567"], {}, [1234, 1234.5, 1234567]],
  ["number", ["1,234", "2,5", "1.000", "1\u00a0234,5"], {}, [1.234, 2.5, 1000, 1234.5]],
  ["number", ["1,234", "2,5"], { separator: ";" }, [1.234, 2.5]],
  ["date", ["1/2/49", "1/2/50"], { dateOrder: "mdy", firstYear: 1950 }, ["2049-01-02", "1950-01-02"]],
  ["number", ["1,234"], { decimal: "." }, [1234]],
  ["number", ["−１２", "1'000"], {}, [-12, 1000]],
  ["number", ["NA", "1"], { nullValues: ["NA"] }, [null, 1]],
  ["bigint", ["9007199254740993", "12.0", ""], {}, [9007199254740993n, 12n, null]],
  ["boolean", ["TRUE", "false", "Yes", "0", ""], {}, [true, false, true, false, null]],
  ["string", ["00501", "", " a "], {}, ["00501", "", " a "]],
  [
    "date",
    ["2024-01-02", "2024/1/2", "20240102", "2.1.2024", "2 Jan 2024", "January 2nd, 2024", "02-Jan-24"],
    {},
    Array(7).fill("2024-01-02"),
  ],
  ["date", ["01/02/2024", "13/02/2024"], {}, ["2024-02-01", "2024-02-13"]],
  ["date", ["1/2/2024", "2/13/2024"], {}, ["2024-01-02", "2024-02-13"]],
  ["date", ["1/2/24", "1/2/70"], { dateOrder: "mdy" }, ["2024-01-02", "1970-01-02"]],
  ["date", ["0099-01-01", "2024-02-29", ""], {}, ["0099-01-01", "2024-02-29", null]],
  [
    "date",
    ["2024-03-10 02:30", "2024-03-10T02:00:00.000123-00:30", "3/10/2024 2:30:00 AM", "Sun, 10 Mar 2024 02:30:00 GMT"],
    { dateOrder: "mdy" },
    Array(4).fill("2024-03-10T02:30:00.000Z"),
  ],
])("%s cells %j with %j", async (type, cells, options, values) => {
  expect(await column(type, cells, options)).toEqual(values);
});

test.each<[ColumnType, string[], CsvOptions, RegExp]>([
  ["number", ["1,234"], {}, /line 2: "1,234" in column "v" is ambiguous. Pass \{ decimal: "," \}/],
  ["number", ["1.234"], { separator: ";" }, /is ambiguous. Pass \{ decimal: "." \}/],
  ["number", ["1.5", "1,5"], {}, /line 3: .* pass \{ decimal: "," \}/],
  ["number", ["1,234"], { separator: ";" }, /is ambiguous/],
  ["number", ["9007199254740993.00"], {}, /"bigint" or "string"/],
  ["date", ["02-Jan-55"], {}, /could be in 1955 or 2055.*firstYear/],
  ["number", ["0x10"], {}, /is not a number/],
  ["number", ["12 kg"], {}, /is not a number. To convert it yourself/],
  ["number", ["Total"], {}, /row of totals/],
  ["number", ["10²"], {}, /is not a number/],
  ["number", ["1e999"], {}, /too large/],
  ["number", ["9007199254740993"], {}, /"bigint" or "string"/],
  ["bigint", ["1.5"], {}, /not a whole number/],
  ["boolean", ["maybe"], {}, /is not true or false/],
  ["date", ["01/02/2024"], {}, /line 2: "01\/02\/2024" in column "v" is an ambiguous date. Pass \{ dateOrder/],
  ["date", ["13/02/24"], {}, /ambiguous date/],
  ["date", ["13/02/2024", "02/13/2024"], {}, /line 3: .* in the order "dmy".*dateOrder/],
  ["date", ["2023-02-29"], {}, /is not a date/],
  ["date", ["2 Foo 2024"], {}, /is not a date/],
  ["date", ["2024-01-01 25:00"], {}, /time of day/],
  ["date", ["45293"], {}, /spreadsheet's day number/],
])("%s cells %j with %j are refused", async (type, cells, options, message) => {
  await expect(column(type, cells, options)).rejects.toThrow(message);
});
