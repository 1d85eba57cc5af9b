package kindling;

import java.io.File;
import java.io.IOException;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.spark.TaskContext;

/** An executor's workers. There is no cap: a task holds a second one while it computes a persisted parent. */
final class WorkerPool {
  private static final long CANCEL_CHECK_MS = 50;

  private static final Deque<Worker> IDLE = new ConcurrentLinkedDeque<Worker>();
  private static final Map<Worker, TaskContext> BUSY = new ConcurrentHashMap<Worker, TaskContext>();

  static {
    // A thread that waits on a pipe cannot be interrupted, so a cancelled task is ended from outside.
    new Daemon("kindling-cancel") {
      @Override
      void work() throws InterruptedException {
        while (true) {
          Thread.sleep(WorkerPool.CANCEL_CHECK_MS);
          WorkerPool.killCancelled();
        }
      }
    }.start();
    new Daemon("kindling-worker-watch") {
      @Override
      void work() throws InterruptedException {
        while (true) {
          Thread.sleep(1000);
          WorkerPool.killStopped();
        }
      }
    }.start();
  }

  static Worker borrow(TaskContext context) {
    try {
      File mirror = Mirror.install(Integer.parseInt(context.getLocalProperty(JobSubmitter.BUNDLES)));
      Worker worker = (Worker) IDLE.pollFirst();
      while (worker != null && !worker.isAlive()) {
        worker.kill();
        worker = (Worker) IDLE.pollFirst();
      }
      if (worker == null) worker = new Worker(mirror);
      BUSY.put(worker, context);
      return worker;
    } catch (IOException error) {
      throw new WorkerException("The executor could not set up a Node worker: " + error);
    }
  }

  /** The worker that ran last is the warmest, so it is the next to be borrowed. */
  static void giveBack(Worker worker) {
    if (BUSY.remove(worker) != null) IDLE.addFirst(worker);
  }

  /** For a worker that is in the middle of a task. */
  static void discard(Worker worker) {
    BUSY.remove(worker);
    worker.kill();
  }

  static void killCancelled() {
    for (Object element : BUSY.entrySet()) {
      Map.Entry entry = (Map.Entry) element;
      boolean cancelled = ((TaskContext) entry.getValue()).isInterrupted();
      if (cancelled && BUSY.remove(entry.getKey(), entry.getValue())) ((Worker) entry.getKey()).kill();
    }
  }

  static void killStopped() {
    for (Object worker : IDLE) ((Worker) worker).killIfStopped();
    for (Object worker : BUSY.keySet()) ((Worker) worker).killIfStopped();
  }

  static void killAll() {
    for (Object worker : IDLE) ((Worker) worker).kill();
    for (Object worker : BUSY.keySet()) ((Worker) worker).kill();
  }
}
