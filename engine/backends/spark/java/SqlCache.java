package kindling;

import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;

/** A DataFrame in Spark's own cache, behind a temporary view. sql/caches.ts is the other half. */
final class SqlCache {
  private static final String RDD_NAME = "In-memory table ";
  private static final String PREFIX = "kindling_cache_";

  private final SparkSession spark;
  private final String name;

  /** Spark plans a query when it is cached, so call this where the session's settings are those of the query. */
  SqlCache(SparkSession spark, Dataset rows, Map output) {
    this.spark = spark;
    name = (String) output.get("name");
    // Spark reads a cache for any equal plan, even if the files have changed. No other plan has this condition.
    Dataset own = rows.where("'" + name + "' IS NOT NULL");
    if (Boolean.TRUE.equals(output.get("isOrdered"))) {
      own = own.selectExpr(new String[] {"*", "monotonically_increasing_id() AS position"});
    }
    own.createOrReplaceTempView(name);
    spark.catalog().cacheTable(name, FragmentTable.level((Map) output.get("level")));
  }

  /** The name of the view whose blocks an RDD of this name holds, or null. */
  static String viewOf(String rddName) {
    String rest = rddName == null ? "" : rddName.replace("`", "");
    return rest.startsWith(RDD_NAME + PREFIX) ? rest.substring(RDD_NAME.length()) : null;
  }

  /** Computes every partition, and gives the plan that did. */
  SparkPlan fill(Frame ended) {
    Dataset counted = spark.sql("SELECT count(*) FROM " + name);
    ended.with("rows", ((Row) counted.collectAsList().get(0)).getLong(0));
    InMemoryRelation cached = (InMemoryRelation) counted.queryExecution().withCachedData().collectLeaves().head();
    ended.with("numPartitions", cached.cacheBuilder().cachedColumnBuffers().getNumPartitions());
    try {
      // Node takes a block that it has not heard of by the end for one that did not fit.
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } catch (TimeoutException busy) {
      // The news of those blocks corrects that when it comes.
    }
    return cached.cachedPlan();
  }

  /** Waits, so that the next job finds the room free. The caches that were made from it stay. */
  static void drop(SparkSession spark, String name) {
    if (!spark.catalog().tableExists(name)) return;
    try {
      spark.table(name).unpersist(true);
    } finally {
      spark.catalog().dropTempView(name);
    }
  }
}
