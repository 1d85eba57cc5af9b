import { join } from "node:path";
import { Script } from "node:vm";
import {
  type CallSite,
  type Driver,
  noteCell,
  registerScript,
  runCellEverywhere,
  siteOf,
  touchUserCode,
  type UserSource,
} from "../../engine/host.js";
import type { SparkContext } from "../../engine/index.js";
import { bundleOf } from "../display/bundle.js";
import { UsageError } from "../magics/magic.js";
import { allSteps, type CodeStep, codeSteps, type MagicStep, type ParsedCell, type Step } from "../magics/parser.js";
import { findMagic } from "../magics/registry.js";
import type { CellOutput, MimeBundle } from "../protocol/language.js";
import type { CompilerClient } from "./compiler/client.js";
import type { CellImport, CompiledCode } from "./compiler/rewrite-cell.js";
import type { Modules } from "./modules.js";
import { guard } from "./owner.js";
import { CompileError, describeProblems } from "./problems.js";
import type { Scope } from "./scope.js";
import { ACTION_METHODS, UnawaitedActions } from "./unawaited.js";

const NOT_RUN = "The cell did not run. To run code that has type errors: %config kindling.typecheck=warn";

/** What outlives a cell. */
export interface Notebook {
  readonly directory: string;
  readonly sc: SparkContext;
  readonly driver: Driver;
  readonly scope: Scope;
  readonly modules: Modules;
  readonly compiler: CompilerClient;
}

/** Code whose imports are loaded. */
interface ReadyCode {
  /** Takes the notebook's variables, and then the hooks that the code calls. */
  readonly start: (scope: object) => (hooks: object) => Promise<unknown>;
  readonly source: UserSource;
  run(showValue: boolean): Promise<MimeBundle | undefined>;
}

/** One run of one cell: its code and its magics, in order. */
export class Execution {
  /** The last line that the cell's top level waited on. */
  waitingAt: CallSite | undefined;
  readonly #filename: string;
  readonly #interrupted: Promise<never>;
  readonly #compiled = new Map<CodeStep, CompiledCode>();
  readonly #unawaited = new UnawaitedActions();
  readonly #started = new Set<CodeStep>();
  /** Imported names with no value. */
  readonly #types = new Set<string>();

  constructor(
    private readonly notebook: Notebook,
    private readonly cell: ParsedCell,
    private readonly count: number,
    private readonly output: CellOutput,
    private readonly signal: AbortSignal,
  ) {
    this.#filename = join(notebook.directory, `In[${count}]`);
    this.#interrupted = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    this.#interrupted.catch(() => {});
  }

  /** Gives the cell's value, fit to show. Rejects at once on an interrupt. */
  async run(): Promise<MimeBundle | undefined> {
    // Refused before anything runs, and before the body of such as %%bash is taken for TypeScript.
    for (const step of allSteps(this.cell.steps)) if (step.kind === "magic") findMagic(step.name);
    try {
      return await this.#unlessInterrupted(this.#steps(this.cell.steps));
    } finally {
      this.#commit();
    }
  }

