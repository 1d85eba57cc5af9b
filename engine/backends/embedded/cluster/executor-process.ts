import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { encodeAttachment, encodeFrame, frameDecoder } from "../framing.js";
import {
  type ExecutorOptions,
  ORDER_FD,
  type Order,
  REPORT_FD,
  type Report,
  SIGNAL_FD,
  type Signal,
} from "../messages.js";
import { signalGroup } from "../process-group.js";
import { LivenessCheck } from "./liveness.js";

const ENTRY = fileURLToPath(new URL("../executor/main.js", import.meta.url));
const STDERR_FD = 2;
const STDERR_TAIL = 16 * 1024;
/** What V8 prints when its heap is full, or when one array or table outgrows what the heap can hold. */
const OUT_OF_MEMORY = /out of memory|Fatal JavaScript (OOM|invalid (size|array length))/i;

/** How a process ended. `reason` completes "the executor ...". */
export interface Death {
  readonly kind: "outOfMemory" | "exited" | "killed" | "stopped";
  readonly reason: string;
  readonly stderr: string;
}

/** How to start an executor. */
export interface Launch {
  readonly flags: readonly string[];
  readonly options: ExecutorOptions;
  /** In seconds. */
  readonly heartbeatTimeout: number;
}

function describeDeath(code: number | null, signal: string | null, stderr: string): Death {
  if (signal && OUT_OF_MEMORY.test(stderr)) return { kind: "outOfMemory", reason: "ran out of memory", stderr };
  if (signal) return { kind: "killed", reason: `was killed by ${signal}`, stderr };
  return { kind: "exited", reason: `exited with code ${code}`, stderr };
}

/** An executor's process and pipes. None of them keeps the driver's process alive. */
export class ExecutorProcess {
  /** Resolves after the last report has been delivered. */
  readonly ended: Promise<Death>;
  private readonly child: ChildProcess;
  private readonly pipes: Partial<Record<number, Socket | null>>;
  private foundStopped = false;

  constructor({ flags, options, heartbeatTimeout }: Launch, receive: (report: Report) => void) {
    // Detached, so that a terminal's Ctrl-C does not reach it, and so that its own children can be ended with it.
    this.child = spawn(process.execPath, [...flags, ENTRY, JSON.stringify(options)], {
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe", "pipe"],
      detached: true,
      windowsHide: true,
    });
    this.child.unref();
    // There are no pipes if the driver is out of file descriptors.
    this.pipes = (this.child.stdio ?? []) as unknown as (Socket | null)[];
    for (const pipe of Object.values(this.pipes)) pipe?.on("error", () => {}).unref();
    this.pipes[REPORT_FD]?.on("data", frameDecoder(receive));
    const giveUp = (): void => {
      this.foundStopped = true;
      this.kill();
    };
    const liveness = new LivenessCheck(heartbeatTimeout, () => this.signal({ type: "ping" }), giveUp);
    this.pipes[SIGNAL_FD]?.on("data", () => liveness.answered());
    this.ended = this.watch().then((death) => {
      liveness.end();
      for (const pipe of Object.values(this.pipes)) pipe?.destroy();
      if (!this.foundStopped) return death;
      return { ...death, kind: "stopped", reason: `gave no sign of life for ${heartbeatTimeout} s` };
    });
  }

  order(order: Order, attachments: readonly Uint8Array[] = []): void {
    const pipe = this.pipes[ORDER_FD];
    if (attachments.length === 0) {
      pipe?.write(encodeFrame(order));
      return;
    }
    const parts = [...attachments.flatMap(encodeAttachment), encodeFrame(order)];
    // In one write, so that an interrupt cannot fall between a prefix and its bytes.
    pipe?.cork();
    for (const part of parts) pipe?.write(part);
    pipe?.uncork();
  }

  signal(signal: Signal): void {
    this.pipes[SIGNAL_FD]?.write(encodeFrame(signal));
  }

  kill(): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid !== undefined && exitCode === null && signalCode === null) signalGroup(pid, "SIGKILL");
  }

  private watch(): Promise<Death> {
    let stderr = "";
    this.pipes[STDERR_FD]?.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_TAIL);
    });
    const drained = new Promise((resolve) => this.pipes[REPORT_FD]?.once("close", resolve));
    return new Promise((resolve) => {
      this.child.on("error", ({ message }) => resolve({ kind: "exited", reason: "did not run", stderr: message }));
      this.child.once("exit", (code, signal) => {
        signalGroup(this.child.pid as number, "SIGKILL");
        // Not the child's own "close", which waits for any daemon that inherited its stderr.
        void drained.then(() => setImmediate(() => resolve(describeDeath(code, signal, stderr))));
      });
    });
  }
}
