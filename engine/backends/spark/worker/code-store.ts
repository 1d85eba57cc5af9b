import { deserialize } from "node:v8";
import type { Closure } from "../../../closure/closure.js";
import { forgetClosures } from "../../../closure/task-scope.js";
import { type FragmentPlan, type JobScope, keys } from "../messages.js";
import { request } from "./channel.js";

/** What is kept of earlier tasks' plans and closures. */
const MAX_ENTRIES = 1000;
const MAX_BYTES = 32 * 1024 * 1024;

interface Entry {
  readonly value: unknown;
  readonly bytes: number;
  readonly closure: number | null;
}

function fetchValue(key: string): { value: unknown; bytes: number } {
  const [blob] = request({ type: "fetch", key }).parts;
  return { value: deserialize(blob), bytes: blob.length };
}

/** The plans, closures and broadcasts that this worker has fetched, so that it fetches each once. */
export class CodeStore {
  /** Least recently used first. */
  private readonly recent = new Map<string, Entry>();
  private readonly broadcasts = new Map<number, Closure>();
  private live = new Set<number>();
  private newestJob = -1;
  private bytes = 0;

  /** Gives a task's fragment, and lets go of what is no longer needed. */
  begin(key: string, scope: JobScope): FragmentPlan {
    this.live = new Set(scope.broadcasts);
    // An older job does not know of newer broadcasts.
    if (scope.job > this.newestJob) this.dropReleased();
    this.newestJob = Math.max(this.newestJob, scope.job);
    const fragment = this.use(key, null) as FragmentPlan;
    this.trim(new Set([key, ...fragment.closures.map(keys.closure), ...scope.classes.map(keys.closure)]));
    return fragment;
  }

  closure(id: number): Closure {
    if (!this.live.has(id)) return this.use(keys.closure(id), id) as Closure;
    if (!this.broadcasts.has(id)) this.broadcasts.set(id, fetchValue(keys.closure(id)).value as Closure);
    return this.broadcasts.get(id) as Closure;
  }

  private use(key: string, closure: number | null): unknown {
    const entry = this.recent.get(key) ?? { ...fetchValue(key), closure };
    if (!this.recent.delete(key)) this.bytes += entry.bytes;
    this.recent.set(key, entry);
    return entry.value;
  }

  private dropReleased(): void {
    const released = [...this.broadcasts.keys()].filter((id) => !this.live.has(id));
    for (const id of released) this.broadcasts.delete(id);
    forgetClosures(released);
  }

  private trim(needed: ReadonlySet<string>): void {
    for (const [key, { bytes, closure }] of this.recent) {
      if (this.recent.size <= MAX_ENTRIES && this.bytes <= MAX_BYTES) return;
      if (needed.has(key)) continue;
      this.recent.delete(key);
      this.bytes -= bytes;
      if (closure !== null) forgetClosures([closure]);
    }
  }
}
