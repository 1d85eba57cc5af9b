import { setTimeout as sleep } from "node:timers/promises";
import { CellRunner, failure } from "./cell-runner.js";
import { Comms } from "./comms.js";
import { complete, inspect, isComplete } from "./editing.js";
import type { FrontEnd, FrontEndListener } from "./front-end.js";
import { HeapGuard, OUT_OF_MEMORY } from "./heap-guard.js";
import { InputHistory } from "./history.js";
import type { Language } from "./language.js";
import type { Request } from "./messages.js";
import type { ShellRequest } from "./thread-messages.js";

/** "Run all" sends its cells in a burst, and the first may fail before the last has arrived. */
const STRAGGLER_MS = 30;

/** Runs cells in order. Other requests, such as for completion or from the panel, do not wait for the running cell. */
export class Kernel implements FrontEndListener {
  readonly #heap = new HeapGuard();
  readonly heapLimitBytes = this.#heap.limitBytes;
  readonly #history = new InputHistory();
  readonly #cells: CellRunner;
  readonly #comms: Comms;
  /** The first request is the one being served. */
  readonly #queue: ShellRequest[] = [];
  readonly #aborted = new WeakSet<ShellRequest>();
  #stopping = false;

  constructor(
    private readonly frontEnd: FrontEnd,
    private readonly language: Language,
  ) {
    this.#cells = new CellRunner(frontEnd, language, this.#history);
    this.#comms = new Comms(frontEnd, language.commTargets);
  }

  request(request: ShellRequest): void {
    if (request.type !== "execute_request") void this.#serve(request);
    else if (this.#queue.push(request) === 1) void this.#serveQueue();
  }

  interrupt(): void {
    this.#cells.interrupt(this.#heap.takeTrip() ? failure("OutOfMemory", OUT_OF_MEMORY) : undefined);
  }

  shutdown(): void {
    if (this.#stopping) return;
    this.#stopping = true;
    this.#cells.interrupt();
    void this.language.shutdown().finally(() => process.exit(0));
  }

  async #serveQueue(): Promise<void> {
    while (this.#queue.length > 0 && !this.#stopping) {
      await this.#serve(this.#queue[0]);
      this.#queue.shift();
    }
  }

  async #serve(request: ShellRequest): Promise<void> {
    this.frontEnd.status(request.header, "busy");
    try {
      const reply = await this.#answer(request);
      if (reply) this.frontEnd.reply(request, reply);
    } catch (error) {
      const { name, message, stack } = error as Error;
      const content = { ename: name, evalue: message, traceback: [String(stack)] };
      this.frontEnd.publish(request.header, "error", content);
      if (request.type.endsWith("_request")) {
        this.frontEnd.reply(request, { status: "error", execution_count: this.#cells.count, ...content });
      }
    }
    this.frontEnd.status(request.header, "idle");
  }

  #answer(request: ShellRequest): Promise<object> | object | undefined {
    switch (request.type) {
      case "execute_request":
        return this.#execute(request);
      case "complete_request":
        return complete(this.language, request.content);
      case "inspect_request":
        return inspect(this.language, request.content);
      case "is_complete_request":
        return isComplete(this.language, request.content.code);
      case "history_request":
        return { status: "ok", history: this.#history.query(request.content) };
      case "comm_info_request":
        return { status: "ok", comms: this.#comms.list(request.content.target_name) };
      case "comm_open":
        return void this.#comms.open(request);
      case "comm_msg":
        return void this.#comms.message(request);
      case "comm_close":
        return void this.#comms.close(request);
    }
  }

  async #execute(request: Request<"execute_request">): Promise<object> {
    if (this.#aborted.has(request)) return { status: "aborted", execution_count: this.#cells.count };
    const reply = await this.#cells.run(request);
    if (reply.status === "error" && !request.content.silent && request.content.stop_on_error !== false) {
      // Before the reply goes out, so that a cell sent in answer to it is not aborted.
      await sleep(STRAGGLER_MS);
      this.frontEnd.drain();
      for (const queued of this.#queue) this.#aborted.add(queued);
    }
    return reply;
  }
}
