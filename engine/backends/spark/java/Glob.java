package kindling;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobExpander;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;

/** Matches Hadoop's patterns. Its own globStatus fails in any folder where a name has a colon, as times do. */
final class Glob {
  private final FileSystem fs;
  private final List<FileStatus> matches = new ArrayList<FileStatus>();

  private Glob(FileSystem fs) {
    this.fs = fs;
  }

  /** The pattern is absolute. */
  static FileStatus[] match(FileSystem fs, Path pattern) throws IOException {
    Glob glob = new Glob(fs);
    for (Object alternative : GlobExpander.expand(pattern.toUri().getPath())) {
      glob.descend(new Path(pattern, "/"), ((String) alternative).split("/+"), 1);
    }
    return (FileStatus[]) glob.matches.toArray(new FileStatus[0]);
  }

  private void descend(Path path, String[] names, int depth) throws IOException {
    try {
      if (depth >= names.length) {
        matches.add(fs.getFileStatus(path));
        return;
      }
      GlobPattern name = new GlobPattern(names[depth]);
      if (!name.hasWildcard()) {
        descend(new Path(path, "./" + names[depth].replaceAll("\\\\(.)", "$1")), names, depth + 1);
        return;
      }
      for (FileStatus child : fs.listStatus(path)) {
        // Listing a file gives the file itself.
        if (child.getPath().depth() == path.depth() || !name.matches(child.getPath().getName())) continue;
        if (depth + 1 == names.length) matches.add(child);
        else if (child.isDirectory()) descend(child.getPath(), names, depth + 1);
      }
    } catch (FileNotFoundException noMatch) {
      return;
    }
  }
}
