import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import type { Connection } from "./connection.js";
import { awaitTerminationIfAsked, takeInterrupt } from "./interrupt.js";
import type { Header } from "./messages.js";
import type { Command, Notice, Sender, ShellRequest, ThreadData } from "./thread-messages.js";
import { toJson } from "./wire.js";

/** How far the socket thread may fall behind before a cell that prints in a loop is made to wait. */
const BACKLOG = 256;
const CLOSE_TIMEOUT_MS = 2000;

export interface FrontEndListener {
  readonly heapLimitBytes: number;
  request(request: ShellRequest): void;
  interrupt(): void;
  shutdown(): void;
}

/** The front end as the main thread sees it, through the socket thread. Every call works from a spinning cell. */
export class FrontEnd {
  readonly #commands = new MessageChannel();
  readonly #answers = new MessageChannel();
  readonly #shared = { answered: sharedInteger(), interrupt: sharedInteger(), handled: sharedInteger() };
  #sequence = 0;
  #listener: FrontEndListener | undefined;

  constructor(connection: Connection, onFailure: (error: Error) => void) {
    const [port, answers] = [this.#commands.port2, this.#answers.port2];
    const workerData: ThreadData = { connection, port, answers, ...this.#shared };
    const thread = new Worker(new URL("./socket-thread.js", import.meta.url), {
      workerData,
      transferList: [port, answers],
    });
    const close = (): void => this.#close();
    process.on("exit", close);
    thread.on("error", (error) => {
      process.off("exit", close);
      onFailure(error);
    });
  }

  /** Starts delivery, with the requests that have waited since the sockets were bound. */
  listen(listener: FrontEndListener): void {
    this.#listener = listener;
    this.#post({ kind: "ready", heapLimitBytes: listener.heapLimitBytes });
    this.#commands.port1.on("message", (notice: Notice) => this.#deliver(notice));
  }

  /** Delivers at once whatever has arrived. */
  drain(): void {
    for (
      let next = receiveMessageOnPort(this.#commands.port1);
      next;
      next = receiveMessageOnPort(this.#commands.port1)
    ) {
      this.#deliver(next.message);
    }
  }

  reply({ channel, identities, header }: Sender, content: object): void {
    this.#post({ kind: "reply", to: { channel, identities, header }, json: toJson(content) });
  }

  status(parent: Header, state: "busy" | "idle"): void {
    this.#post({ kind: "status", parent, state });
  }

  /** `content` is an object, or its JSON. */
  publish(parent: Header, type: string, content: object | string): void {
    this.#post({ kind: "publish", parent, type, json: typeof content === "string" ? content : toJson(content) });
  }

  stream(parent: Header, name: string, text: string): void {
    this.#post({ kind: "stream", parent, name, text });
  }

  /** Delivers the interrupt that has been asked for, and says whether there was one. */
  deliverInterrupt(): boolean {
    const isPending = takeInterrupt(this.#shared.interrupt);
    if (isPending) this.#listener?.interrupt();
    return isPending;
  }

  /** Blocks until the user answers. Gives null if an interrupt comes first, and leaves that interrupt pending. */
  prompt({ channel, identities, header }: Sender, prompt: string, password: boolean): string | null {
    // Code that caught the interrupted prompt and asks again can only be ended by discarding its stack.
    awaitTerminationIfAsked(this.#shared.interrupt);
    const before = Atomics.load(this.#shared.answered, 0);
    this.#post({ kind: "prompt", to: { channel, identities, header }, prompt, password });
    Atomics.wait(this.#shared.answered, 0, before);
    return receiveMessageOnPort(this.#answers.port1)?.message;
  }

  #deliver(notice: Notice): void {
    if (notice.kind === "request") this.#listener?.request(notice.request);
    else if (notice.kind === "shutdown") this.#listener?.shutdown();
    else this.deliverInterrupt();
  }

  #post(command: Command): void {
    this.#sequence = (this.#sequence + 1) | 0;
    this.#commands.port1.postMessage([this.#sequence, command]);
    this.#awaitBacklog(BACKLOG, Number.POSITIVE_INFINITY);
  }

  #close(): void {
    this.#post({ kind: "close" });
    this.#awaitBacklog(0, CLOSE_TIMEOUT_MS);
  }

  #awaitBacklog(allowed: number, timeout: number): void {
    for (;;) {
      const handled = Atomics.load(this.#shared.handled, 0);
      if (((this.#sequence - handled) | 0) <= allowed) return;
      if (Atomics.wait(this.#shared.handled, 0, handled, timeout) === "timed-out") return;
    }
  }
}

function sharedInteger(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4));
}
