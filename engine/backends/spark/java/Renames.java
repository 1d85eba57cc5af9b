package kindling;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** Renames side by side, since on an object store each is a copy that waits on several requests. */
final class Renames {
  private static final int THREADS = 32;

  /** Each move is a pair of paths. None is still under way when this returns or throws. */
  static void run(final Configuration conf, List moves) throws InterruptedException, ExecutionException {
    List<Object> renames = new ArrayList<Object>();
    for (Object element : moves) {
      final List move = (List) element;
      renames.add(new Callable() {
        @Override
        public Object call() throws IOException {
          Renames.rename(conf, new Path((String) move.get(0)), new Path((String) move.get(1)));
          return null;
        }
      });
    }
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      for (Object outcome : threads.invokeAll((List) renames)) ((Future) outcome).get();
    } finally {
      threads.shutdown();
    }
  }

  /** Replaces a file as POSIX does, which Hadoop's usual rename refuses to. Only HDFS can do so in one step. */
  static void rename(Configuration conf, Path from, Path to) throws IOException {
    FileSystem fs = from.getFileSystem(conf);
    boolean replaces = fs.isFile(to) && fs.isFile(from);
    if (replaces && fs instanceof DistributedFileSystem) {
      ((DistributedFileSystem) fs).rename(from, to, new Options.Rename[] {Options.Rename.OVERWRITE});
      return;
    }
    if (replaces) fs.delete(to, false);
    else fs.mkdirs(to.getParent());
    if (!fs.rename(from, to)) throw new IOException("Could not rename " + from + " to " + to);
  }
}
