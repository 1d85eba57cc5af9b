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
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.UserGroupInformation;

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
      if (request.type().equals("rename")) {
        Renames.run(conf, request.list("moves"));
        return reply;
      }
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
      case "makePrivateDirectory":
        return makePrivate(fs, path);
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

  /** Of Hadoop's file systems, only HDFS is sure to name owners as the user is named. An object store has no modes. */
  private static Object makePrivate(FileSystem fs, Path path) throws IOException {
    FsPermission ownerOnly = new FsPermission("700");
    check(fs.mkdirs(path, ownerOnly), "create " + path);
    FileStatus folder = fs.getFileStatus(path);
    if (!(folder instanceof HdfsFileStatus)) return null;
    if (!folder.getOwner().equals(UserGroupInformation.getCurrentUser().getShortUserName())) {
      throw new IOException(path + " belongs to another user.");
    }
    if (!folder.getPermission().equals(ownerOnly)) fs.setPermission(path, ownerOnly);
    return null;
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
      String etag = etagOf(file);
      if (etag != null) description.put("etag", etag);
      descriptions.add(description);
    }
    return descriptions;
  }

  /** A listing may quote an ETag where a request for one file does not. HDFS has an id, which an append keeps. */
  private static String etagOf(FileStatus file) {
    if (file.isDirectory()) return null;
    if (file instanceof HdfsFileStatus) return ((HdfsFileStatus) file).getFileId() + "@" + file.getModificationTime();
    String etag = file instanceof EtagSource ? ((EtagSource) file).getEtag() : null;
    return etag == null ? null : etag.replace("\"", "");
  }

  /** A local file has the name that it has on the embedded backend, where that cannot be mistaken. */
  private String name(Path path) {
    return localByDefault && "file".equals(path.toUri().getScheme()) ? path.toUri().getPath() : path.toString();
  }
}
