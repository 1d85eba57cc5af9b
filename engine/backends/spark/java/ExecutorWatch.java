package kindling;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.ExecutorLossReason;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorMetricsUpdate;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;

/**
 * Replaces an executor whose heartbeats have stopped, for which Spark would wait two to three minutes. It counts the
 * seconds that it saw pass, and not the clock's, so that a laptop's sleep is not taken for silence.
 */
final class ExecutorWatch extends SparkListener {
  private final SparkContext sc;
  private final long limit;
  /** The seconds since each executor's last heartbeat. */
  private final Map<String, Integer> silences = new ConcurrentHashMap<String, Integer>();

  private ExecutorWatch(SparkContext sc, long limit) {
    this.sc = sc;
    this.limit = limit;
  }

  /** Whoever has set Spark's own timeout, as for long pauses of the garbage collector, keeps it. */
  static void start(SparkContext sc) {
    SparkConf conf = sc.getConf();
    if (conf.contains("spark.network.timeout") || conf.contains("spark.storage.blockManagerHeartbeatTimeoutMs")) return;
    long interval = conf.getTimeAsMs("spark.executor.heartbeatInterval", "10s") / 1000;
    // An executor's first heartbeat comes after up to two intervals.
    final ExecutorWatch watch = new ExecutorWatch(sc, 2 * interval + conf.getInt(Worker.HEARTBEAT_TIMEOUT, 0));
    sc.addSparkListener(watch);
    new Daemon("kindling-executor-watch") {
      @Override
      void work() throws InterruptedException {
        while (true) {
          Thread.sleep(1000);
          watch.countSecond();
        }
      }
    }.start();
  }

  @Override
  public void onExecutorAdded(SparkListenerExecutorAdded event) {
    silences.put(event.executorId(), 0);
  }

  @Override
  public void onExecutorMetricsUpdate(SparkListenerExecutorMetricsUpdate event) {
    silences.replace(event.execId(), 0);
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
    silences.remove(event.executorId());
  }

  void countSecond() {
    for (Object element : silences.entrySet()) {
      Map.Entry entry = (Map.Entry) element;
      Integer seconds = (Integer) entry.getValue();
      boolean counted = silences.replace(entry.getKey(), seconds, seconds.intValue() + 1);
      if (!counted || seconds.intValue() <= limit) continue;
      silences.remove(entry.getKey());
      replace((String) entry.getKey());
    }
  }

  /** A host that is cut off never confirms the kill, so the scheduler is told of the loss as well. */
  private void replace(String executor) {
    sc.killAndReplaceExecutor(executor);
    if (!(sc.schedulerBackend() instanceof CoarseGrainedSchedulerBackend)) return;
    ExecutorLossReason reason = new ExecutorLossReason("gave no sign of life for " + limit + " s");
    ((CoarseGrainedSchedulerBackend) sc.schedulerBackend()).removeExecutor(executor, reason);
  }
}
