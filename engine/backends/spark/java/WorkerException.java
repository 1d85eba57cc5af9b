package kindling;

/** A task's failure, with a message that is already worded for the user. */
final class WorkerException extends RuntimeException {
  WorkerException(String message) {
    super(message);
  }
}
