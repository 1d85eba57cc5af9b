package kindling;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.spark.NarrowDependency;
import org.apache.spark.rdd.RDD;
import scala.collection.JavaConverters;

/** A fragment's dependency on a persisted fragment or on the reduce side of a shuffle. */
final class Input extends NarrowDependency {
  /** The parent partitions of each partition that has any, or null if they match one to one. */
  private final Map<String, List<Integer>> parents;

  Input(RDD rdd, Map<String, List<Integer>> parents) {
    super(rdd);
    this.parents = parents;
  }

  boolean isShuffle() {
    return !(rdd() instanceof FragmentRDD);
  }

  List<Integer> parentsOf(int partition) {
    if (parents == null) return Collections.singletonList(partition);
    List found = (List) parents.get(String.valueOf(partition));
    return found == null ? Collections.emptyList() : found;
  }

  @Override
  public scala.collection.immutable.List getParents(int partition) {
    return JavaConverters.asScalaBuffer(parentsOf(partition)).toList();
  }
}
