import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Kernel, KernelAPI, KernelConnection } from "@jupyterlab/services";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { serverSettings } from "#kernel/cli/server-kernel.js";
import { KINDLING, runCommand, startCommand } from "../support/command.js";
import { launchChromium, runAll, runLabCommand, startLab, type TestLab } from "../support/lab.js";
import { writeNotebook } from "../support/notebook.js";
import { isRunning } from "../support/processes.js";

const PIDS =
  "console.log(JSON.stringify([process.pid, ...await sc.parallelize([1], 1).map(() => process.pid).collect()]))";

let lab: TestLab;
beforeAll(async () => {
  lab = await startLab();
});
afterAll(() => lab.stop());

async function execute(kernel: Kernel.IKernelConnection, code: string, onText = () => {}) {
  const future = kernel.requestExecute({ code });
  let text = "";
  future.onIOPub = ({ content }) => {
    if (!("text" in content)) return;
    text += content.text;
    onText();
  };
  return { status: (await future.done).content.status, text };
}

it("listens on loopback, and wants its token", async () => {
  expect(lab.server.output).not.toMatch(/0\.0\.0\.0/);
  expect((await fetch(new URL("/api/kernels", lab.url))).status).toBe(403);
});

it("interrupts, restarts and shuts down through @jupyterlab/services, leaving no process", async () => {
  const settings = serverSettings(lab.url);
  const model = await KernelAPI.startNew({ name: "kindling" }, settings);
  const kernel = new KernelConnection({ model, serverSettings: settings });
  const first: number[] = JSON.parse((await execute(kernel, `const kept = 1; ${PIDS}`)).text);

  const spin = await execute(kernel, 'await null; console.log("started"); while (true) {}', () => kernel.interrupt());
  expect(spin.status).toBe("error");
  expect((await execute(kernel, "console.log(String(kept))")).text).toBe("1\n");

  await kernel.restart();
  expect(first.map(isRunning)).toEqual([false, false]);
  expect((await execute(kernel, "kept")).status).toBe("error");

  const second: number[] = JSON.parse((await execute(kernel, PIDS)).text);
  await kernel.shutdown();
  await vi.waitFor(() => expect(second.map(isRunning)).toEqual([false, false]), 20_000);
});

it("runs a notebook with `kindling run --server`", async () => {
  const path = writeNotebook(join(lab.root, "remote.ipynb"), ["console.log(String(sc.defaultParallelism))", "null.a"]);
  const conf = ["--conf", "spark.default.parallelism=7", "--conf", 'spark.app.name=a "b" c'];
  const run = await startCommand([...KINDLING, "run", path, "-o", path, "--server", lab.url, ...conf]).ended;
  expect([run.code, run.stdout], run.output).toEqual([1, "7\n"]);
  expect(JSON.parse(readFileSync(path, "utf8")).cells).toMatchObject([
    { execution_count: 1, outputs: [{ text: ["7\n"] }] },
    { execution_count: 2, outputs: [{ output_type: "error" }] },
  ]);
  expect(await KernelAPI.listRunning(serverSettings(lab.url))).toEqual([]);
});

it("says so when the server refuses the token, or the kernel dies there", async () => {
  const path = writeNotebook(join(lab.root, "dies.ipynb"), ['process.kill(process.pid, "SIGKILL")']);
  const runOn = (url: string) => startCommand([...KINDLING, "run", path, "--server", url]).ended;
  expect(await runOn(`${lab.url}0`)).toMatchObject({ code: 1, output: expect.stringContaining("refused the token") });
  expect(await runOn(lab.url)).toMatchObject({ code: 1, output: expect.stringContaining("The kernel died") });
});

it("runs cells, takes input and interrupts in Chromium", async () => {
  const page = await lab.open("smoke.ipynb", [
    'const numbers = sc.parallelize([1, 2, 3]).cache(); console.log("sum is " + await numbers.reduce((a, b) => a + b))',
    "%storage",
    'console.log("hello " + prompt("Name?")); while (true) {}',
  ]);
  const ran = runAll(page);
  const outputs = page.locator(".jp-OutputArea");
  await page.locator(".jp-Stdin-input").fill("Ada");
  await page.keyboard.press("Enter");
  await outputs.getByText("hello Ada").waitFor();
  await runLabCommand(page, "kernelmenu:interrupt");
  await ran;
  expect(await outputs.nth(0).innerText()).toContain("sum is 6");
  await page.locator(".jp-RenderedVegaCommon5 :is(canvas, svg.marks)").first().waitFor();
  expect(await outputs.nth(2).innerText()).toMatch(/interrupt/i);
});

it("draws a report's charts in Chromium with no script and no request", async () => {
  const path = writeNotebook(join(lab.root, "report.ipynb"), [
    "const numbers = sc.parallelize([1, 2, 3]).cache(); await numbers.count()",
    "%storage",
    `display.html('<script>document.title = "ran"</script>')`,
  ]);
  const report = join(lab.root, "report.html");
  await runCommand([...KINDLING, "run", path, "--html", report]);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(report).href);
  expect(await page.evaluate("document.images[0].naturalWidth")).toBeGreaterThan(200);
  expect([await page.title(), requests]).toEqual(["report", [page.url()]]);
});
