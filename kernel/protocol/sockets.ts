import { writeSync } from "node:fs";
import { Router, XPublisher } from "zeromq";
import { addressOf, type Channel, type Connection } from "./connection.js";
import { type Header, type Request, type RequestChannel, toRequest } from "./messages.js";
import type { Sender } from "./thread-messages.js";
import { type Frame, toJson, Wire } from "./wire.js";

const STREAM_DELAY_MS = 40;
const LOGGED_DROPS = 10;

// With no send timeout a send completes at once, so messages leave in the order of the calls.
const OPTIONS = { sendTimeout: 0, sendHighWaterMark: 100_000, linger: 500, maxMessageSize: 256 * 2 ** 20 };

/** The kernel's five sockets. Whatever is sent follows the stream text that was written before it. */
export class Sockets {
  readonly #sockets = {
    shell: new Router({ ...OPTIONS, handover: true }),
    control: new Router({ ...OPTIONS, handover: true }),
    stdin: new Router({ ...OPTIONS, handover: true }),
    iopub: new XPublisher({ ...OPTIONS, verbosity: "allSubs" }),
    hb: new Router(OPTIONS),
  };
  readonly #wire: Wire;
  #unsent: { parent: Header; name: string; text: string; timer: NodeJS.Timeout } | undefined;
  #runningCell: Header | undefined;
  #drops = 0;

  constructor(private readonly connection: Connection) {
    this.#wire = new Wire(connection);
  }

  /** Binds the sockets, and passes on every request that is signed, new and well formed. */
  async listen(handle: (request: Request) => void): Promise<void> {
    for (const [channel, socket] of Object.entries(this.#sockets)) {
      await socket.bind(addressOf(this.connection, channel as Channel));
    }
    this.#receive("hb", (frames) => this.#transmit("hb", frames));
    this.#receive("iopub", ([event]) => this.#welcome(event));
    for (const channel of ["shell", "control", "stdin"] satisfies RequestChannel[]) {
      this.#receive(channel, (frames) => handle(toRequest(this.#wire.decode(frames), channel)));
    }
  }

  reply(to: Sender, json: string): void {
    this.#send(to.channel, to.identities, to.header.msg_type.replace(/_request$/, "_reply"), to.header, json);
  }

  requestInput(to: Sender, prompt: string, password: boolean): void {
    this.#send("stdin", to.identities, "input_request", to.header, toJson({ prompt, password }));
  }

  publish(parent: Header, type: string, json: string): void {
    this.#send("iopub", [type], type, parent, json);
  }

  status(parent: Header, state: "busy" | "idle"): void {
    this.publish(parent, "status", toJson({ execution_state: state }));
    if (parent.msg_type === "execute_request") this.#runningCell = state === "busy" ? parent : undefined;
    // Front ends show the last status that they saw, and a request served during a cell has just said "idle".
    else if (state === "idle" && this.#runningCell) this.status(this.#runningCell, "busy");
  }

  /** Joins neighbouring writes into one message. */
  stream(parent: Header, name: string, text: string): void {
    if (this.#unsent?.name !== name || this.#unsent.parent.msg_id !== parent.msg_id) this.#flush();
    this.#unsent ??= { parent, name, text: "", timer: setTimeout(() => this.#flush(), STREAM_DELAY_MS) };
    this.#unsent.text += text;
  }

  close(): void {
    this.#flush();
    for (const socket of Object.values(this.#sockets)) socket.close();
  }

  #flush(): void {
    if (!this.#unsent) return;
    const { parent, name, text, timer } = this.#unsent;
    this.#unsent = undefined;
    clearTimeout(timer);
    this.publish(parent, "stream", toJson({ name, text }));
  }

  /** A subscription arrives as the byte 1 and its topic. */
  #welcome(event: Buffer): void {
    if (event[0] !== 1) return;
    const topic = event.subarray(1);
    this.#send("iopub", [topic], "iopub_welcome", {}, toJson({ subscription: topic.toString() }));
  }

  #send(channel: Channel, identities: readonly Frame[], type: string, parent: Partial<Header>, json: string): void {
    this.#flush();
    this.#transmit(channel, this.#wire.encode(identities, this.#wire.header(type), parent, json));
  }

  #transmit(channel: Channel, frames: Frame[]): void {
    const socket = this.#sockets[channel];
    if (!socket.closed) socket.send(frames).catch((error) => this.#drop(channel, error));
  }

  async #receive(channel: Channel, handle: (frames: Buffer[]) => void): Promise<void> {
    for await (const frames of this.#sockets[channel]) {
      try {
        handle(frames);
      } catch (error) {
        this.#drop(channel, error as Error);
      }
    }
  }

  #drop(channel: Channel, reason: Error): void {
    if (++this.#drops > LOGGED_DROPS) return;
    const last = this.#drops === LOGGED_DROPS ? " (further drops are not logged)" : "";
    // A thread's console goes through the main thread, and from there into a cell.
    writeSync(2, `kindling: dropped a message on ${channel}: ${reason.message}${last}\n`);
  }
}
