// A saved model is one JSON object: its format, version and kind, and then the model's own fields. JSON gives every
// finite double back. Released files must open for ever, so a change to a kind's fields needs a new version.

import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { checkOptions, oneOf, STRINGS } from "../../io/check-options.js";
import { localFileSystem } from "../../io/local-file-system.js";
import { KMeansModel } from "./kmeans-model.js";
import { LogisticRegressionModel } from "./logistic-regression.js";
import type { Model } from "./model.js";
import { PCAModel } from "./pca.js";
import { StandardScalerModel } from "./standard-scaler.js";
import type { ModelSaveOptions } from "./types.js";

const FORMAT = "kindling-model";
const VERSION = 1;

type Fields = Record<string, unknown>;
type Test = (value: unknown, fields: Fields) => boolean;
type ModelClass<M extends Model = Model> = new (...fields: never[]) => M;

const lengthOf = (value: unknown): number => (Array.isArray(value) ? value.length : 0);

const isFlag: Test = (value) => typeof value === "boolean";
const isNumbers = (value: unknown): boolean => Array.isArray(value) && value.every(Number.isFinite);
const isVector = (value: unknown): boolean => isNumbers(value) && lengthOf(value) > 0;
const isMatrix = (rows: unknown): rows is unknown[] =>
  Array.isArray(rows) && rows.length > 0 && rows.every((row) => isVector(row) && row.length === rows[0].length);
const isColumns: Test = (value) => value === undefined || STRINGS[0](value);

function isVectorLike(other: string): Test {
  return (value, fields) => isVector(value) && lengthOf(value) === lengthOf(fields[other]);
}

/** Each kind's fields, in the order that its constructor takes them. */
const KINDS: readonly { name: string; type: ModelClass; fields: Record<string, Test> }[] = [
  {
    name: "KMeans",
    type: KMeansModel,
    fields: { clusterCenters: isMatrix, costs: isNumbers, converged: isFlag, columns: isColumns },
  },
  {
    name: "StandardScaler",
    type: StandardScalerModel,
    fields: { mean: isVector, std: isVectorLike("mean"), withMean: isFlag, withStd: isFlag, columns: isColumns },
  },
  {
    name: "PCA",
    type: PCAModel,
    fields: {
      mean: isVector,
      components: (rows, { mean }) => isMatrix(rows) && lengthOf(rows[0]) === lengthOf(mean),
      explainedVariance: isVectorLike("components"),
      explainedVarianceRatio: isVectorLike("components"),
      columns: isColumns,
    },
  },
  {
    name: "LogisticRegression",
    type: LogisticRegressionModel,
    fields: { weights: isVector, intercept: Number.isFinite, losses: isNumbers, converged: isFlag, columns: isColumns },
  },
];

type Kind = (typeof KINDS)[number];

const firstUnsound = (kind: Kind, fields: Fields): string | undefined =>
  Object.keys(kind.fields).find((name) => !kind.fields[name](fields[name], fields));

function resolvePath(method: string, path: unknown): string {
  if (path instanceof URL && path.protocol === "file:") return fileURLToPath(path);
  if (typeof path !== "string" && !(path instanceof URL))
    throw new TypeError(`${method} takes the path of a file first, and was given ${inspect(path, { depth: 0 })}`);
  if (/^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(String(path))) {
    throw new Error(
      `${method} uses a file on the driver's machine, and cannot reach ${path}. To keep a model on a cluster's ` +
        "file system, use sc.parallelize([model], 1).saveAsObjectFile(path) and sc.objectFile(path).first().",
    );
  }
  return localFileSystem.resolve(String(path));
}

/** Null for a folder, and for a file that does not say that it is a model. */
function readFields(file: string): Fields | null {
  if (localFileSystem.status(file)?.isDirectory) return null;
  const text = readFileSync(file, "utf8");
  try {
    const fields = JSON.parse(text);
    return fields?.format === FORMAT ? fields : null;
  } catch {
    return null;
  }
}

export function saveModel(model: Model, path: unknown, options: ModelSaveOptions): void {
  const file = localFileSystem.followLinks(resolvePath("save", path));
  checkOptions("save", options, { mode: oneOf("error", "overwrite") });
  const kind = KINDS.find(({ type }) => model instanceof type) as Kind;
  const fields = Object.fromEntries(Object.keys(kind.fields).map((name) => [name, Reflect.get(model, name)]));
  const unsound = firstUnsound(kind, fields);
  if (unsound) throw new RangeError(`This model cannot be saved, since its ${unsound} could not be loaded again`);
  const exists = localFileSystem.status(file) !== null;
  if (exists && options.mode !== "overwrite")
    throw new Error(`${file} already exists. Pass { mode: "overwrite" }, or choose another path.`);
  if (exists && !readFields(file))
    throw new Error(
      `Cannot overwrite ${file}, which is not a saved model. Delete it yourself, or choose another path.`,
    );

  // A save that fails half way leaves the old model whole.
  const draft = `${file}.${randomUUID()}.tmp`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, `${JSON.stringify({ format: FORMAT, version: VERSION, kind: kind.name, ...fields })}\n`);
    if (exists) localFileSystem.copyPermissions(file, draft);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function loadModel<M extends Model>(type: ModelClass<M>, path: unknown): M {
  const file = resolvePath("load", path);
  const kind = KINDS.find((known) => known.type === type) as Kind;
  if (!localFileSystem.status(file)) throw new Error(`There is no model at ${file}`);
  const fields = readFields(file);
  if (!fields) throw new Error(`${file} is not a model that Kindling saved, or it is damaged`);
  if (fields.version !== VERSION) {
    throw new Error(
      `${file} has version ${inspect(fields.version)} of the model format, and this Kindling reads version ${VERSION}. Upgrade it.`,
    );
  }
  if (fields.kind !== kind.name)
    throw new Error(`${file} holds a ${fields.kind} model, not a ${kind.name} one. Use ${fields.kind}.load.`);
  const unsound = firstUnsound(kind, fields);
  if (unsound) throw new Error(`${file} is damaged: its ${unsound} is missing or malformed`);
  return new type(...(Object.keys(kind.fields).map((name) => fields[name]) as never[]));
}
