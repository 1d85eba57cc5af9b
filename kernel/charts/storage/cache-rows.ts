// A row for each cache: its name, the map of its partitions, and its size against capacity.

import { type CacheStatus, formatBytes, formatCount, formatSite, sum } from "../../../engine/host.js";
import { Drawing, type Tip } from "../drawing.js";
import { COLORS, GUTTER, type Spec, WIDTH } from "../figure.js";
import { byState, describePartitions, type Run, rangeOf, runsOf, STATES } from "./partitions.js";
import { describeSize, OTHERS, type StorageView } from "./view.js";

const MAP_WIDTH = WIDTH - 130;
const MAP_HEIGHT = 14;
const LINE_LENGTH = 50;
const MAX_CELLS = 400;
/** For all maps together, since each run of cells is a mark with a tooltip. */
const MAX_RUNS = 400;
const SIZE_X = MAP_WIDTH + 10;

export function cacheRows(view: StorageView): Spec {
  const drawing = new Drawing();
  const states = byState(view.drawn.flatMap((cache) => cache.partitions));
  drawing.heading("Partitions");
  drawing.legend(states.map(({ state }) => STATES[state]));
  const fullBar = Math.max(1, view.capacityBytes, ...view.drawn.map((cache) => cache.memoryBytes + cache.diskBytes));
  let y = 0;
  for (const cache of view.drawn) {
    drawName(drawing, view, cache, y);
    if (!cache.unpersisted) drawSize(drawing, view, cache, y, fullBar);
    const { height, note } = drawMap(drawing, cache, y, MAX_RUNS / view.drawn.length);
    const text = describePartitions(cache) + note;
    drawing.label({ x: 0, y: y + height + 8, text, size: 10, color: "muted", limit: MAP_WIDTH });
    y += Math.max(height, MAP_HEIGHT) + 24;
  }
  if (view.drawn.length < view.caches.length) drawing.more(y, view.caches.length - view.drawn.length, "cache");
  return drawing.section(y - 8);
}

function drawName(drawing: Drawing, view: StorageView, cache: CacheStatus, y: number): void {
  const tip = { title: cache.label, Defined: formatSite(cache.site), Level: cache.levelName };
  const x = 15 - GUTTER;
  const color = cache.unpersisted ? "muted" : "ink";
  drawing.box({
    x: -GUTTER,
    y: y + 2,
    width: 9,
    height: 9,
    radius: 5,
    fill: view.colors.get(cache.rdd) ?? OTHERS.color,
  });
  drawing.label({ x, y: y + 7, text: cache.label, size: 12, bold: true, color, limit: GUTTER - 24, tip });
  drawing.label({ x, y: y + 22, text: cache.levelName, size: 9, color: "muted", limit: GUTTER - 18 });
}

function drawSize(drawing: Drawing, view: StorageView, cache: CacheStatus, y: number, fullBar: number): void {
  const tip = {
    title: cache.label,
    "In memory": `${formatBytes(cache.memoryBytes)} of ${formatBytes(view.capacityBytes || null)}`,
    "On disk": formatBytes(cache.diskBytes),
  };
  const width = (bytes: number): number => (bytes === 0 ? 0 : Math.max(1.5, (bytes / fullBar) * (WIDTH - SIZE_X)));
  const bar = { x: SIZE_X, y: y + 3, height: 8, tip };
  const memory = width(cache.memoryBytes);
  drawing.box({ ...bar, width: width(view.capacityBytes || fullBar), fill: "track" });
  if (memory > 0) drawing.box({ ...bar, width: memory, fill: COLORS.memory });
  if (cache.diskBytes > 0)
    drawing.box({ ...bar, x: SIZE_X + memory, width: width(cache.diskBytes), fill: COLORS.disk });
  drawing.label({ x: SIZE_X, y: y + 22, text: describeSize(cache), size: 10, limit: WIDTH - SIZE_X });
}

/** A cell for each partition. A map with too many, or too mixed to draw in `maxRuns`, becomes a bar of shares. */
function drawMap(drawing: Drawing, cache: CacheStatus, top: number, maxRuns: number): { height: number; note: string } {
  const count = cache.partitions.length;
  if (cache.unpersisted) return { height: 0, note: "" };
  if (count === 0) {
    drawing.box({ x: 0, y: top, width: MAP_WIDTH, height: MAP_HEIGHT, fill: "track" });
    return { height: MAP_HEIGHT, note: "" };
  }
  const perLine = Math.min(count, LINE_LENGTH);
  const runs = runsOf(cache.partitions, count <= maxRuns ? 1 : perLine);
  if (count > MAX_CELLS || runs.length > maxRuns) {
    for (const { state, first, partitions } of byState(cache.partitions)) {
      const width = Math.max(2, (partitions.length / count) * MAP_WIDTH);
      const x = Math.min((first / count) * MAP_WIDTH, MAP_WIDTH - width);
      const tip = { title: `${formatCount(partitions.length, "partition")} ${STATES[state].text}` };
      drawing.box({ x, y: top, width, height: MAP_HEIGHT, fill: STATES[state].color, tip });
    }
    return { height: MAP_HEIGHT, note: " (grouped by state)" };
  }
  const lines = Math.ceil(count / perLine);
  const gap = perLine > 32 ? 1 : 2;
  const pitch = (MAP_WIDTH + gap) / perLine;
  const weight = lines === 1 ? MAP_HEIGHT : 7;
  for (const run of runs) {
    // A thick dashed line draws a whole run of cells as one mark.
    drawing.shape({
      x: (run.first % perLine) * pitch,
      y: top + Math.floor(run.first / perLine) * (weight + 1) + weight / 2,
      path: `M0,0H${(run.partitions.length * pitch - gap).toFixed(1)}`,
      stroke: STATES[run.state].color,
      weight,
      dash: run.partitions.length > 1 ? [pitch - gap, gap] : undefined,
      tip: runTip(run),
    });
  }
  return { height: lines * (weight + 1) - 1, note: "" };
}

function runTip(run: Run): Tip {
  const { partitions } = run;
  const title = `Partition${partitions.length > 1 ? "s" : ""} ${rangeOf(run)}: ${STATES[run.state].text}`;
  const executors = new Set(partitions.flatMap((partition) => partition.executors));
  if (executors.size === 0) return { title };
  const memoryBytes = sum(partitions, (partition) => partition.memoryBytes);
  const diskBytes = sum(partitions, (partition) => partition.diskBytes);
  return { title, Size: describeSize({ memoryBytes, diskBytes }), Executor: [...executors].sort().join(", ") };
}
