import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { driverOf, registerCellScope, sqlOverVariables } from "../../engine/host.js";
import * as engine from "../../engine/index.js";
import { maskChartsWith } from "../charts/bundle.js";
import { display } from "../display/display.js";
import { completeMagic, inspectMagic, isInSql } from "../magics/editing.js";
import { type ParsedCell, parseCell } from "../magics/parser.js";
import { isMagic } from "../magics/registry.js";
import { showNotices } from "../notices.js";
import { PANEL_TARGET, servePanel } from "../panel.js";
import { plot } from "../plot/plot.js";
import { showProgress } from "../progress.js";
import type { CellRequest, CellResult, Completions, Language, MimeBundle } from "../protocol/language.js";
import { CompilerClient } from "./compiler/client.js";
import { DataFrameVariables } from "./dataframes.js";
import { Execution, type Notebook } from "./execution.js";
import { HOOKS, installHooks } from "./hooks.js";
import { lateOutputShown } from "./late-output.js";
import { LocalModules } from "./local-modules.js";
import { Modules } from "./modules.js";
import { currentOwner, enterOwnerOf, guard, latestOwner, Owner, startOwner, traceOwners } from "./owner.js";
import { resolveImport } from "./resolve.js";
import { Runs } from "./runs.js";
import { Scope } from "./scope.js";
import { Secrets } from "./secrets.js";
import { CellSources } from "./sources.js";
import { captureStreams } from "./streams.js";
import { showTaskLogs } from "./task-logs.js";
import { type Failure, Tracebacks, trimStacks } from "./traceback.js";

/** A cell such as `sc.parallelize?`. */
const HELP_REQUEST = /^\s*(%{0,2}[\p{ID_Start}$_][\p{ID_Continue}$.]*)\?\s*$/u;
/** In tslab, a cell that starts so is not run: later cells import it as "./NAME". */
const TSLAB_MODULE = /^\s*\/\*\*[\s*]*@module[ \t]+(\w+)[\s*]*\*\//;

/** Makes this process a notebook: it takes over the console, timers and uncaught errors. Call it once. */
export function createLanguage(options: { settings: Record<string, string> }): Language {
  return new TypeScriptLanguage(options.settings);
}

class TypeScriptLanguage implements Language {
  readonly commTargets: Language["commTargets"];
  readonly #notebook: Notebook;
  readonly #local: LocalModules;
  readonly #secrets: Secrets;
  readonly #dataFrames: DataFrameVariables;
  readonly #runs: Runs;
  readonly #cells = new CellSources();
  readonly #tracebacks = new Tracebacks(this.#cells);
  readonly #contexts = new WeakSet<engine.SparkContext>();

