// A bar for each executor: whose blocks fill its memory.

import { type ExecutorStatus, formatBytes, groupBy, SQL_PROCESS, sum } from "../../../engine/host.js";
import { Drawing } from "../drawing.js";
import { GUTTER, type Spec, WIDTH } from "../figure.js";
import {
  capacityOf,
  describeExecutor,
  holderName,
  holdersOf,
  memoryOf,
  nounFor,
  OTHERS,
  type StorageView,
} from "./view.js";

const BAR_WIDTH = WIDTH - 170;
const BAR_HEIGHT = 12;
const ROW_HEIGHT = 19;
const MAX_EXECUTORS = 32;

export function executorRows(view: StorageView): Spec {
  const executors = holdersOf(view.status);
  const fullest = new Set(executors.toSorted((a, b) => memoryOf(b) - memoryOf(a)).slice(0, MAX_EXECUTORS));
  const drawing = new Drawing();
  drawing.heading("Executors", `memory by ${nounFor(view.status.caches)}, against capacity`);
  const scale = BAR_WIDTH / Math.max(1, ...view.status.executors.map(capacityOf));
  // The SQL process may use the room of all the executors, and would dwarf them.
  const scaleOf = (holder: ExecutorStatus): number =>
    holder.id === SQL_PROCESS ? BAR_WIDTH / Math.max(1, capacityOf(holder), memoryOf(holder)) : scale;
  executors
    .filter((executor) => fullest.has(executor))
    .forEach((executor, row) => {
      const y = row * ROW_HEIGHT;
      const line = { y: y + BAR_HEIGHT / 2, limit: GUTTER - 14 };
      drawing.label({ ...line, x: -GUTTER, text: holderName(executor.id), color: executor.lost ? "muted" : "ink" });
      if (executor.lost) {
        drawing.label({
          ...line,
          x: 0,
          text: describeExecutor(executor),
          size: 10,
          color: "warning",
          limit: WIDTH,
        });
      } else {
        const x = BAR_WIDTH + 10;
        drawing.label({ ...line, x, text: describeExecutor(executor), size: 10, limit: WIDTH - x });
        drawBar(drawing, view, executor, y, scaleOf(executor));
      }
    });
  if (fullest.size < executors.length) {
    drawing.more(fullest.size * ROW_HEIGHT + 6, executors.length - fullest.size, "executor");
  }
  return drawing.section(fullest.size * ROW_HEIGHT - 6);
}

function drawBar(drawing: Drawing, view: StorageView, executor: ExecutorStatus, y: number, scale: number): void {
  const tip = {
    title: executor.id === SQL_PROCESS ? "SQL engine" : `Executor ${executor.id}`,
    Cached: describeExecutor(executor),
    "Safe from shuffles": formatBytes(executor.protectedBytes),
    "Peak of a shuffle": formatBytes(executor.peakExecutionBytes),
    "Off heap": `${formatBytes(executor.offHeapUsed)} of ${formatBytes(executor.offHeapBytes)}`,
  };
  drawing.box({ x: 0, y, width: capacityOf(executor) * scale, height: BAR_HEIGHT, fill: "track", tip });
  const held = view.status.caches.flatMap(({ rdd, label, byExecutor }) =>
    byExecutor
      .filter((share) => share.executor === executor.id && share.memoryBytes > 0)
      .map((share) => ({ label, color: view.colors.get(rdd), bytes: share.memoryBytes })),
  );
  const othersLast = held.toSorted((a, b) => Number(!a.color) - Number(!b.color));
  let x = 0;
  for (const [color, shares] of groupBy(othersLast, (share) => share.color)) {
    const bytes = sum(shares, (share) => share.bytes);
    const title = color ? shares[0].label : OTHERS.label;
    const width = Math.max(1, bytes * scale);
    drawing.box({
      x,
      y,
      width,
      height: BAR_HEIGHT,
      fill: color ?? OTHERS.color,
      tip: { title, Size: formatBytes(bytes) },
    });
    x += width;
  }
}
