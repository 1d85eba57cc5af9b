package kindling;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The temporary views that one query reads its scans through. sql/views.ts describes them. */
final class SqlViews {
  private final SparkSession spark;
  private final List<String> names = new ArrayList<String>();

  SqlViews(SparkSession spark) {
    this.spark = spark;
  }

  /** {@code parts} are the chunks that came with the query. */
  void define(List views, byte[][] parts) throws ReflectiveOperationException {
    StructType fileSchema = null;
    for (Object described : views) {
      Map view = (Map) described;
      Dataset rows;
      if (view.containsKey("paths")) {
        String[] paths = (String[]) ((List) view.get("paths")).toArray(new String[0]);
        // Spark runs a job to find a schema, so files that are alike share one.
        if (!Boolean.TRUE.equals(view.get("likeLast"))) fileSchema = spark.read().parquet(paths[0]).schema();
        rows = spark.read().schema(fileSchema).parquet(paths);
      } else {
        rows = fromChunks(view, parts);
      }
      String name = (String) view.get("name");
      rows.toDF(positionalNames(rows.columns().length)).createOrReplaceTempView(name);
      names.add(name);
    }
  }

  /** Not through the catalog, which would also drop every cache that was made from these views. */
  void drop() {
    for (Object name : names) spark.sessionState().catalog().dropTempView((String) name);
  }

  private Dataset fromChunks(Map view, byte[][] parts) throws ReflectiveOperationException {
    JavaSparkContext sc = new JavaSparkContext(spark.sparkContext());
    StructType schema = StructType.fromDDL((String) view.get("schema"));
    int first = ((Number) view.get("firstPart")).intValue();
    int end = ((Number) view.get("endPart")).intValue();
    List held = new ArrayList(Arrays.asList((Object[]) parts).subList(first, end));
    List ranges = (List) view.get("ranges");
    JavaRDD chunks = sc.parallelize(held, Math.max(1, Math.min(held.size(), sc.defaultParallelism().intValue())));
    if (!ranges.isEmpty()) chunks = chunks.union(sc.parallelize(ranges, ranges.size()).flatMap(new Chunks.Read()));
    RDD rows = chunks.flatMap(new Chunks.Decode(schema)).rdd();
    // Spark 4 has this method only on a subclass, which Spark 3 lacks.
    Class[] parameters = {RDD.class, StructType.class, boolean.class};
    Method create = spark.getClass().getMethod("internalCreateDataFrame", parameters);
    return (Dataset) create.invoke(spark, new Object[] {rows, schema, Boolean.FALSE});
  }

  private static String[] positionalNames(int count) {
    String[] names = new String[count];
    for (int i = 0; i < count; i++) names[i] = "c" + i;
    return names;
  }
}