  #unlessInterrupted<T>(work: Promise<T>): Promise<T> {
    return Promise.race([work, this.#interrupted]);
  }

  async #steps(steps: readonly Step[]): Promise<MimeBundle | undefined> {
    let value: MimeBundle | undefined;
    for (const step of steps) {
      // Not sooner, since a magic ahead of the code may change kindling.typecheck.
      if (this.#compiled.size === 0 && codeSteps([step]).length > 0) await this.#compile();
      this.signal.throwIfAborted();
      value = await (step.kind === "code" ? this.#code(step, step === steps.at(-1)) : this.#magic(step));
    }
    return value;
  }

  async #compile(): Promise<void> {
    const { compiler, driver, scope } = this.notebook;
    const { script, steps } = this.cell;
    const { typecheck } = driver.conf;
    const pieces = codeSteps(steps);
    const names = { provided: scope.provided, methods: ACTION_METHODS };
    const source = { filename: this.#filename, script, pieces, check: typecheck !== "off", ...names };
    const { output, problems } = await compiler.call("compileCell", source);
    if (!output) throw new CompileError(problems, this.#filename, script);
    if (problems.length > 0 && typecheck === "error") throw new CompileError(problems, this.#filename, script, NOT_RUN);
    if (problems.length > 0) this.output.stream("stderr", `${describeProblems(problems, this.#filename, script)}\n`);
    for (const [index, piece] of pieces.entries()) this.#compiled.set(piece, output[index]);
  }

  async #code(step: CodeStep, showValue: boolean): Promise<MimeBundle | undefined> {
    return (await this.#prepare(step)).run(showValue);
  }

  async #prepare(step: CodeStep): Promise<ReadyCode> {
    const { driver, scope, modules } = this.notebook;
    const { script, source: javascript, declares, imports } = this.#compiled.get(step) as CompiledCode;
    const start = new Script(script, { filename: this.#filename, lineOffset: step.line }).runInThisContext();
    registerScript(start, this.#filename, step.line);
    const at = (line: number, value: unknown): Promise<unknown> => {
      this.waitingAt = siteOf(this.#filename, step.line + line, 0);
      return guard(value);
    };
    const source = {
      file: this.#filename,
      firstLine: step.line,
      resolve: modules.loaded.bind(modules),
      ranEverywhere: false,
    };
    noteCell(source, javascript);
    driver.post({
      type: "cellCompiled",
      cell: this.count,
      firstLine: step.line,
      code: javascript,
      declares: [...declares.keys()],
    });
    this.#started.add(step);
    scope.declare(declares);
    for (const declaration of imports) {
      const { line, specifier, typesOnly } = declaration;
      const exports = typesOnly ? {} : await at(line, modules.import(specifier));
      this.#bind(declaration, exports as Record<string, unknown>);
    }
    this.waitingAt = undefined;
    const run = async (showValue: boolean): Promise<MimeBundle | undefined> => {
      const value = await start(scope.members)({ init: scope.initialiser, at, unawaited: this.#unawaited.add });
      await this.#unawaited.finished();
      await driver.commandsDone();
      return showValue && value !== undefined ? bundleOf(value, this.output) : undefined;
    };
    return { start, source, run };
  }

  async #everywhere([step, ...others]: readonly Step[]): Promise<MimeBundle | undefined> {
    if (step?.kind !== "code" || others.length > 0) {
      throw new UsageError("Put code, and no other magic, on the lines below %%everywhere.");
    }
    const { sc, scope, modules } = this.notebook;
    const { start, source, run } = await this.#prepare(step);
    const { declares, imports } = this.#compiled.get(step) as CompiledCode;
    const imported = new Set(imports.flatMap(({ names }) => names.map(({ local }) => local)));
    let value: MimeBundle | undefined;
    const cell = {
      start,
      site: `cell ${this.count}`,
      scope: scope.members,
      declares: [...declares.keys()].filter((name) => !imported.has(name)),
      modules: imports.flatMap(({ specifier, names }) => (names.length === 0 && modules.loaded(specifier)) || []),
      runHere: async (): Promise<void> => {
        value = await run(true);
      },
    };
    await runCellEverywhere(cell, () => sc.reachExecutors());
    source.ranEverywhere = true;
    touchUserCode();
    return value;
  }

  /** A name that the module lacks is taken for a type: the type check has refused any other. */
  #bind({ names }: CellImport, exports: Record<string, unknown>): void {
    const { scope } = this.notebook;
    for (const { local, imported } of names) {
      if (imported === null) scope.initialise(local, exports);
      else if (imported in exports) scope.link(local, () => exports[imported]);
      else this.#types.add(local);
    }
  }

  async #magic({ name, args, body, steps }: MagicStep): Promise<MimeBundle | undefined> {
    const { driver, scope } = this.notebook;
    const { output } = this;
    const evaluateBody = (): Promise<MimeBundle | undefined> => this.#unlessInterrupted(this.#steps(steps));
    const evaluateEverywhere = (): Promise<MimeBundle | undefined> => this.#unlessInterrupted(this.#everywhere(steps));
    const runBody = async (): Promise<void> => {
      const value = await evaluateBody();
      if (value) output.display(value);
    };
    this.waitingAt = undefined;
    const variables = new Map(scope.variables());
    const call = { args, body, cell: this.count, driver, output, variables, runBody, evaluateBody, evaluateEverywhere };
    return (await findMagic(name).run(call)) ?? undefined;
  }

  /** Later cells get the types of just those names that got a value. */
  #commit(): void {
    const unset = this.notebook.scope.settle().filter((name) => !this.#types.has(name));
    if (this.#started.size === 0) return;
    for (const [step, { declares }] of this.#compiled) {
      if (!this.#started.has(step)) unset.push(...declares.keys());
    }
    this.notebook.compiler.tell("commit", unset);
  }
}
