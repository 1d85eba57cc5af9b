/** A mistake in the user's source. Positions count from 0. */
export interface Problem {
  readonly kind: "SyntaxError" | "TypeError";
  readonly message: string;
  /** TypeScript's number for it. */
  readonly code: number | null;
  readonly line: number;
  readonly column: number;
  readonly length: number;
}

/** Thrown inside the compiler by source that does not parse. */
export class SyntaxProblems extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems[0].message);
  }
}
