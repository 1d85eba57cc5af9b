import type { Step } from "../../plan/operators.js";
import type { Batch } from "../../values/batch.js";
import { isFull } from "../../values/batcher.js";
import { BatchWriter, openBatch, recordCount } from "../../values/codec.js";
import type { Meter } from "../metrics/meter.js";
import type { TaskContext } from "../task-context.js";
import { type Chunk, recordChunk } from "./chunks.js";
import type { BoundStep, LoopSpec, Sink } from "./fused-loop.js";
import { fuse } from "./loop-cache.js";

/** Longer runs of steps are split, since V8 does not optimise very large functions. */
const MOST_FUSED_STEPS = 32;

const ITERATOR_PROTOTYPE = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

interface Origin {
  readonly meter: Meter;
  readonly chunks: Iterable<Chunk>;
  /** Whether the records are counted elsewhere. */
  readonly counted: boolean;
  /** The same records, still encoded. */
  readonly batches: Iterable<Batch> | null;
}

function* each<T>(items: Iterable<T>, toChunk: (item: T) => Chunk): Generator<Chunk> {
  for (const item of items) yield toChunk(item);
}

const toChunk = (made: Chunk | readonly unknown[]): Chunk => ("form" in made ? made : recordChunk(made));

function notePulled(record: unknown, context: TaskContext): boolean {
  context.lastPulled = record;
  return true;
}

function fillArray(record: unknown, state: { records: unknown[] }): boolean {
  return state.records.push(record) >= 256;
}

function fillBatch(record: unknown, state: { writer: BatchWriter; isFull: typeof isFull }): boolean {
  state.writer.add(record);
  return state.isFull(state.writer);
}

/** The records of one partition, not yet computed: an origin and the steps to fuse onto it. It is read once. */
export class Flow {
  private constructor(
    private readonly context: TaskContext,
    private readonly origin: Origin,
    private readonly steps: readonly BoundStep[] = [],
  ) {}

  static ofBatches(context: TaskContext, meter: Meter, batches: Iterable<Batch>): Flow {
    return new Flow(context, { meter, chunks: each(batches, openBatch), counted: false, batches });
  }

  /** Records that a parent or a shuffle has encoded, and that `meter` pays to decode but did not make. */
  static ofInput(context: TaskContext, meter: Meter, batches: Iterable<Batch>): Flow {
    return new Flow(context, { meter, chunks: each(batches, openBatch), counted: true, batches });
  }

  static ofChunks(context: TaskContext, meter: Meter, chunks: Iterable<Chunk | readonly unknown[]>): Flow {
    return new Flow(context, { meter, chunks: each(chunks, toChunk), counted: false, batches: null });
  }

  /** Records that are pulled one at a time, so that none is computed before it is needed. */
  static ofRecords(context: TaskContext, meter: Meter, records: Iterable<unknown>): Flow {
    return Flow.ofChunks(context, meter, [recordChunk(records)]);
  }

  /** Records that `meter` reads back on the way to its output, such as those that it spilled. */
  static ofOwn(context: TaskContext, meter: Meter, chunks: Iterable<Chunk | readonly unknown[]>): Flow {
    return new Flow(context, { meter, chunks: each(chunks, toChunk), counted: true, batches: null });
  }

  async through(step: Step, meter: Meter): Promise<Flow> {
    const user = "fn" in step ? await this.context.restore(step.fn) : undefined;
    return this.#with({ kind: step.kind, meter, user });
  }

  /** The same records, as the output of another RDD. */
  countedBy(meter: Meter): Flow {
    return this.#with({ kind: "same", meter });
  }

  /** The same records, whose typed arrays may be views of a batch. No step may see those, since it might write. */
  borrowed(): Flow {
    const { batches } = this.origin;
    if (!batches || this.steps.length > 0) return this;
    return new Flow(this.context, { ...this.origin, chunks: each(batches, (batch) => openBatch(batch, true)) });
  }

  #with(bound: BoundStep): Flow {
    const { meter } = bound;
    if (this.steps.length < MOST_FUSED_STEPS) return new Flow(this.context, this.origin, [...this.steps, bound]);
    return Flow.ofOwn(this.context, meter, [recordChunk(this.records(meter))]).#with(bound);
  }

  /** Pushes every record into the sink. */
  run<State, Record>(sink: Sink<State, Record>): void {
    const loop = fuse(this.#spec(sink, false), this.context);
    this.origin.meter.enter();
    for (const chunk of this.origin.chunks) loop(chunk);
    sink.meter.enter();
  }

  /** Like `run`, but it pauses whenever the sink gives true. */
  *runPausing<State, Record>(sink: Sink<State, Record>): Generator<unknown, undefined> {
    const loop = fuse(this.#spec(sink, true), this.context);
    this.origin.meter.enter();
    for (const chunk of this.origin.chunks) yield* loop(chunk);
    sink.meter.enter();
    return undefined;
  }

  records(consumer: Meter): Generator<unknown, undefined> {
    const { context } = this;
    const records = this.runPausing({ meter: consumer, accept: notePulled, state: context });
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
  *chunks(consumer: Meter): Generator<unknown[]> {
    const state: { records: unknown[] } = { records: [] };
    for (const _ of this.runPausing({ meter: consumer, accept: fillArray, state })) {
      yield state.records;
      state.records = [];
    }
    if (state.records.length > 0) yield state.records;
  }

  *batches(consumer: Meter, compact = false): Generator<Batch> {
    const writer = new BatchWriter(compact);
    const sink = { meter: consumer, accept: fillBatch, state: { writer, isFull } };
    for (const _ of this.runPausing(sink)) yield writer.finish();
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

  #spec({ key = "", meter, takesPairs = false, accept, state }: Sink<unknown>, pauses: boolean): LoopSpec {
    const { meter: origin, counted } = this.origin;
    return { origin, counted, pauses, steps: this.steps, sink: { key, meter, takesPairs, accept, state } };
  }
}
