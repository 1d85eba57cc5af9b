// What a program imports from the package, and what a cell finds ready.

export type { Settings } from "./conf/conf.js";
export { JobCancelled, TaskError } from "./driver/errors.js";
export { KMeans, type KMeansIteration, type KMeansOptions } from "./ml/kmeans.js";
export { KMeansModel } from "./ml/kmeans-model.js";
export type { BoundedDouble } from "./rdd/bounded-double.js";
export { SparkContext } from "./rdd/context.js";
export type * from "./rdd/files/options.js";
export { HashPartitioner, Partitioner, type Partitioning, RangePartitioner } from "./rdd/partitioner.js";
export { RDD } from "./rdd/rdd.js";
export type { StatCounter } from "./rdd/stat-counter.js";
export { StorageLevel } from "./rdd/storage-level.js";
export { Accumulator, AccumulatorV2, CollectionAccumulator } from "./shared/accumulator.js";
export { Broadcast } from "./shared/broadcast.js";
export type { RDDStorageInfo, Status } from "./status/snapshot.js";
