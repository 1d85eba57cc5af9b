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

const loadedVersions = new Map<string, string | undefined>();

/** Notes which version of a package this process runs. */
export function noteVersion(root: string): void {
  if (!loadedVersions.has(root)) loadedVersions.set(root, manifestOf(root).version);
}

/** Whether another version of a package has been installed since this process loaded it. */
export function isReinstalled(root: string): boolean {
  return loadedVersions.has(root) && loadedVersions.get(root) !== manifestOf(root).version;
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
