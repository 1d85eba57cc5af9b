package kindling;

import java.io.IOException;

/** A background thread that ends quietly when what it waits on is closed or interrupted. */
abstract class Daemon extends Thread {
  Daemon(String name) {
    super(name);
    setDaemon(true);
  }

  abstract void work() throws IOException, InterruptedException;

  @Override
  public void run() {
    try {
      work();
    } catch (IOException closed) {
      return;
    } catch (InterruptedException interrupted) {
      return;
    }
  }
}
