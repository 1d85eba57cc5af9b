package kindling;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.parquet.hadoop.ParquetOutputCommitter;

/** For Parquet on a local path. Spark would leave the rows of a host that has another disk there, and report success. */
public final class SharedDiskCommitter extends ParquetOutputCommitter {
  private final Path output;

  public SharedDiskCommitter(Path output, TaskAttemptContext context) throws IOException {
    super(output, context);
    this.output = output;
  }

  @Override
  public void setupTask(TaskAttemptContext context) throws IOException {
    // The driver made this folder as the job began.
    if (!output.getFileSystem(context.getConfiguration()).exists(output)) {
      throw new IOException(output + " is missing. The save has ended, or this executor does not share the driver's "
          + "files. Save to a file system that all hosts share.");
    }
    super.setupTask(context);
  }
}
