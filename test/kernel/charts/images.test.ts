// A user's chart, from the value in a cell to the saved image.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCanvas, loadImage } from "@napi-rs/canvas";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { chartBundle, VEGA_LITE } from "#kernel/charts/bundle.js";
import { measureText } from "#kernel/charts/images/canvas.js";
import { encodePng } from "#kernel/charts/images/png.js";
import { renderReport } from "#kernel/cli/report.js";
import { asJson } from "#kernel/display/chart.js";
import { sharedFolder } from "../../support/folders.js";
import { type Json, startKernel, type TestKernel } from "../../support/kernel.js";

const BAR_BLUE = [76, 120, 168];
const ROWS = [
  { city: "Oslo", delay: 3, at: { hour: 1 }, "a.b": 1 },
  { city: "Rome", delay: 5, at: null, late: true },
];

const bars = (data: unknown, x = "city", y = "delay", more = {}) => ({
  data,
  mark: "bar",
  encoding: { x: { field: x }, y: { field: y, type: "quantitative" } },
  ...more,
});
const draw = (spec: object): Promise<Json> => chartBundle(asJson(spec), "chart");

async function pixelsOf(png: Buffer) {
  const image = await loadImage(png);
  const context = createCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height);
}

/** The share of a chart's image that has the colour of its bars, give or take the palette's rounding. */
async function barShare(bundle: Json) {
  const { data } = await pixelsOf(Buffer.from(bundle["image/png"], "base64"));
  let found = 0;
  for (let at = 0; at < data.length; at += 4)
    if (BAR_BLUE.every((value, i) => Math.abs(data[at + i] - value) < 4)) found++;
  return found / (data.length / 4);
}

