import { type Effects, HANDS_ON, NO_EFFECTS } from "../../closure/effects.js";
import { additionsOf } from "../../closure/optimise/additions.js";
import { withTwin } from "../../closure/optimise/twins.js";
import { closeVectorPool, openVectorPool, reclaimVectors } from "../../closure/optimise/vector-pool.js";
import { ENCODES, type FieldReader, type FieldUse, passingUses } from "../../plan/fields-used.js";
import type { Step } from "../../plan/operators.js";
import type { Batch } from "../../values/batch.js";
import { isFull } from "../../values/batcher.js";
import { BatchWriter, recordCount } from "../../values/codec.js";
import { Copier } from "../../values/copy.js";
import { WHOLE_RECORDS } from "../../values/shape-reader.js";
import { heapSize } from "../../values/size.js";
import type { Meter } from "../metrics/meter.js";
import { UNRESERVED_BYTES } from "../spill/reservation.js";
import type { RunningTask, UserFunction } from "../task-context.js";
import { type Chunk, isPulled, recordChunk } from "./chunks.js";
import type { BoundStep, LoopSpec, Sink } from "./fused-loop.js";
import { fuse } from "./loop-cache.js";
import { mayPoolVectors, needsOf } from "./needs.js";
import { batchOpener, type Chunks, type Opener, type Origin, toChunk } from "./origin.js";
import { type Sharing, sharingAfter } from "./sharing.js";

/** Longer runs of steps are split, since V8 does not optimise very large functions. */
const MOST_FUSED_STEPS = 32;

const ARRAY_RECORDS = 256;

const ITERATOR_PROTOTYPE = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

export type { Chunks };

export type OfferedRecords = { readonly batches: Iterable<Batch> } | { readonly records: Iterable<unknown> };

const unchanged = (value: unknown): unknown => value;

function notePulled(record: unknown, context: RunningTask): boolean {
  context.lastPulled = record;
  return true;
}

/** An array of records, with room for so many more of them and of their bytes. */
class ArrayBuilder {
  readonly sizeOf = heapSize;
  records: unknown[] = [];
  room = ARRAY_RECORDS;
  bytesLeft = UNRESERVED_BYTES;

  take(): unknown[] {
    const { records } = this;
    this.records = [];
    this.room = ARRAY_RECORDS;
    this.bytesLeft = UNRESERVED_BYTES;
    return records;
  }
}

function fillArray(record: unknown, builder: ArrayBuilder): boolean {
  builder.records.push(record);
  builder.bytesLeft -= builder.sizeOf(record);
  builder.room--;
  return builder.room === 0 || builder.bytesLeft <= 0;
}

function fillBatch(record: unknown, state: { writer: BatchWriter; isFull: typeof isFull }): boolean {
  state.writer.add(record);
  return state.isFull(state.writer);
}

/** The records of one partition, not yet computed: an origin and the steps to fuse onto it. It is read once. */
export class Flow {
  private constructor(
    private readonly context: RunningTask,
    private readonly origin: Origin,
    readonly sharing: Sharing,
    private readonly steps: readonly BoundStep[] = [],
  ) {}

  static ofBatches(context: RunningTask, meter: Meter, batches: Iterable<Batch>, isWellEncoded = false): Flow {
    return new Flow(context, { meter, open: batchOpener(batches), counted: false, batches, isWellEncoded }, "own");
  }

  /** Records that a parent or a shuffle has encoded, and that `meter` pays to decode but did not make. */
  static ofInput(context: RunningTask, meter: Meter, batches: Iterable<Batch>, isWellEncoded = false): Flow {
    return new Flow(context, { meter, open: batchOpener(batches), counted: true, batches, isWellEncoded }, "own");
  }

  /** Records that a reader makes afresh, once it is known what is needed of them. */
  static ofReader(context: RunningTask, meter: Meter, open: Opener): Flow {
    return new Flow(context, { meter, open, counted: false }, "own");
  }

  static ofChunks(context: RunningTask, meter: Meter, chunks: Chunks, sharing: Sharing = "shared"): Flow {
    return new Flow(context, { meter, open: () => chunks, counted: false }, sharing);
  }

  /** Records that are pulled one at a time, so that none is computed before it is needed. */
  static ofRecords(context: RunningTask, meter: Meter, records: Iterable<unknown>, sharing: Sharing): Flow {
    return Flow.ofChunks(context, meter, [recordChunk(records)], sharing);
  }

  /** Records that `meter` reads back on the way to its output, such as those that it spilled. */
  static ofInterim(context: RunningTask, meter: Meter, chunks: Chunks, sharing: Sharing): Flow {
    return new Flow(context, { meter, open: () => chunks, counted: true }, sharing);
  }

  async through(step: Step, meter: Meter): Promise<Flow> {
    const user = "fn" in step ? await this.context.restore(step.fn) : undefined;
    const effects = user?.effects ?? NO_EFFECTS;
    const input = effects.mutates ? this.owned(effects) : this;
    const copy = step.kind === "keyBy" ? new Copier(false).copy : undefined;
    const sharing = user ? sharingAfter(step.kind, effects, input.sharing) : input.sharing;
    const { kind, reads, times, spread }: FieldReader = step;
    const additions = user && kind === "map" && spread && !effects.mutates ? additionsOf(user.fn) : undefined;
    return input.#with({ kind: step.kind, meter, user, copy, reads, times, spread, additions }, sharing);
  }

  /** A step of the engine's own, which changes no record and keeps none. `key` is equal for the same code. `make`
   * gives its function, and may be called again for a twin. */
  throughOwn(kind: "map" | "filter", meter: Meter, key: string, make: () => UserFunction["fn"], use?: FieldUse): Flow {
    const fn = withTwin(make) as UserFunction["fn"];
    return this.#with({ kind, meter, user: { fn, key, effects: HANDS_ON }, ...use }, this.sharing);
  }

