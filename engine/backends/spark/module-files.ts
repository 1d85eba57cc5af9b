import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join, resolve } from "node:path";
import { ancestors, dependencyNames, findPackage, specifierOf } from "../../closure/imports.js";
import { packageRoot } from "../../closure/modules.js";
import { parentsOf, parseScript } from "../../closure/syntax.js";
import { ENGINE_DIRECTORY, PACKAGE_ROOT } from "./layout.js";

const PACKAGE_OF_SPECIFIER = /^(?:@[^/]+\/)?[^/]+/;
const SCRIPT = /\.[cm]?js$/;
const IMPORTS_A_PACKAGE = /\b(from |import |import\(|require\()"(?!node:|\.)/;
/** No worker loads it, and its package is large. */
const DRIVER_ONLY = join(ENGINE_DIRECTORY, "backends", "duckdb");
const NEVER_RUN = /\.d\.[cm]?ts$|\.[cm]?[jt]s\.map$/;

/** A package's own files: its dependencies are found from its manifest. */
function filesUnder(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name);
    if (entry.isDirectory())
      return entry.name === ".git" || path === join(directory, "node_modules") ? [] : filesUnder(path);
    return entry.isFile() && !NEVER_RUN.test(entry.name) ? [path] : [];
  });
}

/** The specifiers that a script imports or requires. */
function importsOf(script: string): string[] {
  try {
    return [...parentsOf(parseScript(readFileSync(script, "utf8"))).keys()].flatMap((node) => specifierOf(node) ?? []);
  } catch (error) {
    // Node could not load it either.
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}

/** The files that some modules need in order to load on another machine: whole packages, and local scripts. */
export class ModuleFiles {
  readonly files = new Set<string>();
  /** The real path behind each symbolic link that an import goes through. */
  readonly links = new Map<string, string>();
  /** Kindling's own package counts as found, since workers need only its engine. */
  private readonly packages = new Set([PACKAGE_ROOT]);

  constructor() {
    this.files.add(join(PACKAGE_ROOT, "package.json"));
    const engine = filesUnder(ENGINE_DIRECTORY);
    for (const path of engine) this.files.add(path);
    // Parsing all of the engine would take a second, and most of its files import only each other.
    const inWorkers = engine.filter((path) => SCRIPT.test(path) && !path.startsWith(DRIVER_ONLY));
    this.addScripts(inWorkers.filter((path) => IMPORTS_A_PACKAGE.test(readFileSync(path, "utf8"))));
  }

  /** `path` is a real path. */
  addModule(path: string): void {
    if (this.files.has(path)) return;
    const root = packageRoot(path);
    if (root) {
      this.addPackage(root);
      return;
    }
    // The nearest manifest says whether a script is an ES module.
    const manifest = [...ancestors(dirname(path))].map((directory) => join(directory, "package.json")).find(existsSync);
    if (manifest) this.files.add(manifest);
    this.addScripts([path]);
  }

  private addScripts(paths: string[]): void {
    for (const path of paths) this.files.add(path);
    for (const script of paths.filter((path) => SCRIPT.test(path))) {
      for (const specifier of importsOf(script)) {
        if (/^[.#]/.test(specifier)) this.addRelative(script, specifier);
        else if (!isBuiltin(specifier))
          this.addDependency(dirname(script), PACKAGE_OF_SPECIFIER.exec(specifier)?.[0] ?? "");
      }
    }
  }

  private addRelative(script: string, specifier: string): void {
    const named = resolve(dirname(script), specifier);
    if (this.files.has(named)) return;
    let real: string;
    try {
      real = createRequire(script).resolve(specifier);
    } catch {
      // It cannot be loaded here either, so the script either expects that or fails by itself.
      return;
    }
    if (existsSync(named) && realpathSync(named) === real && named !== real) this.links.set(named, real);
    this.addModule(real);
  }

  private addDependency(from: string, name: string): void {
    const found = findPackage(from, name);
    if (!found) return;
    const root = realpathSync(found);
    if (root !== found) this.links.set(found, root);
    this.addPackage(root);
  }

  private addPackage(root: string): void {
    if (this.packages.has(root)) return;
    this.packages.add(root);
    for (const file of filesUnder(root)) this.files.add(file);
    for (const name of dependencyNames(root)) this.addDependency(root, name);
  }
}
