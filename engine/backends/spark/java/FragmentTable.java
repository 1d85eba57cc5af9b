package kindling;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.ContextCleaner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.StorageLevels;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.StorageLevel;

/** The Spark RDDs that Node has defined, by Node's handles. Keeping them is what keeps blocks and map output. */
final class FragmentTable {
  private final Map<Integer, FragmentRDD> fragments = new HashMap<Integer, FragmentRDD>();
  /** The reduce side of each fragment that writes a shuffle. */
  private final Map<Integer, RDD> shuffles = new HashMap<Integer, RDD>();
  /** By Spark's RDD id. The listener's thread reads it. */
  private final Map<Integer, Integer> handles = new ConcurrentHashMap<Integer, Integer>();

  FragmentRDD fragment(int handle) {
    return (FragmentRDD) fragments.get(handle);
  }

  /** Null for an RDD that has been dropped. */
  Integer handleOf(int sparkId) {
    return (Integer) handles.get(sparkId);
  }

  /** Creates a fragment's RDD, or gives an existing one a new definition. */
  void define(SparkContext sc, Frame command) throws ReflectiveOperationException {
    int handle = command.integer("handle");
    int reducers = command.integer("reducers");
    FragmentRDD rdd = fragment(handle);
    if (rdd == null) {
      rdd = new FragmentRDD(sc, command.integer("numPartitions"));
      rdd.setName(command.text("name"));
      fragments.put(handle, rdd);
      handles.put(rdd.id(), handle);
    }
    rdd.define(new Fragment(command, inputs(command.list("inputs"))), level(command.map("level")));
    if (reducers > 0 && !shuffles.containsKey(handle)) {
      JavaPairRDD batches = JavaPairRDD.fromJavaRDD((JavaRDD) rdd.toJavaRDD());
      shuffles.put(handle, batches.repartitionAndSortWithinPartitions(new ReducerPartitioner(reducers)).rdd());
    }
  }

  void drop(SparkContext sc, int handle) {
    FragmentRDD rdd = (FragmentRDD) fragments.remove(handle);
    RDD shuffled = (RDD) shuffles.remove(handle);
    // An interrupt can stop Node between choosing a handle and defining it.
    if (rdd == null) return;
    handles.remove(rdd.id());
    if (rdd.getStorageLevel().isValid()) unpersist(rdd);
    if (shuffled != null && sc.cleaner().isDefined()) {
      int shuffle = ((ShuffleDependency) shuffled.dependencies().head()).shuffleId();
      ((ContextCleaner) sc.cleaner().get()).doCleanupShuffle(shuffle, false);
    }
  }

  /** Waits, so that the next job finds the room free. */
  private static void unpersist(RDD rdd) {
    try {
      rdd.unpersist(true);
    } catch (Exception executorLost) {
      rdd.unpersist(false);
    }
  }

  private Input[] inputs(List descriptions) {
    Input[] inputs = new Input[descriptions.size()];
    for (int i = 0; i < inputs.length; i++) {
      Map description = (Map) descriptions.get(i);
      Object handle = description.get("handle");
      RDD parent = (RDD) (shuffles.containsKey(handle) ? shuffles.get(handle) : fragments.get(handle));
      inputs[i] = new Input(parent, (Map) description.get("parents"));
    }
    return inputs;
  }

  static StorageLevel level(Map level) {
    if (level == null) return StorageLevels.NONE;
    return StorageLevels.create(
        Boolean.TRUE.equals(level.get("useDisk")),
        Boolean.TRUE.equals(level.get("useMemory")),
        Boolean.TRUE.equals(level.get("useOffHeap")),
        Boolean.TRUE.equals(level.get("deserialized")),
        ((Number) level.get("replication")).intValue());
  }
}
