// A subject is something that has state of its own: a package, known by its folder; a local module, known by its name;
// or JavaScript's built-ins.

import { fileURLToPath } from "node:url";
import { ensureRegistered } from "../exports.js";
import { dependenciesOf, packagesUnder } from "../imports.js";
import { packageName, packageRoot } from "../modules.js";
import { BUILT_INS, DERIVED } from "./changes.js";
import {
  isGlobalObject,
  noteFile,
  readUserCode,
  type Suspect,
  type UserImport,
  type UserSource,
  userCode,
} from "./user-code.js";

export function subjectOf(module: string): string | null {
  return module.startsWith("file:") ? (packageRoot(fileURLToPath(module)) ?? module) : null;
}

export function isLocalModule(name: string): boolean {
  return subjectOf(name) === name;
}

/** Answers that hold until the user's code changes. */
const answers = new Map<string, unknown>();
let answersVersion = -1;

function remembered<T>(question: string, answer: () => T): T {
  const version = readUserCode();
  if (version !== answersVersion) answers.clear();
  answersVersion = version;
  if (!answers.has(question)) answers.set(question, answer());
  return answers.get(question) as T;
}

const moduleOf = ({ source, specifier, isRequired }: UserImport): string => source.resolve(specifier, isRequired) ?? "";

/** The subject of a module and, if it is local, those of all that it imports. */
export function subjectsUnder(module: string): string[] {
  const subject = subjectOf(module);
  if (subject === module) noteFile(fileURLToPath(module));
  return remembered(`under ${module}`, () => {
    const found = new Set(subject ? [subject] : []);
    for (const each of found) {
      const file = isLocalModule(each) ? fileURLToPath(each) : null;
      for (const imported of userCode.imports) {
        const inner = imported.source.file === file ? subjectOf(moduleOf(imported)) : null;
        if (inner) found.add(inner);
      }
    }
    return [...found];
  });
}

/** Whether `plugin` adds to `host`, as moment-timezone does to moment, or gathers it, as d3 does d3-format. */
function extendsPackage(plugin: string, host: string, isBare: boolean): boolean {
  const [pluginName, hostName] = [plugin, host].map((root) => packageName(root) ?? root);
  const isKin = isBare || pluginName.includes(hostName) || hostName.includes(pluginName);
  return isKin && dependenciesOf(plugin).includes(host);
}

/** The subjects whose state the code of a module may depend on, as far as the user's code could reach them. */
export function subjectsBehind(module: string): string[] {
  const direct = subjectsUnder(module);
  return remembered(`behind ${module}`, () => {
    const used = new Set(packagesUnder(direct.filter((subject) => !isLocalModule(subject))));
    const found = new Set(direct);
    for (const imported of userCode.imports) {
      const root = subjectOf(moduleOf(imported));
      if (!root || isLocalModule(root)) continue;
      if (used.has(root) || direct.some((host) => extendsPackage(root, host, imported.isBare))) found.add(root);
    }
    return [...found];
  });
}

/** The user's imports from a package that have run, one for each file, in order. Any may have added to it. */
export function entriesOf(root: string): (UserImport & { readonly module: string })[] {
  return remembered(`entries ${root}`, () => {
    const entries = new Map<string, UserImport & { module: string }>();
    for (const imported of userCode.imports) {
      const module = moduleOf(imported);
      if (subjectOf(module) !== root || entries.has(module) || !ensureRegistered(module)) continue;
      entries.set(module, { ...imported, module });
    }
    return [...entries.values()];
  });
}

/** The subject that a specifier names, and then those that it leads to. */
function subjectsFrom(source: UserSource, specifier: string): string[] {
  if (specifier === BUILT_INS) return [BUILT_INS];
  if (specifier === DERIVED) return [];
  const imported = userCode.imports.find((each) => each.source === source && each.specifier === specifier);
  return subjectsUnder(source.resolve(specifier, imported?.isRequired ?? false) ?? "");
}

/** The lines that could have changed a subject's state. A local module's own lines are not among them. */
export function suspectsOf(subject: string): Suspect[] {
  return remembered(`suspects ${subject}`, () =>
    userCode.suspects.flatMap((suspect) => {
      const reached = [...suspect.specifiers].map((specifier) => subjectsFrom(suspect.source, specifier));
      if (!reached.flat().includes(subject)) return [];
      const isDirect = reached.some(([named]) => named === subject) && !suspect.specifiers.has(DERIVED);
      return isDirect ? suspect : { ...suspect, odds: "possible" as const };
    }),
  );
}

/** Whether the user's code assigns to one of the standard globals, as in `globalThis.fetch = …`. */
export function isReplacedGlobal(name: string): boolean {
  const replaced = remembered("replaced globals", () =>
    userCode.suspects
      .filter((each) => each.variables.some(isGlobalObject) && isDriversAlone(each))
      .flatMap(({ names }) => names),
  );
  return replaced.includes(name);
}

/** The files of packages that some code loads by itself, with `import()` or `require`. */
export function packagesLoadedBy(code: string): string[] {
  if (!/import\b|\brequire\b/.test(code)) return [];
  readUserCode();
  return userCode.imports
    .filter(({ specifier }) => code.includes(`"${specifier}"`) || code.includes(`'${specifier}'`))
    .map(moduleOf)
    .filter((module) => subjectOf(module) !== null && !isLocalModule(module) && ensureRegistered(module));
}

/** Whether the line may have run on the driver and not on the executors. */
export function isDriversAlone({ place, source }: Suspect): boolean {
  return place === "function" || (place === "top" && !source.ranEverywhere);
}

/** The suspects that ran on the driver alone, without those that a set-up has repeated since. */
export function unrepeated(suspects: readonly Suspect[]): Suspect[] {
  const codeOf = ({ line }: Suspect): string => line.slice(line.indexOf("`"));
  const ranEverywhere = ({ place, source, call }: Suspect): boolean =>
    place === "top" ? source.ranEverywhere : userCode.setupCalls.has(call ?? "");
  const isRepeat = (later: Suspect, of: Suspect): boolean => ranEverywhere(later) && codeOf(later) === codeOf(of);
  return suspects.filter(
    (suspect, i) => isDriversAlone(suspect) && !suspects.slice(i).some((later) => isRepeat(later, suspect)),
  );
}

/** The few lines that are likeliest to have made a change on the driver alone, in order. */
export function linesToBlame(suspects: readonly Suspect[]): string[] {
  const open = unrepeated(suspects);
  const ranks = [
    open.filter(({ odds }) => odds === "sure"),
    open.filter(({ odds }) => odds === "likely"),
    open,
    suspects.filter(isDriversAlone),
  ];
  return [...new Set(ranks.find((rank) => rank.length > 0)?.map(({ line }) => line))].slice(-4);
}
