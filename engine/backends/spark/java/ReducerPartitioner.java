package kindling;

import org.apache.spark.Partitioner;

/** Sends a batch to the reducer that the worker chose for it. */
final class ReducerPartitioner extends Partitioner {
  private final int reducers;

  ReducerPartitioner(int reducers) {
    this.reducers = reducers;
  }

  @Override
  public int numPartitions() {
    return reducers;
  }

  @Override
  public int getPartition(Object key) {
    return ((BatchKey) key).reducer;
  }
}
