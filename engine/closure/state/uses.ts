// Works out what a closure needs of an executor's process, from its code and from what it imports.

import { fileURLToPath } from "node:url";
import type { Export } from "../built-ins.js";
import type { Header } from "../format.js";
import { isReinstalled } from "../imports.js";
import { isNodeModule, packageName } from "../modules.js";
import { setupNamed } from "../world/declared.js";
import type { EnvironmentReads } from "../world/environment.js";
import { builtInChecks, localChecks, packageChecks } from "./checks.js";
import { entriesOf, isLocalModule, packagesLoadedBy, subjectsBehind } from "./subjects.js";
import { readUserCode, userCode } from "./user-code.js";

/** The subjects that some closure has used. A job's records may be theirs. */
export const sentSubjects = new Set<string>();

export function subjectsOfModules(modules: Iterable<string>): string[] {
  const subjects = new Set([...modules].flatMap((name) => setupNamed(name)?.subjects ?? subjectsBehind(name)));
  for (const subject of subjects) sentSubjects.add(subject);
  return [...subjects];
}

/** What a closure's writer has met. */
export interface Uses {
  readonly units: Header["units"];
  readonly modules: ReadonlySet<string>;
  readonly exports: readonly Export[];
  readonly reads: EnvironmentReads;
}

export function needsOf({ units, modules, exports, reads }: Uses): Pick<Header, "modules" | "needs"> {
  const code = units.map(({ expression }) => expression).join("\n");
  const subjects = subjectsOfModules([...modules, ...packagesLoadedBy(code)]);
  const packages = subjects.filter((subject) => !isLocalModule(subject));
  const reinstalled = packages.find(isReinstalled);
  if (reinstalled) {
    throw new Error(
      `Another version of ${packageName(reinstalled)} was installed after it was imported, and executors would load ` +
        "that one. Restart the kernel.",
    );
  }
  // A file of a package, such as a locale, may add to the rest when it is imported.
  const entries = packages.flatMap((root) => entriesOf(root).map(({ module }) => module));

  reads.noteCode(code);
  if (subjects.length > 0) reads.names.add("TZ");
  for (const module of modules) {
    if (isNodeModule(module)) reads.noteCode(module);
    for (const name of setupNamed(module)?.variables ?? []) reads.names.add(name);
  }
  for (const module of subjects.filter(isLocalModule))
    reads.noteModule(userCode.texts.get(fileURLToPath(module)) ?? "");

  const checks = [...packageChecks(packages), ...localChecks(exports), ...builtInChecks(code, [...modules])];
  const version = subjects.length > 0 ? readUserCode() : undefined;
  return {
    modules: [...new Set([...entries, ...modules])],
    needs: { subjects, checks, environment: reads.environment(), version },
  };
}
