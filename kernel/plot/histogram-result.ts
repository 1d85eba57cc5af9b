// The chart of what an RDD's `histogram` gave.

import { chunks, edgesOfHistogram, formatCount, sum } from "../../engine/host.js";
import { roundedText, textOf } from "../display/text.js";
import type { PlotSpec } from "./plot.js";
import { type Figure, specOf } from "./spec.js";

const MOST_BARS = 500;

/** Null for any other value. The text of the chart is that of the arrays. */
export function histogramChart(value: unknown): PlotSpec | null {
  const edges = edgesOfHistogram(value);
  if (!edges) return null;
  const [, second] = value as unknown[];
  const counts = (Array.isArray(second) ? second : value) as number[];
  const runs = chunks([...counts.keys()], MOST_BARS);
  const bars = runs.map((run) => ({
    ends: [edges[run[0]], edges[run[0] + run.length]] as const,
    count: sum(run, (bucket) => counts[bucket]),
  }));
  // Buckets of other widths, or with no end, cannot be drawn to scale.
  const labels = areEven(edges) ? undefined : bars.map(({ ends }, i) => rangeLabel(ends, i, bars.length));
  const figure: Figure = {
    mark: "bar",
    title: `Histogram of ${formatCount(
      sum(counts, (count) => count),
      "number",
    )}`,
    notes: [runs.length < counts.length ? `Each bar adds up ${formatCount(runs[0].length, "bucket")}.` : ""],
    guides: {
      x: labels
        ? { title: "value", type: "nominal", labels }
        : { title: "value", type: "quantitative", isBinned: true },
      y: { title: "count", type: "quantitative", isAmount: true, isCount: true },
    },
    marks: bars.map(({ ends, count }, i) => ({ x: labels?.[i] ?? ends, y: count })),
    isStacked: true,
  };
  return specOf(figure, figure.title, textOf(value));
}

function areEven(edges: readonly number[]): boolean {
  const width = edges[1] - edges[0];
  const isAsWide = (edge: number, i: number): boolean => Math.abs(edge - edges[i] - width) <= width / 1000;
  return width > 0 && Number.isFinite(width) && edges.slice(1).every(isAsWide);
}

function rangeLabel([from, to]: readonly [number, number], index: number, count: number): string {
  const isBlurred = from !== to && roundedText(from) === roundedText(to);
  const text = isBlurred ? String : roundedText;
  return `[${text(from)}, ${text(to)}${index === count - 1 ? "]" : ")"}`;
}
