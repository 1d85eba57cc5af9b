import { outOfLine } from "../../values/compile.js";
import { compareKeys } from "../../values/key-order.js";
import { refusePromise } from "../checks.js";
import type { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import type { UserFunction } from "../task-context.js";

export type Compare = (a: unknown, b: unknown) => number;

/** Keeps at most twice `limit` records, and lets in only those that beat the last cut. */
class Smallest {
  /** The number that the last record of the cut is, or starts with, times `sign`. Most records lose by that alone. */
  barNumber = Number.NaN;
  barFirstItem = Number.NaN;
  /** Boxed, since Array.prototype.sort never shows `undefined` to a comparator. */
  #best: [unknown][] = [];
  #bar: [unknown] | undefined;

  /** `sign` is 1 or -1 if `compare` is the order of keys or its reverse, and otherwise NaN. */
  constructor(
    private readonly limit: number,
    private readonly compare: Compare,
    readonly sign: number,
    private readonly keep: (record: unknown) => unknown,
  ) {}

  readonly offer = outOfLine((record: unknown): void => {
    if (this.#bar && !(this.compare(record, this.#bar[0]) < 0)) return;
    this.#best.push([this.keep(record)]);
    if (this.#best.length >= 2 * this.limit) this.cut();
  });

  cut(): unknown[] {
    this.#best = this.#best.sort((a, b) => this.compare(a[0], b[0])).slice(0, this.limit);
    this.#bar = this.#best[this.limit - 1];
    const last = this.#bar?.[0];
    const signed = (value: unknown): number => (typeof value === "number" ? this.sign * value : Number.NaN);
    this.barNumber = signed(last);
    this.barFirstItem = signed(Array.isArray(last) ? last[0] : null);
    return this.#best.map(([record]) => record);
  }
}

function offerTo(record: unknown, best: Smallest): void {
  if (typeof record === "number" && best.sign * record > best.barNumber) return;
  if (Array.isArray(record) && typeof record[0] === "number" && best.sign * record[0] > best.barFirstItem) return;
  best.offer(record);
}

export interface Selection {
  readonly count: number;
  readonly ascending: boolean;
  readonly user?: UserFunction<Compare>;
  /** Makes a record safe to hold. */
  keep(record: unknown): unknown;
}

/** The first `count` records in the user's order, or else in that of keys. */
export function smallest(flow: Flow, meter: Meter, { count, ascending, user, keep }: Selection): unknown[] {
  const order: Compare = user ? (a, b) => refusePromise(user.fn(a, b), "an ordering") : compareKeys;
  const sign = ascending ? 1 : -1;
  const state = new Smallest(count, ascending ? order : (a, b) => order(b, a), user ? Number.NaN : sign, keep);
  flow.run({ meter, accept: offerTo, state });
  return state.cut();
}
