package kindling;

import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.spark.SparkContext;

/** The time that an application waits in YARN's queue, during which SparkContext's constructor does not return. */
final class YarnQueue {
  private static volatile SparkContext waiting;

  static void enter(SparkContext sc) {
    waiting = sc;
    Bridge.node.send(new Frame("queued"));
  }

  static void leave() {
    waiting = null;
  }

  /** Spark would leave the application in the queue, where it holds up others and then starts with no driver. */
  static void withdraw() {
    SparkContext sc = waiting;
    if (sc == null) return;
    try {
      ApplicationId id = ApplicationId.fromString(sc.schedulerBackend().applicationId());
      YarnClient client = YarnClient.createYarnClient();
      client.init(sc.hadoopConfiguration());
      client.start();
      client.killApplication(id);
    } catch (Exception notSubmitted) {
      return;
    }
  }
}
