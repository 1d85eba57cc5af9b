package kindling;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockManagerId;

/** A Node process that runs one task at a time. */
final class Worker {
  /** Moves the protocol to descriptors 3 and 4, where nothing that user code prints can corrupt it. */
  private static final String LAUNCH = "exec \"$@\" 3<&0 4>&1 0</dev/null 1>&2";
  /** Ends the line that a worker's watchdog thread prints each second. */
  private static final String HEARTBEAT = String.valueOf((char) 6);
  static final String HEARTBEAT_TIMEOUT = "spark.kindling.heartbeatTimeout";
  private static final int NOT_EXECUTABLE = 126;
  private static final int NOT_FOUND = 127;
  private static final int KILLED = 137;

  private final SparkConf conf = SparkEnv.get().conf();
  private final File spillDirectory;
  private final Process process;
  private final DataInputStream in;
  private final DataOutputStream out;
  private final Thread logCopier;
  private boolean hasAnswered;
  private volatile boolean outOfMemory;
  private final AtomicInteger silentSeconds = new AtomicInteger();
  private volatile boolean foundStopped;
  private volatile String firstError = "";

  Worker(File mirror) throws IOException {
    spillDirectory = Files.createTempDirectory(mirror.getParentFile().toPath(), "kindling-spill").toFile();
    ProcessBuilder builder = new ProcessBuilder(command(mirror.getPath()));
    // Where the executor's machine has the driver's own Node, that one comes first.
    builder.environment().put("PATH", setting("nodeDirectory") + File.pathSeparator + System.getenv("PATH"));
    process = builder.start();
    in = new DataInputStream(new BufferedInputStream(process.getInputStream(), 1 << 16));
    out = new DataOutputStream(new BufferedOutputStream(process.getOutputStream(), 1 << 16));
    logCopier = new Daemon("kindling-worker-log") {
      @Override
      void work() throws IOException {
        copyLog();
      }
    };
    logCopier.start();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  void send(Frame frame) {
    try {
      frame.write(out);
    } catch (IOException closed) {
      throw death();
    }
  }

  Frame receive() {
    try {
      Frame frame = Frame.read(in);
      hasAnswered = true;
      return frame;
    } catch (IOException closed) {
      throw death();
    }
  }

  void kill() {
    process.destroyForcibly();
    FileUtil.fullyDelete(spillDirectory);
  }

  /** Called each second. Counting calls, and not reading the clock, keeps a laptop's sleep from passing for silence. */
  void killIfStopped() {
    if (silentSeconds.incrementAndGet() <= conf.getInt(HEARTBEAT_TIMEOUT, 0) + 1 || !isAlive()) return;
    foundStopped = true;
    kill();
  }

  void copyLog() throws IOException {
    BufferedReader log = new BufferedReader(new InputStreamReader(process.getErrorStream(), "UTF-8"));
    for (String line = log.readLine(); line != null; line = log.readLine()) {
      silentSeconds.set(0);
      if (line.equals(HEARTBEAT)) continue;
      System.err.println(line.replace(HEARTBEAT, ""));
      if (line.contains("out of memory")) outOfMemory = true;
      if (firstError.isEmpty() && line.matches(".*(Error|bad option|not found).*")) firstError = line;
    }
  }

  private List<String> command(String mirror) {
    List<String> command = new ArrayList<String>();
    Collections.addAll(command, new String[] {"sh", "-c", LAUNCH, "sh", setting("node")});
    Collections.addAll(command, setting("flags").split(" "));
    command.add(mirror + setting("entry"));
    Collections.addAll(command, new String[] {mirror, spillDirectory.getPath(), setting("limits")});
    return command;
  }

  private WorkerException death() {
    try {
      if (!process.waitFor(5, TimeUnit.SECONDS)) return new WorkerException("The task closed its worker's pipes");
      logCopier.join(1000);
    } catch (InterruptedException cancelled) {
      return new WorkerException("The task was cancelled");
    }
    return new WorkerException(explain(process.exitValue()));
  }

  private String explain(int code) {
    BlockManagerId executor = SparkEnv.get().blockManager().blockManagerId();
    String where = "executor " + executor.executorId() + " (" + executor.host() + ")";
    if (foundStopped) {
      return "The task's Node process on " + where + " gave no sign of life for " + conf.get(HEARTBEAT_TIMEOUT)
          + " s. Check that nothing suspends it, or raise kindling.heartbeat.timeout";
    }
    if (!hasAnswered && code != KILLED) {
      boolean missing = code == NOT_FOUND || code == NOT_EXECUTABLE;
      String problem = missing ? "was not found on " + where : "did not start on " + where + ": " + firstError;
      return "Node (" + setting("node") + ") " + problem
          + ". Install Node 20.19 or later on every executor's machine, and set kindling.node.path to it";
    }
    if (outOfMemory) {
      return "The task ran out of memory on " + where + ". Use more partitions, or raise kindling.worker.memory";
    }
    if (code == KILLED) {
      return "The task's Node process on " + where + " was killed, perhaps for its memory. "
          + "Use more partitions, or raise spark.executor.memoryOverhead";
    }
    return "The task's Node process on " + where + " exited with code " + code
        + ". A task must not call process.exit()";
  }

  private String setting(String name) {
    return conf.get("spark.kindling." + name);
  }
}
