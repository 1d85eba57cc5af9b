// The seam between the Jupyter protocol and what a cell means.

/** The forms of one output, by MIME type. */
export type MimeBundle = Record<string, unknown>;

/** Under this key a bundle may carry the metadata of its output, such as the size at which to show an image. */
export const METADATA = "metadata";

export interface DisplayOptions {
  readonly metadata?: Record<string, unknown>;
  /** Names the output, so that it can be updated. */
  readonly displayId?: string;
}

/** One cell's line to the front end. It still works after the cell ends, for timers that the cell set. */
export interface CellOutput {
  stream(name: "stdout" | "stderr", text: string): void;
  display(data: MimeBundle, options?: DisplayOptions): void;
  update(displayId: string, data: MimeBundle, metadata?: Record<string, unknown>): void;
  clear(wait: boolean): void;
  /** Asks the user for a line, and blocks until it comes. Throws when the front end takes no input. */
  prompt(text: string, password: boolean): string;
}

export interface CellRequest {
  readonly code: string;
  /** The execution count. It is 0 for a request that is not counted, such as a silent one. */
  readonly count: number;
  /** The notebook's own id for the cell, if the front end sends it. */
  readonly cellId: string | null;
  readonly output: CellOutput;
  /**
   * Aborted on an interrupt, after which `execute` must settle at once. If the cell was spinning, its
   * stack has been discarded first, without running `catch` or `finally`.
   */
  readonly signal: AbortSignal;
}

export type CellResult =
  | { readonly status: "ok"; readonly value?: MimeBundle; readonly page?: MimeBundle }
  | { readonly status: "error"; readonly name: string; readonly message: string; readonly traceback: string[] };

export interface Completions {
  readonly matches: readonly { readonly text: string; readonly type: string }[];
  readonly start: number;
  readonly end: number;
}

export interface Comm {
  send(data: Record<string, unknown>): void;
  onMessage(handler: (data: Record<string, unknown>) => void): void;
  onClose(handler: () => void): void;
  close(): void;
}

/** Positions are UTF-16 offsets: the protocol layer converts from Jupyter's code points. */
export interface Language {
  execute(request: CellRequest): Promise<CellResult>;
  /** An interrupt came while no cell was running. */
  stopBackgroundWork(): void;
  /** This and the next two are called even while a cell awaits. */
  complete(code: string, position: number): Promise<Completions>;
  inspect(code: string, position: number): Promise<MimeBundle | null>;
  isComplete(code: string): Promise<"complete" | "incomplete" | "invalid">;
  /** Handlers by target name. Comm messages are delivered even while a cell awaits. */
  readonly commTargets: ReadonlyMap<string, (comm: Comm, data: Record<string, unknown>) => void>;
  shutdown(): Promise<void>;
}
