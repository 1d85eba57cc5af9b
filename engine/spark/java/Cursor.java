package kindling;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.ShuffledRDDPartition;
import org.apache.spark.storage.BlockStatus;
import org.apache.spark.storage.RDDBlockId;
import scala.Option;
import scala.Tuple2;
import scala.collection.Iterator;

/** One reading of one partition of an input. */
final class Cursor {
  private static final int REPLY_BYTES = 1 << 20;

  final int partition;
  private final Input input;
  private final TaskContext context;
  private Iterator batches;
  /** Where the block was before it was read. One that is not here is on another executor, or gets computed. */
  private String location;

  Cursor(Input input, int partition, TaskContext context) {
    this.input = input;
    this.partition = partition;
    this.context = context;
  }

  /** Has Spark find the partition, or compute and store it. */
  void open() {
    if (batches != null) return;
    if (!input.isShuffle()) location = locate();
    batches = input.rdd().iterator(new ShuffledRDDPartition(partition), context);
  }

  Frame next() {
    open();
    List<byte[]> parts = new ArrayList<byte[]>();
    for (long size = 0; size < REPLY_BYTES && batches.hasNext(); ) {
      Object element = batches.next();
      byte[] batch = (byte[]) (input.isShuffle() ? ((Tuple2) element)._2() : element);
      parts.add(batch);
      size += batch.length;
    }
    return new Frame("reply")
        .with("more", batches.hasNext())
        .with("from", location)
        .carrying((byte[][]) parts.toArray(new byte[0][]));
  }

  private String locate() {
    Option status = SparkEnv.get().blockManager().getStatus(new RDDBlockId(input.rdd().id(), partition));
    if (status.isEmpty()) return "remote";
    return ((BlockStatus) status.get()).memSize() > 0 ? "memory" : "disk";
  }
}
