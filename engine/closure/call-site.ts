import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { Recent } from "../values/recent.js";
import type { CallSite } from "./closure.js";
import { isEngineModule, isNodeModule, isPackageFile, moduleName } from "./modules.js";
import { originalLine } from "./optimise/line-marks.js";

const UNKNOWN: CallSite = { cell: null, file: "<unknown>", line: 0, column: 0 };
const MAX_FRAMES = 100;

type Script = Pick<CallSite, "cell" | "file"> & { readonly isUsers: boolean };

/** Kept, since each operator asks about every frame on the stack. */
const scripts = new Recent<string, Script>(1000);

/** The script of a cell is named `In[N]`, in any folder. */
function scriptNamed(name: string): Script {
  return scripts.obtain(name, () => {
    const file = name.startsWith("file:") ? fileURLToPath(name) : name;
    const cell = /^In\[(\d+)\]$/.exec(basename(file));
    const module = moduleName(name);
    return { cell: cell ? Number(cell[1]) : null, file, isUsers: !isNodeModule(module) && !isEngineModule(module) };
  });
}

export function siteOf(script: string, line: number, column: number): CallSite {
  const { cell, file } = scriptNamed(script);
  return { cell, file, line, column };
}

/** Such as "cell 3, line 2" or "job.js, line 2". */
export function formatSite(site: CallSite): string {
  return `${site.cell === null ? basename(site.file) : `cell ${site.cell}`}, line ${site.line}`;
}

/** The current stack, innermost first, with the frames that await it. */
export function stackFrames(limit = MAX_FRAMES): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Error.prepareStackTrace = (_error, frames): NodeJS.CallSite[] => frames;
  Error.stackTraceLimit = limit;
  Error.captureStackTrace(holder, stackFrames);
  const frames = holder.stack ?? [];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return frames;
}

/** The user's frames on the current stack, innermost first. */
export function* userSites(): Generator<CallSite, void> {
  for (const frame of stackFrames()) {
    const script = frame.getFileName();
    if (script && scriptNamed(script).isUsers)
      yield siteOf(script, frame.getLineNumber() ?? 0, frame.getColumnNumber() ?? 0);
  }
}

/** The innermost frame outside the engine. */
export function callSite(): CallSite {
  return userSites().next().value ?? UNKNOWN;
}

/** The frames of an error that are in the user's code, such as "parse (cell 3, line 2)", innermost first. */
export function userFrames(error: unknown): string[] {
  if (!(error instanceof Error) || typeof error.stack !== "string") return [];
  // A message may quote another stack.
  const trace = error.stack.replace(`: ${error.message}\n`, "\n");
  return trace.split("\n").flatMap((text) => {
    const frame = /^ {4}at (?:async )?(?:(.+?) \((.+):(\d+):(\d+)\)|(.+):(\d+):(\d+))$/.exec(text);
    const script = frame?.[2] ?? frame?.[5];
    if (!frame || !script || script.startsWith("eval at ") || !scriptNamed(script).isUsers) return [];
    const [line, column] = [Number(frame[3] ?? frame[6]), Number(frame[4] ?? frame[7])];
    const site = formatSite(siteOf(script, originalLine(script, line, column), column));
    const name = frame[1]?.replace(/^(Object|Array|\$cell)\.| \[as .*\]$/g, "");
    return name && !name.includes("<anonymous>") ? `${name} (${site})` : site;
  });
}

/** In a task, the line of the user's own, in no package, that is running. */
export function innermostUserSite(): CallSite | null {
  for (const frame of stackFrames()) {
    // The copy of a local module names its original.
    const script = frame.isEval() ? null : frame.getScriptNameOrSourceURL();
    if (!script || !scriptNamed(script).isUsers || isPackageFile(script)) continue;
    const column = frame.getColumnNumber() ?? 0;
    return siteOf(script, originalLine(script, frame.getLineNumber() ?? 0, column), column);
  }
  return null;
}
