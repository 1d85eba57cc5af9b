package kindling;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Semaphore;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkThrowable;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;

/** Runs one query of Spark SQL on a thread of its own, and tells Node how it ended. sql/messages.ts has its fields. */
final class SqlQuery extends Daemon {
  /** The local property that holds Node's id of the query. */
  static final String QUERY = "kindling.query";

  private final int id;
  private final Frame order;
  private final SqlQueries queries;
  /** Node allows each further round of rows, so that it is never far behind. */
  private final Semaphore allowed = new Semaphore(1);
  private volatile boolean cancelled;

  SqlQuery(Frame order, SqlQueries queries) {
    super("kindling-query");
    id = order.integer("query");
    this.order = order;
    this.queries = queries;
  }

  void allowMore() {
    allowed.release();
  }

  /** A query may be between two of its jobs, so this goes on cancelling until the query has ended. */
  void cancel(final SparkContext sc) {
    if (cancelled) return;
    cancelled = true;
    allowMore();
    final SqlQuery query = this;
    new Daemon("kindling-query-cancel") {
      @Override
      void work() throws InterruptedException {
        while (query.isAlive()) {
          sc.cancelJobGroup(query.group());
          query.join(100);
        }
      }
    }.start();
  }

  @Override
  void work() {
    Frame ended = new Frame("queryEnded").with("query", id);
    SqlViews views = null;
    try {
      SparkSession spark = queries.session();
      views = new SqlViews(spark);
      if (order.text("dropView") != null) SqlCache.drop(spark, order.text("dropView"));
      else execute(spark, views, ended);
    } catch (Throwable error) {
      describe(error, ended);
    }
    if (views != null) views.drop();
    queries.forget(id);
    Bridge.node.send(ended);
  }

  String group() {
    return "kindling-query-" + id;
  }

  /** Executors read the session's settings from a job's properties. */
  private void label(SparkContext sc) {
    sc.setLocalProperties(new Properties());
    sc.setJobGroup(group(), order.text("name"), true);
    sc.setLocalProperty(QUERY, String.valueOf(id));
    Map settings = order.map("settings");
    for (Object key : settings.keySet()) sc.setLocalProperty((String) key, (String) settings.get(key));
  }

  private void execute(SparkSession spark, SqlViews views, Frame ended) throws Exception {
    label(spark.sparkContext());
    Map output = order.map("output");
    Dataset rows;
    SqlCache cache = null;
    // Queries share the session, and analysis is where its time zone enters a plan.
    synchronized (spark) {
      rows = analyze(spark, views);
      if ("cache".equals(output.get("kind"))) cache = new SqlCache(spark, rows, output);
    }
    SparkPlan ran = cache == null ? produce(rows, output, ended) : cache.fill(ended);
    if (ran != null && order.flag("profile")) ended.with("operators", SqlOperators.of(ran));
  }

  private Dataset analyze(SparkSession spark, SqlViews views) throws ReflectiveOperationException {
    Map settings = order.map("settings");
    for (Object key : settings.keySet()) spark.conf().set((String) key, (String) settings.get(key));
    views.define(order.list("views"), order.parts);
    return spark.sql(order.text("text")).selectExpr(texts(order.list("columns")));
  }

  /** Gives the plan that ran, or null for a write, whose plan Spark keeps to itself. */
  private SparkPlan produce(Dataset rows, Map output, Frame ended) throws InterruptedException {
    switch ((String) output.get("kind")) {
      case "rows":
        sendRows(chunksOf(rows));
        break;
      case "chunks":
        List ranges = chunksOf(rows).mapPartitions(new Chunks.Write((String) output.get("directory"))).collect();
        ended.with("ranges", new ArrayList(ranges));
        break;
      default:
        DataFrameWriter writer = rows.write().options((Map) output.get("options"));
        List folders = (List) output.get("partitionBy");
        if (!folders.isEmpty()) writer.partitionBy(texts(folders));
        writer.mode("append").parquet((String) output.get("directory"));
        return null;
    }
    return rows.queryExecution().executedPlan();
  }

  private JavaRDD chunksOf(Dataset rows) {
    Chunks.Encode encode = new Chunks.Encode(rows.schema());
    if (!order.flag("takesFirst")) return rows.queryExecution().toRdd().toJavaRDD().mapPartitions(encode);
    // As an RDD, a limit computes every partition and keeps the rows that happen to arrive first.
    Iterator chunks = encode.call(Arrays.asList(rows.queryExecution().executedPlan().executeCollect()).iterator());
    List taken = new ArrayList();
    while (chunks.hasNext()) taken.add(chunks.next());
    return new JavaSparkContext(rows.sparkSession().sparkContext()).parallelize(taken, 1);
  }

  /** In rounds of as many partitions as run at once. */
  private void sendRows(JavaRDD chunks) throws InterruptedException {
    int total = chunks.getNumPartitions();
    int next = 0;
    while (next < total) {
      allowed.acquire();
      if (cancelled) return;
      int[] round = new int[Math.min(total - next, chunks.context().defaultParallelism())];
      for (int i = 0; i < round.length; i++) round[i] = next++;
      List<Object> all = new ArrayList<Object>();
      for (List partition : chunks.collectPartitions(round)) all.addAll(partition);
      Bridge.node.send(new Frame("rows").with("query", id).carrying((byte[][]) all.toArray(new byte[0][])));
    }
  }

  /** Spark wraps a task's error in those of its stage and its file. The innermost with a class is the one to report. */
  private static void describe(Throwable error, Frame ended) {
    ended.with("error", Bridge.describe(error));
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      String errorClass = cause instanceof SparkThrowable ? ((SparkThrowable) cause).getErrorClass() : null;
      if (errorClass != null) ended.with("errorClass", errorClass).with("error", cause.getMessage());
    }
  }

  private static String[] texts(List list) {
    return (String[]) list.toArray(new String[0]);
  }
}
