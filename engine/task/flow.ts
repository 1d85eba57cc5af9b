import type { Step } from "../plan/operators.js";
import type { Batch } from "../records/batch.js";
import { isFull } from "../records/batcher.js";
import { BatchWriter, decodeEach, recordCount } from "../records/codec.js";
import { type BoundStep, keyOfSteps, type LoopSpec, pausingLoop, runningLoop, type Sink } from "./fused-loop.js";
import type { Meter } from "./meter.js";
import type { TaskContext } from "./task-context.js";

/** Longer runs of steps are split, since V8 does not optimise very large functions. */
const MOST_FUSED_STEPS = 32;

const ITERATOR_PROTOTYPE = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

interface Origin {
  readonly meter: Meter;
  readonly chunks: Iterable<Iterable<unknown>>;
  readonly lazy: boolean;
  /** Set when the records are counted elsewhere. */
  readonly counted?: true;
  /** The same records, still encoded. */
  readonly batches?: Iterable<Batch>;
}

function notePulled(record: unknown, context: TaskContext): boolean {
  context.lastPulled = record;
  return true;
}

function fillBatch(record: unknown, writer: BatchWriter): boolean {
  writer.add(record);
  return isFull(writer);
}

/** The records of one partition, not yet computed: an origin and the steps to fuse onto it. It is read once. */
export class Flow {
  private constructor(
    private readonly context: TaskContext,
    private readonly origin: Origin,
    private readonly steps: readonly BoundStep[] = [],
  ) {}

  static ofBatches(context: TaskContext, meter: Meter, batches: Iterable<Batch>): Flow {
    return new Flow(context, { meter, chunks: decodeEach(batches), lazy: false, batches });
  }

  /** Records that a parent or a shuffle has encoded, and that `meter` pays to decode but did not make. */
  static ofInput(context: TaskContext, meter: Meter, batches: Iterable<Batch>): Flow {
    return new Flow(context, { meter, chunks: decodeEach(batches), lazy: false, batches, counted: true });
  }

  static ofChunks(context: TaskContext, meter: Meter, chunks: Iterable<readonly unknown[]>): Flow {
    return new Flow(context, { meter, chunks, lazy: false });
  }

  /** Records that are pulled one at a time, so that none is computed before it is needed. */
  static ofRecords(context: TaskContext, meter: Meter, records: Iterable<unknown>): Flow {
    return new Flow(context, { meter, chunks: [records], lazy: !Array.isArray(records) });
  }

  /** Records that `meter` reads back on the way to its own, such as those that it spilled. */
  static ofSpilled(context: TaskContext, meter: Meter, chunks: Iterable<readonly unknown[]>): Flow {
    return new Flow(context, { meter, chunks, lazy: false, counted: true });
  }

  /** Equal for flows that run the same code. */
  get key(): string {
    return keyOfSteps(this.steps);
  }

  async through(step: Step, meter: Meter): Promise<Flow> {
    const user = "fn" in step ? await this.context.restore(step.fn) : undefined;
    return this.#with({ kind: step.kind, meter, user });
  }

  /** The same records, as the output of another RDD. */
  countedBy(meter: Meter): Flow {
    return this.#with({ kind: "same", meter });
  }

  #with(bound: BoundStep): Flow {
    const { meter } = bound;
    if (this.steps.length < MOST_FUSED_STEPS) return new Flow(this.context, this.origin, [...this.steps, bound]);
    return new Flow(this.context, { meter, chunks: [this.records(meter)], lazy: true, counted: true }, [bound]);
  }

  /** Pushes every record into the sink. */
  run<State>(sink: Sink<State>): void {
    const loop = runningLoop(this.#spec(sink), this.context);
    this.origin.meter.enter();
    for (const chunk of this.origin.chunks) {
      loop(chunk);
      this.origin.meter.enter();
    }
    sink.meter.enter();
  }

  /** Like `run`, but it pauses whenever the sink gives true. */
  *runPausing<State>(sink: Sink<State>): Generator<unknown, undefined> {
    const loop = pausingLoop(this.#spec(sink), this.context);
    this.origin.meter.enter();
    for (const chunk of this.origin.chunks) {
      yield* loop(chunk);
      this.origin.meter.enter();
    }
    sink.meter.enter();
    return undefined;
  }

  records(consumer: Meter): Generator<unknown, undefined> {
    const { context } = this;
    const records = this.runPausing({ key: "records", meter: consumer, accept: notePulled, state: context });
    context.closeLater(records);
    return records;
  }

  /**
   * The records for the user's function. Leaving a loop over it early does not close it, so that a header can be
   * taken first. After a cancellation it throws, so that the function cannot take that for the partition's end.
   */
  iterator(consumer: Meter): IterableIterator<unknown> {
    const { context } = this;
    const records = this.records(consumer);
    const next = (): IteratorResult<unknown> => {
      context.checkOpen();
      return records.next();
    };
    return Object.assign(Object.create(ITERATOR_PROTOTYPE), { next });
  }

  /** Arrays of records, for a consumer that will read them all. */
  *chunks(consumer: Meter, size = 256): Generator<unknown[]> {
    let chunk: unknown[] = [];
    for (const _ of this.runPausing({
      key: "chunks",
      meter: consumer,
      accept: (record) => chunk.push(record) >= size,
    })) {
      yield chunk;
      chunk = [];
    }
    if (chunk.length > 0) yield chunk;
  }

  *batches(consumer: Meter, compact = false): Generator<Batch> {
    const writer = new BatchWriter(compact);
    for (const _ of this.runPausing({ key: "batches", meter: consumer, accept: fillBatch, state: writer }))
      yield writer.finish();
    if (writer.count > 0) yield writer.finish();
  }

  /** The records as they are already encoded, if no step is pending. */
  get encoded(): Iterable<Batch> | undefined {
    const { batches, meter, counted } = this.origin;
    if (!batches || this.steps.length > 0) return undefined;
    return (function* (): Generator<Batch> {
      meter.enter();
      for (const batch of batches) {
        if (!counted) meter.addEncoded(recordCount(batch), batch.length);
        yield batch;
      }
    })();
  }

  #spec(sink: Sink<unknown>): LoopSpec {
    const { meter, lazy, counted } = this.origin;
    return { source: counted ? null : meter, lazy, steps: this.steps, sink };
  }
}
