import { expect, test } from "vitest";
import { effectsOf } from "#engine/closure/mutation.js";
import { parentsOf, parse } from "#engine/closure/syntax.js";

function effects(text) {
  const program = parse(`(${text})`);
  const found = Object.entries(effectsOf(program, parentsOf(program)));
  return found.flatMap(([name, holds]) => (holds ? [name] : [])).join(" ");
}

test.each([
  ["(a, b) => a + b", "givesNew absorbs"],
  ["(r) => ({ big: r.n > $cell.limits.n, size: r.items.length })", "givesNew absorbs"],
  ["(a, b) => a.map((x, i) => x + b[i])", "givesNew absorbs"],
  ["(a, b) => [(0, $cell.add)(a[0], b[0]), a[1] + b[1]]", "givesNew"],
  [
    "function add(a, b) { const sum = new Array(a.length); for (let i = 0; i < 2; i++) sum[i] = a[i] + b[i]; return sum; }",
    "givesNew absorbs",
  ],
  ["(a, b) => { a[0][1] += b[0]; a.push(b.length); return a; }", "mutates absorbs"],
  ["(a, b) => { a.push(b); return a; }", "mutates"],
  ["(a, b) => { b[0] += a[0]; return b; }", "mutates"],
  ["(a, b) => { [a.x] = b; return a; }", "mutates"],
  ["(a, b) => { a = b; a.n++; return 1; }", "mutates"],
  ["(a, b) => { helper(b); return a; }", ""],
  ["(a, b) => (a.n > b.n ? a : b)", ""],
  ["(a, b) => [...a, b]", ""],
  ["(...both) => both[1]", ""],
  ["(_, r) => Object.assign({}, r)", ""],
  ["(_, r) => { const row = {}; r.forEach((x, i) => { row[i] = x; }); return row; }", ""],
  ["(_, r) => [...r].sort()", ""],
  ["class P { constructor(x) { this.x = x; } }", ""],
  ["class P { bump() { this.x++; } }", "mutates"],
  ["(_, r) => Object.assign(r, { n: 1 })", "mutates"],
  ["(_, r) => { const rows = [r]; rows[0].n++; }", "mutates"],
  ["(_, r) => { const [row] = [r]; row.n++; }", "mutates"],
  ["(_, r) => { for (const row of [r]) row.n++; }", "mutates"],
  ["(_, r) => { let row = {}; row = r; row.n++; }", "mutates"],
  ["(_, r) => { new Uint8Array(r)[0] = 1; }", "mutates"],
  ["(_, r) => r.slice(1).reverse()", "mutates"],
  ["(_, r) => r[name]()", "mutates"],
  ["(_, r) => [].push.call(r, 1)", "mutates"],
  ["(_, r) => Reflect.set(r, 1, 1)", "mutates usesCaptured"],
  ["function* (_, r) { const row = {}; for (row.i of r) yield row; }", "mutates"],
  ["(_, r) => { const row = {}; return { next() { row.i++; return { value: row }; } }; }", "mutates"],
  ["() => $cell.DEFAULT", "usesCaptured"],
  ["(r) => table.get(r)", "usesCaptured"],
  ["(r) => { $cell.row.i = r; return $cell.row; }", "mutates usesCaptured"],
  ["(r) => { const pair = [last, r]; last = r; return pair; }", "mutates usesCaptured"],
  ["function f() { return (f.row ??= {}); }", "mutates usesCaptured"],
])("%s: %s", (text, expected) => {
  expect(effects(text)).toBe(expected);
});
