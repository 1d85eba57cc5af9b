import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sourceOf } from "#engine/closure/source.js";
import { startCluster } from "../embedded/cluster.js";
import { anyNumber, seeded } from "../values/arbitraries.js";
import { outcome } from "./outcome.js";

const { sc } = startCluster({ "spark.master": "local[1]" });

const withLoop = (loop) => runInThisContext(`(function (a, b) { let s = 0, i = 7\n${loop}\nreturn [s, i, a, b] })`);
const isUnrolled = (fn) => sourceOf(fn).expression !== `(${fn})`;

const { term } = fc.letrec((tie) => ({
  term: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom("a[i]", "b[i]", "b[i + 1]", "s", "i", "-0", "1_0.5", "a.length", "- -i"),
    fc
      .tuple(tie("term"), fc.constantFrom("+", "-", "*", "/", "%", "<", ">>"), tie("term"))
      .map((parts) => `(${parts.join(" ")})`),
    tie("term").map((base) => `(${base}) ** 2`),
    tie("term").map((argument) => `Math.abs(${argument})`),
  ),
}));
const head = fc.constantFrom(
  "let i = 0; i < a.length; i++",
  "var j = (i = 0); i < a.length; ++i, ++j",
  "i = a.length - 1;\ni >= 0;\ni -= 2",
  "let i = 0, n = a.length; i < n--; i++",
);
const body = fc
  .tuple(term, term)
  .chain(([x, y]) =>
    fc.constantFrom(
      `s += ${x}`,
      `b[i] = ${x}; // done`,
      `{ const d = ${x} // no semicolon\n s += d * ${y} }`,
      `{\n const n = 2; s -= n;\n /* a\n comment */ b[i] = i }`,
      `{ var t = ${x}\n ++s\n s = t - ${y} }`,
    ),
  );

test("an unrolled loop gives what the loop gives, or fails as it does, and keeps its lines", () => {
  const odd = fc.constantFrom("2", 3n, null, undefined);
  const item = fc.oneof({ arbitrary: anyNumber, weight: 100 }, { arbitrary: odd, weight: 1 });
  const vector = fc.array(item, { maxLength: 40, size: "max" });
  fc.assert(
    fc.property(head, body, fc.tuple(vector, vector), (head, body, args) => {
      const fn = withLoop(`for (${head}) ${body}`);
      const { expression } = sourceOf(fn);
      expect(isUnrolled(fn)).toBe(true);
      expect(expression.split("\n").length).toBe(String(fn).split("\n").length);
      expect(outcome(runInThisContext(expression), structuredClone(args))).toEqual(outcome(fn, structuredClone(args)));
    }),
    seeded(400),
  );
});

test.each([
  "for (let i = 0; i < 3; i++) b[i] = () => i",
  "for (let i = 0; i < 3; i++) s += a.at(i)",
  "for (let i = 0; i < 3; i++) s += a[i].x",
  "for (let i = 0; i < 3; i++) { const p = a[i]; s += p.x }",
  "for (let i = 0; i < 3; i++) if (i === 2) s += b[i]",
  "for (let i = 0; i < 3; i++) s += `\n`",
])("%s is left alone", (loop) => expect(isUnrolled(withLoop(loop))).toBe(false));

test("a loop in the head of another is unrolled with it", () => {
  const fn = withLoop("for (let i = (() => { for (let j = 0; j < 20; j++) s += j; return 1 })(); i < 20; i++) s -= i");
  expect(runInThisContext(sourceOf(fn).expression)()).toEqual(fn());
});

test("a task's error names the line in the loop", async () => {
  const distance = runInThisContext(
    `(p, q) => {
      let sum = 0;
      for (let i = 0; i < p.length; i++) {
        const gap = p[i] - q[i];
        sum += gap * gap;
      }
      return sum;
    }`,
    { filename: "In[3]" },
  );
  expect(isUnrolled(distance)).toBe(true);
  const points = sc.parallelize([[3, 4]]);
  expect(await points.map((p) => distance(p, [0, 0])).first()).toBe(25);
  await expect(points.map((p) => distance(p)).first()).rejects.toMatchObject({
    stack: expect.stringContaining("cell 3, line 4"),
  });
  const inThirdRound = points.map(() => distance([1, 2, 3n], [1, 2, 3])).first();
  await expect(inThirdRound).rejects.toMatchObject({ stack: expect.stringContaining("cell 3, line 4") });
});
