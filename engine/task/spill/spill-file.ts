import { createCipheriv, randomBytes, randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Batch } from "../../values/batch.js";

export interface Segment {
  readonly offset: number;
  readonly length: number;
  readonly checksum: number;
}

/** All that a task spills, in one file. It is unlinked once open, so it goes when its process does. */
export class SpillFile {
  bytes = 0;
  #descriptor: number | undefined;
  /** It never leaves this process's memory. */
  #key: Buffer | undefined;

  constructor(private readonly place: { readonly spillDirectory: string; readonly encryptsSpills?: boolean }) {}

  append(batch: Batch): Segment {
    try {
      if (this.#descriptor === undefined) {
        const path = join(this.place.spillDirectory, `spill-${randomUUID()}`);
        this.#descriptor = openSync(path, "wx+", 0o600);
        unlinkSync(path);
      }
      writeFileSync(this.#descriptor, this.#crypt(batch, this.bytes));
    } catch (cause) {
      const reason = (cause as Error).message;
      throw new Error(`Could not spill to disk (${reason}). Free some space, or set spark.local.dir.`, { cause });
    }
    const segment = { offset: this.bytes, length: batch.length, checksum: crc32(batch) };
    this.bytes += batch.length;
    return segment;
  }

  *read(segments: Iterable<Segment>): Generator<Batch> {
    for (const { offset, length, checksum } of segments) {
      const stored = Buffer.allocUnsafeSlow(length);
      const found = readSync(this.#descriptor as number, stored, 0, length, offset);
      const batch = this.#crypt(stored, offset);
      if (found < length || crc32(batch) !== checksum) {
        throw new Error("A spill file is corrupt. Check the disk under spark.local.dir.");
      }
      yield batch;
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  /** AES in counter mode, which also undoes itself. The offset gives each segment counters of its own. */
  #crypt(bytes: Batch, offset: number): Batch {
    if (!this.place.encryptsSpills) return bytes;
    this.#key ??= randomBytes(32);
    const counter = Buffer.alloc(16);
    counter.writeBigUInt64BE(BigInt(offset));
    return createCipheriv("aes-256-ctr", this.#key, counter).update(bytes);
  }
}