test("a PNG keeps the flat colours of an image exactly", async () => {
  const channel = fc.constantFrom(0, 60, 130, 200, 255);
  const image = fc.tuple(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 9 })).chain(([width, height]) => {
    const length = { minLength: width * height, maxLength: width * height };
    return fc.tuple(fc.constant(width), fc.array(fc.tuple(channel, channel, channel, fc.constant(255)), length));
  });
  const property = fc.asyncProperty(image, async ([width, pixels]) => {
    const rgba = Uint8ClampedArray.from(pixels.flat());
    const read = await pixelsOf(await encodePng(rgba, width, pixels.length / width));
    expect([read.width, [...read.data]]).toEqual([width, [...rgba]]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("text is set in the font that comes with the package, whatever the machine has", () => {
  // Helvetica's widths, in thousandths of an em: a is 556 in both weights, and b 556 or 611.
  expect(measureText("ab", "1000px sans-serif")).toBeCloseTo(1112, -1);
  expect(measureText("ab", "bold 1000px Helvetica, Arial")).toBeCloseTo(1167, -1);
  expect(measureText("ab", '1000px "No Such Font"')).toBeCloseTo(1112, -1);
});

test.each([
  ["a Map", bars({ values: new Map([["a", 3n]]) }, "key", "value")],
  ["a Map with no { values } around it", bars(new Map([["a", 3]]), "key", "value")],
  ["a Map's entries", bars({ values: new Map([["a", 3]]).entries() }, "0", "1")],
  ["a Set of rows", bars({ values: new Set(ROWS) })],
  ["a typed array", bars({ values: Float64Array.of(1, 2) }, "data", "data")],
  ["bare rows in a layer", { layer: [bars(ROWS)] }],
  ["a named Map", bars({ name: "m" }, "key", "value", { datasets: { m: new Map([["a", 3]]) } })],
  ["CSV text", bars({ values: "city,delay\nOslo,3", format: { type: "csv" } })],
  ["a field that some rows lack", bars(ROWS, "late")],
  ["a nested field", bars(ROWS, "city", "at.hour")],
  ["an escaped field", bars(ROWS, "city", "a\\.b")],
  ["a calculated field", bars(ROWS, "city", "twice", { transform: [{ calculate: "2 * datum.delay", as: "twice" }] })],
  ["folded fields", bars(ROWS, "key", "value", { transform: [{ fold: ["delay"] }] })],
  ["a pivot", bars(ROWS, "Oslo", "Rome", { transform: [{ pivot: "city", value: "delay" }] })],
  ["generated data", bars({ sequence: { start: 1, stop: 4, as: "n" } }, "n", "n")],
  [
    "a field that is looked up",
    bars(ROWS, "city", "size", {
      transform: [{ lookup: "city", from: { data: [{ name: "Oslo", size: 2 }], key: "name", fields: ["size"] } }],
    }),
  ],
])("%s is drawn", async (_, spec) => {
  expect(await barShare(await draw(spec))).toBeGreaterThan(0.05);
});

test.each([
  [bars(ROWS, "city", "dealy"), 'no field "dealy". Did you mean delay? It has city, delay, at, a.b, late.'],
  [{ vconcat: [bars(ROWS), { layer: [bars(ROWS, "City")] }] }, "Did you mean city?"],
  [bars(new Map([["a", 1]])), "It has key, value."],
  [bars(ROWS, "a.b"), 'For the column, write "a\\\\.b"'],
  [bars([ROWS[0]], "at.huor"), 'no field "at.huor"'],
  [bars(ROWS, "city", "n", { transform: [{ aggregate: [{ op: "sum", field: "dely", as: "n" }] }] }), '"dely"'],
  [{ data: ROWS, facet: { row: { field: "town" } }, spec: bars(undefined) }, '"town"'],
  [bars({ values: "city;delay\nOslo;3", format: { type: "csv" } }), "It has city;delay."],
])("a field that is in no row is named: %#", async (spec, message) => {
  await expect(draw(spec)).rejects.toThrow(message);
});

test("a size of container becomes a number, and a value that says so is left alone", async () => {
  const row = { city: "container", delay: 1, width: "container" };
  const bundle = await draw(bars([row], "city", "delay", { width: "container", height: "container" }));
  expect(bundle[VEGA_LITE]).toMatchObject({ width: 520, height: 300, data: { values: [row] } });
  expect(bundle.metadata).toEqual({ "image/png": { width: 520 } });
  const stacked = await draw({ vconcat: [bars(ROWS, "city", "delay", { width: "container" })] });
  expect(stacked[VEGA_LITE].vconcat[0].width).toBe(520);
});

test("a chart that is too long for any image says so", async () => {
  const bundle = await draw(bars(ROWS, "city", "delay", { width: 100_000 }));
  expect(bundle["text/plain"]).toMatch(/no saved image: it is 1000\d\d by \d+ pixels/);
});

describe("in a kernel", () => {
  const folder = sharedFolder();
  let kernel: TestKernel;
  const shown = (spec: object) => `display.vegaLite(${JSON.stringify(spec)})`;

  beforeAll(async () => {
    mkdirSync(join(folder, "my data"));
    writeFileSync(join(folder, "my data/delays.csv"), "city,delay\nOslo,3\n");
    const settings = { "spark.master": "local[1]", "kindling.typecheck": "off", "spark.ssl.keyPassword": "opensesame" };
    kernel = await startKernel({ cwd: folder, settings });
  });
  afterAll(() => kernel.shutdown());

  test("the report has a chart of a local file and a large one, and says why it lacks a remote one", async () => {
    const { outputs, displays } = await kernel.run(`process.chdir("my data");
      ${shown(bars({ url: "my%20data/delays.csv" }))};
      display.vegaLite({ ...${JSON.stringify(bars(null))}, width: 300,
        data: Array.from({ length: 12000 }, (_, n) => ({ city: n % 3, delay: 1 })),
        encoding: { x: { field: "city" }, y: { field: "delay", type: "quantitative", stack: null } } });
      ${shown(bars({ url: "https://example.invalid/rows.json?token=1" }))}`);
    expect(await barShare(displays[0])).toBeGreaterThan(0.05);
    expect(await barShare(displays[1])).toBeGreaterThan(0.05);
    const cell = { cell_type: "code", source: "1", metadata: {}, outputs };
    const report = renderReport({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 }, "n.ipynb");
    expect(report.match(/<img src="data:image\/[^"]*" width="\d+"/g)).toHaveLength(2);
    expect(report).toMatch(/It has no saved image: .* https:\/\/example.invalid\/rows.json\./);
  });

  test.for([
    [shown(bars(ROWS, "city", "dealy")), "ChartError", "Did you mean delay?"],
    [`(${JSON.stringify(bars({ values: ROWS }, "cty"))})`, "ChartError", "Did you mean city?"],
    [shown(bars({ url: "absent.csv" })), "ChartError", "absent.csv, cannot be read"],
    [`\ndisplay(spark.sql("SELECT 1 / id FROM range(2)"))`, expect.any(String), /DIVIDE_BY_ZERO.*line 2/s],
  ] as const)("a display that fails, fails its cell: %#", async ([code, name, text]) => {
    const cell = await kernel.execute(code);
    expect([cell.error?.name, cell.stderr]).toEqual([name, ""]);
    expect(cell.error?.traceback).toMatch(text);
    expect(cell.displays.filter((bundle) => VEGA_LITE in bundle)).toEqual([]);
  });

  test("drawing leaves the built-in classes as they were", async () => {
    await kernel.run(shown(bars(ROWS)));
    expect((await kernel.run("JSON.stringify(new Set([1]))")).text).toBe("'{}'");
  });

  test("a secret is not drawn", async () => {
    const image = async (city: string) =>
      (await kernel.run(shown(bars([{ city, delay: 1 }])))).displays[0]["image/png"];
    expect(await image("opensesame")).toBe(await image("*********(redacted)"));
  });
});
