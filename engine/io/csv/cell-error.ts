/** Why a cell does not convert, as the rest of a sentence about it. The reader adds where the cell is. */
export class CellError extends Error {
  /** `maybeNull` is set when no option would make the text a value, so that it may be a file's way to say null. */
  constructor(
    problem: string,
    readonly maybeNull = false,
  ) {
    super(problem);
  }
}
