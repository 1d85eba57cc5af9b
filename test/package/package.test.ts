import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { CHECKOUT, runCommand, startCommand } from "../support/command.js";
import { jupyterEnvironment, runAll, startLab } from "../support/lab.js";
import { writeNotebook } from "../support/notebook.js";

const INSTALL_TIMEOUT_MS = 600_000;
const CELLS = [
  "const squares = sc.parallelize([1, 2, 3]).map((n) => n * n).cache()",
  'console.log("total=" + await squares.reduce((a, b) => a + b))',
  "%storage",
];
const SCRIPT = `import { type RDD, SparkContext, StorageLevel } from "kindling-kernel";
const sc = new SparkContext({ "spark.master": "local[2]" });
const factor = 10;
const scaled: RDD<number> = sc.parallelize([1, 2, 3]).map((n) => n * factor).persist(StorageLevel.MEMORY_ONLY);
// @ts-expect-error: the records are numbers
scaled.map((n) => n.length);
console.log(JSON.stringify(await scaled.collect()));
await sc.stop();
`;

const scratch = mkdtempSync(join(tmpdir(), "kindling-test-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function tarball() {
  // The checkout is built already, and the install from git runs the build.
  await runCommand(["npm", "pack", "--ignore-scripts", "--pack-destination", scratch], { cwd: CHECKOUT });
  return join(scratch, readdirSync(scratch).find((name) => name.endsWith(".tgz")) as string);
}

const pathWithoutJupyterLab = (process.env.PATH ?? "")
  .split(delimiter)
  .filter((folder) => !existsSync(join(folder, "jupyter-lab")))
  .join(delimiter);

describe.each([
  { from: "tarball", source: tarball, lab: "from PATH", PATH: process.env.PATH },
  { from: "git", source: async () => `git+file://${CHECKOUT}`, lab: "that it sets up", PATH: pathWithoutJupyterLab },
])("installed from $from", ({ from, source, lab: whichLab, PATH }) => {
  const cwd = join(scratch, from);
  const kindling = [join(cwd, "node_modules/.bin/kindling")];
  let installLog: string;

  beforeAll(async () => {
    mkdirSync(cwd);
    writeFileSync(join(cwd, "package.json"), '{ "private": true, "type": "module" }');
    writeNotebook(join(cwd, "total.ipynb"), CELLS);
    installLog = (await runCommand(["npm", "install", "--no-audit", "--no-fund", await source()], { cwd })).output;
  }, INSTALL_TIMEOUT_MS);

  it("has no engine warning, and has its licence", () => {
    expect(installLog).not.toContain("EBADENGINE");
    expect(readFileSync(join(cwd, "node_modules/kindling-kernel/LICENSE"), "utf8")).toContain("Apache License");
  });

  it("is a library with types", async () => {
    writeFileSync(join(cwd, "script.ts"), SCRIPT);
    const tsc = join(CHECKOUT, "node_modules/typescript/bin/tsc");
    await runCommand([process.execPath, tsc, "--strict", "--module", "nodenext", "--target", "es2023", "script.ts"], {
      cwd,
    });
    expect((await runCommand([process.execPath, "script.js"], { cwd })).stdout).toBe("[10,20,30]\n");
  });

  it("runs a notebook, and checks its types", async () => {
    expect((await runCommand([...kindling, "run", "total.ipynb"], { cwd })).stdout).toContain("total=14");
    writeNotebook(join(cwd, "typo.ipynb"), ["sc.parallelize([1]).map((n) => n.length)"]);
    const typo = await startCommand([...kindling, "run", "typo.ipynb"], { cwd }).ended;
    expect([typo.code, typo.output]).toEqual([1, expect.stringContaining("does not exist on type 'number'")]);
  });

  it("registers the kernel and the extension with Jupyter", async () => {
    const env = { ...jupyterEnvironment(cwd), JUPYTER_PATH: join(cwd, "prefix/share/jupyter") };
    await runCommand([...kindling, "install", "--prefix", "prefix"], { cwd, env });
    expect(existsSync(env.JUPYTER_DATA_DIR)).toBe(false);
    expect((await runCommand(["jupyter", "labextension", "list"], { cwd, env })).output).toMatch(/kindling-panel.*OK/);
    await runCommand(["jupyter", "execute", "--output=executed", "total.ipynb"], { cwd, env });
    expect(readFileSync(join(cwd, "executed.ipynb"), "utf8")).toContain("total=14");
  });

  it(`opens a JupyterLab ${whichLab}`, { timeout: INSTALL_TIMEOUT_MS }, async () => {
    const prepare = (root: string) => void writeNotebook(join(root, "my total.ipynb"), CELLS);
    const lab = await startLab({ kindling, prepare, args: ["my total.ipynb"], env: { PATH, XDG_CACHE_HOME: cwd } });
    onTestFinished(() => lab.stop());
    expect(lab.server.output.includes("Setting up a private one")).toBe(from === "git");
    expect(lab.url).toContain("/lab/tree/my%20total.ipynb?token=");
    const page = await lab.open("my total.ipynb");
    await runAll(page);
    expect(await page.locator(".jp-OutputArea").nth(1).innerText()).toContain("total=14");
    const plugins = await page.evaluate(
      "window.jupyterapp.listPlugins().filter((id) => window.jupyterapp.isPluginActivated(id))",
    );
    expect(plugins).toContainEqual(expect.stringMatching(/^kindling/));
  });
});
