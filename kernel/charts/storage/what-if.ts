// `%storage --what-if`: time lost to recomputing, against the executors' memory.

import { formatBytes, formatCount, formatDuration, type WhatIf, type WhatIfPoint } from "../../../engine/host.js";
import { bytesAxis } from "../bytes-axis.js";
import { Drawing, TOOLTIP, titleSection } from "../drawing.js";
import { COLORS, figure, GUTTER, inline, type Spec, WIDTH } from "../figure.js";
import { durationLabels } from "../time-axis.js";

const HEIGHT = 150;
/** Memory that is more than this many times what the caches need is left off the axis, which it would fill. */
const MOST_SPARE = 3;

export interface WhatIfView extends WhatIf {
  readonly evictsByCost: boolean;
  /** The `spark.executor.memory` that gives a pool of this size, where that is known. */
  readonly settingFor: (poolBytes: number) => string | null;
}

/** The finding, and then how it was reached. */
function summary(view: WhatIfView): string[] {
  const { now, measuredMs, points, executors, evictsByCost, isWhole } = view;
  const total = ({ poolBytes }: WhatIfPoint): string => formatBytes(poolBytes * executors);
  const enough = points[points.findLastIndex(({ lostMs }) => lostMs > 0) + 1] ?? now;
  const setting = view.settingFor(enough.poolBytes);
  const loss = measuredMs > 0 ? `lost ${formatDuration(measuredMs)} to recomputing` : "recomputed nothing";
  const policy = evictsByCost ? "eviction by cost" : "Spark's rule, least recently used first";
  return [
    `With ${total(now)} for caches, this session ${loss}`,
    points.some(({ lostMs }) => lostMs > 0)
      ? `It would lose nothing from ${total(enough)}${setting ? `, which is spark.executor.memory=${setting}` : ""}.`
      : "It would lose nothing with any memory: no cached partition was needed twice, or each could go to disk.",
    `Replayed for ${formatCount(executors, "executor")} under ${policy}${isWhole ? "" : ", without the earliest tasks"}.`,
  ];
}

export function whatIfText(view: WhatIfView): string {
  const changes = view.points.filter(
    (point, i) => point === view.now || point.recomputed !== view.points[i - 1]?.recomputed,
  );
  const lines = changes.map(({ poolBytes, lostMs, recomputed }) => {
    const size = formatBytes(poolBytes * view.executors) + (poolBytes === view.now.poolBytes ? " (now)" : "");
    return `  ${size}: ${formatDuration(lostMs)} for ${formatCount(recomputed, "partition")}`;
  });
  return [...summary(view), "", "Task time lost, by cache memory", ...lines].join("\n");
}

export function whatIfChart(view: WhatIfView): Spec {
  const { now, executors, peakBytes } = view;
  const showsNow = now.poolBytes <= MOST_SPARE * peakBytes;
  const points = view.points.filter((point) => showsNow || point !== now);
  const rows = points.map(({ poolBytes, lostMs, recomputed }) => {
    const setting = view.settingFor(poolBytes);
    const tip = {
      title: `${formatBytes(poolBytes * executors)} of cache memory`,
      "Task time lost": formatDuration(lostMs),
      Recomputed: formatCount(recomputed, "partition"),
      ...(setting && { "spark.executor.memory": setting }),
    };
    return { bytes: poolBytes * executors, ms: lostMs, tip };
  });
  const right = 1.08 * Math.max(1, ...rows.map(({ bytes }) => bytes));
  const top = 1.15 * Math.max(1, ...rows.map(({ ms }) => ms));

  const drawing = new Drawing();
  drawing.heading("Task time lost against memory", showsNow ? "" : "the executors have far more than this");
  const facts = [`measured ${formatDuration(view.measuredMs)}`, `replayed ${formatDuration(now.lostMs)}`];
  facts.forEach((text, line) => {
    drawing.label({ x: -GUTTER, y: 20 + 16 * line, text, size: 10, color: "muted" });
  });
  if (showsNow) {
    const x = (WIDTH * now.poolBytes * executors) / right;
    drawing.shape({ x, y: 12, path: `M0,0V${HEIGHT - 12}`, stroke: "ink", dash: [4, 3] });
    drawing.label({ x, y: 5, text: "now", size: 10, bold: true, align: "center" });
  }
  const encoding = {
    x: bytesAxis(right, { title: "cache memory of all executors", domain: true }),
    y: {
      field: "ms",
      type: "quantitative",
      scale: { domain: [0, top], nice: false },
      axis: { title: null, tickCount: 4, domain: false, ...durationLabels(top) },
    },
  };
  const [title, ...notes] = summary(view);
  const plot = drawing.section(HEIGHT, [
    { data: inline(rows), mark: { type: "line", stroke: COLORS.evicted, aria: false }, encoding },
    {
      data: inline(rows),
      mark: { type: "circle", fill: COLORS.evicted, size: 24, opacity: 1, aria: false },
      encoding: { ...encoding, ...TOOLTIP },
    },
  ]);
  return figure(title, [titleSection(title, notes), plot]);
}
