package kindling;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells whether a file on an executor's disk is a copy of the driver's, by the SHA-256 of each. A JVM reads each
 * version of a file once. A version is a LocalVersion of messages.ts.
 */
final class FileCopies {
  private static final String PENDING = "pending";
  /** The file is no longer that version, or cannot be read. */
  private static final String GONE = "gone";
  private static final long POLL_MS = 20;

  private static final Map<Map, String> DIGESTS = new ConcurrentHashMap<Map, String>();

  /** On an executor. It asks again and again, since one thread of the driver answers all executors. */
  static boolean match(Map listed, Map found) {
    while (true) {
      Object drivers = Plugin.ask(new HashMap(listed));
      if (drivers.equals(GONE)) return false;
      String own = digestSoFar(found);
      if (!drivers.equals(PENDING) && !own.equals(PENDING)) return own.equals(drivers);
      try {
        Thread.sleep(POLL_MS);
      } catch (InterruptedException cancelled) {
        throw new WorkerException("The task was cancelled");
      }
    }
  }

  /** The first call for a version starts to read it in the background. */
  static String digestSoFar(final Map version) {
    String known = (String) DIGESTS.putIfAbsent(version, PENDING);
    if (known != null) return known;
    new Daemon("kindling-digest") {
      @Override
      void work() {
        FileCopies.record(version);
      }
    }.start();
    return PENDING;
  }

  static void record(Map version) {
    try {
      Path path = Paths.get(URI.create((String) version.get("url")));
      String digest = isStill(path, version) ? digestOf(path) : GONE;
      DIGESTS.put(version, isStill(path, version) ? digest : GONE);
    } catch (Exception unreadable) {
      DIGESTS.put(version, GONE);
    }
  }

  /** Node gives the inode as a double, and the time with a fraction. */
  private static boolean isStill(Path path, Map version) throws IOException {
    Map now = Files.readAttributes(path, "unix:size,ino,ctime", new LinkOption[0]);
    double elapsedMs = ((FileTime) now.get("ctime")).toMillis() - number(version, "changedMs");
    return number(now, "size") == number(version, "size")
        && number(now, "ino") == number(version, "inode")
        && Math.abs(elapsedMs) <= 1.0;
  }

  private static double number(Map fields, String name) {
    return ((Number) fields.get(name)).doubleValue();
  }

  private static String digestOf(Path path) throws IOException, NoSuchAlgorithmException {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    byte[] buffer = new byte[1 << 20];
    InputStream in = Files.newInputStream(path, new OpenOption[0]);
    try {
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) digest.update(buffer, 0, count);
    } finally {
      in.close();
    }
    return Base64.getEncoder().encodeToString(digest.digest());
  }
}
