// Decides, for each call that a trap hears of, whose effect it is: a task's, a module's as it loads, or nobody's.

import { fileURLToPath } from "node:url";
import { stackFrames } from "../../closure/call-site.js";
import { Reason } from "../../closure/identity/reasons.js";
import { moduleLoading, resetLoading } from "../../closure/loading.js";
import { isEngineModule, isKindlingFile, isPackageFile } from "../../closure/modules.js";
import { isHarmlessVariable, noteModuleInput } from "./module-inputs.js";
import type { TaskEffects } from "./task-effects.js";
import { trapClock, trapNode } from "./traps.js";

/** Enough to get from a trap, through Node's own frames, to the code that set it off. */
const NEAR_FRAMES = 10;
/** What a package may read once, and answer from in later tasks. */
const WORTH_KEEPING: readonly string[] = [Reason.files, Reason.network, Reason.program, Reason.environment];
const TRAPS_FOLDER = new URL(".", import.meta.url).href;

let watched: TaskEffects | undefined;
let hasClockTraps = false;
let hasNodeTraps = false;
let isListening = false;

/** From now on, effects are charged to this task. */
export function watchEffects(effects: TaskEffects | undefined): void {
  watched = effects;
  isListening = false;
  if (!effects) return;
  if (!hasClockTraps) trapClock(hear);
  hasClockTraps = true;
  resetLoading(watchNode);
}

/** Until a module is loaded, the text of a function shows all its uses of Node, and the engine's own are spared traps. */
function watchNode(): void {
  if (!hasNodeTraps) trapNode(hear);
  hasNodeTraps = true;
}

/** For an effect that is sure to be the user's. */
export function noteEffect(reason: string): void {
  const loading = moduleLoading();
  if (loading === null) watched?.note(reason);
  else noteModuleInput(loading, reason, callers());
}

function hear(reason: string, variable?: string): void {
  const isLoading = moduleLoading() !== null;
  if (isListening || !(isLoading || watched?.isCurious)) return;
  if (variable !== undefined && isHarmlessVariable(variable, isLoading)) return;
  // Reading the stack may itself set off a trap.
  isListening = true;
  const [caller] = callers(NEAR_FRAMES);
  // Node writes to a connection on a stack of its own.
  const isUsers = caller === undefined ? reason === Reason.network : !isKindlings(caller);
  if (isUsers) noteEffect(reason);
  if (isUsers && !isLoading && WORTH_KEEPING.includes(reason) && isPackageFile(caller ?? "")) watched?.distrustCaches();
  isListening = false;
}

const isKindlings = (file: string): boolean => isEngineModule(file) || isKindlingFile(file);

/** The files on the stack, innermost first, but for Node's and the traps'. It ends where Node is loading a module. */
function callers(limit?: number): string[] {
  const files: string[] = [];
  for (const frame of stackFrames(limit)) {
    const file = frame.getFileName();
    if (file?.startsWith("node:internal/modules") || frame.isAsync()) break;
    if (!file || file.startsWith("node:") || file.startsWith(TRAPS_FOLDER)) continue;
    files.push(file.startsWith("file:") ? fileURLToPath(file) : file);
  }
  return files;
}
