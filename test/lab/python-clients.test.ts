import { mkdtempSync, readFileSync, rmSync } from "node:fs";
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

it("saves, with `kindling run`, a notebook that nbformat finds valid", async () => {
  await runCommand([...KINDLING, "run", "good.ipynb", "-o", "good-run.ipynb"], options);
  await startCommand([...KINDLING, "run", "bad.ipynb", "-o", "bad-run.ipynb"], options).ended;
  const check =
    "import json, nbformat, sys; print([list(nbformat.validator.iter_validate(json.load(open(p)))) for p in sys.argv[1:]])";
  const { stdout } = await runCommand(["python3", "-c", check, "good-run.ipynb", "bad-run.ipynb"], options);
  expect(stdout).toBe("[[], []]\n");
});
