package kindling;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkContext;
import org.apache.spark.util.Utils;

/** Answers what Node blocks on. It does so off the command thread, since a file system may hang. */
final class Calls {
  private static final long QUIET_MS = 1000;
  private static final long REGISTRATION_MS = 15000;
  private static final List CHANGES =
      Arrays.asList(new String[] {"createFile", "writeFile", "closeFile", "makeDirectories", "rename", "removeFile"});

  private final SparkContext sc;
  private final HadoopFiles files;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean executorsAwaited;
  /** Node may stop waiting for a change, and then undo it. So later calls wait until that change has ended. */
  private CountDownLatch lastChange = new CountDownLatch(0);

  Calls(SparkContext sc) {
    this.sc = sc;
    files = new HadoopFiles(sc.hadoopConfiguration());
    // Dynamic allocation may ask for no executor until there is a task.
    executorsAwaited = Utils.isDynamicAllocationEnabled(sc.getConf())
        && Utils.getDynamicAllocationInitialExecutors(sc.getConf()) == 0;
  }

  void answer(final Frame call) {
    final CountDownLatch earlier = lastChange;
    final CountDownLatch done = new CountDownLatch(1);
    if (CHANGES.contains(call.type())) lastChange = done;
    threads.submit(new Callable() {
      @Override
      public Object call() throws InterruptedException {
        try {
          earlier.await();
          Bridge.node.send(reply(call).with("call", call.number("call")));
          return null;
        } finally {
          done.countDown();
        }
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
