// Memory over time, stacked by RDD, with cells and evictions marked.

import {
  type Eviction,
  formatBytes,
  formatCount,
  groupBy,
  maxBy,
  sum,
  type UsageSample,
} from "../../../engine/host.js";
import { bytesAxis } from "../bytes-axis.js";
import { Drawing, TOOLTIP } from "../drawing.js";
import { COLORS, colorOf, GUTTER, inline, type Spec, tone, WIDTH } from "../figure.js";
import { textWidth, wrap } from "../text-width.js";
import { busyClock, timeAxis } from "../time-axis.js";
import { describeEviction, explainEviction, OTHERS, type StorageView } from "./view.js";

const HEIGHT = 130;
/** Above the capacity line, for the marks of evictions. */
const HEADROOM = 1.16;
const MAX_SAMPLES = 80;
const MARK_SPACING = 18;
const MAX_NOTES = 4;
const KEY_WIDTH = 150;

/** Evictions too close in time to be told apart. */
interface Mark {
  readonly x: number;
  readonly evictions: Eviction[];
}

export function memoryIn(sample: UsageSample): number {
  return sum(sample.rdds, (held) => held.memoryBytes);
}

export function usageChart(view: StorageView): Spec {
  const { status } = view;
  const usage = status.usage.slice(status.usage.findIndex((sample) => sample.rdds.length > 0));
  const since = usage[0].time;
  const cells = status.cells
    .map((cell) => ({ ...cell, end: cell.end ?? status.time }))
    .filter((cell) => cell.end >= since);
  const clock = busyClock(cells.length > 0 ? cells : [{ start: since, end: status.time }]);
  // A margin at the end shows the present state, however recent the last change is.
  const span = Math.max(1, clock(status.time)) * 1.04;
  const xOf = (time: number): number => (clock(time) / span) * WIDTH;

  const samples = thin(usage, xOf);
  const peak = Math.max(1, ...samples.map(memoryIn));
  const capacity = Math.max(...usage.map((sample) => sample.capacityBytes));
  // A cache far below capacity would be a flat line at the bottom.
  const showCapacity = peak >= capacity / 5;
  const top = (showCapacity ? Math.max(peak, capacity) : peak) * HEADROOM;

  const drawing = new Drawing();
  const far = showCapacity ? "" : `peak ${formatBytes(peak)}, far below the capacity of ${formatBytes(capacity)}`;
  drawing.heading("Memory over time", far, -28);
  for (const { cell, start, end, jobs } of cells) {
    const [x, width] = [xOf(start), xOf(end) - xOf(start)];
    if (width < 4) continue;
    const tip = { title: `Cell ${cell}`, Jobs: formatCount(jobs) };
    drawing.box({ x: x + 1, y: -15, width: width - 2, height: HEIGHT + 15, fill: "panel", tip });
    const text = width > 48 ? `cell ${cell}` : `${cell}`;
    if (width > 14) drawing.label({ x: x + width / 2, y: -7, text, size: 10, color: "muted", align: "center", tip });
  }
  const keysY = drawKeys(drawing, view, samples);
  drawEvictions(drawing, marksOf(view.evictions, xOf), keysY + 22);

  const steps = [
    { ms: 0, sample: { ...usage[0], rdds: [] } },
    ...samples.map((sample) => ({ ms: clock(sample.time), sample })),
    { ms: span, sample: samples[samples.length - 1] },
  ];
  const x = timeAxis("ms", span, "time while cells ran");
  const y = bytesAxis(top);
  const plots: Spec[] = [
    {
      data: inline(stack(view, steps)),
      mark: { type: "area", interpolate: "step-after", fill: colorOf("color"), aria: false },
      encoding: { x, y, y2: { field: "base" }, detail: { field: "rdd" }, ...TOOLTIP },
    },
  ];
  if (showCapacity) {
    plots.push({
      data: inline(steps.map(({ ms, sample }) => ({ ms, bytes: sample.capacityBytes }))),
      mark: { type: "line", interpolate: "step-after", stroke: tone("ink"), strokeWidth: 1, strokeDash: [4, 3] },
      encoding: { x, y },
    });
    const at = HEIGHT * (1 - capacity / top) - 8;
    drawing.label({ x: 4, y: at, text: `capacity ${formatBytes(capacity)}`, size: 10, color: "muted" });
  }
  return drawing.section(HEIGHT, plots);
}

/** The fullest and the last sample of each stretch of the axis. */
function thin(usage: readonly UsageSample[], xOf: (time: number) => number): UsageSample[] {
  const stretches = groupBy(usage, (sample) => Math.floor((xOf(sample.time) / WIDTH) * MAX_SAMPLES));
  return [...stretches.values()].flatMap((run) => [...new Set([maxBy(run, memoryIn), run[run.length - 1]])]);
}

