// Records to a batch and back. docs/formats.md gives the layout, which object files and checkpoints store.

import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Batch } from "./batch.js";
import { ByteReader, ByteWriter, bodyOf } from "./bytes.js";
import type { Column } from "./columns.js";
import { outOfLine } from "./compile.js";
import { type Shape, widen } from "./shape.js";
import { type Needs, type OpenBatch, readerFor, WHOLE_RECORDS } from "./shape-reader.js";
import { type ShapeWriter, writerFor } from "./shape-writer.js";

/** A batch starts with two 32-bit numbers: one of these, and the count of records. */
const PLAIN = 0;
const DEFLATED = 1;
const HEAD_BYTES = 8;

const MAX_RECORD_BYTES = 256 * 2 ** 20;

/** Inflating takes several times as long as the rest of a read, so it must leave at most this share of a batch. */
const WORTH_DEFLATING = 0.75;

const scratch = new ByteWriter();

/** Copies records into typed columns as they come, widening its shape when one does not fit. */
export class BatchWriter {
  count = 0;
  /** About what the records take before their numbers are narrowed. */
  bytes = 0;
  #writer!: ShapeWriter;
  #columns!: Column[];

  /** `compact` trades time for space, as serialized storage levels do. */
  constructor(
    private readonly compact = false,
    public shape: Shape = "never",
  ) {
    this.#open();
  }

  add(record: unknown): void {
    const bytes = this.#writer.append(record, this.#columns);
    if (bytes < 0) BatchWriter.#widen(this, record);
    else if (bytes > MAX_RECORD_BYTES) throw tooLarge(bytes);
    else {
      this.bytes += bytes;
      this.count++;
    }
  }

  /** Gives the records added since the last call, in memory of their own unless `allocate` shares some. */
  finish(allocate: (bytes: number) => Buffer = Buffer.allocUnsafeSlow): Batch {
    scratch.clear();
    const { stored } = this.#writer;
    bodyOf(scratch.section(0, stored.length)).set(stored);
    for (const column of this.#columns) column.drain(scratch, this.compact);
    const plain = scratch.bytes;
    const deflated = this.compact ? deflateRawSync(plain, { level: 1 }) : null;
    const body = deflated && deflated.length < WORTH_DEFLATING * plain.length ? deflated : plain;
    const batch = allocate(HEAD_BYTES + body.length);
    batch.writeUInt32LE(body === deflated ? DEFLATED : PLAIN, 0);
    batch.writeUInt32LE(this.count, 4);
    batch.set(body, HEAD_BYTES);
    this.count = 0;
    this.bytes = 0;
    return batch;
  }

  #open(): void {
    this.#writer = writerFor(this.shape);
    this.#columns = this.#writer.makeColumns();
  }

  static readonly #widen = outOfLine((writer: BatchWriter, record: unknown): void => writer.#widenFor(record));

  #widenFor(record: unknown): void {
    const earlier = this.count === 0 ? [] : decodeBatch(this.finish());
    const wider = widen(this.shape, record);
    // What a shape does not show, such as a symbol key or a part that occurs twice, would otherwise never fit.
    this.shape = JSON.stringify(wider) === JSON.stringify(this.shape) ? "any" : wider;
    this.#open();
    for (const kept of earlier) this.add(kept);
    this.add(record);
  }
}

function tooLarge(bytes: number): RangeError {
  return new RangeError(
    `A record of about ${Math.round(bytes / 2 ** 20)} MiB is over the limit of ${MAX_RECORD_BYTES / 2 ** 20} MiB. ` +
      "Split it into smaller records; if it is one key's group, use reduceByKey or aggregateByKey.",
  );
}

/** `shape`, if it is known, spares the search for it. */
export function encodeBatch(records: Iterable<unknown>, shape?: Shape): Batch {
  const writer = new BatchWriter(false, shape);
  for (const record of records) writer.add(record);
  return writer.finish();
}

export const recordCount = (batch: Batch): number =>
  new DataView(batch.buffer, batch.byteOffset, batch.length).getUint32(4, true);

export function openBatch(batch: Batch, needs: Needs = WHOLE_RECORDS): OpenBatch {
  let input = new ByteReader(batch);
  const form = input.word();
  const count = input.word();
  if (form === DEFLATED) input = new ByteReader(inflateRawSync(batch.subarray(HEAD_BYTES), { chunkSize: 1 << 18 }));
  else if (form !== PLAIN) throw new RangeError("unknown form of batch");
  return readerFor(bodyOf(input.section()).toString(), needs).open(input, count);
}

/** Builds fresh records: they share nothing with the batch, or with an earlier read of it. */
export function decodeBatch(batch: Batch): unknown[] {
  const opened = openBatch(batch);
  return opened.form.build(opened);
}

export function* decodeEach(batches: Iterable<Batch>): Generator<unknown[]> {
  for (const batch of batches) yield decodeBatch(batch);
}
