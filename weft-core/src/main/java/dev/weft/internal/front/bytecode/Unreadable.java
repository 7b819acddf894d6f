package dev.weft.internal.front.bytecode;

/** Code or data that a kernel needs cannot be read. The message gives the cause and a remedy. */
public final class Unreadable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Unreadable(String message) {
    super(message);
  }

  public Unreadable(String message, Throwable cause) {
    super(message, cause);
  }

  /** For a class in a named module that keeps Weft out. */
  public static Unreadable closed(Class<?> type, Throwable cause) {
    return new Unreadable(
        "the inside of %s cannot be read; copy what the kernel needs into locals or an array, or open package %s of %s"
            .formatted(type.getName(), type.getPackageName(), type.getModule()),
        cause);
  }
}
