// Draws the time that each iteration of a loop took.

import { chunks, formatCount, formatDuration, maxBy } from "../../../engine/host.js";
import { Drawing, TOOLTIP } from "../drawing.js";
import { COLORS, GUTTER, inline, type Spec } from "../figure.js";
import { durationLabels } from "../time-axis.js";

const MAX_BARS = 125;
const HEIGHT = 64;

/** Such as "first 1.2 s", "median 80 ms" and "slowest 1.2 s". */
export function describeIterations(times: readonly number[]): string[] {
  const sorted = times.toSorted((a, b) => a - b);
  const median = (sorted[(times.length - 1) >> 1] + sorted[times.length >> 1]) / 2;
  return Object.entries({ first: times[0], median, slowest: sorted[times.length - 1] }).map(
    ([name, ms]) => `${name} ${formatDuration(ms)}`,
  );
}

export function iterationsSection(times: readonly number[]): Spec {
  const bars = chunks([...times.keys()], MAX_BARS).map((run) => {
    const slowest = maxBy(run, (index) => times[index]);
    const tip = { title: `Iteration ${slowest + 1}`, Time: formatDuration(times[slowest]) };
    const margin = 0.1 * run.length;
    return { from: run[0] + 0.5 + margin, to: run[0] + run.length + 0.5 - margin, ms: times[slowest], tip };
  });
  const drawing = new Drawing();
  const each = Math.ceil(times.length / MAX_BARS);
  drawing.heading(
    "Time per iteration",
    `wall time, ${formatCount(times.length, "iteration")}${each > 1 ? `, each bar the slowest of ${each}` : ""}`,
  );
  describeIterations(times).forEach((text, line) => {
    drawing.label({ x: -GUTTER, y: 8 + 16 * line, text, size: 10, color: "muted" });
  });
  const top = Math.max(1, ...bars.map((bar) => bar.ms));
  const ticks = times.length <= 20 ? { values: times.map((_, index) => index + 1) } : { tickCount: 10 };
  return drawing.section(HEIGHT, [
    {
      data: inline(bars),
      mark: { type: "rect", fill: COLORS.memory, aria: false },
      encoding: {
        x: {
          field: "from",
          type: "quantitative",
          scale: { domain: [0.5, times.length + 0.5], nice: false, zero: false },
          axis: { title: null, grid: false, format: "d", labelFlush: false, ...ticks },
        },
        x2: { field: "to" },
        y: {
          field: "ms",
          type: "quantitative",
          scale: { domain: [0, top] },
          axis: { title: null, tickCount: 3, domain: false, ...durationLabels(top) },
        },
        y2: { datum: 0 },
        ...TOOLTIP,
      },
    },
  ]);
}
