// The npm packages that a notebook can import: their specifiers, their folders and their versions.

import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const NPM = /^npm:\/?((?:@[^/]+\/)?[^/@]+)(?:@([^/]*))?(.*)$/;
const PLAIN = /^((?:@[^/]+\/)?[^/]*)()(.*)$/s;

/** The version of each package when it was first imported, by its folder. Node never loads a package again. */
const imported = new Map<string, { readonly name: string; readonly version: string }>();

/** Takes "lodash/fp", or Deno's "npm:lodash@4/fp". */
export function parsePackage(specifier: string): { name: string; range: string; path: string } {
  const [, name, range = "", path] = NPM.exec(specifier) ?? (PLAIN.exec(specifier) as RegExpExecArray);
  return { name, range, path };
}

/** The specifier as Node would take it. */
export function withoutNpm(specifier: string): string {
  const { name, path } = parsePackage(specifier);
  return name + path;
}

export function installRemedy(specifier: string): string {
  if (/^(jsr|https?):/.test(specifier)) return "Kindling imports only packages from npm, and files.";
  const { name, range } = parsePackage(specifier);
  const wanted = range ? `${name}@${range}` : name;
  return `Install it with %npm install ${/\s/.test(wanted) ? `"${wanted}"` : wanted}`;
}

/** The node_modules folders that a file's imports look in, nearest first. */
function searchedFolders(importer: string | URL): string[] {
  return createRequire(importer).resolve.paths("package") ?? [];
}

export function packageFolder(name: string, importer: URL): string | undefined {
  return searchedFolders(importer)
    .map((folder) => join(folder, name))
    .find((folder) => existsSync(folder));
}

/** The time at which npm last changed a folder that `importer` imports from, or 0. */
export function lastInstallation(importer: string): number {
  const records = searchedFolders(importer).map((folder) => join(folder, ".package-lock.json"));
  return Math.max(0, ...records.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0));
}

function versionIn(folder: string): string {
  const manifest = join(folder, "package.json");
  return (existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version) || "unknown";
}

/** Throws unless importing the package in `folder` would give a version that `specifier` allows. */
export function checkVersion(specifier: string, folder: string): void {
  const { name, range } = parsePackage(specifier);
  const first = imported.get(folder) ?? { name, version: versionIn(folder) };
  if (range && !isInRange(first.version, range)) {
    const problem = isInRange(versionIn(folder), range)
      ? `this kernel has loaded ${first.version} already. Restart it.`
      : `${versionIn(folder)} is installed. ${installRemedy(specifier)}`;
    throw new RangeError(`"${specifier}" asks for version ${range} of ${name}, and ${problem}`);
  }
  imported.set(folder, first);
}

/** A tag such as "latest" allows any version, since only the registry knows what it stands for. */
function isInRange(version: string, range: string): boolean {
  const semver: typeof import("semver") = createRequire(import.meta.url)("semver");
  return semver.validRange(range) === null || semver.satisfies(version, range);
}

/** The packages that have been imported, and are no longer installed in that version. */
export function replacedPackages(): string[] {
  const replaced = [...imported].filter(([folder, { version }]) => versionIn(folder) !== version);
  return replaced.map(([, { name, version }]) => `${name} ${version}`);
}
