import type { RDD } from "../rdd/rdd.js";
import { assignAll } from "./lloyd.js";
import { checkPoint, nearestCenter, packPoints, type Vector } from "./points.js";

const VEGA_LITE = Symbol.for("kindling.vegaLite");

/** The centres that `KMeans.train` found. A cell shows it as a chart of its convergence. */
export class KMeansModel {
  constructor(
    readonly clusterCenters: number[][],
    /** For each iteration, the sum of the squared distances to the centres that it started from. */
    readonly costs: readonly number[] = [],
    /** Whether the centres came to rest before `maxIterations`. */
    readonly converged = false,
  ) {}

  /** The number of clusters: fewer than asked for if there were not that many distinct points. */
  get k(): number {
    return this.clusterCenters.length;
  }

  /** How many iterations ran. */
  get iterations(): number {
    return this.costs.length;
  }

  /** The index of the centre nearest to a point. It works inside a task too. */
  predict(point: Vector): number;
  /** The index of the centre nearest to each point. */
  predict(points: RDD<Vector>): RDD<number>;
  predict(given: Vector | RDD<Vector>): number | RDD<number> {
    if (typeof given === "object" && given !== null && "mapPartitions" in given)
      return given.map(predictor(this.clusterCenters));
    checkPoint(given, this.clusterCenters[0].length);
    return nearestCenter(given, this.clusterCenters);
  }

  /** The sum of the squared distances from the points to their nearest centres. */
  async computeCost(points: RDD<Vector>): Promise<number> {
    return (await assignAll(points.mapPartitions(packPoints), this.clusterCenters)).cost;
  }

  /** A summary in one line. */
  toString(): string {
    const ending = `${this.converged ? "converged in" : "stopped after"} ${this.iterations} iteration${this.iterations === 1 ? "" : "s"}`;
    const cost = this.costs.at(-1);
    return `KMeans with k = ${this.k}, ${ending}${cost === undefined ? "" : `, cost ${Number(cost.toPrecision(6))}`}`;
  }

  /** @internal */
  [VEGA_LITE](): object {
    return {
      $schema: "https://vega.github.io/schema/vega-lite/v5.json",
      title: this.toString(),
      width: 420,
      height: 180,
      data: { values: this.costs.map((cost, i) => ({ iteration: i + 1, cost })) },
      mark: { type: "line", point: true, tooltip: true },
      encoding: {
        x: {
          field: "iteration",
          type: "quantitative",
          title: "Iteration",
          axis: { tickMinStep: 1, format: "d" },
          scale: { zero: false, nice: false },
        },
        y: { field: "cost", type: "quantitative", title: "Cost", scale: { zero: false } },
      },
    };
  }
}

function predictor(centers: number[][]): (point: Vector) => number {
  return (point) => {
    checkPoint(point, centers[0].length);
    return nearestCenter(point, centers);
  };
}
