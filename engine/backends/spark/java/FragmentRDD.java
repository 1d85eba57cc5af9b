package kindling;

import java.lang.reflect.Field;
import java.util.Arrays;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDDPartition;
import org.apache.spark.storage.StorageLevel;
import scala.collection.JavaConverters;
import scala.collection.immutable.Nil$;
import scala.reflect.ClassTag$;

/** The batches that a Node worker makes of a fragment. On the map side of a shuffle, each has a {@link BatchKey}. */
final class FragmentRDD extends RDD {
  private final int numPartitions;
  private volatile Fragment fragment;

  FragmentRDD(SparkContext sc, int numPartitions) {
    super(sc, Nil$.MODULE$, ClassTag$.MODULE$.AnyRef());
    this.numPartitions = numPartitions;
  }

  /**
   * Sets the lineage and the level, and keeps the blocks. Both change when an ancestor is persisted or this RDD is
   * checkpointed. Spark's checkpoints change them too, but it has no public way to do so while jobs run.
   */
  void define(Fragment fragment, StorageLevel level) throws ReflectiveOperationException {
    this.fragment = fragment;
    setField("dependencies_", JavaConverters.asScalaBuffer(Arrays.asList((Object[]) fragment.inputs)).toList());
    if (getStorageLevel().isValid()) setField("storageLevel", level);
    else if (level.isValid()) persist(level);
  }

  private void setField(String name, Object value) throws ReflectiveOperationException {
    Field field = RDD.class.getDeclaredField(name);
    field.setAccessible(true);
    field.set(this, value);
  }

  /** A partition is only its index, as a shuffle's is, so that a task can name any partition of any input. */
  @Override
  public Partition[] getPartitions() {
    Partition[] partitions = new Partition[numPartitions];
    for (int i = 0; i < numPartitions; i++) partitions[i] = new ShuffledRDDPartition(i);
    return partitions;
  }

  /**
   * Shuffles are read in a fixed order and randomness is seeded, so a lost partition comes back the same. Node checks
   * that by checksums. At any other level, Spark would fail right programs whenever map output is lost.
   */
  @Override
  public scala.Enumeration.Value getOutputDeterministicLevel() {
    return DeterministicLevel.DETERMINATE();
  }

  @Override
  public scala.collection.Iterator compute(Partition partition, TaskContext context) {
    return JavaConverters.asScalaIterator(new WorkerTask(fragment, partition.index(), context));
  }
}
