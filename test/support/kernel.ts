import { randomUUID } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import type { Received } from "#kernel/cli/client.js";
import { type LaunchOptions, LocalKernel } from "#kernel/cli/local-kernel.js";
import { type Output, OutputRecorder } from "#kernel/cli/outputs.js";

// biome-ignore lint/suspicious/noExplicitAny: tests reach freely into message contents
export type Json = Record<string, any>;

/** What a cell showed. It stays current: a later update or a timer's output appears here too. */
export class Execution {
  constructor(
    readonly reply: Json,
    /** As a notebook would save them, with updates and clears applied. */
    readonly outputs: Output[],
    /** Everything published for the request, in order. */
    readonly messages: Received[],
  ) {}

  get status(): "ok" | "error" | "aborted" {
    return this.reply.status;
  }
  get count(): number {
    return this.reply.execution_count;
  }
  get stdout() {
    return this.#stream("stdout");
  }
  get stderr() {
    return this.#stream("stderr");
  }
  /** The bundle of the cell's value. */
  get result(): Json | undefined {
    return this.outputs.find((output) => output.output_type === "execute_result")?.data;
  }
  /** The cell's value as plain text, without colours. */
  get text(): string | undefined {
    return this.result && stripVTControlCharacters(this.result["text/plain"]);
  }
  /** The bundles of its display_data outputs. */
  get displays(): Json[] {
    return this.outputs.flatMap((output) => (output.output_type === "display_data" ? [output.data] : []));
  }
  /** The traceback is one string, without colours. */
  get error(): { name: string; message: string; traceback: string } | undefined {
    if (this.status !== "error") return undefined;
    const { ename, evalue, traceback } = this.reply;
    return { name: ename, message: evalue, traceback: stripVTControlCharacters(traceback.join("\n")) };
  }

  #stream(name: string) {
    return this.outputs.map((out) => (out.output_type === "stream" && out.name === name ? out.text : "")).join("");
  }
}

export interface TestComm {
  readonly id: string;
  /** The data of each message from the kernel so far. */
  readonly received: Json[];
  closed: boolean;
  send(data: Json): void;
  close(): void;
}

/** A real kernel process, driven over its sockets by the client that `kindling run` uses. */
export class TestKernel {
  readonly #recorder = new OutputRecorder();
  readonly #messages = new Map<string | undefined, Received[]>();

  constructor(readonly client: LocalKernel) {
    client.onPublished((message) => {
      this.#recorder.record(message);
      this.#messages.get(message.parent.msg_id)?.push(message);
    });
  }

  get pid() {
    return this.client.process.pid as number;
  }

  /** Runs a cell. `content` adds fields to the execute_request. */
  async execute(code: string, content: Json = {}) {
    const { id, reply } = this.client.execute({ code, ...content });
    const outputs = this.#recorder.track(id);
    const messages: Received[] = [];
    this.#messages.set(id, messages);
    return new Execution(await reply, outputs, messages);
  }

  /** Runs a cell, and throws with its traceback unless it succeeds. */
  async run(code: string) {
    const execution = await this.execute(code);
    if (execution.status !== "ok") throw new Error(`Cell failed:\n${code}\n${execution.error?.traceback ?? "aborted"}`);
    return execution;
  }

  /** Resolves when a cell next prints `text`. Call it before awaiting the cell. */
  async printed(text: string) {
    await this.client.next("iopub", ({ header, content }) => {
      return header.msg_type === "stream" && String(content.text).includes(text);
    });
  }

  /** Answers the next prompt, and gives the input_request. The cell needs `{ allow_stdin: true }`. */
  async answer(value: string): Promise<Json> {
    const { content } = await this.client.next("stdin", () => true);
    this.client.send("stdin", "input_reply", { value });
    return content;
  }

  request(type: string, content: Json = {}): Promise<Json> {
    return this.client.request("shell", type, content).reply;
  }

  complete(code: string, cursor = [...code].length) {
    return this.request("complete_request", { code, cursor_pos: cursor });
  }

  inspect(code: string, cursor = [...code].length) {
    return this.request("inspect_request", { code, cursor_pos: cursor, detail_level: 0 });
  }

  async isComplete(code: string): Promise<string> {
    return (await this.request("is_complete_request", { code })).status;
  }

  openComm(target: string, data: Json = {}): TestComm {
    const id = randomUUID();
    const comm: TestComm = {
      id,
      received: [],
      closed: false,
      send: (data) => void this.client.send("shell", "comm_msg", { comm_id: id, data }),
      close: () => void this.client.send("shell", "comm_close", { comm_id: id, data: {} }),
    };
    this.client.onPublished(({ header, content }) => {
      if (content.comm_id !== id) return;
      if (header.msg_type === "comm_close") comm.closed = true;
      else comm.received.push(content.data as Json);
    });
    this.client.send("shell", "comm_open", { comm_id: id, target_name: target, data });
    return comm;
  }

  interrupt() {
    return this.client.interrupt();
  }

  shutdown() {
    return this.client.shutdown();
  }
}

export async function startKernel(options: LaunchOptions = {}) {
  return new TestKernel(await LocalKernel.start(options));
}
