package kindling;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.ExceptionFailure;
import org.apache.spark.FetchFailed;
import org.apache.spark.Resubmitted$;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.TaskKilled;
import org.apache.spark.scheduler.JobFailed;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerBlockManagerAdded;
import org.apache.spark.scheduler.SparkListenerBlockUpdated;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.SparkListenerUnpersistRDD;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.storage.BlockUpdatedInfo;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.RDDInfo;
import scala.collection.Iterator;
import scala.collection.JavaConverters;

/** Passes Spark's listener events to Node, with Node's ids for jobs and RDDs. messages.ts lists them. */
final class EventRelay extends SparkListener {
  /** Node's job id by Spark's. */
  private final Map<Integer, Integer> jobs = new HashMap<Integer, Integer>();
  /** The cached view whose blocks each of these RDDs holds, by Spark's RDD id. */
  private final Map<Integer, String> views = new HashMap<Integer, String>();

  @Override
  public void onBlockManagerAdded(SparkListenerBlockManagerAdded event) {
    if (event.blockManagerId().isDriver()) return;
    Bridge.node.send(new Frame("executorAdded")
        .with("executor", event.blockManagerId().executorId())
        .with("poolBytes", event.maxOnHeapMem().get())
        .with("offHeapBytes", event.maxOffHeapMem().get()));
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
    String reason = event.reason();
    // Spark gives only its words for the cause. An executor that it replaces for its silence has others.
    boolean released = reason.startsWith("Executor killed by driver") || reason.contains("spark scale down");
    Bridge.node.send(new Frame("executorRemoved")
        .with("executor", event.executorId())
        .with("reason", reason)
        .with("released", released));
  }

  @Override
  public void onBlockUpdated(SparkListenerBlockUpdated event) {
    BlockUpdatedInfo info = event.blockUpdatedInfo();
    if (!info.blockId().isRDD()) return;
    RDDBlockId block = (RDDBlockId) info.blockId();
    // A block that leaves memory is reported with the size that it had there.
    Bridge.node.send(new Frame("block")
        .with("handle", Bridge.FRAGMENTS.handleOf(block.rddId()))
        .with("view", views.get(block.rddId()))
        .with("partition", block.splitIndex())
        .with("executor", info.blockManagerId().executorId())
        .with("memoryBytes", info.storageLevel().useMemory() ? (Object) info.memSize() : null)
        .with("diskBytes", info.storageLevel().useDisk() ? (Object) info.diskSize() : null));
  }

  @Override
  public void onUnpersistRDD(SparkListenerUnpersistRDD event) {
    views.remove(event.rddId());
  }

  @Override
  public void onJobStart(SparkListenerJobStart event) {
    String query = event.properties().getProperty(SqlQuery.QUERY);
    if (query != null) {
      Frame started = new Frame("queryJobStarted").with("query", Integer.valueOf(query));
      Bridge.node.send(started.with("stages", JavaConverters.asJavaIterable(event.stageIds())));
      return;
    }
    Integer job = Integer.valueOf(event.properties().getProperty(JobSubmitter.JOB));
    jobs.put(event.jobId(), job);
    List<Object> stages = new ArrayList<Object>();
    for (Iterator infos = event.stageInfos().iterator(); infos.hasNext(); ) {
      StageInfo stage = (StageInfo) infos.next();
      Integer handle = Bridge.FRAGMENTS.handleOf(((RDDInfo) stage.rddInfos().head()).id());
      stages.add(Arrays.asList(new Object[] {handle, stage.stageId()}));
    }
    Bridge.node.send(new Frame("jobStarted").with("job", job).with("stages", stages));
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd event) {
    if (!jobs.containsKey(event.jobId())) return;
    Object result = event.jobResult();
    String error = result instanceof JobFailed ? String.valueOf(((JobFailed) result).exception().getMessage()) : null;
    Bridge.node.send(new Frame("jobEnded").with("job", jobs.remove(event.jobId())).with("error", error));
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted event) {
    StageInfo stage = event.stageInfo();
    for (Iterator infos = stage.rddInfos().iterator(); infos.hasNext(); ) {
      RDDInfo rdd = (RDDInfo) infos.next();
      String view = SqlCache.viewOf(rdd.name());
      if (view != null) views.put(rdd.id(), view);
    }
    Bridge.node.send(new Frame("stageStarted").with("stage", stage.stageId()).with("numTasks", stage.numTasks()));
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    StageInfo stage = event.stageInfo();
    boolean failed = stage.failureReason().isDefined();
    Bridge.node.send(new Frame("stageEnded").with("stage", stage.stageId()).with("failed", failed));
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart event) {
    TaskInfo task = event.taskInfo();
    Bridge.node.send(new Frame("taskStarted")
        .with("task", task.taskId())
        .with("stage", event.stageId())
        .with("partition", task.partitionId())
        .with("executor", task.executorId())
        .with("time", task.launchTime()));
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    Object reason = event.reason();
    // This repeats the end of a map task whose output has been lost.
    if (reason == Resubmitted$.MODULE$) return;
    Bridge.node.send(new Frame("taskEnded")
        .with("task", event.taskInfo().taskId())
        .with("outcome", outcomeOf(reason))
        .with("error", errorOf(reason))
        .with("time", event.taskInfo().finishTime()));
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd event) {
    Bridge.node.send(new Frame("closed").with("reason", ""));
  }

  private static String outcomeOf(Object reason) {
    if (reason instanceof TaskKilled) return "cancelled";
    return reason instanceof TaskFailedReason ? "failed" : "succeeded";
  }

  private static String errorOf(Object reason) {
    if (reason instanceof FetchFailed) return "A shuffle's map output was lost";
    if (reason instanceof ExceptionFailure) {
      ExceptionFailure failure = (ExceptionFailure) reason;
      boolean worded = failure.className().equals(WorkerException.class.getName());
      return worded ? failure.description() : failure.className() + ": " + failure.description();
    }
    return reason instanceof TaskFailedReason ? ((TaskFailedReason) reason).toErrorString() : null;
  }
}
