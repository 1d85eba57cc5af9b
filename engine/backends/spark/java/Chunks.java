package kindling;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;

/** What executors do between Spark's rows, chunks and chunk files. rows/chunk-file.ts describes the files. */
final class Chunks {
  private static final int MOST_ROWS = 2048;
  /** A chunk of large rows ends once it has passed this size. */
  private static final int LARGE_BYTES = 8 << 20;
  private static final int PREFIX_BYTES = 4;

  /** A partition's rows as chunks. */
  static final class Encode implements FlatMapFunction {
    final StructType schema;

    Encode(StructType schema) {
      this.schema = schema;
    }

    @Override
    public Iterator call(Object partition) {
      final Iterator rows = (Iterator) partition;
      return new Iterator() {
        @Override
        public boolean hasNext() {
          return rows.hasNext();
        }

        @Override
        public Object next() {
          VectorWriter chunk = new VectorWriter(schema);
          while (chunk.length < MOST_ROWS && chunk.size() < LARGE_BYTES && rows.hasNext()) {
            chunk.addStruct((InternalRow) rows.next());
          }
          return chunk.toChunk();
        }
      };
    }
  }

  /** One chunk's rows. */
  static final class Decode implements FlatMapFunction {
    private final StructType schema;

    Decode(StructType schema) {
      this.schema = schema;
    }

    @Override
    public Iterator call(Object chunk) {
      VectorReader reader = VectorReader.open((byte[]) chunk, schema);
      Object[] rows = new Object[reader.length];
      for (int i = 0; i < rows.length; i++) rows[i] = reader.get(i);
      return Arrays.asList(rows).iterator();
    }
  }

  /** Writes a partition's chunks to a file of this attempt's own, and gives the range of each. */
  static final class Write implements FlatMapFunction {
    private final String directory;

    Write(String directory) {
      this.directory = directory;
    }

    @Override
    public Iterator call(Object partition) throws IOException {
      Iterator chunks = (Iterator) partition;
      List<Object> ranges = new ArrayList<Object>();
      if (!chunks.hasNext()) return ranges.iterator();
      checkReachable(new Path(directory).getParent());
      String path = directory + "/chunks-" + TaskContext.get().taskAttemptId();
      FSDataOutputStream out = fileSystem(path).create(new Path(path));
      try {
        while (chunks.hasNext()) ranges.add(append(out, path, (byte[]) chunks.next()));
      } finally {
        out.close();
      }
      return ranges.iterator();
    }

    private static Map append(FSDataOutputStream out, String path, byte[] chunk) throws IOException {
      Map<String, Object> range = new HashMap<String, Object>();
      range.put("path", path);
      range.put("start", out.getPos());
      out.writeInt(Integer.reverseBytes(chunk.length));
      out.write(chunk);
      range.put("end", out.getPos());
      range.put("rows", VectorReader.rowCount(chunk));
      return range;
    }
  }

  /** The chunks in one range of a file, read as they are asked for. */
  static final class Read implements FlatMapFunction {
    @Override
    public Iterator call(Object described) throws IOException {
      Map range = (Map) described;
      String path = (String) range.get("path");
      final long end = ((Number) range.get("end")).longValue();
      final long start = ((Number) range.get("start")).longValue();
      final FSDataInputStream in = open(path);
      TaskContext.get().addTaskCompletionListener(new Closer(in));
      in.seek(start);
      return new Iterator() {
        private long position = start;

        @Override
        public boolean hasNext() {
          return position < end;
        }

        @Override
        public Object next() {
          try {
            byte[] chunk = new byte[Integer.reverseBytes(in.readInt())];
            in.readFully(chunk);
            position += PREFIX_BYTES + chunk.length;
            if (position >= end) in.close();
            return chunk;
          } catch (IOException error) {
            Platform.throwException(error);
            return null;
          }
        }
      };
    }
  }

  static final class Closer implements TaskCompletionListener {
    private final FSDataInputStream in;

    Closer(FSDataInputStream in) {
      this.in = in;
    }

    @Override
    public void onTaskCompletion(TaskContext context) {
      IOUtils.closeStream(in);
    }
  }

  /** Creating a file would make the folder on this host's own disk, where no other could read it. */
  static void checkReachable(Path exchange) throws IOException {
    if (!fileSystem(exchange.toString()).exists(exchange)) throw unreachable(exchange.toString());
  }

  static FSDataInputStream open(String path) throws IOException {
    try {
      return fileSystem(path).open(new Path(path));
    } catch (FileNotFoundException missing) {
      throw unreachable(path);
    }
  }

  private static IOException unreachable(String path) {
    return new IOException("An executor cannot find " + path + ", through which rows pass between SQL and Node. "
        + "Set spark.sql.warehouse.dir to a place that all hosts share.");
  }

  static FileSystem fileSystem(String path) throws IOException {
    FileSystem fs = new Path(path).getFileSystem(((SerializableConfiguration) Plugin.fetch("hadoop")).value());
    // Node writes such files too, and keeps no checksum files.
    return fs instanceof LocalFileSystem ? ((LocalFileSystem) fs).getRawFileSystem() : fs;
  }
}
