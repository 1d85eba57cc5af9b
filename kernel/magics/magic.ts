import type { Driver } from "../../engine/host.js";
import type { CellOutput, MimeBundle } from "../protocol/language.js";

/** A mistake in how a magic was called. It is shown without a stack. */
export class UsageError extends Error {
  override name = "UsageError";
}

export interface MagicCall {
  /** The words after the magic's name, with quotes removed. */
  readonly args: readonly string[];
  /** What it applies to: the rest of the cell for a cell magic, and otherwise the rest of the line. */
  readonly body: string;
  readonly cell: number;
  readonly driver: Driver;
  readonly output: CellOutput;
  /** The notebook's variables. */
  readonly variables: ReadonlyMap<string, unknown>;
  /** Runs `body` as part of this cell, and shows its value. Rejects with what the code threw. */
  runBody(): Promise<void>;
  /** As `runBody`, but gives the value in place of showing it. */
  evaluateBody(): Promise<MimeBundle | undefined>;
  /** As `evaluateBody`, and every executor runs the code too. */
  evaluateEverywhere(): Promise<MimeBundle | undefined>;
}

export interface Magic {
  /** With its percent signs: `%storage`, `%%explain`. */
  readonly name: string;
  readonly usage: string;
  /** The first line is the summary that `%help` lists. */
  readonly help: string;
  /** What it gives is the cell's value, if the magic comes last. */
  run(call: MagicCall): void | Promise<void> | Promise<MimeBundle | undefined>;
}
