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
    Module module = type.getModule();
    Module weft = Unreadable.class.getModule();
    String option =
        "run with --add-opens=%s/%s=%s"
            .formatted(
                module.getName(),
                type.getPackageName(),
                weft.isNamed() ? weft.getName() : "ALL-UNNAMED");
    // Opening the JDK's other classes would only lead to their native code, locks or caches.
    boolean opens = !type.getName().matches("(java|jdk|sun)\\..*") || JdkFields.isPlain(type);
    return new Unreadable(
        "the inside of %s cannot be read; %s"
            .formatted(
                type.getName(),
                opens
                    ? "open package %s of %s, or %s"
                        .formatted(type.getPackageName(), module, option)
                    : "before the launch, copy what the kernel needs into locals, an array or a list"),
        cause);
  }
}
