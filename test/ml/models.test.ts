// Models as files and as charts. What is in golden/ must open for ever: never write it again.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { compile } from "vega-lite";
import { describe, expect, onTestFinished, test } from "vitest";
import { capture } from "#engine/closure/capture.js";
import { TaskScope } from "#engine/closure/task-scope.js";
import {
  KMeans,
  KMeansModel,
  LogisticRegression,
  LogisticRegressionModel,
  PCA,
  PCAModel,
  SparkContext,
  StandardScaler,
  StandardScalerModel,
} from "#engine/index.js";
import { chartOf } from "#kernel/display/chart.js";
import { range } from "../embedded/cluster.js";
import { AWKWARD_NAME } from "../support/charts.js";
import { scratchFolder } from "../support/folders.js";
import { startKernel } from "../support/kernel.js";

const LEARNERS = { KMeans, LogisticRegression, PCA, StandardScaler };
const GOLDEN = join(import.meta.dirname, "golden");

const MODELS = {
  KMeans: new KMeansModel(
    [
      [0, 0.1 + 0.2],
      [9, 1e-300],
    ],
    [2, 1],
    true,
    ["x", "y"],
  ),
  StandardScaler: new StandardScalerModel([1, 2], [2, 0]),
  PCA: new PCAModel([1, 1], [[0.6, 0.8]], [25], [1]),
  LogisticRegression: new LogisticRegressionModel([2, -1], 0.5, [0.7, 0.3], false),
};

function rowsOfChart(model) {
  const { spec, text } = chartOf(model);
  const warnings = [];
  const record = (...words) => warnings.push(words);
  compile(spec, { logger: { level: () => 2, warn: record, error: record, info() {}, debug() {} } });
  expect([warnings, spec.title.text]).toEqual([[], text]);
  return spec.data.values;
}

describe.each(Object.entries(MODELS))("%s", (kind, model) => {
  const golden = join(GOLDEN, "v1", `${kind}.model`);

  test("is saved as version 1 was, and that loads", async () => {
    const file = join(scratchFolder(), "new folder", "model.json");
    await model.save(file);
    expect(readFileSync(file, "utf8")).toBe(readFileSync(golden, "utf8"));
    expect(await LEARNERS[kind].load(golden)).toStrictEqual(model);
    expect(await model.constructor.load(pathToFileURL(golden))).toStrictEqual(model);
  });

  test("changes neither itself nor a point, and so makes no task copy its records", async () => {
    const [point, before] = [[7, 9], JSON.stringify(model)];
    (model.predict ?? model.transform).call(model, point);
    expect([point, JSON.stringify(model)]).toEqual([[7, 9], before]);

    const { closure, classes } = capture((point) => model.predict(point), "map");
    const scope = new TaskScope((id) => [closure, ...classes].find((part) => part.id === id));
    await scope.installClasses(classes.map(({ id }) => id));
    await scope.restore(closure.id);
    expect(scope.effects(closure.id)).toMatchObject({ mutates: false, givesNew: false });
    expect(new Set(classes.map(({ id }) => scope.effects(id).givesNew))).toEqual(new Set([true]));
  });

  test("is refused without any one of its fields", async () => {
    const file = join(scratchFolder(), "model.json");
    const fields = JSON.parse(readFileSync(golden, "utf8"));
    for (const name of Object.keys(model)) {
      writeFileSync(file, JSON.stringify({ ...fields, [name]: null }));
      await expect(LEARNERS[kind].load(file)).rejects.toThrow(`its ${name} is missing or malformed`);
    }
  });
});

