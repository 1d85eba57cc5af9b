import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Dealer, Subscriber } from "zeromq";
import { addressOf, type Connection } from "../protocol/connection.js";
import type { Content, RequestChannel } from "../protocol/messages.js";
import { Wire } from "../protocol/wire.js";
import type { KernelClient, Pending, Received } from "./client.js";
import { kernelCommand } from "./kernelspec.js";

export interface LaunchOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly settings?: Readonly<Record<string, string>>;
}

/** A kernel in a child process, reached over sockets in a folder that only this user can enter. */
export class LocalKernel implements KernelClient {
  info: Content = {};
  readonly connection: Connection;
  readonly process: ChildProcess;
  /** Resolves, with the exit code or the signal, once the process has ended and its folder is gone. */
  readonly exited: Promise<number | string>;
  /** Emits each message under the name of its channel, and "exit". */
  readonly events = new EventEmitter().setMaxListeners(0);
  readonly #wire: Wire;
  readonly #sockets: Record<RequestChannel, Dealer>;
  #death: Error | undefined;

  static async start(options: LaunchOptions = {}): Promise<LocalKernel> {
    const kernel = new LocalKernel(options);
    // What is published before the subscription reaches the kernel is lost.
    await kernel.next("iopub", ({ header }) => header.msg_type === "iopub_welcome");
    kernel.info = await kernel.request("shell", "kernel_info_request", {}).reply;
    // Unlike kernel_info, this waits for the main thread, which is where a bad setting ends the kernel.
    await kernel.request("shell", "comm_info_request", {}).reply;
    return kernel;
  }

  private constructor({ cwd, env, settings = {} }: LaunchOptions) {
    // A socket's whole path must fit in about 100 bytes.
    const folder = mkdtempSync(join(Buffer.byteLength(tmpdir()) < 75 ? tmpdir() : "/tmp", "kindling-run-"));
    const ports = { shell_port: 1, control_port: 2, stdin_port: 3, iopub_port: 4, hb_port: 5 };
    const key = randomUUID();
    this.connection = { transport: "ipc", ip: join(folder, "s"), key, signature_scheme: "hmac-sha256", ...ports };
    this.#wire = new Wire(this.connection);
    const file = join(folder, "connection.json");
    writeFileSync(file, JSON.stringify(this.connection));

    const [command, ...args] = kernelCommand(file);
    this.process = spawn(
      command,
      [...args, ...Object.entries(settings).map(([key, value]) => `--conf=${key}=${value}`)],
      {
        cwd,
        env: { ...process.env, ...env, JPY_PARENT_PID: String(process.pid) },
        stdio: ["ignore", "inherit", "inherit"],
        // In a group of its own, as under Jupyter, so that Ctrl-C does not reach its executors.
        detached: true,
      },
    );

    const options = { linger: 0, reconnectInterval: 10 };
    // The kernel sends input_request to the identity that sent the cell.
    const dealer = { ...options, routingId: randomUUID(), sendTimeout: 0, sendHighWaterMark: 0 };
    this.#sockets = { shell: new Dealer(dealer), control: new Dealer(dealer), stdin: new Dealer(dealer) };
    const iopub = new Subscriber({ ...options, receiveHighWaterMark: 0 });
    iopub.subscribe();
    const sockets = Object.entries({ ...this.#sockets, iopub }) as [RequestChannel | "iopub", Dealer | Subscriber][];
    for (const [channel, socket] of sockets) {
      socket.connect(addressOf(this.connection, channel));
      void this.#receive(channel, socket);
    }

    this.exited = new Promise<number | string>((resolve) => {
      this.process.on("exit", (code, signal) => resolve(code ?? String(signal)));
      this.process.on("error", (error) => resolve(error.message));
    }).then((status) => {
      for (const [, socket] of sockets) socket.close();
      rmSync(folder, { recursive: true, force: true });
      this.#death = new Error(`The kernel died (${typeof status === "number" ? `exit code ${status}` : status}).`);
      this.events.emit("exit", this.#death);
      return status;
    });
  }

  execute(content: Content): Pending {
    return this.request("shell", "execute_request", { allow_stdin: false, ...content });
  }

  onPublished(listener: (message: Received) => void): void {
    this.events.on("iopub", listener);
  }

  async interrupt(): Promise<void> {
    await this.request("control", "interrupt_request", {}).reply;
  }

  async shutdown(): Promise<void> {
    this.send("control", "shutdown_request", { restart: false });
    await this.exited;
  }

  /** Sends a message that has no reply, and gives its id. */
  send(channel: RequestChannel, type: string, content: Content): string {
    const header = this.#wire.header(type);
    if (!this.#death) void this.#sockets[channel].send(this.#wire.encode([], header, {}, JSON.stringify(content)));
    return header.msg_id;
  }

  request(channel: RequestChannel, type: string, content: Content): Pending {
    const id = this.send(channel, type, content);
    const reply = this.next(channel, ({ parent }) => parent.msg_id === id);
    const idle = this.next(
      "iopub",
      ({ parent, content }) => parent.msg_id === id && content.execution_state === "idle",
    );
    return { id, reply: Promise.all([reply, idle]).then(([{ content }]) => content) };
  }

  /** The next message on a channel that passes a test. Rejects if the kernel dies first. */
  next(channel: RequestChannel | "iopub", test: (message: Received) => boolean): Promise<Received> {
    return new Promise((resolve, reject) => {
      if (this.#death) throw this.#death;
      const listener = (message: Received): void => {
        if (!test(message)) return;
        this.events.off(channel, listener).off("exit", reject);
        resolve(message);
      };
      this.events.on(channel, listener).once("exit", reject);
    });
  }

  async #receive(channel: string, socket: Dealer | Subscriber): Promise<void> {
    for await (const frames of socket) this.events.emit(channel, this.#wire.decode(frames));
  }
}
