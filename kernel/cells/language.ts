import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { driverOf, registerCellScope, sqlOverVariables } from "../../engine/host.js";
import * as engine from "../../engine/index.js";
import { chartsDrawn, display } from "../display/display.js";
import { completeMagic, inspectMagic, isInSql } from "../magics/editing.js";
import { type ParsedCell, parseCell } from "../magics/parser.js";
import { isMagic } from "../magics/registry.js";
import { showNotices } from "../notices.js";
import { PANEL_TARGET, rememberCell, servePanel } from "../panel.js";
import { showProgress } from "../progress.js";
import type { CellRequest, CellResult, Completions, Language, MimeBundle } from "../protocol/language.js";
import { CompilerClient } from "./compiler/client.js";
import { DataFrameVariables } from "./dataframes.js";
import { Execution, type Notebook } from "./execution.js";
import { HOOKS, installHooks } from "./hooks.js";
import { LocalModules } from "./local-modules.js";
import { Modules } from "./modules.js";
import { currentOwner, guard, startOwner, traceTimers } from "./owner.js";
import { resolveImport } from "./resolve.js";
import { Scope } from "./scope.js";
import { Secrets } from "./secrets.js";
import { captureStreams } from "./streams.js";
import { showTaskLogs } from "./task-logs.js";
import { type Failure, Tracebacks, trimStacks } from "./traceback.js";

/** A cell such as `sc.parallelize?`. */
const HELP_REQUEST = /^\s*(%{0,2}[\p{ID_Start}$_][\p{ID_Continue}$.]*)\?\s*$/u;
/** In tslab, a cell that starts so is not run: later cells import it as "./NAME". */
const TSLAB_MODULE = /^\s*\/\*\*[\s*]*@module[ \t]+(\w+)[\s*]*\*\//;

const INTERRUPTED: Failure = {
  name: "Interrupted",
  message: "The cell was interrupted. Variables and the cache are kept.",
  traceback: ["Interrupted: The cell was interrupted. Variables and the cache are kept."],
};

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
  readonly #tracebacks = new Tracebacks();
  readonly #contexts = new WeakSet<engine.SparkContext>();
  #count = 0;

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
      prompt: driverOnly(prompt, "A task cannot ask the user; ask first and use the answer"),
      require: modules.require,
    });
    registerCellScope(scope.members);
    driver.variables = () => scope.variables();
    this.#notebook = { directory, sc, driver, scope, modules, compiler };
    this.#dataFrames = new DataFrameVariables(compiler, spark);
    this.#secrets = new Secrets(driver);
    this.commTargets = new Map([[PANEL_TARGET, (comm) => servePanel(driver, comm)]]);

    trimStacks();
    installHooks({
      guard,
      import: (specifier) => modules.import(specifier),
      resolve: (specifier, parentUrl) => resolveImport(specifier, fileURLToPath(parentUrl)),
    });
    traceTimers();
    captureStreams();
    showTaskLogs(driver);
    process.on("uncaughtException", (error) => this.#report("Uncaught", error));
    process.on("unhandledRejection", (error) => this.#report("Uncaught (in a promise that nothing awaits)", error));
  }

  async execute(request: CellRequest): Promise<CellResult> {
    const { code, count, signal } = request;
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

    // A silent request repeats the count. Its output is thrown away, so stray output must not stay with it.
    const shown = count === this.#count ? currentOwner() : undefined;
    this.#count = count;
    const output = this.#secrets.masking(request.output);
    startOwner({ output, signal });
    const result = await this.#run({ ...request, output });
    if (shown) startOwner(shown);
    return this.#secrets.mask(result);
  }

  async #run({ code, count, cellId, output, signal }: CellRequest): Promise<CellResult> {
    const { driver, compiler } = this.#notebook;
    const cell = this.#parse(code);
    const execution = new Execution(this.#notebook, cell, count, output, signal);
    this.#tracebacks.remember(count, code);
    signal.addEventListener("abort", () => {
      compiler.cancel();
      driver.cancelJobs();
    });
    rememberCell(driver, count, cellId);
    driver.startCell(count);
    const watchers = [showProgress(driver, output), showNotices(driver, output)];

    let result: CellResult;
    try {
      result = { status: "ok", value: await execution.run() };
    } catch (error) {
      const failure = signal.aborted ? INTERRUPTED : this.#tracebacks.describe(error, execution.waitingAt);
      result = { status: "error", ...failure };
    }
    if (!signal.aborted) await chartsDrawn();
    await this.#dataFrames.update(this.#notebook.scope.variables());
    await driver.releaseUnreachable();
    driver.endCell(count);
    for (const stop of watchers) stop();
    this.#pointOutOtherContexts();
    return result;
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
    if (error instanceof engine.JobCancelled && currentOwner()?.signal.aborted) return;
    process.stderr.write(`${heading} ${this.#tracebacks.describe(error).traceback.join("\n")}\n`);
  }
}

function prompt(message = "", options: { password?: boolean } = {}): string | undefined {
  return currentOwner()?.output.prompt(String(message), Boolean(options.password));
}

/** Gives closure capture the reason to show when a lambda uses `value`. */
function driverOnly<T extends object>(value: T, reason: string): T {
  return Object.defineProperty(value, Symbol.for("kindling.driverOnly"), { value: reason });
}
