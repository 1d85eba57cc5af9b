import type { Spec } from "./figure.js";

/** Ticks in the one unit that suits a span of `spanMs`. */
export function durationLabels(spanMs: number): Spec {
  const [divisor, unit] = spanMs < 1000 ? [1, "ms"] : spanMs < 600_000 ? [1000, "s"] : [60_000, "min"];
  return { labelExpr: `format(datum.value / ${divisor}, '~r') + ' ${unit}'` };
}

/** An x encoding for milliseconds from 0 to `spanMs`. */
export function timeAxis(field: string, spanMs: number, title: string): Spec {
  return {
    field,
    type: "quantitative",
    scale: { domain: [0, spanMs], nice: false },
    axis: { title, grid: false, tickCount: 6, ...durationLabels(spanMs) },
  };
}

export interface Interval {
  readonly start: number;
  readonly end: number;
}

/** A clock that runs only during the intervals, so that a pause between two cells takes no room in a chart. */
export function busyClock(intervals: readonly Interval[]): (time: number) => number {
  const busy: { start: number; end: number }[] = [];
  for (const { start, end } of intervals.toSorted((a, b) => a.start - b.start)) {
    const last = busy.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else busy.push({ start, end });
  }
  return (time) => busy.reduce((total, { start, end }) => total + Math.max(0, Math.min(time, end) - start), 0);
}
