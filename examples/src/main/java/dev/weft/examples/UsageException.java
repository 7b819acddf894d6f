package dev.weft.examples;

/** A mistake in how the program was started. The message is one line that names the cause. */
final class UsageException extends Exception {
  UsageException(String message) {
    super(message);
  }
}
