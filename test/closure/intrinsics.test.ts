import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { STAND_INS as standIns } from "#engine/closure/optimise/intrinsics.js";
import { sourceOf } from "#engine/closure/source.js";
import { startCluster } from "../embedded/cluster.js";

const { sc } = startCluster({ "spark.master": "local[1]" });
const standInsFor = (code) => sourceOf(runInThisContext(`(x) => ${code}`)).standIns;

test("the stand-ins give what the originals give", () => {
  const given = fc.oneof(
    fc.stringMatching(/^-?\d{0,12}\.?\d{0,12}$/),
    fc.stringMatching(/^[-+. \dex_]{0,8}$/),
    fc.double().map(String),
    fc.constantFrom("-0", "-0.0", "", "-", ".", "Infinity", "0x1f", "9007199254740993", null, undefined, 2n, true, [7]),
  );
  fc.assert(
    fc.property(
      given,
      (value) =>
        Object.is(standIns.Number(value), Number(value)) &&
        Object.is(standIns.parseFloat(value), Number.parseFloat(value)),
    ),
    { seed: 11, numRuns: 20_000 },
  );
});

test.each([
  "new Number(x)",
  "x instanceof Number",
  "x.constructor === Number || Number(x)",
  "Number.prototype",
  "[Number]",
  "x.map(Number)",
  "Number(...x)",
  "Number()",
  "Number.isNaN(x)",
  "Number(x) + Number.prototype",
  "Number(x) + Number.name",
  "Number(x) + Number[x]",
  "Number(x) + Number.hasOwnProperty('NaN')",
  "Number.isNaN = Number(x)",
  "parseFloat(x) + parseFloat.isNaN",
  "x.split(',').map(Number, x)",
  "x.split(',').includes(Number)",
  "x.split(',')[map](Number)",
  "x.split(',').pop().map(Number)",
  "x.slice(1).map(Number)",
  "x.split(',').map(Number).concat(Number)",
])("%s keeps the original", (code) => expect(standInsFor(code)).toEqual([]));

test("direct calls get stand-ins", () => {
  expect(standInsFor("Number(x) + parseFloat(x)")).toEqual(["Number", "parseFloat"]);
});

const CONVERTERS = [
  (line) => line.split(",").map(Number),
  (line) => line.split(",").map(parseFloat),
  (line) => line?.split(/,/).slice(1).filter(Boolean).map(Number),
  (line) => line.split(",").map((field) => (Number.isNaN(Number(field)) ? Number.MAX_VALUE : Number(field))),
  (line) => line.split(",").map(Number).filter(Number.isInteger),
];

test.each(CONVERTERS)("%s gets a stand-in, and gives in a task what it gives here", async (convert) => {
  const field = fc.oneof(fc.stringMatching(/^-?\d{0,9}\.?\d{0,9}$/), fc.stringMatching(/^[-+. \dex_]{0,6}$/));
  const lines = fc.sample(fc.array(field), { seed: 5, numRuns: 300 }).map((fields) => fields.join());
  lines.push("-0,,Infinity,0x1f,1e3, 7 ,7px,9007199254740993");
  expect(sourceOf(convert).standIns).toHaveLength(1);
  expect(await sc.parallelize(lines).map(convert).collect()).toEqual(lines.map(convert));
});

test("a task parses with them, and a variable of the same name still wins", async () => {
  const lines = sc.parallelize(["1.5,-2,x"]);
  expect(await lines.map((line) => line.split(",").map((field) => Number(field))).first()).toEqual([
    1.5,
    -2,
    Number.NaN,
  ]);
  // biome-ignore lint/suspicious/noShadowRestrictedNames: that is the case under test
  const shadowed = ((Number) => lines.map((line) => Number(line)))((text) => text.length);
  expect(await shadowed.first()).toBe(8);
});
