// The files that TypeScript's language service sees: the cell at hand, the earlier cells that it needs, and the disk.

import { createRequire, isBuiltin } from "node:module";
import { posix, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type TypeScript from "typescript";
import { lastInstallation, withoutNpm } from "../packages.js";
import { isOurs } from "../resolve.js";
import { type CellModule, referencedIds } from "./type-scope.js";
import { ts } from "./typescript.js";

const slashed = (path: string): string => path.replaceAll(sep, "/");

export const GLOBALS = slashed(fileURLToPath(new URL("../globals.d.ts", import.meta.url)));
const BUILD = slashed(fileURLToPath(new URL("../../../", import.meta.url)));
const NODE_TYPES = slashed(createRequire(import.meta.url).resolve("@types/node/index.d.ts"));

/** No more than this Node can run. */
const LIBRARIES =
  Number.parseInt(process.versions.node, 10) >= 22 ? ["es2024", "es2025.collection", "es2025.iterator"] : ["es2023"];

const OPTIONS: TypeScript.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  lib: [...LIBRARIES, "esnext.disposable"].map((name) => `lib.${name}.d.ts`),
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  customConditions: ["node"],
  types: [],
  strict: true,
  useUnknownInCatchVariables: false,
  strictPropertyInitialization: false,
  allowJs: true,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  skipLibCheck: true,
  declaration: true,
  emitDeclarationOnly: true,
};

