// What a module is, apart from the process that loaded it: its text, or its package's version.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadTimeOf, packagesUnder, versionOf } from "../imports.js";
import { copyName, packageName } from "../modules.js";
import { isLocalModule } from "../state/subjects.js";
import { userCode } from "../state/user-code.js";
import { setupNamed } from "../world/declared.js";
import { digestOf } from "./digest.js";

/** A package may be patched without a new version, so its first files are read too, nearest to its root first. */
const MOST_FILES = 100;

export interface SubjectIdentity {
  readonly digest: string;
  /** Why the digest may not be that of the code that runs. */
  readonly doubt?: string;
}

const subjects = new Map<string, SubjectIdentity>();

/** A name for a module that another process would give it too. */
export function stableName(module: string): string {
  return setupNamed(module)?.digest ?? copyName(module) ?? module;
}

/** A process loads a module once, so the first answer holds. */
export function identifySubject(subject: string): SubjectIdentity {
  if (subject.startsWith("everywhere:") || copyName(subject)) return { digest: stableName(subject) };
  let identity = subjects.get(subject);
  if (!identity) {
    identity = isLocalModule(subject) ? identifyFile(fileURLToPath(subject)) : identifyPackage(subject);
    subjects.set(subject, identity);
  }
  return identity;
}

function identifyFile(file: string): SubjectIdentity {
  const text = existsSync(file) ? readFileSync(file, "utf8") : null;
  const isAsLoaded = text !== null && text === (userCode.texts.get(file) ?? text);
  return { digest: digestOf(file, text), doubt: isAsLoaded ? undefined : editedSinceImport(file) };
}

function identifyPackage(root: string): SubjectIdentity {
  const versions = packagesUnder([root]).map((each) => [packageName(each), versionOf(each)]);
  const files = firstFiles(root);
  const contents = files.map((file) => readFileSync(file));
  const isEdited = files.some((file) => statSync(file).ctimeMs > loadTimeOf(root));
  return {
    digest: digestOf(versions, contents),
    doubt: isEdited ? editedSinceImport(packageName(root) ?? root) : undefined,
  };
}

const editedSinceImport = (name: string): string => `uses ${name}, which has changed since it was imported`;

function firstFiles(root: string): string[] {
  const files: string[] = [];
  const folders = existsSync(root) ? [root] : [];
  for (const folder of folders) {
    if (files.length >= MOST_FILES) break;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory() && entry.name !== "node_modules") folders.push(join(folder, entry.name));
      else if (entry.isFile() && /\.([cm]?js|json)$/.test(entry.name)) files.push(join(folder, entry.name));
    }
  }
  return files.slice(0, MOST_FILES);
}
