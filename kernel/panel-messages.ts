// What the kernel and the JupyterLab side panel say to each other. The kernel words everything, so that the panel
// and the magics agree. The extension shares this file, so it imports nothing.

export const PANEL_TARGET = "kindling.panel";

/** A line of a notebook cell. */
export interface Place {
  readonly text: string;
  /** The execution count. */
  readonly cell: number | null;
  /** The front end's own id for the cell, which outlasts its execution count. */
  readonly cellId: string | null;
  readonly line: number;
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
  readonly label: string;
  readonly elapsed: string;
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
  readonly executors: readonly Meter[];
  /** Newest first. */
  readonly evictions: readonly EvictionItem[];
  readonly advice: readonly AdviceItem[];
}

/** From the panel. */
export type PanelCommand = { type: "unpersist"; rdd: number } | { type: "cancel"; job: number };
