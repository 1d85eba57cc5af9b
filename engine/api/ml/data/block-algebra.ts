// Runs the kernel of linear.wat over blocks of points.

import { capacityOf, type PointBlock, strideOf } from "./blocks.js";
import { Workspace } from "./workspace.js";

interface Kernel {
  subtract(points: number, count: number, rowBytes: number, origin: number): void;
  multiply(points: number, count: number, rowBytes: number, weights: number, products: number): void;
  addWeighted(
    points: number,
    count: number,
    rowBytes: number,
    factors: number,
    factorStep: number,
    sum: number,
    sumBytes: number,
  ): void;
}

const POINTS_AT_A_TIME = 4;

/** Products of the block that was loaded last. Rows are given by their addresses in `space`. */
export class BlockAlgebra {
  readonly space: Workspace<Kernel>;
  readonly stride: number;
  readonly #perPoint: number;
  #count = 0;

  constructor(dimension: number) {
    this.space = new Workspace("linear.wasm", dimension);
    this.stride = strideOf(dimension);
    this.#perPoint = this.space.reserve(8 * capacityOf(dimension));
  }

  /** Loads the block's points, each less the row at `origin`. */
  load(block: PointBlock, origin: number): void {
    const { space, stride } = this;
    const padded = Math.ceil(block.count / POINTS_AT_A_TIME) * POINTS_AT_A_TIME;
    this.#count = block.count;
    space.load(block);
    space.doubles(space.points, padded * stride).fill(0, block.count * stride);
    space.kernel.subtract(space.points, block.count, 8 * stride, origin);
  }

  /** Each point's dot product with a row. What the caller leaves in this array are the factors of `addWeighted`. */
  multiply(weights: number): Float64Array {
    const { space } = this;
    space.kernel.multiply(space.points, this.#count, 8 * this.stride, weights, this.#perPoint);
    return space.doubles(this.#perPoint, this.#count);
  }

  /** Adds each point, times its factor, to the row at `sum`. */
  addWeighted(sum: number): void {
    const { kernel, points } = this.space;
    const rowBytes = 8 * this.stride;
    kernel.addWeighted(points, this.#count, rowBytes, this.#perPoint, 8, sum, rowBytes);
  }

  /** Adds each point's products of two coordinates to the square at `matrix`. Only its lower triangle is complete. */
  addProducts(matrix: number): void {
    const { kernel, points } = this.space;
    const rowBytes = 8 * this.stride;
    for (let j = 0; j < this.stride; j++) {
      const row = matrix + j * rowBytes;
      kernel.addWeighted(points, this.#count, rowBytes, points + 8 * j, rowBytes, row, 8 * strideOf(j + 1));
    }
  }
}
