// The socket thread's half of stopping a cell before it fills the heap. heap-guard.ts is the main thread's half.

import { Session } from "node:inspector/promises";
import { setTimeout as sleep } from "node:timers/promises";

/** The global symbol under which the main thread keeps its `HeapGuard`. */
export const GUARD_KEY = "kindling.heapGuard";

/** `high` is where one large allocation, such as an array's growth, could pass the limit. */
export type HeapLevel = "low" | "high" | "full";

/** The share of the limit at which the level is high. */
export const HIGH_SHARE = 0.2;

const POLL_MS = { low: 50, high: 15 };
/** Attaching the debugger costs more than keeping it, and a heap that is collected often is low only for moments. */
const DETACH_AFTER_MS = 5000;

/** Asks the main thread about its heap through the inspector, which can break into a cell that spins. */
export class HeapWatch {
  #session: Session | undefined;
  #debugging = false;
  #lastHigh = Number.NEGATIVE_INFINITY;
  #stopped = false;

  /** `stopCell` settles once the main thread has taken the interrupt. */
  constructor(private readonly stopCell: () => Promise<void>) {}

  async run(limitBytes: number): Promise<void> {
    while (!this.#stopped) {
      // The heap is part of the process, so a small process needs no question.
      const isSmall = !this.#debugging && process.memoryUsage.rss() < HIGH_SHARE * limitBytes;
      // A question fails when an interrupt terminates the main thread just then, or the kernel is closing.
      const level = isSmall ? "low" : await this.#ask().catch(() => "low" as const);
      if (level === "full") await this.stopCell();
      await sleep(level === "low" ? POLL_MS.low : POLL_MS.high, undefined, { ref: false });
    }
  }

  /** Node holds up its exit, with a message, for a session that is still connected. */
  stop(): void {
    this.#stopped = true;
    this.#session?.disconnect();
  }

  async #ask(): Promise<HeapLevel> {
    this.#session ??= this.#connect();
    const expression = `globalThis[Symbol.for("${GUARD_KEY}")].check()`;
    const { result } = await this.#session.post("Runtime.evaluate", { expression, silent: true });
    const level: HeapLevel = result.value ?? "low";
    if (level !== "low") this.#lastHigh = performance.now();
    await this.#setDebugging(this.#session, performance.now() - this.#lastHigh < DETACH_AFTER_MS);
    return level;
  }

  #connect(): Session {
    const session = new Session();
    session.connectToMainThread();
    session.on("Debugger.paused", () => void session.post("Debugger.resume").catch(() => {}));
    return session;
  }

  /**
   * Under a debugger, V8 meets a full heap by raising its limit and pausing, where it would otherwise end the process.
   * That gives the next check time to stop the cell. It slows the program a little, so it is off while the heap is low.
   */
  async #setDebugging(session: Session, on: boolean): Promise<void> {
    if (on === this.#debugging) return;
    this.#debugging = on;
    await session.post(on ? "Debugger.enable" : "Debugger.disable");
    if (on) await session.post("Debugger.setSkipAllPauses", { skip: true });
  }
}
