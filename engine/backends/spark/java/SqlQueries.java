package kindling;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/** The SparkSession, which starts with the first query, and the queries that are running in it. */
final class SqlQueries {
  private final SparkContext sc;
  private final Map<Integer, SqlQuery> running = new ConcurrentHashMap<Integer, SqlQuery>();
  private SparkSession spark;

  SqlQueries(SparkContext sc) {
    this.sc = sc;
  }

  synchronized SparkSession session() {
    if (spark == null) spark = SparkSession.builder().getOrCreate();
    return spark;
  }

  void obey(Frame command) {
    int id = command.integer("query");
    if (command.type().equals("query")) {
      SqlQuery started = new SqlQuery(command, this);
      running.put(id, started);
      started.start();
      return;
    }
    SqlQuery query = (SqlQuery) running.get(id);
    if (query == null) return;
    if (command.type().equals("moreRows")) query.allowMore();
    else query.cancel(sc);
  }

  void forget(int id) {
    running.remove(id);
  }
}
