package dev.weft.view;

/**
 * A viewer was asked for something that cannot be done, most likely by whoever typed the command.
 * The message is one line that names the cause, and can be shown without a stack trace.
 */
public final class ViewerOptionException extends IllegalArgumentException {
  ViewerOptionException(String message) {
    super(message);
  }

  ViewerOptionException(String message, Throwable cause) {
    super(message, cause);
  }
}
