// Where a flow's records come from.

import type { Batch } from "../../values/batch.js";
import { openBatch } from "../../values/codec.js";
import type { Needs } from "../../values/shape-reader.js";
import type { Meter } from "../metrics/meter.js";
import { type Chunk, recordChunk } from "./chunks.js";

export type Chunks = Iterable<Chunk | readonly unknown[]>;

/** Gives the records, which need be no more than `needs` says. It tells `leftOut` the bytes that each then lacks. */
export type Opener = (needs: Needs, leftOut: (bytes: number) => void) => Chunks;

export interface Origin {
  readonly meter: Meter;
  readonly open: Opener;
  /** Whether the records are counted elsewhere. */
  readonly counted: boolean;
  /** The same records, still encoded. */
  readonly batches?: Iterable<Batch>;
  /** Whether those batches are full and not compact, so that there is nothing to gain by encoding them again. */
  readonly isWellEncoded?: boolean;
}

export function batchOpener(batches: Iterable<Batch>): Opener {
  return function* (needs, leftOut) {
    for (const batch of batches) {
      const opened = openBatch(batch, needs);
      leftOut(opened.unreadBytes);
      yield opened;
    }
  };
}

export const toChunk = (made: Chunk | readonly unknown[]): Chunk => ("form" in made ? made : recordChunk(made));
