package kindling;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** What executors fetch from the driver by key: slices of collections, broadcast values and shipped files. */
final class SharedValues {
  private final Map<String, Object> values = new ConcurrentHashMap<String, Object>();

  /** For a value that one task reads. */
  void put(String key, Object value) {
    values.put(key, value);
  }

  /** For a value that every executor reads, which they then pass among themselves. */
  void broadcast(JavaSparkContext sc, String key, Object value) {
    values.put(key, sc.broadcast(value));
  }

  void remove(String key) {
    Object value = values.remove(key);
    if (value instanceof Broadcast) ((Broadcast) value).destroy();
  }

  Object get(String key) {
    return values.get(key);
  }
}
