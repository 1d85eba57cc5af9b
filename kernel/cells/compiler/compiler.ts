import type TypeScript from "typescript";
import type { Completions, MimeBundle } from "../../protocol/language.js";
import { Checker } from "./checker.js";
import { type CellDeclarations, declarationsOf } from "./declarations.js";
import { complete, inspect, isComplete, isInText } from "./editing.js";
import { type Problem, SyntaxProblems } from "./problem.js";
import { type CellSurroundings, type CompiledCode, rewriteCell } from "./rewrite-cell.js";
import { type ModuleParts, rewriteModule } from "./rewrite-module.js";
import { transpile } from "./transpile.js";
import type { CellModule } from "./type-scope.js";
import { parse, ts } from "./typescript.js";

export interface CellSource {
  readonly filename: string;
  /** The whole cell with its magics blanked. */
  readonly script: string;
  /** The runs of code between magics, each with the line that it starts on, from 0. */
  readonly pieces: readonly { readonly text: string; readonly line: number }[];
  readonly check: boolean;
  /** The names that every cell starts with, and the methods of an RDD. */
  readonly provided: readonly string[];
  readonly methods: readonly string[];
}

/** `output` is null after a syntax error. */
export interface Compiled<T> {
  readonly output: T | null;
  readonly problems: readonly Problem[];
}

/** All that the compiler thread does. Arguments and results cross threads, so they are plain data. */
export class Compiler {
  readonly #checker: Checker;
  /** The cell that is running. Its types are written meanwhile, and count once it is committed. */
  #running: { declared: CellDeclarations; checked: boolean; module?: CellModule } | undefined;

  constructor(
    directory: string,
    private readonly cancellation: TypeScript.CancellationToken,
  ) {
    this.#checker = new Checker(directory);
  }

  /** Reads the standard library's types, which would otherwise hold up the first cell. */
  warmUp(): void {
    this.#checker.open("", declarationsOf(parse("")));
  }

  compileCell({ filename, script, pieces, check, provided, methods }: CellSource): Compiled<CompiledCode[]> {
    this.#running = undefined;
    const code = parenthesiseObject(script);
    const declared = declarationsOf(parse(code));
    const javascript = attempt(() => pieces.map(transpilePiece));
    if (!javascript.output) return { output: null, problems: javascript.problems };

    this.#checker.open(code, declared);
    const problems = check ? this.#checker.check(this.cancellation) : [];
    const surroundings: CellSurroundings = {
      filename,
      methods,
      isDeclared: (name) => declared.names.has(name) || this.#checker.scope.has(name) || provided.includes(name),
      importedTypes: check && declared.specifiers.length > 0 ? this.#checker.importedTypes() : new Set(),
      containers: declared.containers,
    };
    const output = javascript.output.map((piece) => rewriteCell(piece, surroundings));
    this.#running = { declared, checked: check };
    return { output, problems };
  }

  /** Called after each reply, so that this work overlaps with the cell's own. */
  idle(): void {
    const running = this.#running;
    if (!running || running.module) return;
    const { names, augments } = running.declared;
    // The source stands if writing its types throws.
    running.module = this.#checker.asSource();
    if (running.checked && (names.size > 0 || augments)) running.module = this.#checker.summarise(running.module);
  }

  /** Gives later cells the names of the last one compiled, but for those that it failed to initialise. */
  commit(uninitialised: readonly string[]): void {
    if (this.#running?.module) this.#checker.commit(this.#running.module, this.#running.declared, uninitialised);
    this.#running = undefined;
  }

  /** Takes the type of a row for each variable that holds a DataFrame. */
  setRowTypes(rowTypes: ReadonlyMap<string, string>): void {
    this.#checker.scope.rowTypes = rowTypes;
  }

  /** Adds a module that a cell, not a file, holds. */
  defineModule(filename: string, source: string): void {
    this.#checker.project.define(filename, source);
  }

  /** Gives no parts for CommonJS, which runs where it is. */
  compileModule(filename: string, source: string): Compiled<ModuleParts> {
    if (filename.endsWith(".js") && !ts.isExternalModule(parse(source))) return { output: [], problems: [] };
    return attempt(() => rewriteModule(filename, source));
  }

  /** `inText` says that the cursor is in a string, where it may be naming a column. */
  complete(code: string, position: number): Completions & { inText: boolean } {
    const file = parse(code);
    const cell = this.#checker.open(code, declarationsOf(file));
    return { ...complete(cell, code, position, this.#checker.names()), inText: isInText(file, position) };
  }

  inspect(code: string, position: number): MimeBundle | null {
    return inspect(this.#checker.open(code, declarationsOf(parse(code))), position);
  }

  isComplete(code: string): "complete" | "incomplete" | "invalid" {
    return isComplete(parenthesiseObject(code));
  }
}

function transpilePiece({ text, line }: CellSource["pieces"][number]): string {
  const { output, problems } = attempt(() => transpile(parenthesiseObject(text), true));
  if (output === null) throw new SyntaxProblems(problems.map((problem) => ({ ...problem, line: problem.line + line })));
  return output;
}

function attempt<T>(compile: () => T): Compiled<T> {
  try {
    return { output: compile(), problems: [] };
  } catch (error) {
    if (error instanceof SyntaxProblems) return { output: null, problems: error.problems };
    throw error;
  }
}

/** Code that is all one `{ … }` means an object if it can, and otherwise a block. */
function parenthesiseObject(code: string): string {
  if (!code.trimStart().startsWith("{") || !code.trimEnd().endsWith("}")) return code;
  const expression = `(${code})`;
  return isComplete(expression) === "complete" ? expression : code;
}
