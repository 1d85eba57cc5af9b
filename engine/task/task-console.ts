import { Console } from "node:console";
import type { TaskEnvironment } from "./task.js";

const MOST_WRITES = 20;
const MOST_CHARACTERS = 2000;

let log: TaskEnvironment["log"] | undefined;
let writes = 0;
let installed = false;

/** Not a real stream, which would stay blocked for good if a task were terminated in the middle of a write. */
function streamTo(name: "stdout" | "stderr"): NodeJS.WritableStream {
  const write = (text: string): boolean => {
    writes++;
    if (writes <= MOST_WRITES)
      log?.(name, text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…\n` : text);
    else if (writes === MOST_WRITES + 1) log?.(name, `… only the first ${MOST_WRITES} messages of a task are shown\n`);
    return true;
  };
  return { write } as NodeJS.WritableStream;
}

/** Sends `console` output to a task's log, up to a cap. With no log, it is dropped. */
export function redirectConsole(target: TaskEnvironment["log"] | undefined): void {
  if (!installed) {
    const [stdout, stderr] = [streamTo("stdout"), streamTo("stderr")];
    Object.assign(console, new Console({ stdout, stderr, ignoreErrors: false, colorMode: false }));
  }
  installed = true;
  log = target;
  writes = 0;
}
