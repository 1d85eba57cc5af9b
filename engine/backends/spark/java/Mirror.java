package kindling;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.spark.SparkEnv;

/**
 * An executor's copy of the files that workers import. Each keeps its path on the driver, under one private root,
 * so that Node resolves imports as it did there. shipping.ts makes the bundles.
 */
final class Mirror {
  private static File root;
  private static int installed;

  /** Unpacks those of the first {@code bundles} bundles that are new here, and gives the root. */
  static synchronized File install(int bundles) throws IOException {
    if (root == null) {
      // Spark removes this folder when the executor ends.
      File local = SparkEnv.get().blockManager().diskBlockManager().localDirs()[0].getCanonicalFile();
      root = Files.createTempDirectory(local.toPath(), "kindling-files").toFile();
    }
    for (; installed < bundles; installed++) {
      byte[][] entries = (byte[][]) Plugin.fetch("bundle/" + installed);
      for (int i = 0; i < entries.length; i += 2) unpack(new String(entries[i], "UTF-8"), entries[i + 1]);
    }
    return root;
  }

  /** The name is "f" for a file, "x" for an executable or "l" for a link, and then an absolute path. */
  private static void unpack(String name, byte[] content) throws IOException {
    File file = new File(root, name.substring(1));
    Files.createDirectories(file.getParentFile().toPath());
    Files.deleteIfExists(file.toPath());
    if (name.startsWith("l")) {
      Files.createSymbolicLink(file.toPath(), new File(root, new String(content, "UTF-8")).toPath());
    } else {
      Files.write(file.toPath(), content);
      file.setExecutable(name.startsWith("x"));
    }
  }
}
