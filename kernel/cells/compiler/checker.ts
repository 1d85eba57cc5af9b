import { LRUCache } from "lru-cache";
import type TypeScript from "typescript";
import { columnTests } from "./column-tests.js";
import type { CellDeclarations } from "./declarations.js";
import { isForgiven, reword } from "./diagnostics.js";
import type { Problem } from "./problem.js";
import { GLOBALS, Project } from "./project.js";
import { standaloneDeclarations } from "./standalone.js";
import { type CellModule, specifierOf, TypeScope } from "./type-scope.js";
import { problemOf, ts } from "./typescript.js";

const LOADS_TSLAB = /\b(from|import|require)[\s(]*["'](npm:)?tslab["'@]/;

const MOST_PASSED = 200;

/** What has been asked so far about a cell that has no error. */
interface Answers {
  importedTypes?: Set<string>;
  declarationFile?: string | null;
}

/** A cell as the language service holds it: its code starts at `offset` in `file`. */
export interface OpenCell {
  readonly service: TypeScript.LanguageService;
  readonly file: string;
  readonly offset: number;
}

/** The types of a notebook. A cell is opened, perhaps checked and summarised, and after it has run, committed. */
export class Checker {
  readonly scope = new TypeScope(`import(${JSON.stringify(GLOBALS)}).DataFrame`);
  readonly project: Project;
  /** The cells that had no error, by all that their check read, so that running one again needs no program. */
  readonly #passed = new LRUCache<string, Answers>({ max: MOST_PASSED });
  #globals: string[] | undefined;
  #cell = { text: "", offset: 0, end: 0, uses: [] as readonly CellModule[] };
  #modules = 0;

  constructor(directory: string) {
    this.project = new Project(directory);
  }

  open(code: string, declared: CellDeclarations): OpenCell {
    if (LOADS_TSLAB.test(code)) this.project.relax();
    const { text, uses } = this.scope.prelude(code, declared);
    // A cell that declares names gets them all, so that a type such as RDD can be written in its declarations.
    const globals = this.#globalNames()
      .filter((name) => declared.names.size > 0 || code.includes(name) || text.includes(name))
      .filter((name) => !declared.names.has(name) && !this.scope.has(name));
    const prelude = `import { ${globals} } from ${JSON.stringify(GLOBALS)}; ${text}\n`;
    const exports = [...declared.names.keys()].filter((name) => !declared.exported.has(name));
    const end = prelude.length + code.length;
    this.#cell = { text: `${prelude}${code}\n;export { ${exports} };`, offset: prelude.length, end, uses };
    this.project.open(this.#cell.text, uses);
    return { service: this.project.service, file: this.project.current, offset: prelude.length };
  }

  /** Every name that a cell could mention. */
  names(): string[] {
    return [...this.scope.names(), ...this.#globalNames()];
  }

  /** The type errors of the open cell. */
  check(cancellation?: TypeScript.CancellationToken): Problem[] {
    const { contents } = this.project;
    if (this.#passed.get(contents)) return [];
    const { program, current } = this.project;
    const { offset, end } = this.#cell;
    const file = program.getSourceFile(current) as TypeScript.SourceFile;
    const preludeLines = file.getLineAndCharacterOfPosition(offset).line;
    const found = [
      ...program.getSemanticDiagnostics(file, cancellation),
      ...columnTests(file, program.getTypeChecker()),
    ];
    if (found.every(isForgiven) && !this.project.readsUsersFiles) this.#passed.set(contents, {});
    return found
      .filter(({ start = 0 }) => start >= offset && start <= end)
      .filter((diagnostic) => !isForgiven(diagnostic))
      .map((diagnostic) => {
        const problem = problemOf("TypeError", diagnostic);
        return { ...problem, line: problem.line - preludeLines, message: reword(problem.message, diagnostic) };
      });
  }

  /** The names that the open cell imports, and that have no value. */
  importedTypes(): Set<string> {
    const answers = this.#answers();
    answers.importedTypes ??= this.#findImportedTypes();
    return answers.importedTypes;
  }

  /** The open cell as a module. */
  asSource(): CellModule {
    return { id: ++this.#modules, text: this.#cell.text, isSource: true, uses: this.#cell.uses };
  }

  /** That module with its types written out, so that it no longer needs the cells that they were inferred from. */
  summarise(source: CellModule): CellModule {
    const answers = this.#answers();
    answers.declarationFile ??= this.#declarationFile();
    const text = answers.declarationFile;
    if (text === null) return source;
    const uses = this.project.modulesIn(text);
    return { id: source.id, text, isSource: false, uses, standalone: standaloneDeclarations(text) };
  }

  commit(module: CellModule, declared: CellDeclarations, uninitialised: readonly string[]): void {
    for (const [name, declaration] of declared.names) {
      if (!uninitialised.includes(name)) this.scope.bind(name, declaration, module);
    }
    for (const specifier of declared.specifiers) this.project.pin(specifier);
    if (declared.augments) this.project.pin(specifierOf(module), module);
  }

  #answers(): Answers {
    return this.#passed.get(this.project.contents) ?? {};
  }

  #findImportedTypes(): Set<string> {
    const { program, current } = this.project;
    const checker = program.getTypeChecker();
    const aliases = checker.getSymbolsInScope(program.getSourceFile(current) as TypeScript.Node, ts.SymbolFlags.Alias);
    const isType = (alias: TypeScript.Symbol): boolean =>
      !(checker.getAliasedSymbol(alias).flags & ts.SymbolFlags.Value);
    return new Set(aliases.filter(isType).map(ts.symbolName));
  }

  /** Null for the few types that cannot be written down, such as an anonymous class with private members. */
  #declarationFile(): string | null {
    const { program, current } = this.project;
    let text: string | null = null;
    const write = (_name: string, written: string): void => {
      text = written;
    };
    const { diagnostics } = program.emit(program.getSourceFile(current), write, undefined, true);
    return diagnostics.length === 0 ? text : null;
  }

  #globalNames(): string[] {
    if (!this.#globals) {
      this.project.open("", []);
      const { program } = this.project;
      const checker = program.getTypeChecker();
      const module = checker.getSymbolAtLocation(program.getSourceFile(GLOBALS) as TypeScript.SourceFile);
      this.#globals = checker.getExportsOfModule(module as TypeScript.Symbol).map(ts.symbolName);
    }
    return this.#globals;
  }
}
