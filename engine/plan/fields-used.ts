/** What a function uses of a record, if it does nothing with it but read fields. */
export interface FieldUse {
  readonly reads?: readonly string[];
  /** Those of the fields on which it only calls the methods of an `Instant`. */
  readonly times?: readonly string[];
  /** Whether the fields that it does not read are encoded, so that they must be there. */
  readonly encodes?: boolean;
}

/** The use of a sink that hands each record to a `BatchWriter`. */
export const ENCODES: FieldUse = { reads: [], encodes: true };

/** A step as far as its input's fields go. */
export interface FieldReader extends FieldUse {
  readonly kind: string;
  /** For a function like `(row) => ({ ...row, km })`: what it uses of the record beside that spread. */
  readonly spread?: FieldUse;
}

/** What takes the records that pass all the steps. */
export interface LastReader extends FieldUse {
  /** The same for the value of each pair, if it uses nothing else of a value. */
  readonly ofValues?: FieldUse;
}

/** The uses of the first steps, as long as each hands on the fields that it was given. */
export function passingUses(steps: readonly FieldReader[]): FieldUse[] {
  const uses: FieldUse[] = [];
  for (const step of steps) {
    const use = step.kind === "filter" ? step : step.kind === "map" && step.spread;
    if (!use) break;
    uses.push(use);
  }
  return uses;
}

/** All that sees the input's fields, or null if there may be more. */
function usesOf(steps: readonly FieldReader[], last: LastReader): FieldUse[] | null {
  const passing = passingUses(steps);
  const [step, next] = steps.slice(passing.length);
  if (!step) return [...passing, last];
  if (step.kind === "map" || step.kind === "flatMap") return [...passing, step];
  // `keyBy` hands on its record as a value.
  if (step.kind !== "keyBy") return null;
  if (!next) return [...passing, step, last.ofValues ?? {}];
  return next.kind === "mapValues" || next.kind === "flatMapValues" ? [...passing, step, next] : null;
}

/** What a run of steps uses of its input. It has no `reads` if whole records may be needed. */
export function inputUseOf(steps: readonly FieldReader[], last: LastReader): FieldUse {
  const uses = usesOf(steps, last);
  if (!uses?.every(({ reads }) => reads)) return {};
  const reads = [...new Set(uses.flatMap((use) => use.reads ?? []))].sort();
  const times = reads.filter((field) => uses.every((use) => !use.reads?.includes(field) || use.times?.includes(field)));
  return { reads, times, encodes: uses.some(({ encodes }) => encodes) };
}

/** Just the fields, or null for whole records. `lastReads` is what is read of a record that passes all the steps. */
export const fieldsUsed = (steps: readonly FieldReader[], lastReads?: readonly string[]): readonly string[] | null =>
  inputUseOf(steps, { reads: lastReads }).reads ?? null;
