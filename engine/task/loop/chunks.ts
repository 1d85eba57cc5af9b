// The forms in which records reach a fused loop. Each form writes the head of the loop, so a record that is held in
// parts is built where it is used: it is then in the CPU's cache, and V8 may not allocate it at all.

import type { HeldValues } from "../../values/column-store.js";
import type { Items, ValueList } from "../../values/value-list.js";

export const GATHERED_RECORDS = 8192;

export interface ChunkForm {
  /** Equal for forms that give the same source, and should share what V8 learns from running it. */
  readonly key: string;
  /** Given if each record is a new literal with just these keys. */
  readonly keys?: readonly string[];
  /** A statement that runs `body` with each record of `chunk` as `record`. */
  loopSource(chunk: string, record: string, body: string): string;
  /** For a form that builds `record` in two goes: the second, which waits until the leading filters have passed it. */
  completionSource?(record: string): string;
}

/** Some of a partition's records. An open batch is one too. */
export interface Chunk {
  readonly form: ChunkForm;
}

const ARRAY: ChunkForm = {
  key: "array",
  loopSource: (chunk, record, body) =>
    `for (let i = 0, { records } = ${chunk}; i < records.length; i++) { const ${record} = records[i]; ${body} }`,
};

const ITERABLE: ChunkForm = {
  key: "iterable",
  loopSource: (chunk, record, body) => `for (const ${record} of ${chunk}.records) { ${body} }`,
};

/** An iterator is pulled a record at a time, so that none is computed before it is needed. */
export function recordChunk(records: Iterable<unknown>): Chunk & { readonly records: Iterable<unknown> } {
  return { form: Array.isArray(records) ? ARRAY : ITERABLE, records };
}

/** Whether reading the chunk may run code of the user's that is no part of the loop. */
export const isPulled = ({ form }: Chunk): boolean => form === ITERABLE;

/** Pairs that a table holds as two lists. */
export interface PairChunk extends Chunk {
  readonly keys: Items;
  readonly values: Items;
  readonly length: number;
}

const pairLoop: ChunkForm["loopSource"] = (chunk, record, body) =>
  `for (let i = 0, { keys, values, length } = ${chunk}; i < length; i++) { const ${record} = [keys[i], values[i]]; ${body} }`;

/** `maker` is equal for the same code, which is likely to have made the same types. */
export function pairChunk(maker: string, keys: Items, values: Items, length: number): PairChunk {
  return { form: { key: `pairs of ${maker}`, loopSource: pairLoop }, keys, values, length };
}

/** The pairs at the positions in `order`. A loop that does nothing but gather waits for many cache misses at once. */
export function* gatherPairs(
  maker: string,
  keys: ValueList,
  values: HeldValues,
  order: Uint32Array,
): Generator<PairChunk> {
  for (let start = 0; start < order.length; start += GATHERED_RECORDS) {
    const positions = order.subarray(start, start + GATHERED_RECORDS);
    yield pairChunk(maker, keys.gather(positions), values.gather(positions), positions.length);
  }
}