  constructor(settings: Record<string, string>) {
    const directory = process.cwd();
    const sc = new engine.SparkContext(settings);
    const driver = driverOf(sc);
    this.#contexts.add(sc);
    const compiler = new CompilerClient(directory);
    if (driver.conf.typecheck !== "off") compiler.tell("warmUp");
    driver.warmUp();

    this.#local = new LocalModules(compiler, () => driver.conf.localDirectory);
    const modules = new Modules(directory, this.#local);
    const spark = new engine.SparkSession(sc);
    const scope = new Scope({
      ...engine,
      ...HOOKS,
      sc,
      spark,
      // Bound, since a function of this file would be taken for the place where the query was made.
      $sql: sqlOverVariables.bind(null, spark),
      display: driverOnly(display, "A task has no cell to show it in; collect the data and display that"),
      plot: driverOnly(plot, "A task has no cell to draw in; give the RDD itself to plot"),
      prompt: driverOnly(prompt, "A task cannot ask the user; ask first and use the answer"),
      require: modules.require,
    });
    registerCellScope(scope.members);
    driver.variables = () => scope.variables();
    this.#notebook = { directory, sc, driver, scope, modules, compiler };
    this.#dataFrames = new DataFrameVariables(compiler, spark);
    this.#secrets = new Secrets(driver);
    this.#runs = new Runs(driver);
    const panel = { driver, runs: this.#runs, cells: this.#cells };
    this.commTargets = new Map([[PANEL_TARGET, (comm) => servePanel(panel, comm)]]);
    maskChartsWith((data) => this.#secrets.mask(data));

    trimStacks();
    installHooks({
      guard,
      import: (specifier) => modules.import(specifier),
      resolve: (specifier, parentUrl) => resolveImport(specifier, fileURLToPath(parentUrl)),
    });
    traceOwners();
    captureStreams();
    showTaskLogs(driver);
    process.on("uncaughtException", (error) => this.#report("Uncaught", error));
    process.on("unhandledRejection", (error, promise) => {
      enterOwnerOf(promise);
      this.#report("Uncaught (in a promise that nothing awaits)", error);
    });
  }

  async execute(request: CellRequest): Promise<CellResult> {
    const { code, count } = request;
    const topic = HELP_REQUEST.exec(code)?.[1];
    if (topic) {
      const page = (await this.inspect(topic, topic.length)) ?? { "text/plain": `Nothing is known about ${topic}.` };
      return { status: "ok", page };
    }
    const moduleName = TSLAB_MODULE.exec(code)?.[1];
    if (moduleName) {
      this.#local.define(join(this.#notebook.directory, `${moduleName}.ts`), code);
      return { status: "ok" };
    }

    // The output of a silent request is thrown away, so stray output must not stay with it.
    const shown = count === 0 ? latestOwner() : undefined;
    const owner = new Owner(this.#secrets.masking(request.output));
    request.signal.addEventListener("abort", () => owner.stop());
    startOwner(owner);
    const result = await this.#run(request, owner);
    if (shown) startOwner(shown);
    return this.#secrets.mask(result);
  }

  stopBackgroundWork(): void {
    this.#runs.stopAll();
  }

  async #run({ code, count, cellId, signal: interrupt }: CellRequest, owner: Owner): Promise<CellResult> {
    const { driver, compiler } = this.#notebook;
    const { output, signal } = owner;
    const execution = new Execution(this.#notebook, this.#parse(code), count, output, signal);
    // Requests that are not counted share one number, so a line of one could be quoted for another.
    if (count > 0) this.#cells.remember(count, code, cellId);
    signal.addEventListener("abort", () => {
      if (owner.state === "interrupted") compiler.cancel();
    });
    driver.startCell(count);
    const watchers = [showProgress(driver, output, () => currentOwner() === owner), showNotices(driver, output)];

    let result = await this.#outcome(execution, owner);
    if (signal.aborted) result = stopped(interrupt.aborted ? "interrupted" : "cancelled from the side panel");
    await this.#dataFrames.update(this.#notebook.scope.variables());
    await driver.releaseUnreachable();
    driver.endCell(count);
    owner.end();
    this.#runs.cellEnded(owner);
    for (const stop of watchers) stop();
    this.#pointOutOtherContexts();
    return result;
  }

  /** The cell fails as its code did, or else as the first of its displays that failed. */
  async #outcome(execution: Execution, owner: Owner): Promise<CellResult> {
    const failures: Failure[] = [];
    let value: MimeBundle | undefined;
    try {
      value = await execution.run();
    } catch (error) {
      failures.push(this.#tracebacks.describe(error, execution.waitingAt));
    }
    for (const { error, site } of await lateOutputShown(owner)) failures.push(this.#tracebacks.describe(error, site));
    const [first, ...others] = failures;
    for (const { traceback } of owner.signal.aborted ? [] : others)
      owner.output.stream("stderr", `${traceback.join("\n")}\n`);
    return first ? { status: "error", ...first } : { status: "ok", value };
  }

  /** Spark programs start by making a context, and here one is there already. */
  #pointOutOtherContexts(): void {
    for (const [name, value] of this.#notebook.scope.variables()) {
      if (!(value instanceof engine.SparkContext) || this.#contexts.has(value)) continue;
      this.#contexts.add(value);
      console.error(
        `${name} is a second SparkContext, with its own executors. Magics and interrupts act only on the kernel's, ` +
          "which %config configures.",
      );
    }
  }

  async complete(code: string, position: number): Promise<Completions> {
    const cell = this.#parse(code);
    if (isInSql(cell, position)) return this.#dataFrames.completeSql(code, position);
    const magic = completeMagic(code, cell, position, this.#notebook.driver);
    if (magic) return magic;
    const { inText, ...found } = await this.#notebook.compiler.call("complete", cell.script, position);
    return inText && found.matches.length === 0 ? this.#dataFrames.completeColumn(code, position) : found;
  }

  async inspect(code: string, position: number): Promise<MimeBundle | null> {
    const cell = this.#parse(code);
    if (isInSql(cell, position)) return null;
    return inspectMagic(cell, position) ?? this.#notebook.compiler.call("inspect", cell.script, position);
  }

  async isComplete(code: string): Promise<"complete" | "incomplete" | "invalid"> {
    // In a console, a blank line ends the body of a cell magic.
    if (code.trimStart().startsWith("%%") && !/\n\s*$/.test(code)) return "incomplete";
    return this.#notebook.compiler.call("isComplete", this.#parse(code).script);
  }

  async shutdown(): Promise<void> {
    await Promise.all([this.#notebook.driver.stop(), this.#notebook.compiler.stop()]);
    this.#local.discard();
  }

  #parse(code: string): ParsedCell {
    return parseCell(code, { isMagic, isVariable: (name) => this.#notebook.scope.has(name) });
  }

  #report(heading: string, error: unknown): void {
    // The interrupt that cancelled the job has said so.
    if (error instanceof engine.JobCancelled && currentOwner()?.state === "interrupted") return;
    process.stderr.write(`${heading} ${this.#tracebacks.describe(error).traceback.join("\n")}\n`);
  }
}

function stopped(how: string): CellResult {
  const message = `The cell was ${how}. Variables and the cache are kept.`;
  return { status: "error", name: "Interrupted", message, traceback: [`Interrupted: ${message}`] };
}

function prompt(message = "", options: { password?: boolean } = {}): string | undefined {
  return currentOwner()?.output.prompt(String(message), Boolean(options.password));
}

/** Gives closure capture the reason to show when a lambda uses `value`. */
function driverOnly<T extends object>(value: T, reason: string): T {
  return Object.defineProperty(value, Symbol.for("kindling.driverOnly"), { value: reason });
}
