package kindling;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkContext;

/** Answers what Node blocks on. It does so off the command thread, since a file system may hang. */
final class Calls {
  private static final long QUIET_MS = 1000;
  private static final long REGISTRATION_MS = 15000;

  private final SparkContext sc;
  private final HadoopFiles files;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean executorsAwaited;

  Calls(SparkContext sc) {
    this.sc = sc;
    files = new HadoopFiles(sc.hadoopConfiguration());
  }

  void answer(final Frame call) {
    threads.execute(new Runnable() {
      @Override
      public void run() {
        Bridge.node.send(reply(call).with("call", call.number("call")));
      }
    });
  }

  Frame reply(Frame call) {
    return call.type().equals("parallelism") ? new Frame("reply").with("value", parallelism()) : files.serve(call);
  }

  /** Spark counts the cores that have registered, so the first answer waits until they stop arriving. */
  private int parallelism() {
    long start = System.currentTimeMillis();
    long changed = start;
    int executors = 0;
    while (!executorsAwaited) {
      long now = System.currentTimeMillis();
      int registered = sc.getExecutorIds().size();
      if (registered != executors) changed = now;
      executors = registered;
      executorsAwaited = now - start > REGISTRATION_MS || (executors > 0 && now - changed > QUIET_MS);
      LockSupport.parkNanos(50000000L);
    }
    return sc.defaultParallelism();
  }
}
