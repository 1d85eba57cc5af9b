import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import type { Page, ProcessOptions, Report, Request, Statement } from "./messages.js";

const ENTRY = fileURLToPath(new URL("./child/main.js", import.meta.url));
const STDERR_TAIL = 2000;
/** DuckDB cannot be interrupted inside one call of a function, so one that goes on this long costs the process. */
const CANCEL_GRACE_MS = 5000;
/** Each running statement holds one of Node's pool of threads. */
const MOST_AT_ONCE = 16;

/** DuckDB refused a statement, or failed while running it. */
export class DuckDbError extends Error {
  override name = "DuckDbError";
}

/** The process ended while a statement ran. The message completes "the SQL process ...". */
export class ProcessLost extends Error {}

export interface StatementControl {
  readonly signal?: AbortSignal;
  readonly progress?: (fraction: number) => void;
}

interface Running {
  readonly progress: StatementControl["progress"];
  /** The page that was last asked for. */
  reply?: { resolve(page: Page): void; reject(error: unknown): void };
  /** Called when the statement has stopped. */
  onEnd?: () => void;
}

/** The DuckDB process as the driver sees it. It keeps the driver's process alive only while a reply is awaited. */
export class DuckDbProcess {
  /** Resolves with how it ended. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcess;
  readonly #running = new Map<number, Running>();
  #death: string | undefined;
  #lastId = 0;
  #awaited = 0;

  constructor(options: ProcessOptions) {
    // Detached, so that a terminal's Ctrl-C does not reach it.
    this.#child = spawn(process.execPath, [ENTRY, JSON.stringify(options)], {
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      serialization: "advanced",
      env: { ...process.env, UV_THREADPOOL_SIZE: String(MOST_AT_ONCE) },
      detached: true,
      windowsHide: true,
    });
    this.#child.on("message", (report: Report) => this.#receive(report));
    this.#child.unref();
    this.#child.channel?.unref();
    this.ended = this.#watch();
  }

  get alive(): boolean {
    return this.#death === undefined;
  }

  /** A statement's pages, fetched one ahead of the reader. When the reader stops, so has the statement. */
  async *execute(statement: Statement, { signal, progress }: StatementControl = {}): AsyncGenerator<Page> {
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const running: Running = { progress };
    const abort = (): void => running.reply?.reject(signal?.reason);
    this.#running.set(id, running);
    signal?.addEventListener("abort", abort);
    let done = false;
    try {
      let next = this.#ask(running, { type: "start", id, statement });
      while (!done) {
        const page = await this.#stayingAlive(next);
        signal?.throwIfAborted();
        done = page.done;
        if (!done) next = this.#ask(running, { type: "continue", id });
        yield page;
      }
    } finally {
      signal?.removeEventListener("abort", abort);
      if (!done) await this.#cancel(id);
    }
  }

  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#stayingAlive(this.ended);
  }

  #ask(running: Running, request: Request): Promise<Page> {
    const page = new Promise<Page>((resolve, reject) => {
      running.reply = { resolve, reject };
      if (this.alive) this.#send(request);
      else reject(new ProcessLost(this.#death));
    });
    // The reader may stop before it waits for this page.
    page.catch(() => {});
    return page;
  }

  async #cancel(id: number): Promise<void> {
    const running = this.#running.get(id);
    if (!running || !this.alive) return;
    this.#send({ type: "cancel", id });
    const deadline = setTimeout(() => this.#child.kill("SIGKILL"), CANCEL_GRACE_MS);
    await new Promise<void>((resolve) => {
      running.onEnd = resolve;
    });
    clearTimeout(deadline);
  }

  #send(request: Request): void {
    // A failure to send shows as the process's end.
    this.#child.send(request, () => {});
  }

  #receive(report: Report): void {
    const running = this.#running.get(report.id);
    if (report.type === "page") running?.reply?.resolve(report.page);
    else if (report.type === "failed") running?.reply?.reject(new DuckDbError(report.message));
    else if (report.type === "progress") running?.progress?.(report.fraction);
    else {
      this.#running.delete(report.id);
      running?.onEnd?.();
    }
  }

  async #stayingAlive<T>(reply: Promise<T>): Promise<T> {
    if (this.#awaited++ === 0) this.#child.ref();
    try {
      return await reply;
    } finally {
      if (--this.#awaited === 0) this.#child.unref();
    }
  }

  async #watch(): Promise<string> {
    let stderr = "";
    const pipe = this.#child.stderr as Socket | null;
    pipe?.unref().setEncoding("utf8");
    pipe?.on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_TAIL);
    });
    const how = await new Promise<string>((resolve) => {
      this.#child.on("error", ({ message }) => resolve(`did not run: ${message}`));
      this.#child.on("exit", (code, signal) =>
        resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`),
      );
    });
    this.#death = `${how}\n${stderr}`.trim();
    for (const running of this.#running.values()) {
      running.reply?.reject(new ProcessLost(this.#death));
      running.onEnd?.();
    }
    this.#running.clear();
    return this.#death;
  }
}
