// Where the kernel of assign.wat finds a set of centres, and leaves their totals.

import { type Block, type PointBlock, rowsOf, strideOf } from "../data/blocks.js";
import { Workspace } from "../data/workspace.js";
import { raggedError } from "../vectors.js";
import { type Frame, gridOf } from "./grid.js";

/** The kernel's globals, for one set of centres. Those that `Grid` also has are explained there. */
interface Globals {
  readonly k: number;
  readonly rowBytes: number;
  readonly tileBytes: number;
  /** The addresses of doubles: a row for each centre, the row that sums are taken from, and the sums. */
  readonly centers: number;
  readonly anchor: number;
  readonly sums: number;
  /** The address of a cost and a count for each row of sums. */
  readonly tallies: number;
  readonly origin: number;
  readonly scale: number;
  readonly limit: number;
  readonly slope: number;
  readonly intercept: number;
  readonly gridCenters: number;
  /** The start and end of a list of addresses: the column of closeness of each centre that was not drawn in. */
  readonly inside: number;
  readonly insideEnd: number;
  /** Room for a tile's closeness to each centre. */
  readonly closeness: number;
}

export interface Layout {
  readonly globals: Globals;
  /** How many rows its totals have. */
  readonly rows: number;
}

interface Functions {
  assign(points: number, count: number, labels: number, distances: number, tile: number): void;
  round(points: number, count: number, tiles: number): void;
  sift(tiles: number, count: number, labels: number, hasLabels: number, list: number): number;
  relabel(points: number, count: number, labels: number, hasLabels: number, list: number): void;
}

const COLUMN_BYTES = 64;
/** A coordinate is far from the origin if the centres differ in it by less than this share of it. */
const FAR = 2 ** -10;

/** Of the points of each centre. */
export interface Totals {
  /** The sum of their squared distances to it. */
  readonly costs: Float64Array;
  /** A row of their sum, each less `anchorOf(centers)`. */
  readonly sums: Float64Array;
  readonly counts: Float64Array;
}

/**
 * What sums are taken from, so that data far from the origin loses no digits. It is coarse, so that it stays the same
 * while the centres settle, and 0 for ordinary data, whose means are then the plain ones.
 */
export function anchorOf(centers: PointBlock): Float64Array {
  const rows = rowsOf(centers);
  const stride = strideOf(centers.dimension);
  return rows.slice(0, stride).map((first, j) => {
    for (let at = j; at < rows.length; at += stride) {
      if (Math.abs(rows[at] - first) > FAR * Math.abs(first)) return 0;
    }
    const coarse = Math.fround(first);
    return Number.isFinite(coarse) ? coarse : 0;
  });
}

/** The kernel's memory, with any number of sets of centres. */
export class CenterSpace extends Workspace<Record<keyof Globals, { value: number }> & Functions> {
  /** What 16 points take once they are rounded. */
  readonly tileBytes: number;
  #inUse: Layout | undefined;

  constructor(private readonly dimension: number) {
    super("assign.wasm", dimension);
    this.tileBytes = COLUMN_BYTES * (1 + strideOf(dimension) / 2);
  }

  layOut(centers: PointBlock, frame: Frame, rows: number): Layout {
    const k = centers.count;
    const stride = strideOf(centers.dimension);
    const grid = gridOf(frame, centers);
    // The kernel screens two centres at a time, so an odd k needs one more column.
    const closeness = this.reserve(COLUMN_BYTES * (k + 1));
    const inside = this.store(grid.inside.map((c) => closeness + COLUMN_BYTES * c));
    const globals = {
      k,
      rowBytes: 8 * stride,
      tileBytes: this.tileBytes,
      centers: this.store(rowsOf(centers)),
      anchor: this.store(anchorOf(centers)),
      sums: this.reserve(8 * rows * stride),
      tallies: this.reserve(16 * rows),
      origin: this.store(grid.origin),
      scale: grid.scale,
      limit: grid.limit,
      slope: grid.slope,
      intercept: grid.intercept,
      gridCenters: this.store(grid.centers),
      inside,
      insideEnd: inside + grid.inside.byteLength,
      closeness,
    };
    return { globals, rows };
  }

  /** Gives the kernel, set to work on these centres. */
  using(layout: Layout): Functions {
    if (layout !== this.#inUse) {
      for (const [name, value] of Object.entries(layout.globals)) this.kernel[name as keyof Globals].value = value;
      this.#inUse = layout;
    }
    return this.kernel;
  }

  totalsOf({ globals, rows }: Layout): Totals {
    const tallies = this.doubles(globals.tallies, 2 * rows);
    return {
      costs: new Float64Array(rows).map((_, row) => tallies[2 * row]),
      sums: this.doubles(globals.sums, (rows * globals.rowBytes) / 8).slice(),
      counts: new Float64Array(rows).map((_, row) => tallies[2 * row + 1]),
    };
  }

  check({ dimension }: Block): void {
    if (dimension !== this.dimension) throw raggedError("KMeans", this.dimension, dimension);
  }
}
