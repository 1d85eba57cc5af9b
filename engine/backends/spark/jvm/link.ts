import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { encodeFrame, type Frame } from "../frame.js";
import type { BridgeEvent, Command, EventOf, FileRequest, Reply } from "../messages.js";
import type { SparkProperties } from "../properties.js";
import type { LinkData, Timeouts } from "./link-thread.js";

type CallerFrame = Frame<(Reply & { call: number }) | EventOf<"ready" | "closed">>;

/** The main thread's end of the line to the driver's JVM. Commands keep their order, and wait for it to start. */
export class Link {
  /** Why the JVM is gone, once it is. */
  closedBecause: string | null = null;
  private readonly thread: Worker;
  private readonly exited: Promise<unknown>;
  private readonly replies: MessagePort;
  private readonly doorbell = new Int32Array(new SharedArrayBuffer(4));
  private calls = 0;
  private hasStarted = false;

  constructor(
    properties: SparkProperties,
    private readonly timeouts: Timeouts,
    receive: (frame: Frame<BridgeEvent>) => void,
  ) {
    const { port1, port2 } = new MessageChannel();
    this.replies = port1;
    const workerData: LinkData = { properties, timeouts, replies: port2, doorbell: this.doorbell };
    const deliver = (frame: Frame<BridgeEvent>): void => {
      if (frame.message.type === "closed") this.closedBecause = frame.message.reason;
      receive(frame);
    };
    this.thread = new Worker(new URL("./link-thread.js", import.meta.url), {
      workerData,
      transferList: [port2],
      execArgv: [],
    })
      .on("message", deliver)
      .on("error", (error: Error) => deliver({ message: { type: "closed", reason: error.message }, parts: [] }));
    this.exited = new Promise((resolve) => this.thread.on("exit", resolve));
    this.thread.unref();
  }

  send(command: Command, parts?: readonly Uint8Array[]): void {
    this.post(command, parts);
  }

  /** Blocks until the JVM replies. The start of Spark has its own deadline, so this call's begins after that. */
  call(request: FileRequest | { type: "parallelism" }, parts?: readonly Uint8Array[]): Frame<Reply> {
    const call = ++this.calls;
    this.post({ ...request, call }, parts);
    // These take as long as their data does. Hadoop's clients give up on a store that does not answer.
    const patienceMs = request.type === "rename" || request.type === "removeFile" ? Infinity : this.timeouts.clusterMs;
    while (this.closedBecause === null) {
      const rings = Atomics.load(this.doorbell, 0);
      const frame: CallerFrame | undefined = receiveMessageOnPort(this.replies)?.message;
      if (!frame) {
        const waited = Atomics.wait(this.doorbell, 0, rings, this.hasStarted ? patienceMs : Infinity);
        if (waited === "timed-out") throw this.noAnswer(request);
      } else if (frame.message.type === "closed") this.closedBecause = frame.message.reason;
      else if (frame.message.type === "ready") this.hasStarted = true;
      // A reply to an earlier call is one that was interrupted or timed out.
      else if (frame.message.call === call) return frame as Frame<Reply>;
    }
    throw new Error(this.closedBecause);
  }

  /** Whether the link keeps this process from exiting. */
  hold(held: boolean): void {
    if (held) this.thread.ref();
    else this.thread.unref();
  }

  /** Settles once the JVM has exited. */
  async close(): Promise<void> {
    this.thread.postMessage(null);
    // The timer holds the process meanwhile, whatever `hold` is told as jobs end.
    const waiting = setInterval(() => {}, 1000);
    await this.exited;
    clearInterval(waiting);
  }

  private noAnswer(request: object): Error {
    const subject = "path" in request ? ` about ${request.path}` : "";
    return new Error(
      `Apache Spark gave no answer${subject} in ${this.timeouts.clusterMs / 1000} s. ` +
        "Check that the file system is up, or raise kindling.cluster.timeout.",
    );
  }

  private post(message: object, parts?: readonly Uint8Array[]): void {
    const frame = encodeFrame(message, parts);
    this.thread.postMessage(frame, [frame.buffer]);
  }
}
