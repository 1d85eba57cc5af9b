import { type PerformanceEntry, PerformanceObserver } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";

/** A shorter task is not held up to hear of its collections. */
const SHORTEST_MS = 2;

let observer: PerformanceObserver | undefined;
let since = 0;
let total = 0;

function add(entries: readonly PerformanceEntry[]): void {
  for (const { startTime, duration } of entries) if (startTime >= since) total += duration;
}

export function startTimingGc(now: number): void {
  since = now;
  total = 0;
  if (observer) return;
  observer = new PerformanceObserver((list) => add(list.getEntries()));
  observer.observe({ type: "gc" });
}

/** The pauses since `startTimingGc`. Node reports them only when the event loop turns. */
export async function gcTime(): Promise<number> {
  if (performance.now() - since < SHORTEST_MS) return total;
  await setImmediate();
  add(observer?.takeRecords() ?? []);
  return total;
}
