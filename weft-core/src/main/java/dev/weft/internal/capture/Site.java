package dev.weft.internal.capture;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A place where a kernel hands something to the host.
 *
 * @param trace the calls that lead there, innermost first
 */
public record Site(Purpose purpose, Recipe recipe, List<StackTraceElement> trace) {
  /** What the host does with the object. */
  public enum Purpose {
    THROW,
    PRINT_OUT,
    PRINT_ERROR,
    /** It is the result of a query. */
    RETURN
  }

  /** Makes a Java object from the numbers that a kernel reported and what it captured. */
  @FunctionalInterface
  public interface Recipe {
    @Nullable Object build(long[] details, Binding binding);
  }
}
