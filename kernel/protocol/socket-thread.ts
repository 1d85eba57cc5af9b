// Entry of the thread that owns the sockets, so that the heartbeat, kernel_info, interrupts, shutdown and
// printed text all keep moving while a cell spins on the main thread.

import { workerData } from "node:worker_threads";
import { HeapWatch } from "./heap-watch.js";
import { Interrupter } from "./interrupt.js";
import { KERNEL_INFO } from "./kernel-info.js";
import type { Request } from "./messages.js";
import { watchParent } from "./parent.js";
import { Sockets } from "./sockets.js";
import type { Command, Notice, ThreadData } from "./thread-messages.js";
import { toJson } from "./wire.js";

const SHUTDOWN_DEADLINE_MS = 10_000;
/** A cell that is filling the heap gets little time to stop by itself. */
const FULL_HEAP_PATIENCE_MS = 20;

const { connection, port, answers, answered, interrupt, handled } = workerData as ThreadData;
const sockets = new Sockets(connection);
const interrupter = new Interrupter(interrupt, () => notify({ kind: "interrupt" }));
const heapWatch = new HeapWatch(() => interrupter.interrupt(FULL_HEAP_PATIENCE_MS));
let prompting = false;

function notify(notice: Notice): void {
  port.postMessage(notice);
}

function serve(request: Request): void {
  switch (request.type) {
    case "kernel_info_request":
      respond(request, KERNEL_INFO);
      break;
    case "interrupt_request":
      interruptCell();
      respond(request, { status: "ok" });
      break;
    case "shutdown_request":
      respond(request, { status: "ok", restart: request.content.restart ?? false });
      shutDown();
      break;
    case "input_reply":
      answerPrompt(request.content.value);
      break;
    default:
      notify({ kind: "request", request });
  }
}

function respond(request: Request, content: object): void {
  sockets.status(request.header, "busy");
  sockets.reply(request, toJson(content));
  sockets.status(request.header, "idle");
}

function interruptCell(): void {
  void interrupter.interrupt();
  answerPrompt(null);
}

function answerPrompt(value: string | null): void {
  if (!prompting) return;
  prompting = false;
  answers.postMessage(value);
  Atomics.add(answered, 0, 1);
  Atomics.notify(answered, 0);
}

function shutDown(): void {
  notify({ kind: "shutdown" });
  interruptCell();
  // A main thread stuck in native code never stops by itself. Executors follow when their pipes close.
  setTimeout(() => process.kill(process.pid, "SIGKILL"), SHUTDOWN_DEADLINE_MS).unref();
}

function carryOut(command: Command): void {
  switch (command.kind) {
    case "ready":
      interrupter.arm();
      void heapWatch.run(command.heapLimitBytes);
      break;
    case "reply":
      sockets.reply(command.to, command.json);
      break;
    case "status":
      sockets.status(command.parent, command.state);
      break;
    case "publish":
      sockets.publish(command.parent, command.type, command.json);
      break;
    case "stream":
      sockets.stream(command.parent, command.name, command.text);
      break;
    case "prompt":
      prompting = true;
      sockets.requestInput(command.to, command.prompt, command.password);
      break;
    case "close":
      heapWatch.stop();
      sockets.close();
      port.close();
  }
}

function markHandled(sequence: number): void {
  Atomics.store(handled, 0, sequence);
  Atomics.notify(handled, 0);
}

await sockets.listen(serve);
watchParent(shutDown);

let latest = 0;
port.on("message", ([sequence, command]: [number, Command]) => {
  latest = sequence;
  carryOut(command);
  if (command.kind !== "close") markHandled(sequence);
});
// The main thread waits for this before it exits: zeromq aborts a process that ends with a socket in use.
process.on("exit", () => markHandled(latest));