function labelOf(view: StorageView, rdd: number): string {
  const holders = [...view.status.usage.flatMap((sample) => sample.rdds), ...view.status.caches];
  return holders.findLast((held) => held.rdd === rdd)?.label ?? OTHERS.label;
}

/** A row for each series at each step where its band changes. */
function stack(view: StorageView, steps: readonly { ms: number; sample: UsageSample }[]): object[] {
  const bases = steps.map(() => 0);
  return [...view.colors.keys(), -1].flatMap((rdd) => {
    const sizes = steps.map(({ sample }) =>
      sum(sample.rdds, (held) => ((view.colors.has(held.rdd) ? held.rdd : -1) === rdd ? held.memoryBytes : 0)),
    );
    const band = steps.map(({ ms }, step) => ({ ms, rdd, base: bases[step], bytes: bases[step] + sizes[step] }));
    for (const [step, size] of sizes.entries()) bases[step] += size;
    const [first, ...rest] = band.filter(
      ({ base, bytes }, step) =>
        step === 0 || step === band.length - 1 || base !== band[step - 1].base || bytes !== band[step - 1].bytes,
    );
    // An area takes its colour and tooltip from its first row.
    const tip = {
      title: labelOf(view, rdd),
      Peak: formatBytes(Math.max(...sizes)),
      Now: formatBytes(sizes.at(-1) ?? 0),
    };
    return [{ ...first, color: view.colors.get(rdd) ?? OTHERS.color, tip }, ...rest];
  });
}

/** The series' names, in the order in which they are stacked, under the plot. Gives the y of the last line. */
function drawKeys(drawing: Drawing, view: StorageView, samples: readonly UsageSample[]): number {
  const held = new Set(samples.flatMap(({ rdds }) => rdds.filter((one) => one.memoryBytes > 0).map(({ rdd }) => rdd)));
  const keys = [...view.colors]
    .filter(([rdd]) => held.has(rdd))
    .map(([rdd, color]) => ({ label: labelOf(view, rdd), color }));
  if (keys.length < held.size) keys.push(OTHERS);
  let [x, y] = [-GUTTER, HEIGHT + 44];
  for (const { label, color } of keys) {
    if (x + 15 + Math.min(KEY_WIDTH, textWidth(label, 11)) > WIDTH) [x, y] = [-GUTTER, y + 16];
    drawing.box({ x, y: y - 5, width: 9, height: 9, radius: 5, fill: color });
    x += 15 + drawing.label({ x: x + 15, y, text: label, limit: KEY_WIDTH }) + 14;
  }
  return y;
}

function marksOf(evictions: readonly Eviction[], xOf: (time: number) => number): Mark[] {
  const marks: Mark[] = [];
  for (const eviction of evictions) {
    const x = xOf(eviction.time);
    const last = marks.at(-1);
    if (last && x - last.x < MARK_SPACING) last.evictions.push(eviction);
    else marks.push({ x, evictions: [eviction] });
  }
  return marks;
}

/** Numbered marks on the plot, and under it a line for each of the latest. */
function drawEvictions(drawing: Drawing, marks: readonly Mark[], top: number): void {
  const numbered = marks.flatMap((mark, index) => mark.evictions.map((eviction) => ({ eviction, number: index + 1 })));
  const badge = (x: number, y: number, number: number, evictions: readonly Eviction[]): void => {
    const lines = evictions.slice(-MAX_NOTES).map((eviction, line) => [`${line + 1}.`, explainEviction(eviction)]);
    const tip = {
      title: `${formatCount(
        sum(evictions, ({ blocks }) => blocks),
        "block",
      )} evicted`,
      ...Object.fromEntries(lines),
    };
    const toDisk = evictions.every((eviction) => eviction.toDisk);
    const path = "M-7,0a7,7 0 1,0 14,0a7,7 0 1,0 -14,0";
    drawing.shape({ x, y, path, fill: toDisk ? COLORS.disk : COLORS.evicted, tip });
    drawing.label({
      x,
      y,
      text: `${number}`,
      size: 9,
      bold: true,
      align: "center",
      color: toDisk ? "#000" : "#fff",
      tip,
    });
  };
  marks.forEach(({ x, evictions }, index) => {
    drawing.shape({ x, y: 14, path: `M0,0V${HEIGHT - 14}`, stroke: "ink", weight: 0.6 });
    badge(x, 8, index + 1, evictions);
  });
  let y = top;
  for (const { eviction, number } of numbered.slice(-MAX_NOTES)) {
    const x = 20 - GUTTER;
    const where = eviction.cell === null ? "" : `, in cell ${eviction.cell}`;
    badge(7 - GUTTER, y, number, [eviction]);
    for (const text of wrap(`${eviction.label}: ${describeEviction(eviction)}${where}`, WIDTH - x, 11)) {
      drawing.label({ x, y, text, limit: WIDTH - x });
      y += 14;
    }
    y += 4;
  }
  if (numbered.length > MAX_NOTES) drawing.more(y, numbered.length - MAX_NOTES, "eviction");
}
