// Joins two inputs that are both in the order of their keys' hashes, as every aggregation leaves its output. It needs
// no table, and holds one hash's records at a time. It gives what `join` gives, in the same order.

import type { JoinType } from "../../plan/operators.js";
import { tableHash } from "../../values/key-index.js";
import { isSameKey } from "../../values/key-order.js";
import { heapSize } from "../../values/size.js";
import { anyArray } from "../../values/value-list.js";
import type { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import { CHUNK_RECORDS, type Pair, preview } from "../pairs.js";
import { UNRESERVED_BYTES } from "../spill/reservation.js";

/** Past every hash. */
const END = 2 ** 32;

function addToWindow(pair: Pair, side: Side): boolean {
  const key = pair[0];
  const value = pair[1];
  side.keys[side.length] = key;
  side.values[side.length] = value;
  if (typeof key !== "number") side.bytesLeft -= side.sizeOf(key);
  if (typeof value !== "number") side.bytesLeft -= side.sizeOf(value);
  side.length++;
  return side.length >= side.limit || side.bytesLeft <= 0;
}

/** A window on one input. The records that share the hash being joined run from `start` to `end`. */
class Side {
  readonly keys = anyArray();
  readonly values = anyArray();
  length = 0;
  /** The window ends at this length, or sooner if its records are large, since no memory is reserved for it. */
  limit = 0;
  bytesLeft = 0;
  readonly sizeOf = heapSize;
  start = 0;
  end = 0;
  /** The hash of the record at `end`. */
  next = -1;
  /** How many windows it has read. */
  windows = 0;
  readonly #more: Iterator<unknown>;

  constructor(flow: Flow, meter: Meter) {
    this.#more = flow.stable().runPausing({ meter, takesPairs: true, accept: addToWindow, state: this });
    this.#hashNext();
  }

  get key(): unknown {
    return this.keys[this.start];
  }

  /** The first value of the hash, or null if there is none. */
  get value(): unknown {
    return this.start < this.end ? this.values[this.start] : null;
  }

  /** Moves on to the records of `hash`, of which there may be none. */
  take(hash: number): void {
    this.start = this.end;
    while (this.next === hash) {
      this.end++;
      this.#hashNext();
    }
  }

  #hashNext(): void {
    if (this.end === this.length) this.#readWindow();
    const hash = this.end === this.length ? END : tableHash(this.keys[this.end]);
    if (hash < this.next) throw keyChanged(this.keys[this.end]);
    this.next = hash;
  }

  #readWindow(): void {
    const { keys, values, start, end } = this;
    // Windows start short, so that a `take` computes few records.
    const room = Math.min(2 ** this.windows, CHUNK_RECORDS);
    this.windows++;
    if (start > 0) {
      keys.copyWithin(0, start, end);
      values.copyWithin(0, start, end);
    }
    this.length = this.end = end - start;
    this.start = 0;
    // A short window would otherwise leave large records of earlier ones behind it.
    keys.fill(null, this.length);
    values.fill(null, this.length);
    this.limit = this.length + room;
    this.bytesLeft = UNRESERVED_BYTES;
    this.#more.next();
  }

  /** The values of one of the keys that share the hash. */
  valuesOf(key: unknown): unknown[] {
    return this.values.slice(this.start, this.end).filter((_, i) => isSameKey(this.keys[this.start + i], key));
  }
}

function keyChanged(key: unknown): Error {
  return new TypeError(
    `A function changed a key after it was partitioned, at or before ${preview(key)}. Make new keys with map instead.`,
  );
}

export function* mergeJoin(meter: Meter, flows: readonly Flow[], type: JoinType): Generator<unknown[]> {
  const keepsLeft = type === "left" || type === "full";
  const keepsRight = type === "right" || type === "full";
  const [left, right] = flows.map((flow) => new Side(flow, meter));
  let joined = anyArray();
  let windows = 0;
  for (let hash = Math.min(left.next, right.next); hash !== END; hash = Math.min(left.next, right.next)) {
    left.take(hash);
    right.take(hash);
    const lefts = left.end - left.start;
    const rights = right.end - right.start;
    const keysCollide = lefts === 1 && rights === 1 && !isSameKey(left.key, right.key);
    if (lefts > 1 || rights > 1 || keysCollide) {
      for (const pair of joinMany(left, right, keepsLeft, keepsRight)) {
        joined.push(pair);
        if (joined.length < CHUNK_RECORDS) continue;
        yield joined;
        joined = anyArray();
      }
    } else if (lefts === rights || (lefts === 1 ? keepsLeft : keepsRight)) {
      joined.push([lefts === 1 ? left.key : right.key, [left.value, right.value]]);
    }
    if (left.windows + right.windows === windows) continue;
    // What was joined goes on with each new window, or it would keep the old ones alive.
    windows = left.windows + right.windows;
    yield joined;
    joined = anyArray();
  }
  yield joined;
}

/** For a hash with several values, or with keys that may differ. */
function* joinMany(left: Side, right: Side, keepsLeft: boolean, keepsRight: boolean): Generator<Pair> {
  const keys: unknown[] = [];
  for (const side of [left, right]) {
    for (let at = side.start; at < side.end; at++) {
      if (!keys.some((key) => isSameKey(key, side.keys[at]))) keys.push(side.keys[at]);
    }
  }
  // All are gathered first, since whoever takes a pair may change its key.
  for (const [key, lefts, rights] of keys.map((key) => [key, left.valuesOf(key), right.valuesOf(key)] as const)) {
    for (const a of lefts.length === 0 && keepsRight ? [null] : lefts) {
      for (const b of rights.length === 0 && keepsLeft ? [null] : rights) yield [key, [a, b]];
    }
  }
}
