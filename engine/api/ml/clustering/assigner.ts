// Runs the kernel of assign.wat over blocks of points.

import { type Block, capacityOf, type PointBlock } from "../data/blocks.js";
import { fitFrame } from "./grid.js";
import { CenterSpace, type Layout, type Totals } from "./layout.js";

/** Finds the nearest centre of each point, for several sets of centres, which share one copy of each block. */
export class Assigner {
  readonly #space: CenterSpace;
  readonly #layouts: Layout[];
  readonly #labelsAt: number;
  readonly #distancesAt: number;
  readonly #tileAt: number;
  /** The nearest centre of each point, from the last `assign`. */
  readonly labels: Int32Array;
  /** The squared distance to that centre. */
  readonly distances: Float64Array;
  #count = 0;

  /** `sample` is a block like those to come. It bears only on speed. */
  constructor(centerSets: readonly PointBlock[], sample: Block) {
    const { dimension } = centerSets[0];
    const capacity = capacityOf(dimension);
    const space = new CenterSpace(dimension);
    space.check(sample);
    this.#space = space;
    this.#labelsAt = space.reserve(4 * capacity);
    this.#distancesAt = space.reserve(8 * capacity);
    this.#tileAt = space.reserve(space.tileBytes);
    this.#layouts = centerSets.map((centers) => space.layOut(centers, fitFrame(centers, sample), centers.count));
    this.labels = space.words(this.#labelsAt, capacity);
    this.distances = space.doubles(this.#distancesAt, capacity);
  }

  load(block: Block): void {
    this.#space.check(block);
    this.#space.load(block);
    this.#count = block.count;
  }

  /** Assigns the loaded points to one set of centres, and adds them to its totals. */
  assign(set: number): void {
    const space = this.#space;
    space.using(this.#layouts[set]).assign(space.points, this.#count, this.#labelsAt, this.#distancesAt, this.#tileAt);
  }

  /** The totals of each set. The assigner cannot be used again. */
  finish(): Totals[] {
    const totals = this.#layouts.map((layout) => this.#space.totalsOf(layout));
    this.#space.close();
    return totals;
  }
}
