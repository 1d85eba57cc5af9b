import { decodeValues } from "../values/value-codec.js";

type AnyAccumulator = AccumulatorV2<unknown, unknown>;

// What the driver knows about an accumulator is kept apart from it, since the object itself travels.
const ids = new WeakMap<AnyAccumulator, number>();
const names = new WeakMap<AnyAccumulator, string>();
const byId = new Map<number, WeakRef<AnyAccumulator>>();
const collected = new FinalizationRegistry<number>((id) => byId.delete(id));
let nextId = 0;

/**
 * A variable that tasks add to and the driver reads. Each task adds to an empty copy, and the driver merges the
 * copies of the tasks that succeed. A subclass keeps its state in ordinary fields, not in #private ones.
 */
export abstract class AccumulatorV2<In, Out> {
  /** The name that it was registered with. */
  get name(): string | undefined {
    return names.get(this);
  }

  /** The result so far. Inside a task, it shows only that task's own additions. */
  abstract get value(): Out;

  /** Whether nothing has been added. */
  abstract isZero(): boolean;

  /** A new accumulator with the same state. */
  abstract copy(): AccumulatorV2<In, Out>;

  /** Empties it, so that `isZero()` holds. */
  abstract reset(): void;

  /** Adds one input. */
  abstract add(input: In): void;

  /** Adds all that another accumulator of the same class holds. */
  abstract merge(other: AccumulatorV2<In, Out>): void;

  /** The empty copy that a task starts with. */
  copyAndReset(): AccumulatorV2<In, Out> {
    const copy = this.copy();
    if (copy !== this) copy.reset();
    return copy;
  }
}

/** A sum of numbers. */
export class Accumulator extends AccumulatorV2<number, number> {
  private additions = 0;

  constructor(
    private total = 0,
    name?: string,
  ) {
    super();
    if (typeof total !== "number") throw new TypeError(notANumber(total));
    if (name !== undefined) names.set(this, name);
  }

  /** The initial value plus all that was added. Inside a task, only that task's own additions. */
  get value(): number {
    return this.total;
  }

  /** The same as `value`. */
  get sum(): number {
    return this.total;
  }

  /** How many numbers were added. */
  get count(): number {
    return this.additions;
  }

  /** `sum` divided by `count`. */
  get avg(): number {
    return this.total / this.additions;
  }

  /** Whether it is 0 and nothing has been added. */
  isZero(): boolean {
    return this.additions === 0 && this.total === 0;
  }

  /** A new accumulator with the same sum and count. */
  copy(): Accumulator {
    const copy = new Accumulator();
    copy.merge(this);
    return copy;
  }

  /** Sets the sum and the count to 0. */
  reset(): void {
    this.total = 0;
    this.additions = 0;
  }

  /** Adds a number, in a task or on the driver. */
  add(input: number): void {
    if (typeof input !== "number") throw new TypeError(notANumber(input));
    this.total += input;
    this.additions++;
  }

  /** Adds the sum and the count of another accumulator. */
  merge(other: Accumulator): void {
    this.total += other.total;
    this.additions += other.additions;
  }
}

function notANumber(input: unknown): string {
  return `This accumulator sums numbers, but was given a value of type ${typeof input}. For other values, use sc.collectionAccumulator or extend AccumulatorV2.`;
}

/** A list that tasks append to. Its elements may be anything that a record may be. */
export class CollectionAccumulator<T> extends AccumulatorV2<T, T[]> {
  private elements: T[] = [];

  constructor(name?: string) {
    super();
    if (name !== undefined) names.set(this, name);
  }

  /** A copy of the list. Inside a task, only that task's own additions. */
  get value(): T[] {
    return [...this.elements];
  }

  /** Whether the list is empty. */
  isZero(): boolean {
    return this.elements.length === 0;
  }

  /** A new accumulator with the same elements. */
  copy(): CollectionAccumulator<T> {
    const copy = new CollectionAccumulator<T>();
    copy.merge(this);
    return copy;
  }

  /** Empties the list. */
  reset(): void {
    this.elements = [];
  }

  /** Appends an element, in a task or on the driver. */
  add(input: T): void {
    this.elements.push(input);
  }

  /** Appends the elements of another accumulator. */
  merge(other: CollectionAccumulator<T>): void {
    for (const element of other.value) this.elements.push(element);
  }
}

/** The number under which tasks report their additions, given on first use. */
export function accumulatorId(accumulator: AnyAccumulator): number {
  let id = ids.get(accumulator);
  if (id === undefined) {
    id = nextId++;
    ids.set(accumulator, id);
    byId.set(id, new WeakRef(accumulator));
    collected.register(accumulator, id);
  }
  return id;
}

export function registerAccumulator(accumulator: AnyAccumulator, name?: string): void {
  if (!(accumulator instanceof AccumulatorV2)) throw new TypeError("An accumulator's class must extend AccumulatorV2");
  if (name !== undefined) names.set(accumulator, name);
}

/** Merges what `TaskScope.accumulatorUpdates` gave: ids, each followed by the task's copy. */
export function mergeAccumulatorUpdates(updates: Uint8Array): void {
  const values = decodeValues(updates);
  for (let i = 0; i < values.length; i += 2) {
    byId
      .get(values[i] as number)
      ?.deref()
      ?.merge(values[i + 1] as AnyAccumulator);
  }
}
