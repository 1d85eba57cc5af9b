import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { vi } from "vitest";
import { type Command, KINDLING, startCommand } from "./command.js";
import { type CellSpec, writeNotebook } from "./notebook.js";

const TIMEOUT_MS = 120_000;

/** Variables that keep Jupyter's data, settings and runtime files inside `home`. */
export function jupyterEnvironment(home: string) {
  return {
    JUPYTER_DATA_DIR: join(home, "data"),
    JUPYTER_CONFIG_DIR: join(home, "config"),
    JUPYTER_RUNTIME_DIR: join(home, "runtime"),
  };
}

/** Real JupyterLab, started by `kindling lab`, and Chromium to drive it. */
export class TestLab {
  #browser: Browser | undefined;
  #opened = 0;

  constructor(
    /** The server's root folder, where notebooks go. */
    readonly root: string,
    /** As Jupyter printed it, with the token. */
    readonly url: string,
    readonly server: Command,
    private readonly home: string,
  ) {}

  /** Opens a notebook under the root, in a new page, and waits for its kernel. Given `cells`, writes it first. */
  async open(path: string, cells?: readonly CellSpec[], width = 1400) {
    if (cells) writeNotebook(join(this.root, path), cells);
    this.#browser ??= await launchChromium();
    const page = await this.#browser.newPage({ viewport: { width, height: 1000 } });
    page.setDefaultTimeout(TIMEOUT_MS);
    const { origin, search } = new URL(this.url);
    await page.goto(`${origin}/lab/workspaces/w${++this.#opened}/tree/${path}${search}`);
    await page.waitForFunction(
      "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'",
    );
    return page;
  }

  async stop() {
    await this.#browser?.close();
    this.server.child.kill();
    await this.server.ended;
    rmSync(this.home, { recursive: true, force: true });
  }
}

/** `kindling` is the command line up to `lab`; `args` follow it. */
export async function startLab({
  kindling = KINDLING,
  args = [] as string[],
  env = {},
  prepare = (_root: string) => {},
} = {}) {
  const home = mkdtempSync(join(tmpdir(), "kindling-test-lab-"));
  const root = join(home, "notebooks");
  mkdirSync(root);
  prepare(root);
  writeSetting(home, "apputils-extension/notification", { fetchNews: "false", checkForUpdates: false });
  // Every cell stays in the page, so that tests can see outputs that are out of view.
  writeSetting(home, "notebook-extension/tracker", { windowingMode: "none" });
  // By default JupyterLab drops an answer that takes over a second, as any may on a busy machine.
  writeSetting(home, "completer-extension/manager", { providerTimeout: TIMEOUT_MS });
  const server = startCommand([...kindling, "lab", ...args, "--no-browser", "--expose-app-in-browser"], {
    cwd: root,
    env: { ...jupyterEnvironment(home), ...env },
  });
  const url = await new Promise<string>((resolve, reject) => {
    server.child.stderr?.on("data", () => {
      const printed = server.output.match(/(http:\/\/127\.0\.0\.1:\d+\/\S*token=\w+)\s/);
      if (printed) resolve(printed[1]);
    });
    server.ended.then(() => reject(new Error(`kindling lab ended:\n${server.output}`)), reject);
  });
  // Jupyter prints its address a moment before it listens there.
  await vi.waitFor(() => fetch(new URL("/api", url)), { timeout: TIMEOUT_MS });
  return new TestLab(root, url, server, home);
}

/** Runs a JupyterLab command, such as `kernelmenu:interrupt`, and waits for it to finish. */
export async function runLabCommand(page: Page, id: string, args: object = {}) {
  await page.evaluate(
    `window.jupyterapp.commands.execute(${JSON.stringify(id)}, ${JSON.stringify(args)}).then(() => {})`,
  );
}

/** Runs every cell of the open notebook, and waits until the last has ended or one has failed. */
export function runAll(page: Page) {
  return runLabCommand(page, "notebook:run-all-cells");
}

export function launchChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((dir) => join(dir, name)),
  );
  const executablePath = process.env.CHROME_BIN ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Chromium is not on PATH. Install it, or set CHROME_BIN.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

function writeSetting(home: string, plugin: string, values: object) {
  const file = join(home, "config/lab/user-settings/@jupyterlab", `${plugin}.jupyterlab-settings`);
  mkdirSync(join(file, ".."), { recursive: true });
  writeFileSync(file, JSON.stringify(values));
}
