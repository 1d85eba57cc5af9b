// The forms in which records reach a fused loop. Each form writes the head of the loop, so a record that is held in
// parts is built where it is used: it is then in the CPU's cache, and V8 may not allocate it at all.

import type { ValueList } from "../records/value-list.js";

export interface ChunkForm {
  /** Equal for forms that give the same source, and should share what V8 learns from running it. */
  readonly key: string;
  /** A statement that runs `body` with each record of `chunk` as `record`. */
  loopSource(chunk: string, record: string, body: string): string;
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

/** Pairs that a table holds as two lists. */
export interface PairChunk extends Chunk {
  readonly keys: ValueList;
  readonly values: ValueList;
  /** The positions to read, or null for all of them in turn. */
  readonly order: Uint32Array | null;
}

/** `maker` is equal for the same code, which is likely to have made the same types. */
export function pairChunk(
  maker: string,
  keys: ValueList,
  values: ValueList,
  order: Uint32Array | null = null,
): PairChunk {
  const loopSource: ChunkForm["loopSource"] = (chunk, record, body) => `
    for (let i = 0, { keys: { items: keys, length }, values: { items: values }, order } = ${chunk}; i < length; i++) {
      const at = order === null ? i : order[i], ${record} = [keys[at], values[at]];
      ${body}
    }`;
  return { form: { key: `pairs of ${maker}`, loopSource }, keys, values, order };
}