  /** The same records, for a consumer that changes them or makes one record of several. */
  owned(consumer: Effects = NO_EFFECTS): Flow {
    if (this.sharing === "own") return this;
    const { meter } = this.steps.at(-1) ?? this.origin;
    return this.#with({ kind: "copy", meter, copy: this.copier(consumer) }, "own");
  }

  /** The same records, for a consumer that holds one while it asks for the next. */
  stable(): Flow {
    return this.sharing === "volatile" ? this.owned() : this;
  }

  /** Gives the function that makes a record, or a part of one, the consumer's own. */
  copier(consumer: Effects = NO_EFFECTS): (value: unknown) => unknown {
    if (this.sharing === "own") return unchanged;
    return new Copier(consumer.mutates || this.sharing === "volatile").copy;
  }

  get endsInKeyBy(): boolean {
    return this.steps.at(-1)?.kind === "keyBy";
  }

  /** The same records, as the output of another RDD. */
  countedBy(meter: Meter): Flow {
    return this.#with({ kind: "same", meter }, this.sharing);
  }

  /** The same records, whose typed arrays may be views of a batch. No step may see those, since it might write. */
  borrowed(): Flow {
    const { batches, open } = this.origin;
    if (!batches || this.steps.length > 0) return this;
    return new Flow(this.context, { ...this.origin, open: (_, leftOut) => open({ lends: true }, leftOut) }, "own");
  }

  /** The batches, if the records are still encoded, and otherwise the records. The consumer writes to neither. */
  offered(consumer: Meter): OfferedRecords {
    const batches = this.encodedFor(consumer);
    return batches ? { batches } : { records: this.iterator(consumer) };
  }

  /** `encoded`, with the time between two batches charged to the consumer. */
  encodedFor(consumer: Meter): Iterable<Batch> | undefined {
    const { encoded, context } = this;
    if (!encoded) return undefined;
    const { meter } = this.origin;
    function* metered(batches: Iterable<Batch>): Generator<Batch> {
      for (const batch of batches) {
        context.checkOpen();
        consumer.enter();
        yield batch;
        meter.enter();
      }
      consumer.enter();
    }
    return metered(encoded);
  }

  #with(bound: BoundStep, sharing: Sharing): Flow {
    const { meter } = bound;
    if (this.steps.length < MOST_FUSED_STEPS)
      return new Flow(this.context, this.origin, sharing, [...this.steps, bound]);
    return Flow.ofInterim(this.context, meter, [recordChunk(this.#pulled(meter))], this.sharing).#with(bound, sharing);
  }

  /** Pushes every record into the sink, as it is: see `owned` and `stable`. */
  run<State, Record>(sink: Sink<State, Record>): void {
    const loop = fuse(this.#spec(sink, false), this.context);
    this.origin.meter.enter();
    const pools = mayPoolVectors(this.steps, sink);
    if (pools) this.context.onClose(closeVectorPool);
    for (const chunk of this.#open(sink)) {
      if (pools && !isPulled(chunk)) openVectorPool();
      loop(chunk);
      if (pools) reclaimVectors(sink.total?.());
    }
    sink.meter.enter();
  }

  /** Like `run`, but it pauses whenever the sink gives true. */
  *runPausing<State, Record>(sink: Sink<State, Record>): Generator<unknown, undefined> {
    const loop = fuse(this.#spec(sink, true), this.context);
    this.origin.meter.enter();
    for (const chunk of this.#open(sink)) yield* loop(chunk);
    sink.meter.enter();
    return undefined;
  }

  *#open(sink: Sink<unknown>): Generator<Chunk> {
    const { origin, steps, context } = this;
    // An attempt after a failure builds whole records, so that its error can show the one to blame.
    const needs = context.task.attemptNumber ? WHOLE_RECORDS : needsOf(steps, sink);
    const passing = passingUses(steps).length;
    const seeingParts = [origin, ...steps.slice(0, steps[passing]?.kind === "keyBy" ? passing + 1 : passing)];
    const leftOut = (bytes: number): void => {
      for (const { meter } of seeingParts) meter.unreadBytes = bytes;
    };
    for (const made of origin.open(needs, leftOut)) yield toChunk(made);
  }

  /** The records one at a time. The consumer may hold them. */
  records(consumer: Meter): Generator<unknown, undefined> {
    return this.stable().#pulled(consumer);
  }

  #pulled(consumer: Meter): Generator<unknown, undefined> {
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
    const state = new ArrayBuilder();
    for (const _ of this.stable().runPausing({ meter: consumer, accept: fillArray, state })) yield state.take();
    if (state.records.length > 0) yield state.take();
  }

  *batches(consumer: Meter, compact = false): Generator<Batch> {
    const ready = this.origin.isWellEncoded && !compact && this.encoded;
    if (ready) return yield* ready;
    const writer = new BatchWriter(compact);
    const sink = { meter: consumer, accept: fillBatch, state: { writer, isFull }, ...ENCODES };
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

  #spec(
    { key = "", meter, takesPairs = false, copiesKeys, accept, state, takeTwins }: Sink<unknown>,
    pauses: boolean,
  ): LoopSpec {
    const sparesKeys = copiesKeys && this.endsInKeyBy;
    const steps = sparesKeys
      ? this.steps.with(-1, { ...(this.steps.at(-1) as BoundStep), copy: unchanged })
      : this.steps;
    const { meter: origin, counted } = this.origin;
    return { origin, counted, pauses, steps, sink: { key, meter, takesPairs, accept, state, takeTwins } };
  }
}
