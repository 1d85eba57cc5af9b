/** What a function uses of a record, if it does nothing with it but read fields. */
export interface FieldUse {
  readonly reads?: readonly string[];
  /** Those of the fields on which it only calls the methods of an `Instant`. */
  readonly times?: readonly string[];
}

/** A step as far as its input's fields go. */
export interface FieldReader extends FieldUse {
  readonly kind: string;
}

/** What takes the records that pass all the steps. */
export interface LastReader extends FieldUse {
  /** The same for the value of each pair, if it uses nothing else of a value. */
  readonly ofValues?: FieldUse;
}

/** All that sees the input's records, or null if there may be more. */
function usesOf(steps: readonly FieldReader[], last: LastReader): FieldUse[] | null {
  // A filter hands on the record that it was given, and `keyBy` hands it on as a value.
  const at = steps.findIndex(({ kind }) => kind !== "filter");
  if (at < 0) return [...steps, last];
  const { kind } = steps[at];
  if (kind === "map" || kind === "flatMap") return steps.slice(0, at + 1);
  if (kind !== "keyBy") return null;
  const next = steps.at(at + 1);
  if (!next) return [...steps, last.ofValues ?? {}];
  return next.kind === "mapValues" || next.kind === "flatMapValues" ? steps.slice(0, at + 2) : null;
}

/** What a run of steps uses of its input. It has no `reads` if whole records may be needed. */
export function inputUseOf(steps: readonly FieldReader[], last: LastReader): FieldUse {
  const uses = usesOf(steps, last);
  if (!uses?.every(({ reads }) => reads)) return {};
  const reads = [...new Set(uses.flatMap((use) => use.reads ?? []))].sort();
  const times = reads.filter((field) => uses.every((use) => !use.reads?.includes(field) || use.times?.includes(field)));
  return { reads, times };
}

/** Just the fields, or null for whole records. `lastReads` is what is read of a record that passes all the steps. */
export const fieldsUsed = (steps: readonly FieldReader[], lastReads?: readonly string[]): readonly string[] | null =>
  inputUseOf(steps, { reads: lastReads }).reads ?? null;
