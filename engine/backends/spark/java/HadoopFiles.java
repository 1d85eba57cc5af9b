package kindling;

import java.io.Closeable;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;

/** Serves Node's file requests from Hadoop's file systems, on the driver and on executors. */
final class HadoopFiles {
  private final Configuration conf;
  private final boolean localByDefault;
  private final Map<Integer, Closeable> streams = new ConcurrentHashMap<Integer, Closeable>();
  private final AtomicInteger streamIds = new AtomicInteger();

  HadoopFiles(Configuration conf) {
    this.conf = conf;
    localByDefault = "file".equals(FileSystem.getDefaultUri(conf).getScheme());
  }

  Frame serve(Frame request) {
    Frame reply = new Frame("reply");
    try {
      if (request.type().equals("readFile")) return reply.carrying(new byte[][] {read(request)});
      return reply.with("value", request.text("path") == null ? onStream(request) : onPath(request));
    } catch (Throwable error) {
      // An Error is caught too: a file system whose jars are missing fails to link.
      return reply.with("error", Bridge.describe(error)).with("missing", error instanceof FileNotFoundException);
    }
  }

  void closeAll() {
    for (Object stream : streams.values()) IOUtils.closeStream((Closeable) stream);
  }

  private Object onPath(Frame request) throws IOException {
    Path path = new Path(request.text("path"));
    FileSystem fs = path.getFileSystem(conf);
    switch (request.type()) {
      case "qualify":
        return name(fs.makeQualified(path));
      case "status":
        return describe(new FileStatus[] {fs.getFileStatus(path)});
      case "list":
        return describe(fs.listStatus(path));
      case "glob":
        return describe(Glob.match(fs, path));
      case "openFile":
        return register(fs.open(path));
      case "createFile":
        return register(fs.create(path, true));
      case "makeDirectories":
        return check(fs.mkdirs(path), "create " + path);
      case "rename":
        return check(rename(fs, path, new Path(request.text("to"))), "rename " + path + " to " + request.text("to"));
      case "removeFile":
        return check(fs.delete(path, true) || !fs.exists(path), "remove " + path);
      default:
        throw new IllegalArgumentException("Unknown request " + request.type());
    }
  }

  private Object onStream(Frame request) throws IOException {
    int id = request.integer("stream");
    if (request.type().equals("writeFile")) ((OutputStream) streams.get(id)).write(request.parts[0]);
    else if (streams.containsKey(id)) ((Closeable) streams.remove(id)).close();
    return null;
  }

  /** Seeks and reads on, since a positioned read opens a new connection to an object store each time. */
  private byte[] read(Frame request) throws IOException {
    FSDataInputStream in = (FSDataInputStream) streams.get(request.integer("stream"));
    byte[] bytes = new byte[request.integer("length")];
    int filled = 0;
    try {
      in.seek(request.number("position"));
    } catch (EOFException pastTheEnd) {
      return new byte[0];
    }
    while (filled < bytes.length) {
      int count = in.read(bytes, filled, bytes.length - filled);
      if (count < 0) return Arrays.copyOf(bytes, filled);
      filled += count;
    }
    return bytes;
  }

  /** Replaces a file as POSIX does. HDFS and object stores refuse to, which would fail a retried task. */
  private static boolean rename(FileSystem fs, Path from, Path to) throws IOException {
    boolean replaces = fs.isFile(to) && fs.isFile(from);
    return (!replaces || fs.delete(to, false)) && fs.rename(from, to);
  }

  private static Object check(boolean done, String action) throws IOException {
    if (!done) throw new IOException("Could not " + action);
    return null;
  }

  private Integer register(Closeable stream) {
    Integer id = streamIds.incrementAndGet();
    streams.put(id, stream);
    return id;
  }

  private List<Object> describe(FileStatus[] files) {
    List<Object> descriptions = new ArrayList<Object>();
    for (FileStatus file : files) {
      Map<String, Object> description = new HashMap<String, Object>();
      description.put("path", name(file.getPath()));
      description.put("isDirectory", file.isDirectory());
      description.put("size", file.getLen());
      description.put("modifiedMs", file.getModificationTime());
      descriptions.add(description);
    }
    return descriptions;
  }

  /** A local file has the name that it has on the embedded backend, where that cannot be mistaken. */
  private String name(Path path) {
    return localByDefault && "file".equals(path.toUri().getScheme()) ? path.toUri().getPath() : path.toString();
  }
}
