// What a program imports from the package, and what a cell finds ready.

export { SparkContext } from "./api/context.js";
export { Column } from "./api/dataframe/column.js";
export { DataFrame } from "./api/dataframe/dataframe.js";
export { F } from "./api/dataframe/functions.js";
export { SparkSession } from "./api/dataframe/session.js";
export type { Row } from "./api/dataframe/types.js";
export { Window } from "./api/dataframe/window.js";
export { KMeans, type KMeansIteration, type KMeansOptions } from "./api/ml/kmeans.js";
export { KMeansModel, type SilhouetteOptions } from "./api/ml/kmeans-model.js";
export {
  LogisticRegression,
  LogisticRegressionModel,
  type LogisticRegressionOptions,
} from "./api/ml/logistic-regression.js";
export { PCA, PCAModel, type PCAOptions } from "./api/ml/pca.js";
export { StandardScaler, StandardScalerModel, type StandardScalerOptions } from "./api/ml/standard-scaler.js";
export type { BoundedDouble } from "./api/rdd/numeric/bounded-double.js";
export type { StatCounter } from "./api/rdd/numeric/stat-counter.js";
export { RangePartitioner } from "./api/rdd/range-partitioner.js";
export { RDD } from "./api/rdd/rdd.js";
export { SparkConf } from "./api/spark-conf.js";
export { TaskContext } from "./api/task-context.js";
export { Accumulator, AccumulatorV2, CollectionAccumulator } from "./closure/accumulator.js";
export { Broadcast } from "./closure/broadcast.js";
export type { Settings } from "./conf/conf.js";
export { JobCancelled, TaskError } from "./driver/errors.js";
export type { Paths } from "./io/listing.js";
export type * from "./io/options.js";
export { HashPartitioner, Partitioner, type Partitioning } from "./lineage/partitioner.js";
export { type PersistOptions, StorageLevel, type StorageLevelName } from "./plan/storage-level.js";
export type { RDDStorageInfo, Status } from "./status/snapshot.js";
