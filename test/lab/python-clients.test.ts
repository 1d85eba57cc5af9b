import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { CHECKOUT, KINDLING, runCommand, startCommand } from "../support/command.js";
import { jupyterEnvironment } from "../support/lab.js";
import { writeNotebook } from "../support/notebook.js";

const cwd = mkdtempSync(join(tmpdir(), "kindling-test-"));
const options = { cwd, env: { ...jupyterEnvironment(cwd), PYTHONPATH: join(cwd, "site") } };
const read = (name: string) => readFileSync(join(cwd, name), "utf8");

beforeAll(async () => {
  await runCommand([...KINDLING, "install"], options);
  await runCommand(["pip", "install", "--no-deps", "--target=site", join(CHECKOUT, "papermill-plugin")], options);
  writeNotebook(join(cwd, "good.ipynb"), [
    "const squares = sc.parallelize([1, 2, 3]).map((n) => n * n).cache()",
    'console.log("total=" + await squares.reduce((a, b) => a + b))',
    "%storage",
  ]);
  writeNotebook(join(cwd, "bad.ipynb"), ['sc.parallelize([1]).foreach(() => { throw new Error("bad" + " record") })']);
});
afterAll(() => rmSync(cwd, { recursive: true, force: true }));

it("passes every check of jupyter_kernel_test, with none skipped", async () => {
  const { stdout, output } = await runCommand(["python3", join(CHECKOUT, "test/lab/kernel_checks.py")], options);
  expect(JSON.parse(stdout), output).toEqual({ run: 13, failed: 0, skipped: 0 });
});

it.each([
  ["jupyter execute", "executed.ipynb", ["jupyter", "execute", "--output=executed"], []],
  ["nbconvert", "converted.html", ["jupyter", "nbconvert", "--execute", "--to=html", "--output=converted"], []],
  ["papermill", "milled.ipynb", ["papermill"], ["milled.ipynb"]],
])("runs under %s, which a failed cell fails", async (_, result, before, after) => {
  await runCommand([...before, "good.ipynb", ...after], options);
  expect(read(result)).toContain("total=14");
  const failed = await startCommand([...before, "bad.ipynb", ...after], options).ended;
  expect([failed.code, failed.output]).toEqual([1, expect.stringContaining("bad record")]);
});

it("takes papermill's parameters, of every JSON type", async () => {
  const parameters = {
    k: 8,
    rate: -0.5,
    label: 'a "b" \\ \n😀',
    on: true,
    none: null,
    ids: [1, 2],
    deep: { "a b": [{}] },
  };
  const defaults = Object.keys(parameters).map((name) => `const ${name}: unknown = 0; // a default`);
  writeNotebook(join(cwd, "parameters.ipynb"), [
    { source: defaults.join("\n"), metadata: { tags: ["parameters"] } },
    `console.log(JSON.stringify({ ${Object.keys(parameters)} }))`,
  ]);
  const { output } = await runCommand(
    ["papermill", "parameters.ipynb", "out.ipynb", "-y", JSON.stringify(parameters)],
    options,
  );
  expect(output).not.toContain("unknown parameter");
  expect(JSON.parse(JSON.parse(read("out.ipynb")).cells[2].outputs[0].text.join(""))).toEqual(parameters);
});

it("saves, with `kindling run`, a notebook that nbformat finds valid, whatever it was given and shown", async () => {
  const shown = `display.html(42 as any); display.svg(undefined as any); display.raw("text/csv", { a: 1 });
    display.raw("image/png", [1, 2]); display.raw("application/json", "{"); display.raw("metadata", "x");
    console.log("\\ud800"); throw Object.assign(new Error(), { name: 5, message: {} })`;
  const cells = [
    {
      cell_type: "markdown",
      id: "same",
      source: "a",
      outputs: [],
      execution_count: 1,
      attachments: { a: 1, b: { "image/png": 2 } },
    },
    { cell_type: "heading", id: "same", level: 1, source: ["a"], metadata: [] },
    {
      cell_type: "code",
      id: "has space",
      source: "1",
      attachments: {},
      metadata: { name: "", collapsed: "no", scrolled: 1 },
    },
    {
      cell_type: "code",
      source: shown,
      metadata: { tags: "raises-exception, a,a", execution: { at: 1 }, jupyter: [] },
    },
  ];
  const untidy = [5, 2, undefined].map((nbformat_minor, index) => {
    const notebook = { nbformat: 4, nbformat_minor, worksheets: [], metadata: { title: 1, authors: "me" } };
    const kept =
      index === 0 ? cells : cells.slice(0, 2).map((cell) => (index === 1 ? cell : { ...cell, id: undefined }));
    writeFileSync(join(cwd, `untidy${index}.ipynb`), JSON.stringify({ ...notebook, cells: kept }));
    return `untidy${index}.ipynb`;
  });
  const files = ["good.ipynb", "bad.ipynb", ...untidy];
  for (const file of files) {
    const { code, output } = await startCommand([...KINDLING, "run", file, "-o", `run-${file}`], options).ended;
    expect(code, output).toBe(file === "bad.ipynb" ? 1 : 0);
  }
  const check =
    "import json, nbformat, sys; print([str(e) for p in sys.argv[1:] for e in nbformat.validator.iter_validate(json.load(open(p)))])";
  const { stdout } = await runCommand(["python3", "-c", check, ...files.map((file) => `run-${file}`)], options);
  expect(stdout).toBe("[]\n");
  const saved = JSON.parse(read("run-untidy0.ipynb")).cells;
  expect(new Set(saved.map(({ id }: { id: string }) => id)).size).toBe(4);
  expect(saved[3].outputs[0].data).toEqual({ "text/html": ["42"] });
});
