package kindling;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;

/**
 * The Spark application: a driver that does what Node tells it. It lives as long as its standard input is open.
 *
 * <p>Spark's own Janino compiles this package, so that users need no JDK. Janino has no lambdas and ignores type
 * arguments, hence the anonymous classes and the casts.
 */
public final class Bridge {
  private static final int TOKEN_BYTES = 32;
  private static final long SHUTDOWN_MS = 10000;

  static Connection node;
  static final SharedValues SHARED = new SharedValues();
  static final FragmentTable FRAGMENTS = new FragmentTable();

  /** The argument is the properties file, which may hold secrets and has been read by now. */
  public static void main(String[] args) throws IOException {
    File properties = new File(args[0]);
    properties.delete();
    properties.getParentFile().delete();

    byte[] token = new byte[TOKEN_BYTES];
    new DataInputStream(System.in).readFully(token);
    exitWithParent();
    node = Connection.accept(token);
    try {
      serve(startSpark());
    } catch (Throwable error) {
      node.send(new Frame("closed").with("reason", describe(error)));
      exit();
    }
  }

  private static SparkContext startSpark() {
    SparkConf conf = new SparkConf();
    String plugins = conf.get("spark.plugins", "");
    conf.set("spark.plugins", Plugin.class.getName() + (plugins.isEmpty() ? "" : "," + plugins));
    SparkContext sc = new SparkContext(conf);
    YarnQueue.leave();
    SHARED.broadcast(new JavaSparkContext(sc), "hadoop", new SerializableConfiguration(sc.hadoopConfiguration()));
    node.send(new Frame("ready").with("uiUrl", sc.uiWebUrl().isDefined() ? sc.uiWebUrl().get() : null));
    return sc;
  }

  private static void serve(SparkContext sc) throws Exception {
    JobSubmitter jobs = new JobSubmitter(sc);
    SqlQueries queries = new SqlQueries(sc);
    Calls calls = new Calls(sc);
    while (true) {
      Frame command = node.receive();
      switch (command.type()) {
        case "put":
          SHARED.put(command.text("key"), command.parts);
          break;
        case "broadcast":
          SHARED.broadcast(new JavaSparkContext(sc), command.text("key"), command.parts);
          break;
        case "remove":
          for (Object key : command.list("keys")) SHARED.remove((String) key);
          break;
        case "define":
          FRAGMENTS.define(sc, command);
          break;
        case "drop":
          FRAGMENTS.drop(sc, command.integer("handle"));
          break;
        case "run":
          jobs.submit(FRAGMENTS.fragment(command.integer("job")), command);
          break;
        case "cancel":
          jobs.cancel(command.integer("job"));
          break;
        case "query":
        case "moreRows":
        case "cancelQuery":
          queries.obey(command);
          break;
        default:
          calls.answer(command);
      }
    }
  }

  /** The innermost cause that has something to say. */
  static String describe(Throwable error) {
    Throwable cause = error.getCause();
    if (cause != null && cause.getMessage() != null) return describe(cause);
    return error instanceof Error || error.getMessage() == null ? error.toString() : error.getMessage();
  }

  private static void exitWithParent() {
    new Daemon("kindling-parent") {
      @Override
      void work() throws IOException {
        try {
          while (System.in.read() >= 0) continue;
        } finally {
          Bridge.exit();
        }
      }
    }.start();
  }

  /** Spark's shutdown hook stops the context and removes its files. It gets a bounded time to do so. */
  static void exit() {
    new Daemon("kindling-halt") {
      @Override
      void work() throws InterruptedException {
        Thread.sleep(Bridge.SHUTDOWN_MS);
        Runtime.getRuntime().halt(1);
      }
    }.start();
    YarnQueue.withdraw();
    System.exit(0);
  }
}
