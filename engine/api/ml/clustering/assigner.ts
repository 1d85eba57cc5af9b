// Runs the kernel of assign.wat over blocks of points.

import { type Block, capacityOf, type PointBlock, rowsOf, strideOf } from "../data/blocks.js";
import { Workspace } from "../data/workspace.js";
import { raggedError } from "../vectors.js";
import { fitGrid } from "./grid.js";

/** The kernel's globals, for one set of centres. Those that `Grid` also has are explained there. */
interface Layout {
  readonly k: number;
  readonly rowBytes: number;
  /** The addresses of doubles: a row for each centre, the row that sums are taken from, the sums and the counts. */
  readonly centers: number;
  readonly anchor: number;
  readonly sums: number;
  readonly counts: number;
  readonly origin: number;
  readonly scale: number;
  readonly limit: number;
  readonly slope: number;
  readonly intercept: number;
  readonly gridCenters: number;
  /** The start and end of a list of addresses: the column of closeness of each centre that was not drawn in. */
  readonly inside: number;
  readonly insideEnd: number;
  /** Room for a tile's rounded points, and for its closeness to each centre. */
  readonly gridPoints: number;
  readonly closeness: number;
}

type Kernel = Record<keyof Layout, { value: number }> & {
  assign(points: number, count: number, labels: number, distances: number, cost: number): number;
};

const COLUMN_BYTES = 64;
/** A coordinate is far from the origin if the centres differ in it by less than this share of it. */
const FAR = 2 ** -10;

export interface Totals {
  /** The sum of the squared distances from the points to their nearest centres. */
  readonly cost: number;
  /** For each centre, a row of the sum of its points, each less `anchorOf(centers)`. */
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

/** Finds the nearest centre of each point, for several sets of centres, which share one copy of each block. */
export class Assigner {
  readonly #space: Workspace<Kernel>;
  readonly #dimension: number;
  readonly #layouts: Layout[];
  readonly #costs: number[];
  readonly #labelsAt: number;
  readonly #distancesAt: number;
  /** The nearest centre of each point, from the last `assign`. */
  readonly labels: Int32Array;
  /** The squared distance to that centre. */
  readonly distances: Float64Array;
  #count = 0;
  /** The layout that the kernel's globals hold. */
  #inKernel: Layout | undefined;

  /** `sample` is a block like those to come. It bears only on speed. */
  constructor(centerSets: readonly PointBlock[], sample: Block) {
    this.#dimension = centerSets[0].dimension;
    this.#check(sample);
    const capacity = capacityOf(this.#dimension);
    this.#space = new Workspace("assign.wasm", this.#dimension);
    this.#labelsAt = this.#space.reserve(4 * capacity);
    this.#distancesAt = this.#space.reserve(8 * capacity);
    this.#layouts = centerSets.map((centers) => this.#layOut(centers, sample));
    this.#costs = centerSets.map(() => 0);
    this.labels = this.#space.words(this.#labelsAt, capacity);
    this.distances = this.#space.doubles(this.#distancesAt, capacity);
  }

  load(block: Block): void {
    this.#check(block);
    this.#space.load(block);
    this.#count = block.count;
  }

  /** Assigns the loaded points to one set of centres, and adds them to its totals. */
  assign(set: number): void {
    const { kernel, points } = this.#space;
    const layout = this.#layouts[set];
    if (layout !== this.#inKernel) {
      for (const name of Object.keys(layout) as (keyof Layout)[]) kernel[name].value = layout[name];
      this.#inKernel = layout;
    }
    this.#costs[set] = kernel.assign(points, this.#count, this.#labelsAt, this.#distancesAt, this.#costs[set]);
  }

  /** The totals of each set. The assigner cannot be used again. */
  finish(): Totals[] {
    const totals = this.#layouts.map(({ k, rowBytes, sums, counts }, set) => ({
      cost: this.#costs[set],
      sums: this.#space.doubles(sums, (k * rowBytes) / 8).slice(),
      counts: this.#space.doubles(counts, k).slice(),
    }));
    this.#space.close();
    return totals;
  }

  #check({ dimension }: Block): void {
    if (dimension !== this.#dimension) throw raggedError("KMeans", this.#dimension, dimension);
  }

  #layOut(centers: PointBlock, sample: Block): Layout {
    const space = this.#space;
    const k = centers.count;
    const stride = strideOf(centers.dimension);
    const grid = fitGrid(centers, sample);
    // The kernel screens two centres at a time, so an odd k needs one more column.
    const closeness = space.reserve(COLUMN_BYTES * (k + 1));
    const inside = space.store(grid.inside.map((c) => closeness + COLUMN_BYTES * c));
    return {
      k,
      rowBytes: 8 * stride,
      centers: space.store(rowsOf(centers)),
      anchor: space.store(anchorOf(centers)),
      sums: space.reserve(8 * k * stride),
      counts: space.reserve(8 * k),
      origin: space.store(grid.origin),
      scale: grid.scale,
      limit: grid.limit,
      slope: grid.slope,
      intercept: grid.intercept,
      gridCenters: space.store(grid.centers),
      inside,
      insideEnd: inside + grid.inside.byteLength,
      gridPoints: space.reserve((COLUMN_BYTES * stride) / 2),
      closeness,
    };
  }
}
