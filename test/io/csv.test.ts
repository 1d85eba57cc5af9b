import { deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { csvSource } from "#engine/io/csv/source.js";
import { MAX_RECORD_BYTES } from "#engine/io/limits.js";
import { localFileSystem as fs } from "#engine/io/local-file-system.js";
import type { CsvOptions } from "#engine/io/options.js";
import { file, folder, partitions, read, recordsOf, saved } from "./support.js";

const csv = (text: string | Uint8Array, options?: CsvOptions, splits = 3) =>
  read(csvSource(file(text), options), splits);

describe("a file as people save it gives what the clean file gives", () => {
  const clean = 'zip,name,price\n00501,"Müller, J",1234.5\n10001,Ann,\n';
  const semicolons = "zip;name;price\n00501;Müller, J;1234,5\n10001;Ann;\n";
  const rows = [
    { zip: "00501", name: "Müller, J", price: 1234.5 },
    { zip: "10001", name: "Ann", price: null },
  ];
  const forms = {
    clean,
    semicolons,
    "thousands points": semicolons.replace("1234", "1.234"),
    "semicolons with a decimal point": semicolons.replace("1234,5", "1234.5"),
    tabs: semicolons.replaceAll(";", "\t"),
    bars: semicolons.replaceAll(";", "|"),
    "a mark and CRLF": `\ufeff${clean.replaceAll("\n", "\r\n")}`,
    "lone CRs": clean.replaceAll("\n", "\r"),
    "mixed line ends and no last one": clean.replace("\n", "\r\n").trimEnd(),
    "Excel's Unicode text": Buffer.from(`\ufeff${semicolons.replaceAll(";", "\t")}`, "utf16le"),
    gzip: gzipSync(clean),
    "a sep= line": `sep=;\r\n${semicolons}`,
    "empty rows": `\n${clean.replace("\n1", "\n\n,,\n  \n1")},,\n\n`,
    "a title": `Sales\n${clean}`,
    "a title with a comma, and a gap": `Sales, 2024\n\n${semicolons}`,
    "a title as a spreadsheet pads it": `Sales,,\nExported,2024-01-05,\n,,\n${clean}`,
    comments: `# made by a tool, version 2\n${clean}`,
    "a separator after every row": clean.replaceAll("\n", ",\n"),
    "a space after every separator": 'zip, name, price\n00501, "Müller, J", 1234.5\n10001, Ann, \n',
    "quotes everywhere": '"zip","name","price"\n"00501","Müller, J","1234.5"\n"10001","Ann",""\n',
  };

  test.each(Object.entries(forms))("%s", async (_, text) => {
    expect(await csv(text, { columns: { price: "number" } })).toEqual(rows);
    expect(await csv(text, {}, 40)).toMatchObject(rows.map(({ zip, name }) => ({ zip, name })));
  });

  test("named columns match in any case and spacing, and come out as named", async () => {
    expect(await csv("UNIT Price ,Note\n2,x\n", { columns: { unitPrice: "number" } })).toEqual([
      { unitPrice: 2, Note: "x" },
    ]);
    expect(await csv("Who,,What\nid,n,price\n1,a,2\n", { columns: { price: "number" } })).toEqual([
      { id: "1", n: "a", price: 2 },
    ]);
  });

  test("each file of a directory has its own header and dialect", async () => {
    const path = folder({ a: "x,y\n1.5,a\n", b: "y;X\nb;2,5\n", c: "", d: "x,y\n" });
    expect(await read(csvSource(path, { columns: { x: "number" } }))).toEqual([
      { x: 1.5, y: "a" },
      { x: 2.5, y: "b" },
    ]);
  });
});

describe("no row or value is lost", () => {
  test.each<[string, CsvOptions, object[]]>([
    ["tags\na|b\nc|d\n", {}, [{ tags: "a|b" }, { tags: "c|d" }]],
    ["x\n1,5\n2\n", { columns: { x: "number" } }, [{ x: 1.5 }, { x: 2 }]],
    ["place,2019,2020\nx,1,2\n", {}, [{ place: "x", 2019: "1", 2020: "2" }]],
    ["a,7\nx,1\n", { header: true }, [{ a: "x", 7: "1" }]],
    [",a\n0,x\n", {}, [{ _c0: "0", a: "x" }]],
    ["a,\nx,y\n", {}, [{ a: "x", _c1: "y" }]],
    ["a,a,a_1\n1,2,3\n", {}, [{ a: "1", a_1_1: "2", a_1: "3" }]],
    ['a\n""\nx\n', {}, [{ a: "" }, { a: "x" }]],
    ['a,b\n5" nail, x \n', {}, [{ a: '5" nail', b: " x " }]],
    ["a,b\n x , y \n", { trim: true }, [{ a: "x", b: "y" }]],
    ['a,b\n"say \\"hi\\"","c:\\\\d,"\n', {}, [{ a: 'say "hi"', b: "c:\\d," }]],
    ['a,b\n"c:\\",x\n', {}, [{ a: "c:\\", b: "x" }]],
    ['a\tb\n"Jaws" 2\t"\n', { quotes: false }, [{ a: '"Jaws" 2', b: '"' }]],
    ["1,2\n", { header: false }, [{ _c0: "1", _c1: "2" }]],
    ["1,2\n", { header: ["a", "b"], columns: { b: "number" } }, [{ a: "1", b: 2 }]],
    ['"odd\nx,y,z\na:b\n1:2\n', { skipLines: 2, separator: ":" }, [{ a: "1", b: "2" }]],
    ["a,b\n1\n", { shortRows: true }, [{ a: "1", b: "" }]],
    ["a\n'=1\n'x\n", { guardFormulas: true }, [{ a: "=1" }, { a: "'x" }]],
    ["'=k\n'@home' tag\n'-5'\n", {}, [{ "'=k": "'@home' tag" }, { "'=k": "'-5'" }]],
  ])("%j with %j", async (text, options, rows) => {
    expect(await csv(text, options)).toEqual(rows);
  });

  test("a column may be called __proto__", async () => {
    expect((await csv("__proto__,b\n1,2\n")).map((row) => Object.entries(row as object))).toEqual([
      [
        ["__proto__", "1"],
        ["b", "2"],
      ],
    ]);
  });

  test.each<[string, CsvOptions, RegExp]>([
    ["a,b\n1,2\n3\n", {}, /line 3: this row has 1 value .* header has 2 .*shortRows/],
    ["\nAnn,31\nBob,45\n", {}, /line 2: the header holds "31", which looks like data.*header: false/],
    ["x\n1,234\n", { columns: { x: "number" } }, /is ambiguous/],
    ["a,b\n1,2,3\n4,5,6\n", {}, /line 2: this row has 3 values/],
    ["name\nSmith, J\nDoe, A\n", {}, /line 2: this row has 2 values/],
    ['a,b\n"1\n2",2\n"x"y,2\n', {}, /line 4: a quoted value .* text after its closing quote.*quotes: false/],
    ['a,b\n1,2\n"open,2\n3,4\n', {}, /line 3: a quoted value .* never closed/],
    ['"a,b\n1,2\n', {}, /line 1: a quoted value .* never closed/],
    ["a,b\n1,2\n", { columns: { c: "number" } }, /no column "c". Its columns are "a", "b"/],
    ["Id,ID\n1,2\n", { columns: { id: "number" } }, /could be any of "Id", "ID"/],
    [
      'a,b\n\n"x\ny",n/a\n',
      { columns: { b: "number" } },
      /line 4: "n\/a" in column "b" is not a number.*nullValues: \["n\/a"\]/,
    ],
  ])("%j with %j is refused", async (text, options, message) => {
    await expect(csv(text, options)).rejects.toThrow(message);
  });

  test("Spark's parts are read with its defaults in mind", async () => {
    const part = (number: number) => `part-0000${number}-01234567-89ab-cdef-0123-456789abcdef-c000.csv`;
    const path = folder({ [part(0)]: 'x,"c:\\\\d,e"\n', [part(1)]: 'y,"a""b"\n' });
    await expect(read(csvSource(path))).rejects.toThrow(/unlike the others.*header: false/);
    expect(await read(csvSource(path, { header: ["k", "v"] }))).toEqual([
      { k: "x", v: "c:\\d,e" },
      { k: "y", v: 'a"b' },
    ]);
  });

  test("a first row past the limit is refused, and a second is read", async () => {
    const long = ",".repeat(5 * 2 ** 20);
    await expect(csv(`a${long}\n`)).rejects.toThrow("first row over 4 MiB");
    expect(await csv(`a\n"${long}"\n`)).toEqual([{ a: long }]);
  });

  test("a misspelt option is refused at the call", () => {
    expect(() => csvSource("x", { delimiter: ";" } as CsvOptions)).toThrow(/no option "delimiter".*separator/);
    expect(() => csvSource("x", { columns: { a: "int" as "number" } })).toThrow(/"number", "bigint"/);
  });
});

describe("the header", () => {
  test.each([
    ["# exported by logger, v2\nx,y\n1,2\n3,4\n", 1],
    ["#exported,v2\nx,y\n1,2\n", 1],
    ["// made by, a tool\n// for, us\nname,city\nAl,Rome\n", 2],
    ["name,,\nAl,x,y\nBo,z,w\n", 1],
    ["Staff,\nname,city\nAl,Rome\n", 1],
    ["Sales, by region\nx,y\n1,2\n", 1],
    ["Sales\n\nx\n1\n", 2],
  ])("of %j is asked for, and either answer works", async (text, below) => {
    await expect(csv(text)).rejects.toThrow(`{ skipLines: 0 } if it is the header, or { skipLines: ${below} }`);
    const lines = text.split("\n").filter(Boolean);
    expect(await csv(text, { skipLines: 0 })).toHaveLength(lines.length - 1);
    const names = text.split("\n")[below].split(",");
    expect(Object.keys((await csv(text, { skipLines: below }))[0] as object)).toEqual(names);
    expect(Object.keys((await csv(text, { columns: { [names[0]]: "string" } }))[0] as object)).toEqual(names);
  });

  test.each([
    ["#,name\nx,Al\ny,Bo\n", ["#", "name"]],
    ["#id,name\nx,Al\ny,Bo\n", ["#id", "name"]],
    ["# x,y\n1,2\n3,4\n", ["# x", "y"]],
    ["# Exported\n# by: us\nname,city\nAl,Rome\n", ["name", "city"]],
    ["Staff\n\nname,city\nAl,Rome\n", ["name", "city"]],
    ["name,n\r\r\nAl,x\r\r\nBo,1\r\r\n", ["name", "n"]],
  ])("of %j is plain", async (text, names) => {
    expect(Object.keys((await csv(text))[0] as object)).toEqual(names);
  });
});

test.each([
  ["a;b\n1,234;2,5\n", 1.234],
  ['a,b\n"1,234",2.5\n', 1234],
  ["a,b\n1.234,x\n", 1.234],
  ["a;b\n1.234;2.5\n", "ambiguous"],
  ["a\tb\n1.234\t2,5\n", "ambiguous"],
])("a number in %j does not depend on which other columns are typed", async (text, value) => {
  for (const b of ["string", text.includes("x") ? "string" : "number"] as const) {
    const outcome = await csv(text, { columns: { a: "number", b } }).then(
      ([row]) => (row as { a: number }).a,
      (error) => /ambiguous/.exec(error.message)?.[0],
    );
    expect(outcome).toBe(value);
  }
});

test("apostrophes are taken off only the parts that Kindling guarded", async () => {
  const rows = [{ a: "'=1" }];
  expect(await read(csvSource(await saved([rows], { kind: "csv", options: { guardFormulas: false } })))).toEqual(rows);
  const ours = folder({ "theirs.csv": "a\n'=1\n" }, await saved([rows], { kind: "csv" }));
  expect(await read(csvSource(ours))).toEqual([...rows, ...rows]);
  expect(await read(csvSource(folder({ "part-00000.csv": "a\n'=1\n" })))).toEqual(rows);
});

test("Hadoop's .deflate files are read", async () => {
  expect(await read(csvSource(file(deflateSync("a\nb\n"), "part-0.csv.deflate")))).toEqual([{ a: "b" }]);
});

test("every split that fails names the first bad line", async () => {
  const good = "1,2\n".repeat(90_000);
  for (const later of ["1,2,3\n", '"x"y,2\n', "\xff,2\n"]) {
    const text = `a,b\n${good}1\n${later}${good}${later}`;
    const source = csvSource(file(Buffer.from(text, "latin1")));
    for (const split of source.plan(fs, source.list(fs), 2)) {
      await expect(recordsOf({ ...split, startsQuoted: false } as typeof split)).rejects.toThrow(
        "line 90002: this row",
      );
    }
  }
});

describe("splits", () => {
  const value = fc.string({ unit: fc.constantFrom("a", "é", ",", '"', "\n", "\r\n", "\\", " "), maxLength: 8 });

  test.each(['"', "\\"] as const)(
    "fall anywhere among quoted separators and line breaks (escape %s)",
    async (escapeWith) => {
      const special = escapeWith === '"' ? /"/g : /["\\]/g;
      const cell = (text: string) =>
        /^ *("|$)|[,\n]/.test(text) ? `"${text.replace(special, `${escapeWith}$&`)}"` : text;
      await fc.assert(
        fc.asyncProperty(fc.array(fc.tuple(value, value)), fc.integer({ min: 1, max: 80 }), async (rows, count) => {
          const text = `a,b\n${rows.map((row) => row.map(cell).join(",")).join("\r\n")}`;
          expect(await csv(text, { escape: escapeWith }, count)).toEqual(rows.map(([a, b]) => ({ a, b })));
        }),
        { seed: 2, numRuns: 100 },
      );
    },
  );

  test("of a large file come from a survey, even when a value holds whole splits that look like rows", async () => {
    const rows = Array.from({ length: 9000 }, (_, id) => ({ id, text: "7,x\n".repeat(id === 4000 ? 60_000 : id % 9) }));
    const text = `id,text\n${rows.map((row) => `${row.id},"${row.text}"\n`).join("")}`;
    const source = csvSource(file(text), { columns: { id: "number" } });
    expect(source.survey?.(source.plan(fs, source.list(fs), 7))?.splits).toHaveLength(7);
    for (const count of [1, 2, 7]) expect(await read(source, count)).toEqual(rows);
    expect((await partitions(source, 7)).filter((part) => part.length > 0).length).toBeGreaterThan(3);
    await expect(csv(`${text}oops,x\n`, { columns: { id: "number" } }, 7)).rejects.toThrow(
      `line ${text.split("\n").length}:`,
    );
  });

  test("stop at a row past the limit", async () => {
    const path = file(`a,b\n1,2\n3,"${`${"x".repeat(1023)}\n`.repeat(MAX_RECORD_BYTES / 1024 + 200)}`);
    await expect(read(csvSource(path), 1)).rejects.toThrow(/line 3: this row is longer than the limit of 64 MiB/);
  });

  test("any text gives the same rows however it is split, or a message with the file's name", async () => {
    const unit = fc.constantFrom("a", "1", ",", ";", '"', "\\", "\n", "\r", " ", "\t");
    await fc.assert(
      fc.asyncProperty(fc.string({ unit, maxLength: 40, size: "max" }), async (text) => {
        const source = csvSource(file(text));
        const outcome = (count: number) =>
          read(source, count).catch((error) => (error.name === "FileFormatError" ? "refused" : Promise.reject(error)));
        expect(await outcome(9)).toEqual(await outcome(1));
      }),
      { seed: 3, numRuns: 250 },
    );
  });
});
