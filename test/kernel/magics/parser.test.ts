import fc from "fast-check";
import { expect, test } from "vitest";
import { allSteps, codeSteps, parseCell, splitWords } from "#kernel/magics/parser.js";

const vocabulary = {
  isMagic: (name: string) => ["%storage", "%config", "%time", "%%time"].includes(name),
  isVariable: (name: string) => name === "size",
};
const parse = (code: string) => parseCell(code, vocabulary);
const magicsIn = (code: string) =>
  allSteps(parse(code).steps).flatMap((step) => (step.kind === "magic" ? step.name : []));

test("line magics mix with code, which keeps its lines", () => {
  expect(parse("const a = 1\n%storage a\n\n(a)").steps).toMatchObject([
    { kind: "code", text: "const a = 1\n", line: 0 },
    { kind: "magic", name: "%storage", args: ["a"] },
    { kind: "code", text: "\n\n(a)", line: 1 },
  ]);
});

test("%time takes the rest of its line, and a cell magic the rest of the cell", () => {
  const { steps, script } = parse("%%time\n%time f(1)\ng()");
  expect(script).toBe("      \n      f(1)\ng()");
  expect(steps).toMatchObject([
    {
      name: "%%time",
      body: "%time f(1)\ng()",
      steps: [{ name: "%time", args: [], body: "f(1)", steps: [{ text: "      f(1)", line: 1 }] }, { text: "\ng()" }],
    },
  ]);
});

test.for([
  "const text = `\n%storage\n`",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is a cell's source
  "const text = `${[`\n%storage\n`]}\n%storage\n`",
  "const text = `unfinished\n%storage",
  "/*\n%storage\n*/",
  "f(7\n%storage\n)",
  "const r = 7\n  % 2",
  "const r = 7\n%size",
  "const n = 2, r = 7\n%n",
  "7 %storage",
])("%j holds no magic", (code) => {
  expect(magicsIn(code)).toEqual([]);
});

test.for([
  "// it's `\n%storage",
  "const quote = /[`'(]/\n%storage",
  "@sealed class A<T> { x!: T }\n%storage",
  "f()\r\n  %storage\r\n",
])("%j holds one", (code) => {
  expect(magicsIn(code)).toEqual(["%storage"]);
});

test("a mistyped magic after code is still a magic", () => {
  expect(magicsIn("f()\n%storgae")).toEqual(["%storgae"]);
});

test("words split at spaces outside quotes", () => {
  expect(splitWords(` a=1  b="x y" 'c=it"s' d=C:\\new e=spark://h // why`)).toEqual([
    "a=1",
    "b=x y",
    'c=it"s',
    "d=C:\\new",
    "e=spark://h",
  ]);
});

test("any word survives quoting as JSON", () => {
  const property = fc.property(fc.array(fc.string({ unit: "binary" })), (words) => {
    expect(splitWords(words.map((word) => JSON.stringify(word)).join(" "))).toEqual(words);
  });
  fc.assert(property, { seed: 1 });
});

test("any text parses, and the script is that text with only magics blanked", () => {
  const fragments = [..."%\n\n `$}()'\"/\\a;@#😀", ..."%% %time %%time %storage %x \r\n `${ /* */".split(" ")];
  const text = fc.array(fc.oneof(fc.constantFrom(...fragments), fc.constant("\n%storage ")), { size: "medium" });
  const property = fc.property(text, (parts) => {
    const code = parts.join("");
    const { steps, script } = parse(code);
    let restored = script;
    for (const step of allSteps(steps)) {
      if (step.kind !== "magic") continue;
      expect(script.slice(step.start, step.end)).toMatch(/^;? *$/);
      restored = restored.slice(0, step.start) + code.slice(step.start, step.end) + restored.slice(step.end);
    }
    expect(restored).toBe(code);
    const lines = script.split(/\r\n?|\n/);
    for (const { text, line } of codeSteps(steps)) expect(lines[line]).toContain(text.split(/\r|\n/)[0].trim());
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  "!ls",
  "!ls -la | wc -l",
  "! pip install x",
  "!./run.sh",
  "!/bin/echo hi",
  "!python3.11 -V",
  "!echo it's `date` (",
  "!size --version",
  "!size notes.txt",
  "const a = fs.ls\n!ls",
  "if (size) {}\n!ls",
])("%j ends with a command", (code) => {
  expect(parse(code).steps.at(-1)).toMatchObject({ name: "!", body: code.split("!")[1].trim() });
});

test.each([
  "!size",
  "!size.length",
  "!size -1",
  "!size in {}",
  "!size as boolean",
  "!!ls",
  "!(ls)",
  "![]",
  "!0",
  "!true",
  "!await ls",
  "!function () {}()",
  "!missing(1)",
  "!missing.has(1)",
  "!missing === true",
  "!/a/.test(size)",
  "const ls = 1\n!ls",
  "!ls\nfunction ls() {}",
  "size &&\n!ls",
  "f(\n!ls\n)",
  "`\n!ls\n`",
  "/*\n!ls\n*/",
])("%j is JavaScript", (code) => {
  expect(magicsIn(code)).toEqual([]);
});
