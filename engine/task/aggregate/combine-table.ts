import { twinOf } from "../../closure/optimise/twins.js";
import { outOfLine } from "../../values/compile.js";
import { Copier } from "../../values/copy.js";
import { KeyIndex } from "../../values/key-index.js";
import { heapSize } from "../../values/size.js";
import { ValueList } from "../../values/value-list.js";
import { refusePromise } from "../checks.js";
import { gatherPairs, type PairChunk, pairChunk } from "../loop/chunks.js";
import { Flow } from "../loop/flow.js";
import { onlyReadsValues } from "../loop/sharing.js";
import type { Meter } from "../metrics/meter.js";
import type { Pair } from "../pairs.js";
import { bytesUntilCheck, Reservation } from "../spill/reservation.js";
import type { KeyedTable } from "../spill/spilling.js";
import type { RunningTask } from "../task-context.js";
import { CombinerSizes } from "./combiner-sizes.js";
import type { Combine } from "./combiners.js";
import { Lookahead, needsLookahead } from "./lookahead.js";

/** So few combiners fit in the heap whatever they are made from, unless they keep their values. */
const FEW_KEYS = 64;

/**
 * Numbers, which the hot loops meet most, are neither copied nor measured. V8 inlines only a short function, and
 * must allocate every pair if it does not, so what is done once for each key is left to `addEntry`.
 */
function combineInto(pair: Pair, table: CombineTable): void {
  const key = pair[0];
  let value = pair[1];
  if (table.lookahead?.takes(key, value)) return;
  const { combiners } = table;
  const at = table.index.add(key);
  if (at === combiners.length) table.addEntry(key, value);
  else {
    const before = combiners.items[at];
    if (typeof value !== "number" && table.admitsEach) value = table.admitValue(value, typeof before === "number");
    const { merge } = table;
    const combiner = merge(before, value);
    if (combiner instanceof Promise) table.refuse(combiner);
    combiners.set(at, combiner);
  }
  // What a list would grow by if it kept a number.
  table.intake += 16;
  if (table.intake >= table.due) table.check();
}

/** A combiner for each key, within the execution memory that it can get. */
export class CombineTable implements KeyedTable {
  index = new KeyIndex();
  combiners = new ValueList();
  lookahead: Lookahead | null = null;
  /** That of `combine`, and later its twin. */
  merge: Combine["merge"];
  /** The bytes of the values since the last `check`, and the bytes at which the next is due. */
  intake = 0;
  due = 0;
  /** Whether a value that is merged must be measured, and perhaps copied. */
  admitsEach = true;
  readonly #reservation: Reservation;
  #combinerSizes = new CombinerSizes();
  #keyBytes = 0;
  #copyValue = (value: unknown): unknown => value;
  #copyKey = this.#copyValue;
  #copiesEveryValue = false;

  /** `onFull` is called when memory is refused. It should take the entries away and call `clear`. */
  constructor(
    private readonly context: RunningTask,
    private readonly meter: Meter,
    readonly combine: Combine,
    private readonly onFull: () => void,
  ) {
    this.merge = combine.merge;
    this.#reservation = new Reservation(context, meter.rdd);
  }

  insertAll(flow: Flow): void {
    const { effects } = this.combine;
    this.#copyValue = flow.copier(effects);
    this.#copiesEveryValue = flow.sharing !== "own" && !onlyReadsValues(effects);
    // A key may be a part of its value, and must stay as it was filed.
    this.#copyKey = effects.mutates || flow.endsInKeyBy ? new Copier(false).copy : flow.copier();
    this.admitsEach = !onlyReadsValues(effects);
    this.#run(flow);
    this.lookahead?.close();
  }

  #run(flow: Flow): void {
    const { key, ofValues } = this.combine;
    const takeTwins = (): void => {
      this.merge = twinOf(this.combine.merge);
    };
    flow.run({
      takeTwins,
      key,
      meter: this.meter,
      takesPairs: true,
      copiesKeys: true,
      ofValues,
      accept: combineInto,
      state: this,
    });
  }

  /** For a value that is to be merged. A number keeps no part of it. */
  admitValue(value: unknown, isIntoNumber: boolean): unknown {
    if (!isIntoNumber) this.intake += heapSize(value);
    return this.#copiesEveryValue ? this.#copyValue(value) : value;
  }

  refuse(promise: Promise<unknown>): void {
    refusePromise(promise, "an aggregation");
  }

  /** Gives a combiner to the key that the index has just taken in. */
  addEntry(key: unknown, first: unknown): void {
    const { create } = this.combine;
    if (typeof key === "object") this.index.keys.set(this.combiners.length, this.#copyKey(key));
    const isNumber = typeof first === "number";
    if (!isNumber) this.intake += heapSize(first);
    // A key's first value may become its combiner, so that one is always the table's own.
    const combiner = create(isNumber ? first : this.#copyValue(first));
    if (combiner instanceof Promise) this.refuse(combiner);
    const at = this.combiners.push(combiner) - 1;
    if (at >= FEW_KEYS) this.admitsEach = true;
    if (typeof combiner !== "number") this.intake += heapSize(combiner);
    const bytes = heapSize(key);
    this.#keyBytes += bytes;
    this.due -= bytes;
  }

  /** Each key with its combiner, in `order` or else as they came. */
  entries(order?: Uint32Array): Iterable<PairChunk> {
    const { combine, index, combiners } = this;
    if (order) return gatherPairs(combine.key, index.keys, combiners, order);
    return [pairChunk(combine.key, index.keys.items, combiners.items, combiners.length)];
  }

  forEach(visit: (at: number, combiner: unknown, input: number) => void): void {
    for (let at = 0; at < this.combiners.length; at++) visit(at, this.combiners.items[at], 0);
  }

  /** Asks for the memory that the table takes by now. */
  readonly check = outOfLine((): void => {
    const { intake } = this;
    this.#combinerSizes.takeIn(intake);
    this.intake = 0;
    if (!this.#fits()) this.onFull();
    if (!this.lookahead && needsLookahead(this)) {
      this.lookahead = new Lookahead(this, (pairs) =>
        this.#run(Flow.ofInterim(this.context, this.meter, [pairs], "own")),
      );
    }
    // Checks thin out even while the table stays small, and come sooner if it grows faster than its input.
    const { growth } = this.#combinerSizes;
    this.due = bytesUntilCheck(Math.max(this.#bytes, 2 * growth * intake)) / growth;
  });

  get #bytes(): number {
    return this.index.bytes + this.#keyBytes + this.#combinerSizes.bytes;
  }

  #fits(): boolean {
    const sizes = this.#combinerSizes;
    if (sizes.isDue || this.combiners.numbers) sizes.measure(this.combiners);
    if (this.#reservation.covers(this.#bytes)) return true;
    if (!sizes.isRough) return false;
    sizes.measure(this.combiners);
    return this.#reservation.covers(this.#bytes);
  }

  clear(): void {
    this.index = new KeyIndex();
    this.combiners = new ValueList();
    this.#combinerSizes = new CombinerSizes();
    this.#keyBytes = 0;
    this.#reservation.release();
  }
}