test("each model is a chart of its own numbers", () => {
  expect(Object.values(MODELS).map((model) => rowsOfChart(model)[0])).toEqual([
    { iteration: 1, cost: 2 },
    { feature: "feature 0", mean: 1, std: 2, low: -1, high: 3 },
    { component: "pc1", share: 1 },
    { feature: "feature 0", weight: 2 },
  ]);
  const columns = range(100).map((j) => `${AWKWARD_NAME} ${j}`);
  const rows = rowsOfChart(
    new LogisticRegressionModel(
      range(100).map((j) => -j),
      0,
      [],
      true,
      columns,
    ),
  );
  expect([rows.length, rows[0]]).toEqual([30, { feature: columns[99], weight: -99 }]);
});

test("a save replaces only a model, and only when told to", async () => {
  const folder = scratchFolder();
  const [file, notes] = [join(folder, "model.json"), join(folder, "notes.json")];
  writeFileSync(notes, "{}");
  await MODELS.KMeans.save(file);
  await expect(MODELS.PCA.save(file)).rejects.toThrow('already exists. Pass { mode: "overwrite" }');
  await MODELS.PCA.save(file, { mode: "overwrite" });
  for (const path of [notes, folder])
    await expect(MODELS.PCA.save(path, { mode: "overwrite" })).rejects.toThrow("which is not a saved model");
  await expect(new KMeansModel([[Number.NaN]]).save(file, { mode: "overwrite" })).rejects.toThrow("cannot be saved");
  expect([await PCA.load(file), readdirSync(folder)]).toEqual([MODELS.PCA, ["model.json", "notes.json"]]);
});

test("a load names what is wrong", async () => {
  const file = join(scratchFolder(), "model.json");
  const text = readFileSync(join(GOLDEN, "v1/KMeans.model"), "utf8");
  await expect(KMeans.load(file)).rejects.toThrow("There is no model at");
  writeFileSync(file, text.slice(0, 70));
  await expect(KMeans.load(file)).rejects.toThrow("is not a model that Kindling saved, or it is damaged");
  writeFileSync(file, text.replace('"version":1', '"version":2'));
  await expect(KMeans.load(file)).rejects.toThrow("has version 2 of the model format");
  await expect(PCA.load(join(GOLDEN, "v1/KMeans.model"))).rejects.toThrow("Use KMeans.load");
  await expect(KMeans.load("hdfs:///models/one")).rejects.toThrow("saveAsObjectFile");
});

test("a reducer that changes its total sees a scaler's output as plain arrays would", async () => {
  const sc = new SparkContext({ "spark.master": "local[1]" });
  onTestFinished(() => sc.stop());
  const scaler = MODELS.StandardScaler;
  const points = range(50).map((n) => [n, 2 * n]);
  const addInto = (total, point) => Object.assign(total, [total[0] + point[0], total[1] + point[1]]);
  const totals = scaler
    .transform(sc.parallelize(points, 2))
    .flatMap((point) => [point, point, scaler.mean].map((value, key) => [key, value]))
    .reduceByKey(addInto);
  const total = points.map((point) => scaler.transform(point)).reduce(addInto);
  expect(await totals.sortByKey().values().collect()).toEqual([total, total, [50, 100]]);
});

test("object files of models open in a kernel whose code names no class", async () => {
  const folder = join(scratchFolder(), "models");
  const sc = new SparkContext({ "spark.master": "local[1]" });
  await sc
    .parallelize(Object.values(MODELS), 1)
    .saveAsObjectFile(folder)
    .finally(() => sc.stop());

  const kernel = await startKernel({ settings: { "spark.master": "local[1]" } });
  onTestFinished(() => kernel.shutdown());
  const { stdout } = await kernel.run(`
    const models = sc.objectFile(${JSON.stringify([join(GOLDEN, "object-file"), folder])});
    const inTasks = await models.map((model) => (model.predict ?? model.transform).call(model, [7, 9])).collect();
    console.log(JSON.stringify([inTasks, (await models.collect()).map(String)]));`);
  expect(JSON.parse(stdout)).toEqual([
    [1, 1, [3, 7], [10], 1],
    ["KMeans with k = 2, converged in 2 iterations, cost 1", ...Object.values(MODELS).map(String)],
  ]);
});
