// A thread that stays awake while a task spins. It gives signs of life, and ends the worker if its executor dies
// or its memory runs away.

import { writeSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { die } from "./channel.js";

export interface WatchdogData {
  readonly executorPid: number;
  /** Buffers are outside the heap, and so outside its limit. */
  readonly residentLimit: number;
}

const CHECK_MS = 200;
const HEARTBEAT_MS = 1000;
/** Worker.java keeps this character out of the log. */
const HEARTBEAT = "\x06\n";

const { executorPid, residentLimit } = workerData as WatchdogData;

setInterval(() => {
  if (process.ppid !== executorPid) die();
  if (process.memoryUsage.rss() <= residentLimit) return;
  // Worker.java looks for the words that V8 prints when the heap is full.
  writeSync(2, "Process out of memory\n");
  die();
}, CHECK_MS);

setInterval(() => {
  try {
    // Not through Node's thread pool, which a task may keep busy.
    writeSync(2, HEARTBEAT);
  } catch {
    // The pipe is full, and what fills it is a sign of life too.
  }
}, HEARTBEAT_MS);
