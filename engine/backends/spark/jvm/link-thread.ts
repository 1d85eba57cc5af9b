// Starts the driver's JVM and carries its frames. It has a thread of its own so that the main thread can block on
// a call, even before the JVM is up, and so that a spinning cell never stalls Spark's scheduler.

import { connect } from "node:net";
import { PassThrough } from "node:stream";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { bodySplitter, decodeBody, type Frame } from "../frame.js";
import type { BridgeEvent, Reply } from "../messages.js";
import type { SparkProperties } from "../properties.js";
import { noExecutorMessage } from "../resource-watch.js";
import { bridgeJar } from "./bridge-jar.js";
import { findInstallation } from "./installation.js";
import { type Jvm, launch } from "./launch.js";
import { checkMaster } from "./master.js";

export interface Timeouts {
  /** For Spark to start, and for a call. */
  readonly clusterMs: number;
  /** For YARN to take the application out of its queue. */
  readonly queueMs: number;
}

export interface LinkData {
  readonly properties: SparkProperties;
  readonly timeouts: Timeouts;
  /** Carries what a blocked caller waits for. `doorbell` counts those messages. */
  readonly replies: MessagePort;
  readonly doorbell: Int32Array;
}

/** Longer than the bridge gives itself to shut down. */
const EXIT_MS = 15_000;

const { properties, timeouts, replies, doorbell } = workerData as LinkData;
const main = parentPort as MessagePort;
const master = properties.settings["spark.master"];
/** Holds commands until the socket is there. */
const outbox = new PassThrough();
const closing = new AbortController();
let jvm: Jvm | null = null;
let ready = false;

let startTimer = setTimeout(
  close,
  timeouts.clusterMs,
  `Apache Spark did not start on ${master} in ${timeouts.clusterMs / 1000} s. ` +
    "Check spark.master, or raise kindling.cluster.timeout.",
);

function wakeCaller(frame: Frame<Reply | BridgeEvent>, transfer: ArrayBuffer[] = []): void {
  replies.postMessage(frame, transfer);
  Atomics.add(doorbell, 0, 1);
  Atomics.notify(doorbell, 0);
}

function close(reason: string): void {
  if (closing.signal.aborted) return;
  closing.abort();
  clearTimeout(startTimer);
  const frame: Frame<BridgeEvent> = { message: { type: "closed", reason }, parts: [] };
  wakeCaller(frame);
  main.postMessage(frame);
  main.close();
  jvm?.process.stdin.end();
  setTimeout(() => jvm?.process.kill("SIGKILL"), EXIT_MS).unref();
}

function fail(cause: string): void {
  const text = cause.trim().split("\n")[0].replace(/\.$/, "");
  close(
    ready
      ? `Apache Spark stopped: ${text}. Its caches are gone, and the next job starts it again.`
      : `Apache Spark did not start on ${master}: ${text}.`,
  );
}

function receive(body: Buffer<ArrayBuffer>): void {
  const frame = decodeBody<Reply | BridgeEvent>(body);
  const { message } = frame;
  if (message.type === "ready") {
    ready = true;
    clearTimeout(startTimer);
    wakeCaller({ message, parts: [] });
  } else if (message.type === "queued" && !closing.signal.aborted) {
    clearTimeout(startTimer);
    startTimer = setTimeout(close, timeouts.queueMs, noExecutorMessage(master, timeouts.queueMs));
  }
  // When the cluster ends the application, only the log says why.
  if (message.type === "closed") fail(message.reason || jvm?.lastError() || "the cluster ended the application");
  else if (message.type === "reply") wakeCaller(frame, [body.buffer]);
  else main.postMessage(frame, [body.buffer]);
}

async function start(): Promise<void> {
  const installation = findInstallation();
  await checkMaster(master);
  const jar = await bridgeJar(installation, closing.signal);
  if (closing.signal.aborted) return;
  const started = launch(installation, jar, properties);
  jvm = started;
  void started.ended.then(() => {
    const { signalCode, exitCode } = started.process;
    fail(signalCode ? `its driver was ended by ${signalCode}` : (started.lastError() ?? `exit code ${exitCode}`));
  });
  const socket = connect({ host: "127.0.0.1", port: await started.port, noDelay: true });
  // A broken socket means that the JVM is ending, which is reported above.
  socket.on("error", () => {}).on("data", bodySplitter(receive));
  socket.write(started.token);
  outbox.pipe(socket.unref());
}

main.on("message", (frame: Uint8Array | null) =>
  frame ? outbox.write(frame) : close("The SparkContext was stopped."),
);
start().catch((error) => close(error.message));
