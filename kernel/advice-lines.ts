// The advice that a cell gives without `%%explain`: on a second or more of waste, and on a result that may be wrong.

import { type Advice, type Driver, formatDuration, maxBy, sum } from "../engine/host.js";
import type { CellOutput } from "./protocol/language.js";

const LEAST_WASTE_MS = 1000;

const explained = new WeakSet<CellOutput>();

/** Says that a cell's output shows its advice in full. */
export function noteExplained(output: CellOutput): void {
  explained.add(output);
}

/** For a cell that has just ended, having run jobs in its `cellMs`. A quick cell is spared running the rules. */
export function adviceLines(store: Driver["store"], output: CellOutput, cellMs: number): string[] {
  const unshared = store.takeUnsharedState();
  if (explained.has(output)) return [];
  const lines = unshared.map(({ evidence, change }) => `${evidence} ${change}`);
  const waste = cellMs > LEAST_WASTE_MS ? (wasteLine(store.advice(), cellMs) ?? automaticLine(store)) : null;
  return [...lines, ...(waste ? [waste] : [])].map((line) => line.replace(/\s+/g, " "));
}

function wasteLine(advice: readonly Advice[], cellMs: number): string | null {
  const wasteful = advice.filter(({ wastedMs }) => wastedMs > 0);
  const totalMs = sum(wasteful, ({ wastedMs }) => wastedMs);
  if (totalMs <= LEAST_WASTE_MS) return null;
  const { rule, label, change, wastedMs } = maxBy(wasteful, (each) => each.wastedMs);
  const more = wasteful.length > 1 ? ` sc.status().advice has ${wasteful.length - 1} more.` : "";
  const time = formatDuration(Math.min(wastedMs, cellMs));
  return `About ${time} of this cell's wall time went on avoidable work for ${label} (${rule}). ${change}${more}`;
}

function automaticLine(store: Driver["store"]): string | null {
  const [costliest] = store.cachedAfterRepeat();
  if (!costliest || costliest.wallMs <= LEAST_WASTE_MS) return null;
  const { label, wallMs } = costliest;
  return `${label} was computed again, which took ${formatDuration(wallMs)} of wall time. Kindling has now cached it.`;
}
