package kindling;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.broadcast.Broadcast;

/** The line from executors to the driver, over Spark's own RPC. */
public final class Plugin implements SparkPlugin {
  static volatile PluginContext executor;

  /** Passes a frame to Node. It waits for the driver, so that the frame arrives before the task's end does. */
  static void tell(Frame frame) {
    ask(frame);
  }

  /** One of the driver's {@link SharedValues}. */
  static Object fetch(String key) {
    Object value = ((Object[]) ask(key))[0];
    if (value == null) throw new WorkerException("The driver no longer holds " + key);
    return value instanceof Broadcast ? ((Broadcast) value).value() : value;
  }

  static Object ask(Object message) {
    try {
      // Spark's RPC cannot load this package's classes, so a frame travels as its bytes.
      return executor.ask(message instanceof Frame ? (Object) ((Frame) message).encode() : message);
    } catch (Exception error) {
      throw new WorkerException("The executor could not reach the driver: " + Bridge.describe(error));
    }
  }

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Map init(SparkContext sc, PluginContext context) {
        // This is before the first executor can register.
        sc.addSparkListener(new EventRelay());
        ExecutorWatch.start(sc);
        if (sc.master().equals("yarn")) YarnQueue.enter(sc);
        return Collections.emptyMap();
      }

      @Override
      public Object receive(Object message) throws IOException {
        if (message instanceof String) return new Object[] {Bridge.SHARED.get((String) message)};
        if (message instanceof Map) return FileCopies.digestSoFar((Map) message);
        Bridge.node.send(new Frame((byte[][]) message));
        return Boolean.TRUE;
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map extraConf) {
        Plugin.executor = context;
      }

      @Override
      public void shutdown() {
        WorkerPool.killAll();
      }
    };
  }
}
