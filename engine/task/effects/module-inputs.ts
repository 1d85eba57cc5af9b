// What modules and set-ups read of the world while they were loaded. Whatever they made of it may differ in another
// process, so work that uses one of them is not repeatable.

import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { Reason } from "../../closure/identity/reasons.js";
import { packagesUnder } from "../../closure/imports.js";
import { copyName, localPath, moduleLabel, packageName, packageRoot } from "../../closure/modules.js";

const IN_EVERY_FINGERPRINT = /^(NODE_ENV|TZ)$/;
/** Packages look at these as they load, to decide how much to say. */
const VERBOSITY = /^(NODE_|DEBUG|NO_COLOR$|FORCE_COLOR$)/;

/** By a package's folder, a local module's file, or a set-up's name. */
const inputs = new Map<string, string>();

export function isHarmlessVariable(name: string, isLoading: boolean): boolean {
  return IN_EVERY_FINGERPRINT.test(name) || (isLoading && VERBOSITY.test(name));
}

/** `files` are those of the stack, from the caller of the trap to the top level of the module that is being run. */
export function noteModuleInput(loading: string, reason: string, files: readonly string[]): void {
  if (reason === Reason.log) return;
  if (loading.startsWith("everywhere:")) {
    inputs.set(loading, `uses a %%everywhere cell that ${reason}`);
    return;
  }
  const file = files.at(-1);
  if (file === undefined) return;
  const root = packageRoot(file);
  // The functions of packages time themselves as they are set up, as lodash's do.
  if (root && reason === Reason.clock && files.length > 1) return;
  const name = root ? packageName(file) : moduleLabel(basename(file));
  inputs.set(root ?? copyName(file) ?? file, `uses ${name}, which ${reason} when it is imported`);
}

/** Why work that uses these subjects is not repeatable, if it is not. */
export function inputOf(subjects: readonly string[]): string | undefined {
  if (inputs.size === 0) return undefined;
  return subjects
    .flatMap(keysOf)
    .map((key) => inputs.get(key))
    .find((reason) => reason);
}

function keysOf(subject: string): string[] {
  if (subject.startsWith("everywhere:")) return [subject];
  if (subject.startsWith("file:")) return [copyName(subject) ?? localPath(fileURLToPath(subject))];
  return packagesUnder([localPath(subject)]);
}
