package dev.weft.internal.storage.layout;

import java.lang.reflect.UndeclaredThrowableException;

/** Help for calling method handles, which are declared to throw anything. */
public final class Handles {
  private Handles() {}

  /** What to throw for {@code thrown}: itself, unless it is a checked exception. */
  public static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new UndeclaredThrowableException(thrown);
  }
}
