package kindling;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/**
 * One partition of a fragment, evaluated by a worker. Spark's task thread serves the worker's requests while it
 * waits for the next batch. It writes only when the worker waits for a reply, so the two cannot deadlock.
 */
final class WorkerTask implements Iterator, TaskCompletionListener {
  private final Fragment fragment;
  private final int partition;
  private final TaskContext context;
  /** For each input, a partition that was opened ahead and that the worker has not yet asked for. */
  private final Cursor[] openedAhead;
  private final List<Cursor> cursors = new ArrayList<Cursor>();
  private HadoopFiles files;
  /** Null once the worker has finished. */
  private Worker worker;
  private Object output;
  private int outputs;

  WorkerTask(Fragment fragment, int partition, TaskContext context) {
    this.fragment = fragment;
    this.partition = partition;
    this.context = context;
    openedAhead = new Cursor[fragment.inputs.length];
    for (int i = 0; i < openedAhead.length; i++) openAhead(i);
    worker = WorkerPool.borrow(context);
    context.addTaskCompletionListener(this);
    worker.send(new Frame("task")
        .with("fragment", fragment.key)
        .with("partition", partition)
        .with("attempt", context.taskAttemptId())
        .with("attemptNumber", context.attemptNumber())
        .with("stageId", context.stageId())
        .with("scope", context.getLocalProperty(JobSubmitter.SCOPE)));
  }

  /** Persisted parents are computed before this task takes a worker, so that a chain of them needs only one. */
  private void openAhead(int index) {
    Input input = fragment.inputs[index];
    List parents = input.parentsOf(partition);
    if (input.isShuffle() || parents.isEmpty()) return;
    openedAhead[index] = new Cursor(input, ((Integer) parents.get(0)).intValue(), context);
    openedAhead[index].open();
  }

  @Override
  public boolean hasNext() {
    while (output == null && worker != null) serve(worker.receive());
    return output != null;
  }

  @Override
  public Object next() {
    if (!hasNext()) throw new NoSuchElementException();
    Object batch = output;
    output = null;
    return batch;
  }

  @Override
  public void onTaskCompletion(TaskContext completed) {
    if (worker != null) WorkerPool.discard(worker);
    if (files != null) files.closeAll();
  }

  private void serve(Frame request) {
    switch (request.type()) {
      case "output":
        output = request.parts[0];
        if (fragment.writesShuffle) output = new Tuple2(keyFor(request.integer("bucket")), output);
        break;
      case "fetch":
        worker.send(new Frame("reply").carrying(fetch(request.text("key"))));
        break;
      case "open":
        cursors.add(open(request.integer("input"), request.integer("partition")));
        break;
      case "read":
        worker.send(read(request.integer("cursor")));
        break;
      case "isCopy":
        worker.send(new Frame("reply").with("value", FileCopies.match(request.map("listed"), request.map("found"))));
        break;
      case "log":
        Plugin.tell(request.with("stage", context.stageId()).with("partition", context.partitionId()));
        break;
      case "report":
        finish(request);
        break;
      default:
        if (files == null) files = new HadoopFiles(((SerializableConfiguration) Plugin.fetch("hadoop")).value());
        worker.send(files.serve(request));
    }
  }

  private BatchKey keyFor(int reducer) {
    return new BatchKey(reducer, partition, outputs++);
  }

  private byte[][] fetch(String key) {
    byte[] blob = (byte[]) fragment.blobs.get(key);
    return blob != null ? new byte[][] {blob} : (byte[][]) Plugin.fetch(key);
  }

  private Cursor open(int input, int parent) {
    Cursor ahead = openedAhead[input];
    if (ahead == null || ahead.partition != parent) return new Cursor(fragment.inputs[input], parent, context);
    openedAhead[input] = null;
    return ahead;
  }

  private Frame read(int cursor) {
    Frame reply = ((Cursor) cursors.get(cursor)).next();
    // A finished cursor would otherwise hold its block or its sorted batches until the task ends.
    if (!reply.flag("more")) cursors.set(cursor, null);
    return reply;
  }

  private void finish(Frame report) {
    WorkerPool.giveBack(worker);
    worker = null;
    Plugin.tell(report.with("task", context.taskAttemptId()));
    if (report.text("error") != null) throw new WorkerException(report.text("error"));
    if (fragment.writesBlock) output = Cursor.END_OF_BLOCK;
  }
}
