// What the kernel and the JupyterLab side panel say to each other. The kernel words everything, so that the panel
// and the magics agree. The extension shares this file, so it imports nothing.

export const PANEL_TARGET = "kindling.panel";

/** In the metadata of a cell's progress bars while they are moving: the names of their jobs. */
export const RUNNING_JOBS = "kindling/running";

/** A line of a notebook cell. */
export interface Place {
  readonly text: string;
  /** The execution count. */
  readonly cell: number | null;
  /** The front end's own id for the cell, which outlasts its execution count. */
  readonly cellId: string | null;
  readonly line: number;
  /** The start of that line. An old notebook's cells get new ids at each opening, and are then found by this. */
  readonly code: string | null;
}

/** A part of a bar. `kind` is a partition's state, "done" or "running", and `share` is from 0 to 1. */
export interface Segment {
  readonly kind: string;
  readonly share: number;
}

export interface Meter {
  readonly label: string;
  readonly value: string;
  readonly bar: readonly Segment[];
}

export interface JobItem {
  readonly id: number;
  /** The same for each job of a loop. */
  readonly key: string;
  readonly label: string;
  readonly elapsed: string;
  /** Such as "12 jobs so far", or empty. */
  readonly note: string;
  readonly place: Place;
  readonly stages: readonly Meter[];
}

export interface CacheItem extends Meter {
  readonly rdd: number;
  readonly level: string;
  readonly partitions: string;
  readonly use: string;
  readonly place: Place;
  /** False for a local checkpoint, whose blocks are the only copy. */
  readonly recomputable: boolean;
  /** Nobody asked for it. */
  readonly automatic: boolean;
  readonly stale: boolean;
}

/** An RDD or a DataFrame that still answers from something that has changed. */
export interface StaleItem {
  readonly text: string;
  /** The cells to run again, in order. */
  readonly cells: readonly Place[];
}

export interface EvictionItem {
  readonly label: string;
  readonly text: string;
  /** The cell during which it happened. */
  readonly place: Place | null;
}

export interface AdviceItem {
  readonly rule: string;
  readonly evidence: string;
  /** Code is between backticks. */
  readonly change: string;
  readonly place: Place;
}

/** From the kernel: all that the panel shows. */
export interface PanelState {
  readonly master: string | null;
  readonly uiUrl: string | null;
  readonly jobs: readonly JobItem[];
  readonly caches: readonly CacheItem[];
  readonly stale: readonly StaleItem[];
  readonly executors: readonly Meter[];
  /** Newest first. */
  readonly evictions: readonly EvictionItem[];
  readonly advice: readonly AdviceItem[];
  /** How many items each list leaves out. */
  readonly more: {
    readonly jobs: number;
    readonly caches: number;
    readonly stale: number;
    readonly evictions: number;
    readonly advice: number;
  };
}

/** From the panel. `cancel` stops the whole run of the cell that started the job. */
export type PanelCommand = { type: "unpersist"; rdd: number } | { type: "cancel"; job: number };
