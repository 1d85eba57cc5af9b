import { sum } from "../../util/collections.js";
import type { TaskSpan } from "../snapshot.js";

const MAX_SPANS = 256;
const COMPACT_SPANS = 8;

function add(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : a + b;
}

function merge(a: TaskSpan, b: TaskSpan): TaskSpan {
  return {
    executor: a.executor,
    start: Math.min(a.start, b.start),
    end: Math.max(a.end, b.end),
    tasks: a.tasks + b.tasks,
    partition: null,
    attempt: Math.max(a.attempt, b.attempt),
    outcome: a.outcome === "failed" || b.outcome === "succeeded" ? a.outcome : b.outcome,
    records: add(a.records, b.records),
    shuffleBytes: add(a.shuffleBytes, b.shuffleBytes),
    spillBytes: add(a.spillBytes, b.spillBytes),
    gcMs: add(a.gcMs, b.gcMs),
  };
}

/**
 * A stage's attempts as a bounded number of spans. When there are too many, short neighbours on one executor are
 * merged, so a straggler keeps a span of its own. So does a failure, until failures alone fill the timeline.
 */
export class Timeline {
  spans: TaskSpan[] = [];

  add(span: TaskSpan): void {
    if (this.spans.push(span) <= MAX_SPANS) return;
    const totalMs = sum(this.spans, ({ start, end }) => end - start);
    const longestMs = (4 * totalMs) / MAX_SPANS;
    const lengthOf = (a: TaskSpan, b: TaskSpan): number => a.end - a.start + b.end - b.start;
    this.mergeNeighbours((a, b) => a.outcome === b.outcome && lengthOf(a, b) <= longestMs);
    if (this.spans.length > 0.9 * MAX_SPANS) this.mergeNeighbours(() => true);
  }

  /** Leaves a few spans, or one for each executor. */
  compact(): void {
    for (let before = Number.POSITIVE_INFINITY; this.spans.length > COMPACT_SPANS && this.spans.length < before; ) {
      before = this.spans.length;
      this.mergeNeighbours(() => true);
    }
  }

  /** Merges each span with at most one other. */
  private mergeNeighbours(accept: (earlier: TaskSpan, later: TaskSpan) => boolean): void {
    const merged: TaskSpan[] = [];
    const open = new Map<string, number>();
    for (const span of this.spans) {
      const index = open.get(span.executor);
      if (index !== undefined && accept(merged[index], span)) {
        merged[index] = merge(merged[index], span);
        open.delete(span.executor);
      } else {
        open.set(span.executor, merged.push(span) - 1);
      }
    }
    this.spans = merged;
  }
}
