// What a script imports, and what a package depends on.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { AnyNode } from "acorn";

/** The literal specifier of an `import`, an `export … from`, an `import()` or a `require()`. */
export function specifierOf(node: AnyNode): string | null {
  let source: AnyNode | null | undefined;
  if ("source" in node) source = node.source;
  else if (node.type === "CallExpression" && node.callee.type === "Identifier" && node.callee.name === "require") {
    [source] = node.arguments;
  }
  return source?.type === "Literal" && typeof source.value === "string" ? source.value : null;
}

export function* ancestors(directory: string): Generator<string> {
  yield directory;
  if (dirname(directory) !== directory) yield* ancestors(dirname(directory));
}

/** The folder of the package that code in the folder `from` gets under `name`. It may be a symbolic link. */
export function findPackage(from: string, name: string): string | undefined {
  return [...ancestors(from)]
    .map((directory) => join(directory, "node_modules", name))
    .find((path) => existsSync(join(path, "package.json")));
}

type Manifest = { version?: string } & Partial<
  Record<"dependencies" | "optionalDependencies" | "peerDependencies", object>
>;

function manifestOf(root: string): Manifest {
  const file = join(root, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

export function versionOf(root: string): string | undefined {
  return manifestOf(root).version;
}

const loaded = new Map<string, { readonly version: string | undefined; readonly time: number }>();

/** Notes which version of a package this process runs. */
export function noteVersion(root: string): void {
  if (!loaded.has(root)) loaded.set(root, { version: versionOf(root), time: Date.now() });
}

/** When this process was first seen to have loaded a package. */
export function loadTimeOf(root: string): number {
  return loaded.get(root)?.time ?? Infinity;
}

/** Whether another version of a package has been installed since this process loaded it. */
export function isReinstalled(root: string): boolean {
  return loaded.has(root) && loaded.get(root)?.version !== versionOf(root);
}

/** The names of the packages that the package in `root` may load. */
export function dependencyNames(root: string): string[] {
  const { dependencies, optionalDependencies, peerDependencies } = manifestOf(root);
  return Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies });
}

const dependencies = new Map<string, readonly string[]>();

/** The real folders of a package's direct dependencies. */
export function dependenciesOf(root: string): readonly string[] {
  let roots = dependencies.get(root);
  if (!roots) {
    roots = dependencyNames(root)
      .flatMap((name) => findPackage(root, name) ?? [])
      .map((path) => realpathSync(path));
    dependencies.set(root, roots);
  }
  return roots;
}

/** These packages, and all that they depend on. */
export function packagesUnder(roots: Iterable<string>): string[] {
  const found = new Set(roots);
  for (const root of found) for (const dependency of dependenciesOf(root)) found.add(dependency);
  return [...found];
}
