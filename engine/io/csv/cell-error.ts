/** Why a cell does not convert, as the rest of a sentence about it. The reader adds where the cell is. */
export class CellError extends Error {
  /** `needsAdvice` is set when the problem names no option, since none would make a value of the text. */
  constructor(
    problem: string,
    readonly needsAdvice = false,
  ) {
    super(problem);
  }
}
