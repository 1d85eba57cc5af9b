import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { types } from "node:util";
import { moduleName, registerModule, touchUserCode } from "../../engine/host.js";
import { routeTslab } from "../display/tslab.js";
import type { LocalModules } from "./local-modules.js";
import { withoutNpm } from "./packages.js";
import { resolveRequire } from "./resolve.js";

type Exports = Record<string, unknown>;

/** A cell's `import` and `require`. Both tell the engine what they loaded, so that executors can load it too. */
export class Modules {
  readonly require: NodeJS.Require;
  readonly #importer: string;
  /** The module that each specifier last gave to `import`, and to `require`. */
  readonly #imported = new Map<string, string>();
  readonly #required = new Map<string, string>();

  constructor(
    directory: string,
    private readonly local: LocalModules,
  ) {
    this.#importer = join(directory, "notebook");
    const native = createRequire(this.#importer);
    this.require = Object.assign((specifier: string) => this.#require(native, specifier), native);
  }

  /** The engine's name for the module that a specifier has loaded. */
  loaded(specifier: string, isRequired = false): string | undefined {
    return isRequired
      ? this.#required.get(specifier)
      : (this.#imported.get(specifier) ?? this.#required.get(specifier));
  }

  /** Gives the module's exports. For CommonJS they are those that TypeScript's types promise, not only Node's. */
  async import(specifier: string): Promise<Exports> {
    const url = await this.local.prepare(specifier, this.#importer);
    if (withoutNpm(specifier) === "tslab") routeTslab();
    const namespace: Exports = await import(url);
    registerModule(url, namespace);
    remember(this.#imported, specifier, url);
    const isJson = specifier.endsWith(".json");
    const commonJs = url.startsWith("file:") && this.require.cache[fileURLToPath(url)]?.exports === namespace.default;
    if (!(isJson || commonJs) || !namespace.default || Array.isArray(namespace.default)) return namespace;
    const exports = namespace.default as Exports;
    const ownDefault = exports.__esModule && "default" in exports;
    if (!ownDefault && Object.keys(exports).every((name) => name in namespace)) return namespace;
    return { ...namespace, ...exports, default: ownDefault ? exports.default : exports };
  }

  #require(native: NodeJS.Require, specifier: string): unknown {
    if (withoutNpm(specifier) === "tslab") routeTslab();
    const url = resolveRequire(specifier, this.#importer);
    const exports = native(url.startsWith("file:") ? fileURLToPath(url) : url);
    if (!url.endsWith(".json"))
      registerModule(url, types.isModuleNamespaceObject(exports) ? exports : { default: exports });
    remember(this.#required, specifier, url);
    return exports;
  }
}

function remember(loaded: Map<string, string>, specifier: string, url: string): void {
  if (loaded.get(specifier) === moduleName(url)) return;
  loaded.set(specifier, moduleName(url));
  touchUserCode();
}
