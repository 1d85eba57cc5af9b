// The user's own files run from compiled copies that plain Node can import. A copy is named by its content and
// that of all it imports, so a new import sees an edit, and executors run the same version as the cell.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, parse, relative, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createContextDirectory, discardSync } from "../../engine/host.js";
import type { CompilerClient } from "./compiler/client.js";
import type { ModuleParts } from "./compiler/rewrite-module.js";
import { CompileError } from "./problems.js";
import { isOurs, resolveImport } from "./resolve.js";

/** A file's code, in pieces between the URLs of the modules that it imports. */
type Linked = (string | { readonly url: string })[];

export class LocalModules {
  /** The sources of tslab's `@module` cells, by the path that each stands at. */
  readonly #defined = new Map<string, string>();
  #directory: string | undefined;

  constructor(
    private readonly compiler: CompilerClient,
    private readonly temporaryRoot: () => string,
  ) {}

  define(path: string, source: string): void {
    this.#defined.set(path, source);
    this.compiler.tell("defineModule", path, source);
  }

  /** The URL to import for `specifier`: that of a copy for a local file, and otherwise the module's own. */
  async prepare(specifier: string, importer: string): Promise<string> {
    const url = this.#resolve({ specifier, dynamic: false }, importer);
    const files = new Map<string, Linked>();
    await this.#read(specifier, url, files);
    if (!files.has(url)) return url;
    this.#directory ??= realpathSync(createContextDirectory(this.temporaryRoot()));
    const directory = this.#directory;
    const copies = new Map(Array.from(files.keys(), (file) => [file, join(directory, copyName(file, files))]));
    const link = (target: string): string => {
      if (!target.startsWith("file:")) return target;
      // Relative, so that the copies still work when a cluster's executors hold them under another root.
      const path = relative(directory, copies.get(target) ?? fileURLToPath(target));
      return `./${path.replaceAll(sep, "/").replace(/[%#?]/g, encodeURIComponent)}`;
    };
    for (const [file, copy] of copies) {
      if (existsSync(copy)) continue;
      const code = files.get(file)?.map((part) => (typeof part === "string" ? part : JSON.stringify(link(part.url))));
      writeFileSync(copy, `${code?.join("")}\n//# sourceURL=${file}\n`);
    }
    return pathToFileURL(copies.get(url) as string).href;
  }

  discard(): void {
    if (this.#directory) discardSync(this.#directory);
  }

  async #read(specifier: string, url: string, files: Map<string, Linked>): Promise<void> {
    if (files.has(url) || isOurs(specifier) || !needsCopy(specifier, url)) return;
    const path = fileURLToPath(url);
    const parts = await this.#compile(path, this.#defined.get(path) ?? readFileSync(path, "utf8"));
    if (parts.length === 0) return;
    const linked: Linked = [];
    files.set(url, linked);
    for (const part of parts) {
      if (typeof part === "string") linked.push(part);
      else {
        const target = this.#resolve(part, path);
        linked.push({ url: target });
        await this.#read(part.specifier, target, files);
      }
    }
  }

  #resolve({ specifier, dynamic }: Exclude<ModuleParts[number], string>, importer: string): string {
    const path = join(dirname(importer), `${specifier.replace(/\.[jt]s$/, "")}.ts`);
    if (specifier.startsWith(".") && this.#defined.has(path)) return pathToFileURL(path).href;
    try {
      return resolveImport(specifier, importer);
    } catch (error) {
      // An `import()` fails only if it runs.
      if (dynamic) return specifier;
      throw error;
    }
  }

  async #compile(path: string, source: string): Promise<ModuleParts> {
    if (path.endsWith(".json")) return [`export default JSON.parse(${JSON.stringify(source)});`];
    const { output, problems } = await this.compiler.call("compileModule", path, source);
    if (!output) throw new CompileError(problems, path, source);
    return output;
  }
}

/** Node cannot import TypeScript, nor JSON without an attribute. A package's JavaScript runs where it is. */
function needsCopy(specifier: string, url: string): boolean {
  if (!url.startsWith("file:")) return false;
  const isByPath = /^[./]|^file:/.test(specifier) && !url.includes("/node_modules/");
  return /\.(m?ts|json)$/.test(url) || (isByPath && /\.m?js$/.test(url));
}

function copyName(url: string, files: ReadonlyMap<string, Linked>): string {
  const hash = createHash("sha256");
  const reached = new Set([url]);
  for (const file of reached) {
    const parts = files.get(file) ?? [];
    hash.update(JSON.stringify([file, parts]));
    for (const part of parts) if (typeof part !== "string") reached.add(part.url);
  }
  return `${parse(fileURLToPath(url)).name}-${hash.digest("hex").slice(0, 16)}.mjs`;
}
