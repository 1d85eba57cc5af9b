import { utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Checker } from "#kernel/cells/compiler/checker.js";
import { declarationsOf } from "#kernel/cells/compiler/declarations.js";
import { rewriteCell } from "#kernel/cells/compiler/rewrite-cell.js";
import { transpile } from "#kernel/cells/compiler/transpile.js";
import { parse } from "#kernel/cells/compiler/typescript.js";
import { HOOKS } from "#kernel/cells/hooks.js";
import { Scope } from "#kernel/cells/scope.js";
import { scratchFolder } from "../../support/folders.js";

/** Runs a cell with no kernel. `line()` gives the line that it is called on. */
function run(source: string): Promise<unknown> {
  const line = () => Number(/cell:(\d+)/.exec(String(new Error().stack))?.[1]);
  const scope = new Scope({ ...HOOKS, line });
  const surroundings = {
    filename: "/cell",
    isDeclared: () => false,
    methods: [],
    importedTypes: new Set<string>(),
    containers: new Set<string>(),
  };
  const { script, declares } = rewriteCell(transpile(source, true), surroundings);
  scope.declare(declares);
  const at = (_line: number, value: unknown) => value;
  return runInThisContext(script, { filename: "cell" })(scope.members)({ init: scope.initialiser, at });
}

test("every call stays on its line, whatever surrounds it", async () => {
  // HERE records its line, and # becomes a number that keeps names apart.
  const statements = [
    "HERE",
    "interface I# {\n a: 1\n}",
    "/* a\n b */ // c",
    "const a#: Array<\n number\n> = [\n HERE,\n\n HERE]",
    "const t# = `\n$" + "{HERE}\n$" + "{\nHERE}`",
    "enum E# {\n A = HERE,\n B = HERE\n}",
    "namespace N# {\n export const a = HERE\n}",
    "class C# {\n m() { HERE }\n f = HERE\n constructor(\n private p = HERE) {\n HERE } }\nnew C#().m()",
    "function f#(a: 1): 1\nfunction f#(a: any) {\n return (\n <any>[0,\n HERE]) }\nf#(1)",
    "await [1]\n .map(async (\n x) =>\n HERE)[0]",
    "export type T# = 1; export const { b#,\n c# = HERE } = {} as any",
  ];
  const property = fc.asyncProperty(fc.array(fc.constantFrom(...statements), { minLength: 1 }), async (chosen) => {
    const lines = chosen
      .map((text, index) => `${text.replaceAll("#", String(index))};`)
      .join("\n")
      .split("\n");
    const body = lines.map((text, index) => text.replaceAll("HERE", `seen.push([${index + 1}, line()])`)).join("\n");
    const seen = (await run(`const seen = []; ${body}\nseen`)) as [number, number][];
    expect(seen).toHaveLength(lines.join().split("HERE").length - 1);
    expect(seen.filter(([written, found]) => written !== found)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test.for([
  "const { a = () => 1, b: [c = class {}] } = { b: [] }; let d; d = function () {}; RESULT [a.name, c.name, d.name]",
  "let a = 1, b = 2; [a, b] = [b, a]; ({ a, b = 5 } = { a: a + 1 }); RESULT { a, b }",
  "const a = 1; function f(a) { return a } { const a = 3; var b = a } RESULT [f(2), a, b]",
  "function self() { return this } const tag = self; RESULT [self(), tag`x`, self?.()]",
  "RESULT [hoisted(), unset]; function hoisted() { return 1 } var unset = 2",
  "var keys = []; for (var key in { a: 1 }) keys.push(key); for (var [x, y] of [[1, 2]]); RESULT [keys, key, x, y]",
  "class A { constructor(f) { this.f = f } } class B extends A { constructor() { super(() => this.n); this.n = 1; this.g = () => () => this.n } } RESULT [new B().f(), new B().g()()]",
  "class A { n = 1; f = () => this.n; static s = () => this.name; m() { return [2].map((x) => x + this.n) } } RESULT [new A().f(), new A().f.name, A.s(), new A().m()]",
  "const o = { n: 1, m() { return (() => class { n = 2; f = () => this.n; static o = this.name })() } }; RESULT new (o.m())().f()",
  "const seen = []; async function* g() { try { yield 1; yield 2 } finally { seen.push('closed') } } for await (const x of g()) { seen.push(x); break } RESULT seen",
  "const f = async () => await (1, 2) + await 3; RESULT (await f()) ** 2",
])("a cell means what JavaScript means by %s", async (code) => {
  const plain = code.replace(/RESULT ([^;]*)(.*)/, "const result = ($1)$2; ");
  const expected = await runInThisContext(`(async () => { "use strict"; ${plain} return result })()`);
  expect(await run(`${plain} result`)).toEqual(expected);
});

test("a cell needs no more of the earlier ones as the notebook grows", () => {
  const checker = new Checker(tmpdir());
  const files = Array.from({ length: 8 }, (_, index) => {
    const code =
      index === 0
        ? "class Row {}; const rdd0 = sc.parallelize([new Row()])"
        : `const rdd${index} = rdd${index - 1}.cache()`;
    const declared = declarationsOf(parse(code));
    checker.open(code, declared);
    expect(checker.check()).toEqual([]);
    checker.commit(checker.summarise(checker.asSource()), declared, []);
    return checker.project.program.getSourceFiles().length;
  });
  expect(new Set(files.slice(2)).size).toBe(1);
});

test("a cell that passed is checked again only if something that it reads has changed", () => {
  const folder = scratchFolder();
  const checker = new Checker(folder);
  const errorsOf = (code) => {
    const declared = declarationsOf(parse(code));
    checker.open(code, declared);
    const problems = checker.check();
    if (problems.length === 0) checker.commit(checker.summarise(checker.asSource()), declared, []);
    return problems.length;
  };
  const use = "const doubled = n * 2";
  expect(["const n = 1", use].map(errorsOf)).toEqual([0, 0]);
  const programs = vi.spyOn(checker.project.service, "getProgram");
  expect([errorsOf(use), programs.mock.calls.length]).toEqual([0, 0]);
  const imports = 'import { PathLike, statSync } from "node:fs"';
  const importedTypes = () => [errorsOf(imports), checker.importedTypes().has("PathLike")];
  expect([importedTypes(), importedTypes(), importedTypes()]).toEqual(Array(3).fill([0, true]));
  expect(["doubled.toFixed()", "doubled.trim()", 'const n = "one"', use, use].map(errorsOf)).toEqual([0, 1, 0, 1, 1]);

  const fromFile = '(await import("./size.ts")).size * 2';
  const withSize = (size, day) => {
    writeFileSync(join(folder, "size.ts"), `export const size = ${size}`);
    utimesSync(join(folder, "size.ts"), day, day);
    return errorsOf(fromFile);
  };
  expect([errorsOf(fromFile), withSize("1", 1), withSize('"big"', 2)]).toEqual([1, 0, 1]);
});
