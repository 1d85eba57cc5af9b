/** A step as far as its input's fields go. */
export interface FieldReader {
  readonly kind: string;
  /** Given if the step's function does nothing with its record but read these fields. */
  readonly reads?: readonly string[];
}

/**
 * The fields of their input that a run of steps uses, or null if whole records may be needed. `lastReads` is what is
 * read of any record that passes all the steps unchanged.
 */
export function fieldsUsed(steps: readonly FieldReader[], lastReads?: readonly string[]): string[] | null {
  const used = new Set<string>();
  for (const { kind, reads } of [...steps, { kind: "last", reads: lastReads }]) {
    if (!reads) return null;
    for (const field of reads) used.add(field);
    // Only a filter hands on the record that it was given.
    if (kind !== "filter") break;
  }
  return [...used].sort();
}
