// Totals of the records that share a value or some keys. These run on each partition, and again to merge.

import { runningTaskOrNull } from "../../task/task-context.js";
import { seededRandom } from "../../values/random.js";
import { identityOf, keyReader, numberOf, valueOfField, widened } from "./record-fields.js";
import {
  type Axis,
  aggregateOf,
  binOf,
  type Cell,
  type ColumnSummary,
  type Identity,
  type Measure,
  type RankedColumn,
  SAMPLE_SEED,
  type Totals,
} from "./survey.js";

export type ValueGroup = [key: [column: number, identity: Identity], totals: Totals];

/** The best groups of a column so far, and how many there were. */
export interface Leaders {
  distinct: number;
  top: ValueGroup[];
  readonly rowsByBin: Map<number, number>;
  textRange: readonly [string, string] | null;
}

/** The groups of one axis, each holding those of the next, or at the last axis a cell. */
type Branch = Map<number, Branch | Cell>;

/** Candidates are sorted once there are this many more than are wanted. */
const SPARE_CANDIDATES = 1000;

function noTotals(): Totals {
  return { rows: 0, measured: 0, sum: 0, min: Infinity, max: -Infinity };
}

function measureOf(record: unknown, measure: Measure | undefined): number | null {
  return measure ? numberOf(valueOfField(record, measure.column), measure.column) : null;
}

function addRow(totals: Totals, measured: number | null): void {
  totals.rows++;
  if (measured === null) return;
  totals.measured++;
  totals.sum += measured;
  totals.min = Math.min(totals.min, measured);
  totals.max = Math.max(totals.max, measured);
}

export function mergeTotals(a: Totals, b: Totals): Totals {
  return {
    rows: a.rows + b.rows,
    measured: a.measured + b.measured,
    sum: a.sum + b.sum,
    min: Math.min(a.min, b.min),
    max: Math.max(a.max, b.max),
  };
}

/** A column's groups are handed on whenever it has `room` of them, so a value may then come more than once. */
export function* groupValues(
  records: Iterable<unknown>,
  columns: readonly ColumnSummary[],
  measure: Measure | undefined,
  room: number,
): Generator<ValueGroup[]> {
  const tables = columns.map(() => new Map<Identity, Totals>());
  const drain = (i: number): ValueGroup[] => {
    const groups = Array.from(tables[i], ([identity, totals]): ValueGroup => [[i, identity], totals]);
    tables[i].clear();
    return groups;
  };
  for (const record of records) {
    const measured = measureOf(record, measure);
    for (let i = 0; i < columns.length; i++) {
      const identity = identityOf(valueOfField(record, columns[i]), columns[i]);
      let totals = tables[i].get(identity);
      if (!totals) {
        totals = noTotals();
        tables[i].set(identity, totals);
      }
      addRow(totals, measured);
      if (tables[i].size >= room) yield drain(i);
    }
  }
  for (let i = 0; i < columns.length; i++) yield drain(i);
}

/** Ties go to the lesser value, so that the partitions make no difference. */
function byRank(measure: Measure | undefined): (a: ValueGroup, b: ValueGroup) => number {
  const weight = (totals: Totals): number => Math.abs(aggregateOf(totals, measure?.aggregate) ?? 0);
  return ([[, a], aTotals], [[, b], bTotals]) => {
    const difference = weight(bTotals) - weight(aTotals);
    if (difference) return difference;
    if (a === null || b === null) return a === null ? 1 : -1;
    if (typeof a !== typeof b) return typeof a < typeof b ? -1 : 1;
    return a < b ? -1 : 1;
  };
}

export function addRows(rowsByBin: Map<number, number>, bin: number, rows: number): void {
  rowsByBin.set(bin, (rowsByBin.get(bin) ?? 0) + rows);
}

/** The leaders of each column. No two of the groups may have the same key. */
export function leadersOf(
  groups: Iterable<ValueGroup>,
  columns: readonly RankedColumn[],
  limit: number,
  measure: Measure | undefined,
): Leaders[] {
  const order = byRank(measure);
  const all = columns.map((): Leaders => ({ distinct: 0, top: [], rowsByBin: new Map(), textRange: null }));
  const trim = (leaders: Leaders): void => {
    leaders.top = leaders.top.sort(order).slice(0, limit);
  };
  for (const group of groups) {
    const [[column, identity], { rows }] = group;
    const leaders = all[column];
    const { bins, kind } = columns[column];
    if (kind === "text" && typeof identity === "string") leaders.textRange = widened(leaders.textRange, identity);
    const number = numberOf(identity, { kind: "number" });
    if (bins && number !== null) addRows(leaders.rowsByBin, binOf(number, bins), rows);
    leaders.distinct++;
    leaders.top.push(group);
    if (leaders.top.length > limit + SPARE_CANDIDATES) trim(leaders);
  }
  all.forEach(trim);
  return all;
}

/** Gives the function that finds a record's keys, or null if it lacks one. */
function keysReader(axes: readonly Axis[]): (record: unknown) => number[] | null {
  const readers = axes.map(keyReader);
  return (record) => {
    const keys = readers.map((read) => read(record));
    return keys.includes(null) ? null : (keys as number[]);
  };
}

export function keysOfSample(records: Iterable<unknown>, axes: readonly Axis[], fraction: number): number[][] {
  const random = seededRandom(SAMPLE_SEED, runningTaskOrNull()?.task.partition ?? 0);
  const keysOf = keysReader(axes);
  const sample: number[][] = [];
  for (const record of records) {
    const keys = random() < fraction ? keysOf(record) : null;
    if (keys) sample.push(keys);
  }
  return sample;
}

/** Finds the cell of some keys, and makes it if it is new. */
function cellTable(): { cells: Cell[]; cellAt(keys: readonly number[]): Cell } {
  const cells: Cell[] = [];
  const root: Branch = new Map();
  const cellAt = (keys: readonly number[]): Cell => {
    let node: Branch | Cell = root;
    for (let depth = 0; depth < keys.length; depth++) {
      const branch = node as Branch;
      let next = branch.get(keys[depth]);
      if (!next) {
        next = depth === keys.length - 1 ? { keys, ...noTotals() } : new Map();
        branch.set(keys[depth], next);
        if (!(next instanceof Map)) cells.push(next);
      }
      node = next;
    }
    return node as Cell;
  };
  return { cells, cellAt };
}

export function tallyPartition(
  records: Iterable<unknown>,
  axes: readonly Axis[],
  measure: Measure | undefined,
): Cell[] {
  const keysOf = keysReader(axes);
  const { cells, cellAt } = cellTable();
  for (const record of records) {
    const keys = keysOf(record);
    if (keys) addRow(cellAt(keys), measureOf(record, measure));
  }
  return cells;
}

export function mergeCells(partial: readonly Cell[]): Cell[] {
  const { cells, cellAt } = cellTable();
  for (const part of partial) {
    const cell = cellAt(part.keys);
    Object.assign(cell, mergeTotals(cell, part));
  }
  return cells;
}
