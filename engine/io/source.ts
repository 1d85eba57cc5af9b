/** A piece of a file with all that a task needs to read it. Plain data. */
export interface Split {
  readonly format: string;
  readonly path: string;
}
