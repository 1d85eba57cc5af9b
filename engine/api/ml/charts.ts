// The Vega-Lite chart that a cell shows for each model.

import { KMeansModel } from "./kmeans-model.js";
import type { LogisticRegressionModel } from "./logistic-regression.js";
import type { Model } from "./model.js";
import { PCAModel } from "./pca.js";
import { StandardScalerModel } from "./standard-scaler.js";

const MOST_ROWS = 30;
const MOST_TICKS = 10;
/** Vega-Lite warns of a fitted width unless the height is a number, so a chart of rows works out its own. */
const ROW_HEIGHT = 20;

/** What a model adds to the parts that every chart has. */
interface View {
  readonly subtitle?: string;
  readonly [property: string]: unknown;
}

/** A row for each feature, or for those with the largest `size` if there are many. */
function featureRows(columns: readonly string[] | undefined, sizes: readonly number[], what: string) {
  const isNamed = columns?.length === sizes.length;
  const all = sizes.map((_, index) => ({ index, feature: isNamed ? columns[index] : `feature ${index}` }));
  if (all.length <= MOST_ROWS) return { rows: all };
  const rows = all.sort((a, b) => Math.abs(sizes[b.index]) - Math.abs(sizes[a.index])).slice(0, MOST_ROWS);
  return { rows, subtitle: `The ${MOST_ROWS} features with the largest ${what}` };
}

const byName = (field: string): object => ({ field, type: "nominal", sort: null, title: null });

function convergence({ costs }: KMeansModel): View {
  return {
    height: 180,
    data: { values: costs.map((cost, i) => ({ iteration: i + 1, cost })) },
    mark: { type: "line", point: true, tooltip: true },
    encoding: {
      x: {
        field: "iteration",
        type: "quantitative",
        title: "Iteration",
        // With more ticks than steps, some would fall between two iterations.
        axis: { tickCount: Math.min(MOST_TICKS, Math.max(1, costs.length - 1)), format: "d" },
        scale: { zero: false, nice: false },
      },
      y: { field: "cost", type: "quantitative", title: "Cost", scale: { zero: false } },
    },
  };
}

function spreads({ mean, std, columns }: StandardScalerModel): View {
  const { rows, subtitle } = featureRows(columns, std, "spread");
  const values = rows.map(({ feature, index: j }) => ({
    feature,
    mean: mean[j],
    std: std[j],
    low: mean[j] - std[j],
    high: mean[j] + std[j],
  }));
  const x = { type: "quantitative", title: "Mean, and one standard deviation to each side", axis: { tickCount: 6 } };
  const tooltip = ["mean", "std"].map((field) => ({ field, type: "quantitative", format: ".6~g" }));
  return {
    subtitle,
    height: ROW_HEIGHT * rows.length,
    data: { values },
    encoding: { y: byName("feature"), tooltip },
    layer: [
      {
        mark: { type: "bar", height: 8, opacity: 0.5 },
        encoding: { x: { ...x, field: "low" }, x2: { field: "high" } },
      },
      { mark: { type: "point", filled: true, opacity: 1 }, encoding: { x: { ...x, field: "mean" } } },
    ],
  };
}

function variances({ explainedVarianceRatio }: PCAModel): View {
  const values = explainedVarianceRatio.slice(0, MOST_ROWS).map((share, i) => ({ component: `pc${i + 1}`, share }));
  return {
    subtitle: values.length < explainedVarianceRatio.length ? `The first ${MOST_ROWS} components` : undefined,
    height: ROW_HEIGHT * values.length,
    data: { values },
    mark: { type: "bar", tooltip: true },
    encoding: {
      y: byName("component"),
      x: { field: "share", type: "quantitative", title: "Share of the variance", axis: { format: "%" } },
    },
  };
}

function weightBars({ weights, columns }: LogisticRegressionModel): View {
  const { rows, subtitle } = featureRows(columns, weights, "weights");
  return {
    subtitle,
    height: ROW_HEIGHT * rows.length,
    data: { values: rows.map(({ feature, index }) => ({ feature, weight: weights[index] })) },
    mark: { type: "bar", tooltip: true },
    encoding: {
      y: byName("feature"),
      x: { field: "weight", type: "quantitative", title: "Weight: log odds for each unit of the feature" },
    },
  };
}

function viewOf(model: Model): View {
  if (model instanceof KMeansModel) return convergence(model);
  if (model instanceof StandardScalerModel) return spreads(model);
  return model instanceof PCAModel ? variances(model) : weightBars(model as LogisticRegressionModel);
}

export function chartOfModel(model: Model): object {
  const { subtitle, ...view } = viewOf(model);
  return {
    $schema: "https://vega.github.io/schema/vega-lite/v5.json",
    title: { text: String(model), subtitle, anchor: "start", frame: "bounds" },
    width: "container",
    ...view,
  };
}
