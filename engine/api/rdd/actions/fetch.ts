// The actions that bring records to the driver, or visit them.

import { range } from "../../../util/collections.js";
import { concatenate } from "../../../util/concatenate.js";
import { compareKeys } from "../../../values/key-order.js";
import { seededRandom, shuffleInPlace } from "../../../values/random.js";
import { captureComparator, captureFunction, checkCount } from "../checks.js";
import { sample } from "../transformations/sampling.js";
import type { Comparator } from "../types.js";
import type { ActionRun } from "./action-run.js";
import { onDriver } from "./on-driver.js";

/** How many times more partitions each round of `take` may scan. */
const TAKE_GROWTH = 4;

export function collect<T>(run: ActionRun): Promise<T[]> {
  return run.gather({ action: { kind: "collect" } });
}

export async function* iterate<T>(run: ActionRun): AsyncGenerator<T> {
  for (let partition = 0; partition < run.lineage.numPartitions; partition++) {
    yield* await run.gather<T>({ action: { kind: "collect" }, partitions: [partition] });
  }
}

export async function count(run: ActionRun): Promise<number> {
  const counts = await run.gather<number>({ action: { kind: "count" } });
  return counts.reduce((sum, count) => sum + count, 0);
}

/** Scans as Spark does: one partition, and then as many as the records found so far suggest. */
export async function take<T>(run: ActionRun, wanted: number): Promise<T[]> {
  checkCount("take's count", wanted);
  const rounds: T[][] = [];
  let found = 0;
  let scanned = 0;
  while (found < wanted && scanned < run.lineage.numPartitions) {
    const limit = wanted - found;
    const next = scanned === 0 ? 1 : Math.min(TAKE_GROWTH * scanned, Math.ceil((1.5 * limit * scanned) / found));
    const partitions = range(scanned, Math.min(scanned + next, run.lineage.numPartitions));
    const records = (await run.gather<T>({ action: { kind: "collect", limit }, partitions })).slice(0, limit);
    rounds.push(records);
    found += records.length;
    scanned += partitions.length;
  }
  return concatenate(rounds);
}

export async function first<T>(run: ActionRun): Promise<T> {
  const records = await take<T>(run, 1);
  if (records.length === 0) throw run.emptyError();
  return records[0];
}

export async function ordered<T>(
  run: ActionRun,
  count: number,
  ascending: boolean,
  compare?: Comparator<T>,
): Promise<T[]> {
  if (checkCount(`${run.action}'s count`, count) === 0) return [];
  const captured = compare && captureComparator(compare, run.action);
  const order: Comparator<T> = compare ? onDriver(compare, run.action) : compareKeys;
  const action = { kind: "ordered", count, ascending, fn: captured?.closure.id } as const;
  const best = await run.gather<T>({ action, shipped: captured ? [captured] : [] });
  const direction = ascending ? 1 : -1;
  // Sorts the positions, since `sort` puts `undefined` last without asking.
  const positions = range(0, best.length).sort((a, b) => direction * order(best[a], best[b]));
  return positions.slice(0, count).map((at) => best[at]);
}

export async function extreme<T>(run: ActionRun, ascending: boolean, compare?: Comparator<T>): Promise<T> {
  const records = await ordered(run, 1, ascending, compare);
  if (records.length === 0) throw run.emptyError();
  return records[0];
}

export async function takeSample<T>(
  run: ActionRun,
  withReplacement: boolean,
  wanted: number,
  seed: number,
): Promise<T[]> {
  const total = checkCount("takeSample's count", wanted) === 0 ? 0 : await count(run);
  if (total === 0) return [];
  const random = seededRandom(seed);
  // Five standard deviations over, so that a second round is very rare.
  const fraction = (wanted + 5 * Math.sqrt(wanted) + 10) / total;
  const takesAll = !withReplacement && fraction >= 1;
  for (;;) {
    const sampled = takesAll
      ? run.lineage
      : sample(run.lineage, withReplacement, fraction, Math.floor(random() * 2 ** 32));
    const records = await run.gather<T>({ action: { kind: "collect" } }, sampled);
    if (takesAll || records.length >= wanted) return shuffleInPlace(records, random).slice(0, wanted);
  }
}

export async function visit(run: ActionRun, kind: "foreach" | "foreachPartition", f: unknown): Promise<void> {
  const captured = captureFunction(f, kind, { arity: 1, mayBeAsync: kind === "foreachPartition" });
  await run.byPartition({ action: { kind, fn: captured.closure.id }, shipped: [captured] });
}
