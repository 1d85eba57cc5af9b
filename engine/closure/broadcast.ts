import { inspect } from "node:util";
import { callSite, formatSite } from "./call-site.js";
import { capture, MAX_BROADCAST_BYTES } from "./capture.js";
import type { Captured } from "./closure.js";
import { BROADCAST_VALUE } from "./closure-writer.js";

/** A read-only value that each executor receives and decodes once, however many tasks use it. */
export class Broadcast<T> {
  /** Unique among broadcasts. */
  readonly id: number;
  readonly #release: (closureId: number) => Promise<void>;
  #state: { value: T; captured: Captured } | { destroyedAt: string };

  /** Use `sc.broadcast(value)`. */
  constructor(value: T, release: (closureId: number) => Promise<void>) {
    const captured = capture(value, "broadcast", MAX_BROADCAST_BYTES);
    this.id = captured.closure.id;
    this.#release = release;
    this.#state = { value, captured };
  }

  /** The value. Tasks see it as it was when it was broadcast. */
  get value(): T {
    return this.#live().value;
  }

  /** Removes the executors' copies. A later job that uses the broadcast sends it again. */
  unpersist(): Promise<void> {
    this.#live();
    return this.#release(this.id);
  }

  /** Removes every copy, the driver's too. Reading it or running a job that uses it is then an error. */
  destroy(): Promise<void> {
    this.#live();
    this.#state = { destroyedAt: formatSite(callSite()) };
    return this.#release(this.id);
  }

  /** @internal */
  [BROADCAST_VALUE](): Captured {
    return this.#live().captured;
  }

  /** @internal */
  [inspect.custom](): string {
    return `Broadcast(${this.id})`;
  }

  #live(): { value: T; captured: Captured } {
    if ("captured" in this.#state) return this.#state;
    throw new Error(`Broadcast ${this.id} was destroyed at ${this.#state.destroyedAt}. Call sc.broadcast again.`);
  }
}