export class Project {
  readonly service: TypeScript.LanguageService;
  /** The file that holds the cell at hand. */
  readonly current: string;
  readonly #directory: string;
  readonly #pinnedFile: string;
  /** Modules that every program holds: they may add globals, and are slow to parse again. */
  readonly #pinned = new Map<string, CellModule | null>();
  readonly #texts = new Map<string, string>();
  readonly #defined = new Map<string, string>();
  readonly #installed = new Map<string, string>();
  readonly #modules = new Map<number, CellModule>();
  readonly #resolutions: TypeScript.ModuleResolutionCache;
  readonly #disk = {
    ...ts.sys,
    fileExists: (file: string): boolean => this.#texts.has(file) || ts.sys.fileExists(file),
  };
  #options = OPTIONS;
  #version = 0;
  /** When npm last changed the packages that the notebook can import. */
  #installedAt = 0;

  constructor(directory: string) {
    this.#directory = slashed(directory);
    this.current = posix.join(this.#directory, "__cell.ts");
    this.#pinnedFile = posix.join(this.#directory, "__pinned.ts");
    this.#resolutions = ts.createModuleResolutionCache(this.#directory, (name) => name, OPTIONS);
    this.service = ts.createLanguageService(this.#host());
  }

  get program(): TypeScript.Program {
    return this.service.getProgram() as TypeScript.Program;
  }

  /** All that the program is made from, unless it `readsUsersFiles`. */
  get contents(): string {
    return JSON.stringify([this.#installedAt, this.#options.strict, ...this.#texts]);
  }

  get readsUsersFiles(): boolean {
    return this.program.getSourceFiles().some(({ fileName }) => !isInstalled(fileName) && !this.#texts.has(fileName));
  }

  /** Makes `text` the cell at hand. */
  open(text: string, uses: readonly CellModule[]): void {
    this.#version++;
    this.#followInstallations();
    this.#texts.clear();
    this.#modules.clear();
    for (const [file, source] of this.#defined) this.#texts.set(file, source);
    const modules = new Set([...uses, ...this.#pinned.values()].filter((module) => module !== null));
    for (const module of modules) {
      this.#modules.set(module.id, module);
      this.#texts.set(this.#fileOf(module), module.text);
      for (const used of module.uses) modules.add(used);
    }
    this.#texts.set(
      this.#pinnedFile,
      Array.from(this.#pinned.keys(), (name) => `import ${JSON.stringify(name)};`).join(""),
    );
    this.#texts.set(this.current, text);
  }

  /** The earlier cells, among those of the cell at hand, that `text` imports. */
  modulesIn(text: string): CellModule[] {
    return [...new Set(referencedIds(text))].flatMap((id) => this.#modules.get(id) ?? []);
  }

  define(file: string, source: string): void {
    this.#defined.set(slashed(file), source);
  }

  pin(specifier: string, module: CellModule | null = null): void {
    this.#pinned.set(specifier, module);
  }

  /** Checks from now on as tslab does, without `strict`. */
  relax(): void {
    if (this.#options.strict) this.#options = { ...OPTIONS, strict: false };
  }

  #followInstallations(): void {
    const installedAt = lastInstallation(this.current);
    if (installedAt === this.#installedAt) return;
    this.#installedAt = installedAt;
    this.#installed.clear();
    this.#resolutions.clear();
  }

  /** The service reads a file, and resolves its imports, again only when this changes. */
  #versionOf(file: string): string {
    // A cell that is run again may now find the module that it lacked.
    if (file === this.current) return String(this.#version);
    const own = this.#texts.get(file) ?? (isInstalled(file) ? "" : ts.sys.getModifiedTime?.(file)?.getTime());
    return `${this.#installedAt} ${own}`;
  }

  #fileOf(module: CellModule): string {
    return posix.join(this.#directory, `__cell${module.id}${module.isSource ? ".ts" : ".d.ts"}`);
  }

  #host(): TypeScript.LanguageServiceHost & Pick<TypeScript.CompilerHost, "getModuleResolutionCache"> {
    const readFile = (file: string): string | undefined => this.#texts.get(file) ?? ts.sys.readFile(file);
    return {
      getCompilationSettings: () => this.#options,
      getCurrentDirectory: () => this.#directory,
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      getProjectVersion: () => String(this.#version),
      getScriptFileNames: () => [NODE_TYPES, GLOBALS, this.#pinnedFile, this.current],
      getScriptVersion: (file) => this.#versionOf(file),
      getScriptSnapshot: (file) => {
        // The service asks for every file's text on every change.
        const text = this.#installed.get(file) ?? readFile(file);
        if (text === undefined) return undefined;
        if (isInstalled(file) && !this.#texts.has(file)) this.#installed.set(file, text);
        return ts.ScriptSnapshot.fromString(text);
      },
      getModuleResolutionCache: () => this.#resolutions,
      readFile,
      fileExists: this.#disk.fileExists,
      directoryExists: ts.sys.directoryExists,
      getDirectories: ts.sys.getDirectories,
      readDirectory: ts.sys.readDirectory,
      realpath: ts.sys.realpath,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      resolveModuleNameLiterals: (literals, file) => literals.map(({ text }) => this.#resolve(withoutNpm(text), file)),
    };
  }

  /** Follows the same order as an import at run time. Node's own modules are declared, not found. */
  #resolve(specifier: string, importer: string): TypeScript.ResolvedModuleWithFailedLookupLocations {
    if (isBuiltin(specifier)) return { resolvedModule: undefined };
    const [module] = this.modulesIn(JSON.stringify(specifier));
    if (module || specifier === GLOBALS) {
      const extension = module?.isSource ? ts.Extension.Ts : ts.Extension.Dts;
      return { resolvedModule: { resolvedFileName: module ? this.#fileOf(module) : GLOBALS, extension } };
    }
    // Nothing is cached for the user's own files, since a package may be installed between two cells.
    const from = (file: string): TypeScript.ResolvedModuleWithFailedLookupLocations =>
      ts.resolveModuleName(specifier, file, OPTIONS, this.#disk, isInstalled(file) ? this.#resolutions : undefined);
    if (isOurs(specifier)) return from(GLOBALS);
    const found = from(importer);
    return found.resolvedModule || ts.isExternalModuleNameRelative(specifier) ? found : from(GLOBALS);
  }
}

function isInstalled(file: string): boolean {
  return file.includes("/node_modules/") || file.startsWith(BUILD);
}
