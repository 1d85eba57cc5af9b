package kindling;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.ShuffledRDDPartition;
import org.apache.spark.storage.BlockStatus;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.unsafe.Platform;
import scala.Option;
import scala.Tuple2;
import scala.collection.Iterator;

/** One reading of one partition of an input. */
final class Cursor {
  /** The last batch of every block. Spark would take a file that has been cut short for a smaller block. */
  static final byte[] END_OF_BLOCK = new byte[0];
  private static final int REPLY_BYTES = 1 << 20;

  final int partition;
  private final Input input;
  private final TaskContext context;
  private Iterator batches;
  private boolean endSeen;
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
    try {
      batches = input.rdd().iterator(new ShuffledRDDPartition(partition), context);
    } catch (Exception error) {
      fail(error);
    }
  }

  Frame next() {
    open();
    Frame reply = new Frame("reply").with("from", location);
    try {
      reply.carrying(take()).with("more", batches.hasNext());
      boolean cutShort = !batches.hasNext() && !input.isShuffle() && !endSeen;
      if (cutShort) throw new IllegalStateException("A cache file is cut short");
    } catch (Exception error) {
      fail(error);
    }
    return reply;
  }

  private byte[][] take() {
    List<byte[]> parts = new ArrayList<byte[]>();
    for (long size = 0; size < REPLY_BYTES && batches.hasNext(); ) {
      Object element = batches.next();
      byte[] batch = (byte[]) (input.isShuffle() ? ((Tuple2) element)._2() : element);
      endSeen = batch.length == 0;
      if (!endSeen) parts.add(batch);
      size += batch.length;
    }
    return (byte[][]) parts.toArray(new byte[0][]);
  }

  /** Spark keeps a block whose file is corrupt. Dropping it lets the task's next attempt compute it again. */
  private void fail(Exception error) {
    boolean unreadable = !input.isShuffle() && !(error instanceof WorkerException) && !context.isInterrupted();
    if (unreadable) SparkEnv.get().blockManager().master().removeBlock(block());
    Platform.throwException(error);
  }

  private String locate() {
    Option status = SparkEnv.get().blockManager().getStatus(block());
    if (status.isEmpty()) return "remote";
    return ((BlockStatus) status.get()).memSize() > 0 ? "memory" : "disk";
  }

  private RDDBlockId block() {
    return new RDDBlockId(input.rdd().id(), partition);
  }
}
