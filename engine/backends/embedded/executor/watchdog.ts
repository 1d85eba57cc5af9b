// A thread of each executor that stays awake while a task spins. It stops cancelled tasks, answers pings, passes
// on the driver's mail, and ends the process when the driver is gone or memory has run away.

import { writeSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { discardSync } from "../../../util/local-directory.js";
import { frameDecoder } from "../framing.js";
import { type ExecutorOptions, SIGNAL_FD, type Signal } from "../messages.js";
import { signalGroup } from "../process-group.js";
import { Handshake } from "./handshake.js";

export interface WatchdogData {
  readonly options: ExecutorOptions;
  readonly handshake: SharedArrayBuffer;
  readonly mailbox: MessagePort;
}

/** How long a cancelled task has to stop by itself, as one does that is awaiting or moving batches. */
const GRACE_MS = 50;
/** The same between tasks, when the main thread may just be slow to read its next order. */
const IDLE_GRACE_MS = 1000;
const POLL_MS = 5;
const CHECK_MS = 100;

const { options, mailbox, handshake: memory } = workerData as WatchdogData;
const handshake = new Handshake(memory);
let watchingOrphans = false;

function wakeMainThread(): void {
  parentPort?.postMessage(null);
}

/** Discards the main thread's stack, if it is not shielded and is still `stuck` once it is claimed. */
async function terminateIf(stuck: () => boolean): Promise<boolean> {
  if (!handshake.beginTermination()) return false;
  if (stuck()) {
    const session = new Session();
    session.connectToMainThread();
    // A call that waits for a child process returns only when the child ends.
    const unblock = setTimeout(signalGroup, GRACE_MS, process.pid, "SIGINT");
    await session.post("Runtime.terminateExecution");
    clearTimeout(unblock);
    session.disconnect();
  }
  handshake.endTermination();
  wakeMainThread();
  return true;
}

async function cancel(task: number): Promise<void> {
  const running = (): boolean => !handshake.has("finished", task);
  handshake.mark("cancelled", task);
  wakeMainThread();
  for (let waited = 0; running(); waited += POLL_MS) {
    await sleep(POLL_MS);
    const grace = handshake.has("started", task) ? GRACE_MS : IDLE_GRACE_MS;
    if (waited >= grace && (await terminateIf(running))) waited = 0;
  }
  if (!watchingOrphans) await watchOrphans();
}

/** A task that was cancelled while it awaited may wake later and spin. Then mail goes unread between tasks. */
async function watchOrphans(): Promise<void> {
  const stuck = (): boolean => handshake.idle && handshake.mailWaiting;
  watchingOrphans = true;
  for (let waited = 0; ; ) {
    if (handshake.idle && !handshake.mailWaiting) {
      handshake.flagMail();
      wakeMainThread();
    }
    await sleep(CHECK_MS);
    waited = stuck() ? waited + CHECK_MS : 0;
    if (waited >= IDLE_GRACE_MS && (await terminateIf(stuck))) waited = 0;
  }
}

async function cleanUpAndDie(): Promise<void> {
  // Once claimed, the main thread can make no more files.
  for (let waited = 0; waited < GRACE_MS && !handshake.beginTermination(); waited++) await sleep(1);
  discardSync(options.contextDirectory);
  signalGroup(process.pid, "SIGKILL");
}

function receive(signal: Signal): void {
  if (signal.type === "ping") {
    driver.write(".");
  } else if (signal.type === "cancel") {
    void cancel(signal.task);
  } else {
    mailbox.postMessage(signal);
    handshake.flagMail();
    wakeMainThread();
  }
}

const driver: Socket = new Socket({ fd: SIGNAL_FD })
  .on("data", frameDecoder(receive))
  .on("error", () => {})
  // The driver closes this pipe only by dying.
  .on("close", cleanUpAndDie);

setInterval(() => {
  if (process.memoryUsage.rss() <= options.residentLimit) return;
  // The driver looks for the words that V8 prints when the heap is full.
  writeSync(2, "Process out of memory\n");
  signalGroup(process.pid, "SIGKILL");
}, CHECK_MS);
