import { outOfLine } from "../../values/compile.js";
import { KeyIndex } from "../../values/key-index.js";
import { heapSize } from "../../values/size.js";
import { ValueList } from "../../values/value-list.js";
import { gatherPairs, type PairChunk, pairChunk } from "../loop/chunks.js";
import { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import type { Pair } from "../pairs.js";
import { Reservation, recordsUntilCheck } from "../spill/reservation.js";
import type { KeyedTable } from "../spill/spilling.js";
import type { TaskContext } from "../task-context.js";
import type { Combine } from "./combiners.js";
import { Lookahead, needsLookahead } from "./lookahead.js";

const SAMPLED_ENTRIES = 8;

function combineInto(pair: Pair, table: CombineTable): void {
  const key = pair[0];
  const value = pair[1];
  if (table.lookahead?.takes(key, value)) return;
  const { combiners } = table;
  const { create, merge } = table.combine;
  const at = table.index.add(key);
  if (at === combiners.length) combiners.push(create(value));
  else combiners.set(at, merge(combiners.items[at], value));
  if (--table.untilCheck === 0) table.check(at, value);
}

/** A combiner for each key, within the execution memory that it can get. */
export class CombineTable implements KeyedTable {
  index = new KeyIndex();
  combiners = new ValueList();
  untilCheck = 1;
  lookahead: Lookahead | null = null;
  readonly #reservation: Reservation;
  #interval = 1;
  #updates = 0;
  #largestCombiner = 0;

  /** `onFull` is called when memory is refused. It should take the entries away and call `clear`. */
  constructor(
    private readonly context: TaskContext,
    private readonly meter: Meter,
    readonly combine: Combine,
    private readonly onFull: () => void,
  ) {
    this.#reservation = new Reservation(context, meter.rdd);
  }

  insertAll(flow: Flow): void {
    this.#run(flow);
    this.lookahead?.close();
  }

  #run(flow: Flow): void {
    flow.run({ key: this.combine.key, meter: this.meter, takesPairs: true, accept: combineInto, state: this });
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

  /** Measures the table after the combiner at `updated` took in `value`. */
  readonly check = outOfLine((updated: number, value: unknown): void => {
    const { keys } = this.index;
    this.#updates += this.#interval;
    // An even sample would miss one hot key's combiner, but that is the one most often updated.
    this.#largestCombiner = Math.max(this.#largestCombiner, heapSize(this.combiners.items[updated]));
    const sampled = Math.min(keys.length, SAMPLED_ENTRIES);
    let keyBytes = this.index.bytes;
    let combinerBytes = 0;
    for (let i = 0; i < sampled; i++) {
      const at = Math.floor(((i + 0.5) * keys.length) / sampled);
      keyBytes += (keys.length / sampled) * heapSize(keys.items[at]);
      combinerBytes += (keys.length / sampled) * heapSize(this.combiners.items[at]);
    }
    if (!this.#reservation.covers(keyBytes + Math.max(combinerBytes, this.#largestCombiner))) this.onFull();
    if (!this.lookahead && needsLookahead(this)) {
      this.lookahead = new Lookahead(this, (pairs) => this.#run(Flow.ofOwn(this.context, this.meter, [pairs])));
    }
    this.untilCheck = this.#interval = recordsUntilCheck(this.#updates, heapSize(value));
  });

  clear(): void {
    this.index = new KeyIndex();
    this.combiners = new ValueList();
    this.#updates = this.#largestCombiner = 0;
    this.#reservation.release();
  }
}
